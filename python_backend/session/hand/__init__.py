"""The phantom hand that muscles or a glove move: its part of the step, and its own process."""

"""The skeleton and its maths. Nothing here does I/O."""

"""The pygame window, which is an ordinary client in its own process."""

import os

os.environ["PYGAME_HIDE_SUPPORT_PROMPT"] = "1"  # It would go to standard output.

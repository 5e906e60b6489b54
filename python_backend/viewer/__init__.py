"""The pygame window, which is an ordinary client in its own process."""

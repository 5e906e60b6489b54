"""What the loop's child processes share. Each ends when the pipe to its standard input closes."""

import os
import signal
import sys


def child_command(module: str, *arguments: str) -> list[str]:
    # -P keeps files in the current folder, such as a therapist's random.py, off the path.
    return [sys.executable, "-P", "-m", module, *arguments]


def take_over_from_parent() -> int:
    """In a child, return the pipe from the loop, and leave nothing else able to read it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the loop, which stops safely.
    # On Windows, loading a DLL can hang for as long as a thread is reading standard input.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    return pipe

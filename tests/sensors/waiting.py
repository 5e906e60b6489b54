from time import perf_counter, sleep


def until(condition, seconds=20.0):
    """Wait for another thread, for long enough that a busy computer passes too."""
    deadline = perf_counter() + seconds
    while not condition():
        assert perf_counter() < deadline, "it never happened"
        sleep(0.005)

"""Running whole visits in tests."""

import subprocess
import sys
from contextlib import contextmanager
from textwrap import dedent, indent
from time import perf_counter

from msgspec import msgpack

from python_backend.core.events import Event
from python_backend.core.scene import Scene
from python_backend.formats.recording import Recording

LIMBWISE = [sys.executable, "-m", "python_backend"]
PATIENCE_S = 60


def write_script(folder, body, signature="session"):
    path = folder / "my exercise.py"
    path.write_text(
        f"def exercise({signature}):\n{indent(dedent(body).strip(), '    ')}\n", "utf-8"
    )
    return path


def limbwise(*arguments):
    command = [*LIMBWISE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=4 * PATIENCE_S)


@contextmanager
def running(*arguments, **options):
    command = [*LIMBWISE, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes | options) as process:
        try:
            yield process
        finally:
            process.kill()


def until(client, condition):
    """Poll `client` until `condition(events so far)` holds, and return those events."""
    events, deadline_s = [], perf_counter() + PATIENCE_S
    while not condition(events):
        assert perf_counter() < deadline_s, "it never happened"
        events += client.poll(0.02)
    return events


def recorded(path, kind):
    reports = Recording(path).read("event", msgpack.Decoder(Event | Scene))
    return [report for report in reports if isinstance(report, kind)]

"""What test_lsl.py runs inside a network namespace, since an outlet listens on every interface."""

import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from time import sleep

import numpy as np
import pylsl
import pytest

from python_backend.core.clock import RealClock
from python_backend.core.errors import DeviceError
from python_backend.sensors.signals import open_source
from tests.sensors.signals.rigs import lost, opened, recovered, take

AGE_S = 0.25


def amplifier():
    """Another program, with LSL's own default settings and a stream besides the EMG."""
    emg = pylsl.StreamOutlet(pylsl.StreamInfo("Jo's arm", "EMG", 4, 200, "float32", "a"))
    markers = pylsl.StreamOutlet(pylsl.StreamInfo("Cues", "Markers", 1, 0, "string", "b"))
    print(markers.get_info().name(), flush=True)
    for start in count(0, 4):
        rows = np.arange(start, start + 4, dtype="float32")[:, None] + [0, 0.25, 0.5, 0.75]
        emg.push_chunk(rows.tolist(), pylsl.local_clock() - AGE_S)
        sleep(0.02)


@contextmanager
def streaming():
    command = [sys.executable, "-m", __spec__.name, "amplifier"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as program:
        try:
            program.stdout.readline()
            yield program
        finally:
            program.kill()


def follow():
    import signal

    clock = RealClock()
    with streaming() as program:
        with pytest.raises(DeviceError, match=r"steady rate.*lsl:Jo's arm"), opened("lsl:Cues"):
            pass
        with closing(open_source("lsl:Jo's arm", clock)) as source:
            assert (source.kind, source.rate_hz, source.row_shape) == ("emg", 200, (4,))
            samples = take(source, 10)
            assert clock.now() - samples[-1].captured_s > 0.9 * AGE_S
            values = np.concatenate([sample.rows for sample in samples]).ravel()
            assert set(np.diff(values)) == {0.25}
            program.send_signal(signal.SIGSTOP)
            lost(source, "No signal")
            program.send_signal(signal.SIGCONT)
            recovered(source)
            program.kill()
            lost(source, "no such stream")
            with streaming():
                assert recovered(source)[0].after_gap


def packets_for_others():
    """Count what this namespace has multicast or broadcast, or found no route for."""
    lines = [
        f for name in ("snmp", "netstat") for f in Path("/proc/net", name).read_text().splitlines()
    ]
    counters = dict(
        pair
        for keys, values in zip(lines[::2], lines[1::2])
        for pair in zip(keys.split(), values.split())
    )
    return sum(int(counters[key]) for key in ("OutMcastPkts", "OutBcastPkts", "OutNoRoutes"))


def search():
    with pytest.raises(DeviceError, match="Streams now: none"), opened("lsl"):
        pass
    assert packets_for_others() == 0
    unconfined = "import pylsl; pylsl.resolve_streams(0.5)"
    subprocess.run([sys.executable, "-c", unconfined], check=True)
    assert packets_for_others() > 0


if __name__ == "__main__":
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    {"amplifier": amplifier, "follow": follow, "search": search}[sys.argv[1]]()

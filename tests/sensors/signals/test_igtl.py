import socket
from contextlib import contextmanager, suppress
from time import time

import numpy as np
import pytest

from python_backend.core.errors import DeviceError
from python_backend.formats.signals import read_signal
from python_backend.sensors.signals.igtl import IgtlDriver
from tests.formats.signals.test_echo_area import speckle
from tests.sensors.signals.rigs import (
    lost,
    opened,
    recovered,
    repeating,
    scanner,
    shows_only_echo,
    take,
)

pyigtl = pytest.importorskip("pyigtl")


def image(frame, name="Image", version=1):
    message = pyigtl.ImageMessage(frame[None], device_name=name, timestamp=time())
    message.header_version = version
    message.metadata = {"Probe": "L12"} if version > 1 else {}
    return message.pack()


def echo(number):
    return image(scanner(number % 5))


@contextmanager
def serving(port, message):
    """Send `message(0)`, `message(1)`, … to the newest client, each in two pieces."""
    clients = []

    def step(number):
        with suppress(BlockingIOError):
            clients.append(server.accept()[0])
            clients[-1].settimeout(2)
        content = message(number)
        with suppress(OSError, IndexError):
            clients[-1].sendall(content[:31])
            clients[-1].sendall(content[31:])

    with socket.create_server(("127.0.0.1", port)) as server:
        server.setblocking(False)
        try:
            with repeating(step):
                yield
        finally:
            for client in clients:
                client.close()


@pytest.mark.parametrize(("version", "colours"), [(1, 1), (2, 3)])
def test_only_new_echo_of_the_chosen_name_comes_through(port, version, colours):
    def message(number):
        frame = np.dstack([scanner(number // 2 % 5)] * colours).squeeze()
        pose = pyigtl.TransformMessage(np.eye(4), device_name="Probe").pack()
        return pose + image(speckle(number % 2), "Other") + image(frame, "Echo", version)

    with serving(port, message), opened(f"igtl:127.0.0.1:{port}:Echo") as source:
        frames = [sample.rows[0] for sample in take(source, 8)]
        assert (source.kind, source.row_shape) == ("bmode", (360, 480))
        assert 0 < source.rate_hz < 35
    assert all(map(shows_only_echo, frames))
    assert not any(map(np.array_equal, frames, frames[1:]))


def test_real_frames_arrive_unchanged(port, data):
    real = read_signal(data / "ultrasound/calf_pennation/lateral_jumping").read()
    with serving(port, lambda i: image(real[i % len(real)])), opened(f"igtl:{port}") as source:
        for sample in take(source, 8):
            assert any(np.array_equal(sample.rows[0], frame) for frame in real)


def test_each_fault_is_named_and_recovered_from(port):
    faults = {
        "No signal": lambda i: b"",
        "not changing": lambda i: echo(0),
        "damaged": lambda i: echo(i)[:-1] + b"\x7f",
        "not OpenIGTLink": lambda i: np.random.default_rng(i).bytes(999),
        "not whole 8-bit": lambda i: image(speckle(i % 2).astype(np.int16)),
        "size has changed": lambda i: image(speckle(i % 2)),
    }
    sending = [echo]
    with serving(port, lambda i: sending[-1](i)), opened(f"igtl:{port}") as source:
        for words, fault in faults.items():
            sending.append(fault)
            lost(source, words)
            sending.append(echo)
            assert shows_only_echo(recovered(source)[0].rows[0])


def test_a_server_that_stops_is_told_from_silence_and_found_again(port):
    with pytest.raises(DeviceError, match="Start the PLUS server"), opened(f"igtl:{port}"):
        pass
    server = serving(port, echo)
    server.__enter__()
    with opened(f"igtl:{port}") as source:
        server.__exit__(None, None, None)
        lost(source, "No OpenIGTLink server")
        with serving(port, echo):
            assert recovered(source)


def test_a_frozen_scanner_does_not_open(port, monkeypatch):
    monkeypatch.setattr(IgtlDriver, "start_s", 2.0)
    with (
        serving(port, lambda i: echo(0)),
        pytest.raises(DeviceError, match="Unfreeze"),
        opened(f"igtl:{port}"),
    ):
        pass

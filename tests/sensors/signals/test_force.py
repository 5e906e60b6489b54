import socket

import pytest

from python_backend.core.errors import DeviceError
from python_backend.sensors.signals.force import read_newtons
from tests.sensors.signals.rigs import lost, opened, recovered, repeating, take


@pytest.mark.parametrize("text", [b"1 2.5 3 0 -1", b"1,2.5,3,0,-1\r\n", b"1; 2.5; 3e0;\t0; -1"])
def test_any_usual_separator_will_do(text):
    assert read_newtons(text) == (1, 2.5, 3, 0, -1)


@pytest.mark.parametrize("text", [b"", b"2,5", b"nan", b"1e6", b"\xff\x00", b"1 2 3 4 5 6"])
def test_what_is_not_a_force_is_not_guessed_at(text):
    assert read_newtons(text) == ()


def test_forces_arrive_and_resume_after_silence_and_noise(port):
    saying = [b"2.5"]
    with (
        socket.socket(type=socket.SOCK_DGRAM) as sender,
        repeating(lambda _: saying[-1] and sender.sendto(saying[-1], ("127.0.0.1", port))),
        opened(f"force:{port}") as sensor,
    ):
        assert take(sensor)[0].newtons == (2.5,) and 0 < sensor.rate_hz < 100
        with pytest.raises(DeviceError, match="Cannot listen"), opened(f"force:{port}"):
            pass
        for fault, words in (b"", "No signal"), (b"\xff", "newtons"), (b"1 1 1 1 1", "as many"):
            saying.append(fault)
            lost(sensor, words)
            saying.append(b"4")
            assert recovered(sensor)[0].newtons == (4,)

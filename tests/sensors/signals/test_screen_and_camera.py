"""Both against a real X server. For the camera, FFmpeg's X11 device stands in for the grabber."""

import shutil
import subprocess
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest

from python_backend.core.clock import RealClock
from python_backend.core.errors import DeviceError
from python_backend.sensors.signals import camera, source_for
from tests.sensors.signals.rigs import (
    lost,
    opened,
    recovered,
    repeating,
    scanner,
    shows_only_echo,
    take,
)

av = pytest.importorskip("av")


class Desktop:
    def __init__(self, folder):
        self._folder, self.display = folder, []

    def start(self):
        options = "-displayfd 1 -screen 0 640x480x24 -nolisten tcp -nocursor -noreset -fbdir"
        self._server = subprocess.Popen(
            ["Xvfb", *self.display, *options.split(), self._folder],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self.display = [f":{int(self._server.stdout.readline())}"]
        memory = np.memmap(self._folder / "Xvfb_screen0", np.uint8, "r+")
        self._pixels = memory[-640 * 480 * 4 :].reshape(480, 640, 4)

    def stop(self):
        self._server.terminate()
        self._server.wait()
        self._server.stdout.close()

    def show(self, number):
        self._pixels[50:410, 100:580] = scanner(number % 5)[..., None]


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    desktop = Desktop(tmp_path)
    desktop.start()
    monkeypatch.setenv("DISPLAY", desktop.display[0])
    yield desktop
    desktop.stop()


@pytest.mark.parametrize("device", ["screen", "camera"])
def test_the_echo_is_found_and_survives_freezing_and_unplugging(desktop, device):
    options = {"video_size": "480x360", "draw_mouse": "0", "framerate": "30"}
    source = source_for("screen:100,50,480,360")
    if device == "camera":
        address = f"{desktop.display[0]}+100,50"
        source = camera.CameraDriver(lambda: av.open(address, format="x11grab", options=options))
    with closing(source):
        desktop.show(0)
        with repeating(desktop.show, 0.05):
            source.open(RealClock(), lambda: None)
            assert all(shows_only_echo(sample.rows[0]) for sample in take(source, 5))
        assert source.row_shape == (360, 480) and source.rate_hz > 0
        lost(source, "Unfreeze")
        desktop.stop()
        source.patience_s = 2.0
        lost(source, source.silence)
        desktop.start()
        with repeating(desktop.show, 0.05):
            first = recovered(source)[0]
        assert first.after_gap and not first.rows[0, :64].any()


def test_a_region_off_the_screen_is_refused_with_the_screen_s_size(desktop):
    with pytest.raises(DeviceError, match="screen:0,0,640,480"), opened("screen:400,0,480,360"):
        pass


def test_an_absent_camera_is_refused_with_those_that_there_are(monkeypatch):
    grabber = SimpleNamespace(name="first", description="USB Video", media_types=["video"])
    microphone = SimpleNamespace(name="second", description="Line", media_types=["audio"])
    monkeypatch.setattr(av, "enumerate_input_devices", lambda _: [microphone, grabber])
    with pytest.raises(DeviceError, match=r"camera:0 \(USB Video\)\.$"), opened("camera:1"):
        pass

import numpy as np
import pytest
from PIL import Image, ImageDraw

from python_backend.formats.signals import read_signal
from python_backend.sensors.signals import pictures
from python_backend.sensors.signals.pictures import FROZEN, NO_ECHO, EchoGate
from tests.formats.signals.test_echo_area import screen, speckle
from tests.sensors.signals.rigs import scanner, shows_only_echo


def passed(frames, gate=None):
    gate = gate or EchoGate()
    heard = [gate(frame, 0.0) for frame in frames]
    return [sample.rows[0] for sample in heard if not isinstance(sample, str)]


def written(frame, text, at, box=None, ink=255):
    image = Image.fromarray(frame)
    draw = ImageDraw.Draw(image)
    if box:
        draw.rectangle(box, fill=230)
    draw.text(at, text, fill=ink, font_size=16)
    return np.asarray(image)


def test_a_name_is_removed_though_a_start_up_picture_came_first():
    frames = passed([speckle(9, (360, 480))] * 3 + [scanner(i) for i in range(4)])
    assert len(frames) == 3 and all(map(shows_only_echo, frames))


def test_a_name_that_appears_later_in_the_margin_is_removed():
    bare = [np.pad(speckle(i), ((70, 50), (140, 80))) for i in range(6)]
    frames = passed(bare[:3] + [written(f, "SURNAME Given 1950", (10, 8)) for f in bare[3:]])
    assert len(frames) == 4 and all(map(shows_only_echo, frames))


@pytest.mark.parametrize("before", [0, 3])
def test_a_dialog_over_the_live_echo_is_cut_out_until_it_closes(before):
    gate = EchoGate()
    passed(map(scanner, range(before)), gate)
    covered = [written(scanner(i), "SURNAME", (220, 175), (205, 160, 325, 210), 0) for i in (3, 4)]
    (frame,) = passed(covered, gate)
    assert not frame[160:210, 205:325].any()
    assert passed(map(scanner, (5, 6)), gate)[0][160:210, 205:325].mean() > 30


def test_a_frozen_echo_is_not_revived_by_the_clock_or_the_cursor():
    gate = EchoGate()
    for i in range(5):
        frame = written(written(scanner(0), f"10:0{i}", (420, 330)), "+", (200 + 9 * i, 200))
        assert gate(frame, 0.0) == FROZEN


def test_a_screen_without_an_echo_says_so():
    assert EchoGate()(screen(0 * speckle()), 0.0) == NO_ECHO


def test_real_screen_grabs_lose_their_repeats_and_seldom_need_a_search(data, monkeypatch):
    searches, find = [], pictures.find_echo_area
    monkeypatch.setattr(pictures, "find_echo_area", lambda f: searches.append(1) or find(f))
    folder = data / "ultrasound/screen_5state/r1"
    repeated = np.genfromtxt(folder / "labels.csv", delimiter=",", names=True)["repeated"] == 1
    gate = EchoGate()
    kept = np.array([bool(passed([frame], gate)) for frame in read_signal(folder / "frames.mp4")])
    assert not kept[repeated].any() and kept[~repeated].mean() > 0.97 and len(searches) < 8

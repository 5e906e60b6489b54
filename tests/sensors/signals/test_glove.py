from contextlib import ExitStack

import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.sensors.signals.glove import LineReader
from tests.sensors.signals.rigs import Cable, lost, opened, recovered, repeating, take
from tests.sensors.waiting import until


def line(curls, scale=4095, extra=""):
    """As the firmware's AlphaEncoding::encode writes it."""
    a, b, c, d, e = (round(curl * scale) for curl in curls)
    trigger = max(0, (b - scale // 2) * 2)
    return f"A{a}B{b}C{c}D{d}E{e}F{scale // 2}G{scale // 2}P{trigger}{extra}\n".encode()


@pytest.mark.parametrize("scale", [4095, 1023])
@given(curls=st.lists(st.floats(0, 1), min_size=5, max_size=5))
def test_curls_are_right_on_either_board_once_the_hand_has_closed(scale, curls):
    read = LineReader()
    assert read(line([1] * 5, scale, "IL"), 0.0).curls == (1,) * 5
    assert read(line(curls, scale), 0.0).curls == pytest.approx(curls, abs=0.001)


def test_splay_is_centred_and_is_absent_unless_it_was_measured():
    read, flat = LineReader(), [0] * 5
    splayed = read(line(flat, extra="(AB)0(BB)2047(CB)4095(DB)2047(EB)2047"), 0.0)
    assert splayed.splays == pytest.approx([-1, 0, 1, 0, 0], abs=0.001)
    assert splayed.curls == (0,) * 5
    assert read(line(flat), 0.0).splays is None
    assert read(line(flat, extra="(AB)0(BB)0(CB)0(DB)0(EB)0"), 0.0).splays is None


def test_a_finger_sent_joint_by_joint_is_their_mean():
    sample = LineReader()(b"A0(BAA)4095(BAB)0C0D0E0\r", 0.0)
    assert sample.curls == (0, 0.5, 0, 0, 0)


@pytest.mark.parametrize(
    "broken",
    [b"", b"00C1D2E3", b"A1B2A1B2C3D4E5", b"A1B2C3D4E40952", b"A1B2\xffC3D4E5", b"rst:0x1 (RESET)"],
)
def test_a_broken_line_is_no_hand(broken):
    assert LineReader()(broken, 0.0) is None


def test_every_line_gets_a_bare_answer_through_noise_silence_and_unplugging(tmp_path):
    port, curls = tmp_path / "port", [0, 0.25, 0.5, 0.75, 1]
    saying = [line(curls)]
    with ExitStack() as stack:

        def plug():
            cable = stack.enter_context(Cable(port))
            stack.enter_context(repeating(lambda _: cable.send(saying[-1])))
            return cable

        cable = plug()
        with opened(f"glove:{port}") as glove:
            assert take(glove)[0].curls == pytest.approx(curls, abs=0.001)
            saying.append(b"")
            lost(glove, "No signal")
            answered = len(cable.listen())
            cable.send(b"\xfe\x00boot\nC12D\n" + b"x" * 2000 + b"\n")
            until(lambda: len(cable.listen()) == answered + 3)
            assert not glove.read(0.0)
            saying.append(line(curls))
            recovered(glove)
            assert set(cable.listen()) == {ord("\n")}
            stack.close()
            lost(glove, "Cannot open")
            cable = plug()
            recovered(glove)
        assert set(cable.listen()) <= {ord("\n")}

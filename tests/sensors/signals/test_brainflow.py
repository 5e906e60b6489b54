from contextlib import closing

import numpy as np
import pytest

from python_backend.core.clock import RealClock
from python_backend.core.errors import DeviceError
from python_backend.formats.signals import read_signal
from python_backend.sensors.signals import brainflow, open_source, source_for
from tests.sensors.signals.rigs import lost, opened, recovered, take
from tests.sensors.waiting import until

pytest.importorskip("brainflow")


def test_the_synthetic_board_streams_on_our_clock_and_is_started_again_if_it_stops():
    clock = RealClock()
    with closing(open_source("brainflow:synthetic", clock)) as board:
        assert (board.kind, board.rate_hz, board.row_shape) == ("emg", 250, (16,))
        times = [sample.captured_s for sample in take(board, 10)]
        assert times == sorted(times) and 0 < times[0] < times[-1] <= clock.now()
        board.patience_s = 1.0
        shim = brainflow.library()
        same_board = shim.BoardShim(-1, shim.BrainFlowInputParams())
        same_board.stop_stream()
        lost(board, "No signal")
        assert recovered(board)[0].after_gap


@pytest.mark.parametrize("real", [False, True])
def test_a_recording_plays_its_emg_rows_once(tmp_path, request, real):
    about = brainflow.library().BoardShim.get_board_descr(0)
    table = np.random.default_rng(0).normal(0, 50, (100, about["num_rows"])).round(3)
    if real:
        myo = request.getfixturevalue("data") / "emg/myo_armband/Female0/Test0/classe_1.dat"
        table[:, 1:9] = read_signal(myo).read()[:100]
    table[:, about["timestamp_channel"]] = 1e9 + np.arange(100) / 250
    np.savetxt(path := tmp_path / "my visit.tsv", table, "%.6f", "\t")
    samples = []
    with opened(f"brainflow:playback:cyton:{path}") as board:
        until(lambda: samples.extend(board.read(0.0)) or board.finished)
        assert not board.live and board.problem is None
    assert np.concatenate([sample.rows for sample in samples]) == pytest.approx(table[:, 1:9])


def test_an_absent_or_unknown_board_is_explained(tmp_path):
    with pytest.raises(DeviceError, match="Did you mean 'cyton'"):
        source_for("brainflow:cytton:COM4")
    with (
        pytest.raises(DeviceError, match=r"UNABLE_TO_OPEN_PORT.*plug in its dongle"),
        opened(f"brainflow:Cyton:{tmp_path / 'port'}"),
    ):
        pass

import json
import struct
from contextlib import ExitStack

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from python_backend.core.errors import DeviceError
from python_backend.formats.signals import read_signal
from python_backend.sensors.signals import source_for
from python_backend.sensors.signals.wulpus import WulpusDriver, take_frames
from python_backend.sensors.signals.wulpus_settings import RESTART, Settings
from tests.sensors.signals.rigs import Cable, lost, opened, recovered, repeating, take
from tests.sensors.waiting import until

# As made by get_conf_package() of pulp-bio/wulpus at 48a913c, without the padding.
PACKETS = {
    "example": "fa03006606105522001055220002000020032901ffff5555700fc40919001900f109a903a60e",
    "short": "fa7f0244048200000040420f000200002003120102000100600fc40919001900dd09a903a60e",
    "waterbath": "faff184b1d40420f00105522000a01002003210100800040a00fc40919001900d309a903a60e",
    "carotid/uss_config_carotid.json": "fa64008f02105522001055220002000020032008aaaa0100aaaa0400"
    "aaaa1000aaaa4000aaaa0001aaaa0004aaaa0010aaaa0040a00fc40919001900d309a903a60e",
}


def frame(config, counter, echo=None):
    echo = np.full(400, counter % 1000) if echo is None else echo
    return b"START\n\0\0\0\xff" + struct.pack("<BH", config, counter) + echo.astype("<i2").tobytes()


class Probe:
    """Sends only from a configuration until a restart, as the firmware does."""

    def __init__(self, cable, acquisition):
        self.cable, self.acquisition, self.number, self.packets = cable, acquisition, None, []

    def __call__(self, _=None):
        while len(received := self.cable.listen()) >= 68:
            self.packets.append(bytes(received[:68]))
            self.number = 0 if received[0] == 0xFA else None
            del received[:68]
        if self.number is not None:
            self.cable.send(self.acquisition(self.number))
            self.number += 1


def plug(stack, port, acquisition=lambda i: frame(0, i), every_s=0.02):
    probe = Probe(stack.enter_context(Cable(port)), acquisition)
    stack.enter_context(repeating(probe, every_s))
    return probe


def save(folder, settings, count=1):
    configs = [{"config_id": i, "tx_channels": [i], "rx_channels": [i]} for i in range(count)]
    (folder / "uss_config.json").write_text(json.dumps(settings), "utf-8-sig")
    (folder / "tx_rx_configs.json").write_text(json.dumps({"configs": configs}))


@pytest.mark.parametrize("name", PACKETS)
def test_saved_settings_give_the_makers_own_packet(data, name):
    packet = Settings.read(data / "ultrasound/wulpus_amode" / name).packet()
    assert packet == bytes.fromhex(PACKETS[name]).ljust(68, b"\0")


def test_the_defaults_are_the_makers_example_but_for_the_period():
    assert Settings(meas_period=50_000).packet().rstrip(b"\0").hex() == PACKETS["example"]


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"num_pulses": 31}, "num_pulses"),
        ({"meas_period": 5000}, "meas_period"),
        ({"rx_gain": 7}, "rx_gain must be one of"),
        ({"start_ppg": 20_000}, "too long"),
        ({"gain": 6}, "unknown field"),
        ({"num_txrx_configs": 2}, "expects 2 configurations"),
    ],
)
def test_settings_that_the_probe_cannot_take_are_refused(tmp_path, settings, words):
    save(tmp_path, settings)
    with pytest.raises(DeviceError, match=words):
        source_for(f"wulpus:COM3:{tmp_path}")


@given(st.binary(max_size=40), st.integers(0, 790), st.integers(1, 2000))
def test_frames_are_found_after_noise_and_after_a_cut_frame(noise, cut, piece):
    stream = noise + frame(0, 1) + frame(0, 2)[:cut] + frame(0, 3) + noise + frame(0, 4)
    buffer, found = bytearray(), []
    for at in range(0, len(stream), piece):
        buffer += stream[at : at + piece]
        found += [(counter, set(echo)) for _, counter, echo in take_frames(buffer)]
    assert found == [(1, {1}), (3, {3}), (4, {4})]


def test_a_real_recording_arrives_as_its_file_reads(data, tmp_path):
    folder, port = data / "ultrasound/wulpus_amode/carotid", tmp_path / "port"
    with np.load(folder / "data_10.npz") as file:
        sent = list(zip(file["tx_rx_id_arr"], file["acq_num_arr"], file["data_arr"].T))
    rounds = read_signal(folder / "data_10.npz").read()[:200]
    with ExitStack() as stack:
        plug(stack, port, lambda i: frame(*sent[i % len(sent)]), 0.004)
        with opened(f"wulpus:{port}:{folder / 'uss_config_carotid.json'}") as source:
            samples = take(source, 15)
    assert (source.kind, source.row_shape, round(source.rate_hz, 2)) == ("amode", (8, 400), 6.25)
    same = [(rounds == sample.rows).all(axis=(1, 2)).any() for sample in samples]
    assert np.mean(same) > 0.8  # A round that lost its last echo is sent one echo later.


def test_rounds_go_on_through_a_lost_echo_and_the_counter_s_wrap(tmp_path):
    def acquisition(i):
        return b"" if i == 7 else frame(i % 2, (65_530 + i) % 2**16, np.full(400, i))

    save(tmp_path, {"num_txrx_configs": 2}, count=2)
    with ExitStack() as stack:
        plug(stack, tmp_path / "port", acquisition)
        with opened(f"wulpus:{tmp_path / 'port'}:{tmp_path}") as source:
            rows = [sample.rows[0, :, 0].tolist() for sample in take(source, 5)[:5]]
    assert rows == [[0, 1], [2, 3], [4, 5], [8, 5], [8, 9]]


def test_the_probe_is_configured_again_after_each_loss_and_stopped_at_the_end(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(WulpusDriver, "patience_s", 1.0)
    port = tmp_path / "port"
    with pytest.raises(DeviceError, match="Cannot open"), opened(f"wulpus:{port}"):
        pass
    with ExitStack() as stack:
        probe = plug(stack, port)
        with opened(f"wulpus:{port}") as source:
            assert probe.packets[:2] == [RESTART, Settings().packet()]
            assert take(source)[0].rows.shape == (1, 400)
            probe.acquisition = lambda i: np.random.default_rng(i).bytes(300)
            lost(source, "Switch the probe on")
            probe.number, probe.acquisition = None, lambda i: frame(0, i)  # Switched off and on.
            assert recovered(source)[0].after_gap
            stack.close()
            lost(source, "Cannot open")
            probe = plug(stack, port)
            recovered(source)
        until(lambda: probe.packets[-1] == RESTART)

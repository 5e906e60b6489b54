import gzip
import struct
import tracemalloc
import zlib

import av
import numpy as np
import pydicom
import pytest
from PIL import Image
from scipy.io import savemat

from python_backend.core.errors import FormatError
from python_backend.formats.signals import read_signal

FRAMES = np.random.default_rng(0).integers(0, 256, (12, 16, 24), np.uint8)
EMG = np.random.default_rng(0).integers(-128, 128, (60, 8)).astype(float)


def labels(signal, name):
    return signal.labels[name].values[:, 0]


@pytest.mark.parametrize("order", "CF")
def test_an_array_comes_in_chunks_as_often_as_asked(tmp_path, order):
    np.save(tmp_path / "a.npy", FRAMES.copy(order))
    signal = read_signal(tmp_path / "a.npy")
    assert [len(chunk) for chunk in signal.chunks(5)] == [5, 5, 2]
    assert np.array_equal(signal.read(), FRAMES)


def test_a_long_array_is_never_all_in_memory(tmp_path):
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, (1000, 256, 256)).flush()
    tracemalloc.start()
    count = sum(len(chunk) for chunk in read_signal(tmp_path / "a.npy").chunks())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 1000 and peak < 16e6


@pytest.fixture
def folder(tmp_path):
    for number, frame in enumerate(FRAMES):
        Image.fromarray(frame).save(tmp_path / f"f{number}.PNG")
    (tmp_path / "._f0.png").write_bytes(b"left by macOS")
    return tmp_path


@pytest.mark.parametrize("mark", ",;\t")
def test_images_are_counted_in_order_and_matched_to_their_labels_by_name(folder, mark):
    rows = [f"f{n}.png,{n / 4},{n % 3}" for n in sorted(range(12), key=str)]
    text = "\n".join(["Visit 1", "File,time_s,grip", *rows, ""])
    (folder / "labels.csv").write_text(text.replace(",", mark))
    signal = read_signal(folder)
    assert np.array_equal(signal.read(), FRAMES) and signal.rate == 4
    assert np.array_equal(labels(signal, "labels"), np.arange(12) % 3)


@pytest.mark.parametrize("text", ["grip\n1\n0\n", "file,grip\nother.png,1\n"])
def test_labels_that_do_not_match_are_refused_but_the_frames_are_not(folder, text):
    (folder / "labels.csv").write_text(text)
    signal = read_signal(folder)
    assert len(signal.read()) == 12
    with pytest.raises(FormatError, match="do not match the 12 frames"):
        labels(signal, "labels")


def test_an_image_of_another_size_is_named(folder):
    Image.new("L", (5, 5)).save(folder / "plot.png")
    with pytest.raises(FormatError, match=r"plot\.png is 5 × 5"):
        read_signal(folder).read()


@pytest.mark.parametrize(("name", "codec"), [("v.mp4", "mpeg4"), ("v.mkv", "ffv1")])
def test_a_video_states_its_length_and_rate(tmp_path, name, codec):
    levels = np.arange(0, 256, 15)
    with av.open(tmp_path / name, "w") as file:
        stream = file.add_stream(codec, 25, width=32, height=16)
        for level in levels:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(np.full((16, 32, 3), level, "u1"))))
        file.mux(stream.encode())
    signal = read_signal(tmp_path / name)
    assert (signal.shape, signal.rate) == ((len(levels), 16, 32), 25)
    np.testing.assert_allclose(signal.read().mean(axis=(1, 2)), levels, atol=3)


def test_a_dicom_loop_keeps_only_its_declared_picture_and_no_name(tmp_path):
    loop, region = pydicom.Dataset(), pydicom.Dataset()
    loop.set_pixel_data(FRAMES, "MONOCHROME2", 8)
    loop.SOPClassUID, loop.PatientName, loop.FrameTime = "1.2.3", "SURNAME", 40
    region.RegionSpatialFormat, region.RegionLocationMinX0, region.RegionLocationMinY0 = 1, 0, 4
    region.RegionLocationMaxX1, region.RegionLocationMaxY1 = 23, 15
    loop.SequenceOfUltrasoundRegions = [region]
    loop.save_as(tmp_path / "IM0001", enforce_file_format=True)
    signal = read_signal(tmp_path / "IM0001")
    assert signal.rate == 25 and "SURNAME" not in repr(signal)
    assert np.array_equal(signal.read(), FRAMES * (np.arange(16) >= 4)[:, None])


MHA = (
    "NDims = 3\nDimSize = 24 16   12  \nElementType = MET_UCHAR\nCompressedData = {}\n"
    "UltrasoundImageOrientation = UNA\nSeq_Frame0000_Timestamp = 7.0\n"
    "Seq_Frame0001_Timestamp = 7.1\nElementDataFile = LOCAL\n"
)
NRRD = (
    "NRRD0004\ntype: uint8_t\nsizes: 24 16 12\nencoding: gzip\nultrasound image orientation:=UNA\n"
    "Seq_Frame0000_Timestamp:=7.0\nSeq_Frame0001_Timestamp:=7.1\n\n"
)


@pytest.mark.parametrize(
    ("name", "header", "pack"),
    [
        ("a.mha", MHA.format(False), bytes),
        ("a.mha", MHA.format(True), zlib.compress),
        ("a.nrrd", NRRD, gzip.compress),
    ],
)
def test_a_plus_sequence_is_turned_upright_and_refused_if_cut(tmp_path, name, header, pack):
    content = header.encode() + pack(FRAMES.tobytes())
    (tmp_path / name).write_bytes(content)
    signal = read_signal(tmp_path / name)
    assert np.array_equal(signal.read(), FRAMES[:, ::-1, ::-1]) and signal.rate == 10
    (tmp_path / name).write_bytes(content[:-200])
    with pytest.raises(FormatError, match="cut short"):
        read_signal(tmp_path / name).read()


def test_wulpus_rounds_survive_losses_padding_and_the_counter_wrapping(tmp_path):
    sent = np.array([0, 1, 2, 4, 5, 8, 9])
    np.savez(
        tmp_path / "a.npz",
        data_arr=np.tile(np.r_[sent + 100, 0, 0], (400, 1)),
        acq_num_arr=np.r_[sent + 65533, 0, 0].astype(np.uint16),
        tx_rx_id_arr=np.r_[sent % 2, 0, 0],
    )
    rounds = read_signal(tmp_path / "a.npz").read()[:, :, 0] - 100
    assert rounds.tolist() == [[0, 1], [2, 1], [4, 5], [4, 5], [8, 9]]


def test_ninapro_gives_its_movements_and_its_glove(tmp_path):
    savemat(tmp_path / "a.mat", {"emg": EMG, "restimulus": np.ones((59, 1)), "glove": EMG[:, :2]})
    signal = read_signal(tmp_path / "a.mat")
    assert np.array_equal(signal.read(), EMG)
    assert np.array_equal(labels(signal, "restimulus"), [1] * 59 + [np.nan], equal_nan=True)
    assert signal.labels["glove"].names == ("glove_1", "glove_2")


def test_biopatrec_movements_follow_one_another_with_their_cues(tmp_path):
    names, data = np.array(["Open", "Close"], object), np.dstack([EMG, -EMG])
    session = {"sF": 10, "cT": 2, "rT": 1, "mov": names, "tdata": data}
    savemat(tmp_path / "a.mat", {"recSession": session})
    signal = read_signal(tmp_path / "a.mat")
    assert np.array_equal(signal.read(), np.vstack([EMG, -EMG])) and signal.rate == 10
    assert labels(signal, "movement")[::10].tolist() == [1, 1, 0, 1, 1, 0, 2, 2, 0, 2, 2, 0]


def test_a_myo_session_is_labelled_by_its_file_names(tmp_path):
    for number in 2, 10:
        (number * EMG).astype("<i2").tofile(tmp_path / f"classe_{number}.dat")
    signal = read_signal(tmp_path)
    assert np.array_equal(signal.read(), np.vstack([2 * EMG, 10 * EMG]))
    assert labels(signal, "gesture")[::60].tolist() == [2, 3]


@pytest.mark.parametrize(("time", "rate"), [("Time (s)", 200), ("time_ms", None)])
def test_a_table_is_split_into_channels_labels_and_time(tmp_path, time, rate):
    table = np.c_[np.arange(60) / 200, EMG[:, :2], np.arange(60) // 30]
    np.savetxt(
        tmp_path / "a.csv", table, delimiter=";", header=f"{time};ch10;ch2;Label", comments=""
    )
    signal = read_signal(tmp_path / "a.csv")
    assert np.array_equal(signal.read(), EMG[:, [1, 0]]) and signal.rate == rate
    assert np.array_equal(labels(signal, "labels"), table[:, 3])


def xdf_stream(number, name, kind, rate, samples):
    def chunk(tag, body):
        return struct.pack("<BIHI", 4, len(body) + 6, tag, number) + body

    text = isinstance(samples[0][1], str)
    header = (
        f"<info><name>{name}</name><type>{kind}</type><channel_count>1</channel_count>"
        f"<nominal_srate>{rate}</nominal_srate>"
        f"<channel_format>{'string' if text else 'float32'}</channel_format></info>"
    )
    body = b"".join(
        struct.pack("<Bd", 8, time)
        + (bytes([1, len(value)]) + value.encode() if text else struct.pack("<f", value))
        for time, value in samples
    )
    return chunk(2, header.encode()) + chunk(3, bytes([1, len(samples)]) + body)


def test_xdf_markers_label_the_emg_stream_and_another_stream_can_be_named(tmp_path):
    (tmp_path / "a.xdf").write_bytes(
        b"XDF:"
        + xdf_stream(1, "scalp", "EEG", 20, [(t / 20, -1) for t in range(10)])
        + xdf_stream(2, "arm", "EMG", 10, [(t / 10, t) for t in range(5)])
        + xdf_stream(3, "cue", "Markers", 0, [(0.05, "Grip"), (0.25, "Rest")])
    )
    signal = read_signal(tmp_path / "a.xdf")
    assert signal.read()[:, 0].tolist() == [0, 1, 2, 3, 4] and signal.kind == "emg"
    assert np.array_equal(labels(signal, "cue"), [np.nan, 1, 1, 0, 0], equal_nan=True)
    assert read_signal(tmp_path / "a.xdf#scalp").rate == 20
    with pytest.raises(FormatError, match="scalp, arm"):
        read_signal(tmp_path / "a.xdf#leg")


@pytest.mark.parametrize("content", [b"", b"not a recording\n" * 40])
@pytest.mark.parametrize(
    "suffix", ["npy", "npz", "mat", "mp4", "png", "mha", "nrrd", "dcm", "xdf", "csv", "dat", "doc"]
)
def test_a_damaged_file_gets_a_message_that_names_it(tmp_path, suffix, content):
    (tmp_path / f"bad.{suffix}").write_bytes(content)
    with pytest.raises(FormatError, match=f"bad.{suffix}"):
        read_signal(tmp_path / f"bad.{suffix}").read()


def test_pickled_arrays_are_never_loaded(tmp_path):
    np.save(tmp_path / "a.npy", np.array([{}], object))
    with pytest.raises(FormatError, match="objects"):
        read_signal(tmp_path / "a.npy")


def test_every_public_recording_has_the_shape_it_states(data):
    suffixes = {".dcm", ".mha", ".nrrd", ".npz", ".avi", ".mat", ".xdf"}
    folders = (data / name for name in ("ultrasound", "emg", "xdf"))
    paths = [path for f in folders for path in f.rglob("*") if path.suffix in suffixes]
    assert len(paths) > 25
    for path in paths:
        signal = read_signal(path)
        assert signal.read().shape == signal.shape
        assert all(len(found.values) == len(signal) for found in signal.labels.values())
    assert read_signal(data / "xdf/minimal.xdf").read()[0].tolist() == [192, 255, 238]

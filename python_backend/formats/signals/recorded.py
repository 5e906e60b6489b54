"""The muscle signal in a visit's recording, with what was cued as its labels."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec import Struct, msgpack

from python_backend.core.errors import FormatError
from python_backend.core.hand import OUTPUTS
from python_backend.formats.signals.signal import Array, Labels, Signal


class Rows(Struct, frozen=True):
    """One message on the topic `signal`."""

    kind: str
    rate_hz: float
    dtype: str
    shape: tuple[int, ...]
    data: bytes
    targets: bytes  # float32 rows × `OUTPUTS`. Empty outside a calibration.


def pack_rows(kind: str, rate_hz: float, rows: Array, targets: Array | None) -> bytes:
    taught = b"" if targets is None else targets.astype("<f4").tobytes()
    return msgpack.encode(Rows(kind, rate_hz, rows.dtype.str, rows.shape, rows.tobytes(), taught))


def read_recorded(path: Path) -> Signal:
    from python_backend.formats.recording import Recording

    recording, decoder = Recording(path), msgpack.Decoder(Rows)
    first, count, taught = None, 0, {}
    for rows in recording.read("signal", decoder):
        first = first or rows
        if rows.targets:
            taught[count] = rows.targets
        count += rows.shape[0]
    if first is None:
        raise FormatError(f"{path} holds no muscle signal. Record a visit that has --muscles.")

    def source(size: int) -> Iterator[Array]:
        parts, held = [], 0
        for rows in recording.read("signal", decoder):
            parts.append(np.frombuffer(rows.data, rows.dtype).reshape(rows.shape))
            held += rows.shape[0]
            while held >= size:
                joined = np.concatenate(parts)
                yield joined[:size]
                parts, held = [joined[size:]], held - size
        if held:
            yield np.concatenate(parts)

    def labels() -> dict[str, Labels]:
        values = np.full((count, len(OUTPUTS)), np.nan)
        for start, data in taught.items():
            part = np.frombuffer(data, "<f4").reshape(-1, len(OUTPUTS))
            values[start : start + len(part)] = part
        return {"hand": Labels(OUTPUTS, values)} if taught else {}

    return Signal((count, *first.shape[1:]), source, first.rate_hz, first.kind, labels)

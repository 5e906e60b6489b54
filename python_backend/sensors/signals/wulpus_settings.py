"""The WULPUS probe's settings, as its own software saves them and as its firmware takes them."""

import struct
from pathlib import Path
from typing import Annotated, Self, TypeVar

import msgspec
from msgspec import Meta, Struct

from python_backend.core.errors import DeviceError
from python_backend.formats.text import read_blocks

PACKET_BYTES = 68
RESTART = b"\xfb".ljust(PACKET_BYTES, b"\0")
SAMPLES = 400

_TICKS_PER_US = 65535 / 2_000_000
_RATES_HZ = (8e6, 4e6, 2e6, 1e6, 5e5)
_FIRST_GAIN_CODE = 17
_GAINS_DB = (
    *(-6.5, -5.5, -4.6, -4.1, -3.3, -2.3, -1.4, -0.8, 0.1, 1.0, 1.9, 2.6, 3.5, 4.4, 5.2, 6.0),
    *(6.8, 7.7, 8.7, 9.0, 9.8, 10.7, 11.7, 12.2, 13.0, 13.9, 14.9, 15.5, 16.3, 17.2, 18.2, 18.8),
    *(19.6, 20.5, 21.5, 22.0, 22.8, 23.6, 24.6, 25.0, 25.8, 26.7, 27.7, 28.1, 28.9, 29.8, 30.8),
)

_Channels = frozenset[Annotated[int, Meta(ge=0, le=7)]]
_Hertz = Annotated[float, Meta(ge=0, le=5e6)]
_Micros = Annotated[float, Meta(ge=0, le=2e6)]
_T = TypeVar("_T")


class Switching(Struct, frozen=True):
    """Which transducers send and which listen in one acquisition."""

    tx_channels: _Channels
    rx_channels: _Channels
    optimized_switching: bool = False

    def masks(self) -> tuple[int, int]:
        """Return the multiplexer's switches while sending and while listening."""
        early: frozenset[int] = frozenset()
        if self.optimized_switching:  # Most listeners are connected before the pulse: less noise.
            listen_only = self.rx_channels - self.tx_channels
            early = max(listen_only, self.rx_channels & self.tx_channels, key=len)
        sending = sum(2 << 2 * c for c in self.tx_channels) + sum(1 << 2 * c for c in early)
        return sending, sum(1 << 2 * c for c in self.rx_channels)


class _SwitchingFile(Struct):
    configs: Annotated[tuple[Switching, ...], Meta(min_length=1, max_length=8)]


_EVERY = frozenset(range(8))


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    """Times are in microseconds. The defaults are the makers' example, at 50 Hz instead of 20."""

    dcdc_turnon: _Micros = 100
    meas_period: Annotated[float, Meta(ge=19_990, le=2e6)] = 20_000
    trans_freq: _Hertz = 2.25e6
    pulse_freq: _Hertz = 2.25e6
    num_pulses: Annotated[int, Meta(ge=0, le=30)] = 2
    sampling_freq: float = 8e6
    num_samples: Annotated[int, Meta(ge=1, le=SAMPLES)] = SAMPLES
    rx_gain: float = 13.0
    num_txrx_configs: int = 1
    start_hvmuxrx: _Micros = 494
    start_ppg: _Micros = 500
    turnon_adc: _Micros = 5
    start_pgainbias: _Micros = 5
    start_adcsampl: _Micros = 509
    restart_capt: _Micros = 3000
    capt_timeout: _Micros = 3000
    num_acqs: int = 0  # Where the makers' software stops. The probe is never told.
    configs: tuple[Switching, ...] = (Switching(_EVERY, _EVERY, True),)

    def __post_init__(self) -> None:
        for key, allowed in ("sampling_freq", _RATES_HZ), ("rx_gain", _GAINS_DB):
            if getattr(self, key) not in allowed:
                raise ValueError(f"{key} must be one of {', '.join(map(str, allowed))}")
        if max(self._timings()) >= 2**16:
            raise ValueError("one of its timings is too long for the probe")

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read a uss_config*.json, or a folder's only one, and the tx_rx*.json beside it."""
        path = _only(path, "uss_config") if path.is_dir() else path
        settings = _decoded(path, cls)
        twin = path.with_name(path.name.replace("uss_config", "tx_rx_configs"))
        twin = twin if twin != path and twin.exists() else _only(path.parent, "tx_rx")
        configs = _decoded(twin, _SwitchingFile).configs
        if len(configs) != settings.num_txrx_configs:
            raise DeviceError(
                f"{path} expects {settings.num_txrx_configs} configurations, but {twin.name} has "
                f"{len(configs)}. Save both again from the WULPUS software."
            )
        return msgspec.structs.replace(settings, configs=configs)

    @property
    def period_s(self) -> float:
        """From one acquisition to the next, as the probe's 32768 Hz crystal counts it."""
        return int(self.meas_period * _TICKS_PER_US) / 32768

    def packet(self) -> bytes:
        masks = [mask for config in self.configs for mask in config.masks()]
        return struct.pack(
            f"<BHHIIBHHBB{len(masks)}H7H",
            0xFA,
            int(self.dcdc_turnon * _TICKS_PER_US),
            int(self.meas_period * _TICKS_PER_US),
            int(self.trans_freq),
            int(self.pulse_freq),
            self.num_pulses,
            _RATES_HZ.index(self.sampling_freq),
            2 * self.num_samples,
            _FIRST_GAIN_CODE + _GAINS_DB.index(self.rx_gain),
            len(self.configs),
            *masks,
            *self._timings(),
        ).ljust(PACKET_BYTES, b"\0")

    def _timings(self) -> list[int]:
        """Return each in ticks of the clock that counts it."""
        fast = self.start_ppg, self.turnon_adc, self.start_pgainbias, self.start_adcsampl
        slow = self.restart_capt * 5 / 16, self.capt_timeout * 5 / 4
        return [int(ticks) for ticks in (self.start_hvmuxrx * 8, *(5 * us for us in fast), *slow)]


def _only(folder: Path, start: str) -> Path:
    files = list(folder.glob(f"{start}*.json"))
    if len(files) != 1:
        raise DeviceError(
            f"{folder} has {len(files)} files called {start}*.json. "
            "Keep one uss_config.json and one tx_rx_configs.json there."
        )
    return files[0]


def _decoded(path: Path, kind: type[_T]) -> _T:
    try:
        return msgspec.json.decode("".join(read_blocks(path)), type=kind, strict=False)
    except msgspec.DecodeError as error:
        raise DeviceError(
            f"Cannot use {path}: {error}. Save it again from the WULPUS software."
        ) from error

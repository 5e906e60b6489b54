"""Try every device for a moment: is it connected, at what rate, and what needs fixing?"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from time import sleep
from typing import Any

from msgspec import Struct

from python_backend.core.clock import RealClock
from python_backend.core.errors import LimbwiseError
from python_backend.core.samples import BodySample
from python_backend.sensors import kinect, vmc
from python_backend.sensors.catalogue import BODY_DEVICES
from python_backend.sensors.driver import Driver
from python_backend.sensors.signals.discovery import Found, discover

SLOW = 0.8
"""A device below this share of its proper rate is reported as slow."""


@dataclass(frozen=True, slots=True)
class Device:
    """How to try one kind of device. Its samples must have a `captured_s`."""

    name: str
    driver: Callable[[], Driver[Any]]
    rate_hz: float
    if_slow: str  # The remedy for a low rate.
    advise: Callable[[Sequence[Any]], list[str]]  # What its samples show to be wrong.


class DeviceStatus(Struct, frozen=True):
    name: str
    connected: bool
    rate_hz: float | None  # None until two samples have come.
    expected_hz: float
    fixes: list[str]  # Empty when the device is ready for a visit.


def _advise_on_view(samples: Sequence[BodySample]) -> list[str]:
    fixes = []
    if not any(sample.bodies for sample in samples):
        fixes.append("Nobody is in view. Face the sensor from 1.5 to 3 m away.")
    if all(sample.floor is None for sample in samples):
        fixes.append("The floor is not in view. Tilt the sensor down, or clear the floor.")
    return fixes


def _advise_on_vmc(samples: Sequence[BodySample]) -> list[str]:
    if any(sample.bodies for sample in samples):
        return []
    return ["It sends no body. Have it send bones, or a headset with its controllers or trackers."]


DEVICES = (
    Device(
        "kinect",
        BODY_DEVICES["kinect"],
        kinect.RATE_HZ,
        "Give it a USB 3.0 controller of its own, and close other busy programs.",
        _advise_on_view,
    ),
    Device(
        "vmc",
        BODY_DEVICES["vmc"],
        vmc.RATE_HZ,
        "Raise the sender's rate, and close other busy programs.",
        _advise_on_vmc,
    ),
)


def survey(
    devices: Sequence[Device] = DEVICES,
    seconds: float = 1.5,
    find: Callable[[], list[Found]] = discover,
) -> list[DeviceStatus]:
    """Open all devices at once, listen for `seconds`, and return each one's status, in order.

    An absent or failing device is a status, not an error. After them come the likely devices
    that `find` lists, which are not opened, and so have no rate.
    """
    with ThreadPoolExecutor(max(1, len(devices))) as pool:
        tried = pool.map(lambda device: _try(device, seconds), devices)
        found = [DeviceStatus(each.source, True, None, 0.0, [each.advice]) for each in find()]
        return [*tried, *found]


def _try(device: Device, seconds: float) -> DeviceStatus:
    clock = RealClock()
    try:
        with closing(device.driver()) as driver:
            driver.open(clock, lambda: None)
            sleep(seconds)
            samples, problem = driver.read(clock.now()), driver.problem
    except LimbwiseError as error:
        return DeviceStatus(device.name, False, None, device.rate_hz, [str(error)])

    span_s = samples[-1].captured_s - samples[0].captured_s if samples else 0.0
    rate_hz = round((len(samples) - 1) / span_s, 1) if span_s > 0 else None
    if problem is not None or rate_hz is None:
        silent = "It opened but sends nothing. Unplug it and plug it in again."
        return DeviceStatus(device.name, False, rate_hz, device.rate_hz, [problem or silent])
    fixes = device.advise(samples)
    if rate_hz < SLOW * device.rate_hz:
        fixes = [f"It should send {device.rate_hz:g} samples a second. {device.if_slow}", *fixes]
    return DeviceStatus(device.name, True, rate_hz, device.rate_hz, fixes)

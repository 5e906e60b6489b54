"""The live devices that can be asked for by name. A driver is imported only when it is wanted."""

from collections.abc import Callable

from python_backend.core.samples import BodySample
from python_backend.sensors.driver import Driver
from python_backend.sensors.headset import HeadsetDriver


def _kinect() -> Driver[BodySample]:
    from python_backend.sensors.kinect import KinectDriver

    return KinectDriver()


def _vmc() -> Driver[BodySample]:
    from python_backend.sensors.vmc import VmcDriver

    return VmcDriver()


BODY_DEVICES: dict[str, Callable[[], Driver[BodySample]]] = {
    "kinect": _kinect,
    "headset": HeadsetDriver,
    "vmc": _vmc,
}
"""What `--body` accepts besides a file and `sim`. Each call returns a driver not yet open."""

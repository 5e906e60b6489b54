"""Everything that touches pykinect2, whose last release was written for 32-bit Python 3.4.

`PyKinectV2` declares the SDK's COM interfaces. It is mended as text and run as a private module,
so neither the installed files nor `time`, `numpy` or `comtypes` are changed for anyone else.

`PyKinectRuntime`, the thread on top of those interfaces, is replaced by `BodyReader`. It needs
`time.clock` and `numpy.object`, which are gone; `has_new_body_frame()` never resets, so a dead
sensor looks like a patient holding still; it keeps no time of arrival; it swallows errors while
reading a frame and dies silently of any other; and its thread starts before the object is built
and is still running when `close()` frees what it uses.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ctypes import POINTER, byref
from functools import cache
from importlib.resources import files
from math import isfinite
from types import ModuleType
from typing import Any, NamedTuple

from python_backend.body.skeleton import JOINT_COUNT
from python_backend.core.clock import Clock
from python_backend.core.errors import DeviceError, LimbwiseError, require
from python_backend.core.samples import BodySample, Plane, TrackedBody

REPAIRS = {
    # A codec that only Windows has, and that varies with its language. The file is ASCII.
    "# -*- coding: mbcs -*-": "",
    # The SDK's event handles are as wide as a pointer.
    "INT_PTR = c_int\n": "INT_PTR = c_ssize_t\n",
    # This would change comtypes for the whole process.
    "comtypes.hresult.E_PENDING = 0x8000000A": "",
    # The structure holds a pointer, so it has 80 bytes on 64-bit Python.
    "assert sizeof(tagSTATSTG) == 72, sizeof(tagSTATSTG)": "",
    # Every current comtypes refuses the empty version.
    "from comtypes import _check_version; _check_version('')": "",
}

_JOINT = struct.Struct("<4xfffi")  # The joint's type, which is its index; x, y, z; its state.
_SIGNALLED, _TIMED_OUT = 0, 0x102


class KinectFrame(NamedTuple):
    ticks: int  # The sensor's own time, which tells a new frame from a repeat.
    sample: BodySample


@cache
def load_interfaces() -> Any:
    """Return a repaired `PyKinectV2`, or raise `DeviceError` with what to install.

    Importing comtypes puts the calling thread in a COM apartment, so call this on your own.
    """
    if os.name != "nt":
        raise DeviceError(
            "The Kinect v2 works only on Windows, because Microsoft's body tracker does. "
            "On this computer, use --body sim or a motion file."
        )
    try:
        package = require("pykinect2", "kinect")
        require("comtypes", "kinect")
    except LimbwiseError as error:
        raise DeviceError(str(error)) from error
    path = files(package) / "PyKinectV2.py"
    source = path.read_text(encoding="utf-8")
    for fault, repair in REPAIRS.items():
        source = source.replace(fault, repair)
    module = ModuleType("PyKinectV2")
    try:
        exec(compile(source, str(path), "exec"), vars(module))
    except OSError as error:  # It ends by loading Kinect20.dll.
        raise DeviceError(
            "The Kinect's software (Kinect20.dll) is missing or damaged. Install Kinect for "
            "Windows SDK 2.0 from https://www.microsoft.com/download/details.aspx?id=44561"
        ) from error
    except (AssertionError, ImportError) as error:
        raise DeviceError(
            f"{path} is not from pykinect2 0.1.0, the release that Limbwise can repair. "
            "Run: pip install --force-reinstall --no-deps pykinect2==0.1.0"
        ) from error
    return module


class BodyReader:
    """The default sensor's body stream, for one thread. Any call may raise `DeviceError`."""

    def __init__(self) -> None:
        self._sdk = sdk = load_interfaces()
        self._sensor: Any = POINTER(sdk.IKinectSensor)()
        self._reader: Any = None
        self._arrived = 0
        with self._explained():
            try:
                sdk.DefaultKinectSensor._GetDefaultKinectSensorProto(byref(self._sensor))
                self._sensor.Open()
                source = self._sensor.BodyFrameSource
                self._slots = source.BodyCount
                self._reader = source.OpenReader()
                self._arrived = self._reader.SubscribeFrameArrived()
            except BaseException:
                self.close()
                raise

    def available(self) -> bool:
        """Return whether a sensor is plugged in and has started. Opening succeeds without one."""
        with self._explained():
            return bool(self._sensor.IsAvailable)

    def wait(self, clock: Clock, seconds: float) -> KinectFrame | None:
        """Sleep, without the GIL, until the next frame. Return None if none comes in time."""
        with self._explained():
            outcome = self._sdk._WaitForSingleObject(self._arrived, round(seconds * 1000))
            arrived_s = clock.now()
            if outcome == _TIMED_OUT:
                return None
            if outcome != _SIGNALLED:
                raise OSError("its frame event is no longer valid")
            reference = self._reader.GetFrameArrivedEventData(self._arrived).FrameReference
            try:
                frame = reference.AcquireFrame()
            except self._sdk.COMError:
                return None  # A newer frame has replaced it, and will signal in its turn.
            sample = BodySample(arrived_s, self._bodies(frame), _floor(frame.FloorClipPlane))
            return KinectFrame(frame.RelativeTime, sample)

    def close(self) -> None:
        # comtypes releases an interface when the last Python reference to it goes.
        with suppress(self._sdk.COMError, OSError):
            if self._arrived:
                self._reader.UnsubscribeFrameArrived(self._arrived)
        self._arrived, self._reader = 0, None
        with suppress(self._sdk.COMError, OSError):
            if self._sensor:
                self._sensor.Close()
        self._sensor = None

    def _bodies(self, frame: Any) -> list[TrackedBody]:
        slots = (POINTER(self._sdk.IBody) * self._slots)()
        frame.GetAndRefreshBodyData(self._slots, slots)
        joints = (self._sdk._Joint * JOINT_COUNT)()
        bodies = []
        # Each look at a slot makes an owner that will release the body, so look exactly once.
        for body in list(slots):
            if body and body.IsTracked:
                body.GetJoints(JOINT_COUNT, joints)
                rows = list(_JOINT.iter_unpack(joints))
                positions = [row[:3] for row in rows]
                bodies.append(TrackedBody(positions, bytes(r[3] for r in rows), body.TrackingId))
        return bodies

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (self._sdk.COMError, OSError) as error:
            code = getattr(error, "hresult", None)
            cause = error if code is None else f"error 0x{code & 0xFFFFFFFF:08X}"
            raise DeviceError(
                f"The Kinect's software failed ({cause}). Unplug the sensor and plug it in again; "
                "if that does not help, run the SDK's Kinect Configuration Verifier."
            ) from None


def _floor(plane: Any) -> Plane | None:
    floor = (plane.x, plane.y, plane.z, plane.w)
    return floor if any(floor[:3]) and all(map(isfinite, floor)) else None

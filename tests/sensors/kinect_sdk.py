"""A stand-in for Kinect20.dll, for Windows Python: real COM vtables and a real event handle.

It is written from the SDK's header with bare ctypes and shares nothing with pykinect2, so a wrong
slot, width or reference count on either side shows. To run a command against it:

    python -m tests.sensors.kinect_sdk MOTION_FILE|lift devices
"""

import ctypes
import struct
import sys
from contextlib import contextmanager
from ctypes import addressof, c_int32, c_uint, c_void_p, memmove
from itertools import count, cycle
from math import cos, pi, sin
from threading import Event, Thread
from time import perf_counter
from types import SimpleNamespace
from unittest.mock import patch

from python_backend.body.skeleton import JOINT_COUNT, T_POSE, TRACKED, Joint
from python_backend.core.samples import TrackedBody

E_NOTIMPL, E_NOINTERFACE, E_FAIL = 0x80004001, 0x80004002, 0x80004005
E_PENDING, E_HANDLE = 0x8000000A, 0x80070006
FLOOR = (0.0, 1.0, 0.0, 0.75)
SLOTS = 6

# Each interface's methods after IUnknown's, in vtable order, as far as the last one served.
INTERFACES = {
    "sensor": "SubscribeIsAvailableChanged UnsubscribeIsAvailableChanged "
    "GetIsAvailableChangedEventData Open Close IsOpen IsAvailable ColorFrameSource "
    "DepthFrameSource BodyFrameSource",
    "source": "SubscribeFrameCaptured UnsubscribeFrameCaptured GetFrameCapturedEventData "
    "IsActive BodyCount OpenReader",
    "reader": "SubscribeFrameArrived UnsubscribeFrameArrived GetFrameArrivedEventData",
    "arguments": "FrameReference",
    "reference": "AcquireFrame",
    "frame": "GetAndRefreshBodyData FloorClipPlane RelativeTime",
    "body": "GetJoints GetJointOrientations Engaged GetExpressionDetectionResults "
    "GetActivityDetectionResults GetAppearanceDetectionResults HandLeftState HandLeftConfidence "
    "HandRightState HandRightConfidence ClippedEdges TrackingId IsTracked",
}


def put(address, layout, *values):
    data = struct.pack("<" + layout, *values)
    memmove(address, data, len(data))


class KinectSdk:
    """One sensor. A method named as in `INTERFACES` gets its object's state and two arguments."""

    def __init__(self):
        self.plugged = True
        self.opened = 0  # Calls of Open less calls of Close.
        self.failing = {}  # Method name to the error that it returns.
        self.objects = {}  # Address to each object not yet released.
        self.faults = []  # What would have crashed or confused the real SDK.
        self.event = None
        self.latest = None
        self._released = []  # Kept, so that a stale pointer is caught and not reused.
        self._ticks = count(333_333, 333_333)
        self._kernel = ctypes.WinDLL("kernel32")
        self._kernel.CreateEventW.restype = c_void_p
        # On x64 the caller cleans up, so one signature serves methods with fewer arguments too.
        self._method = ctypes.WINFUNCTYPE(c_int32, c_void_p, c_void_p, c_void_p)
        self._vtables = {kind: self._vtable(names) for kind, names in INTERFACES.items()}
        self._entry = ctypes.WINFUNCTYPE(c_int32, c_void_p)(lambda out: self._new(out, "sensor"))

    @contextmanager
    def installed(self):
        """Answer for Kinect20.dll, and only for it."""
        real = ctypes.WinDLL
        entry = ctypes.WINFUNCTYPE(c_uint)(ctypes.cast(self._entry, c_void_p).value)

        def load(name, *args, **options):
            if name.lower() == "kinect20":
                return SimpleNamespace(GetDefaultKinectSensor=entry)
            return real(name, *args, **options)

        import comtypes  # noqa: F401  (It must see the real WinDLL.)

        with patch("ctypes.WinDLL", load):
            yield self

    def show(self, bodies, floor=FLOOR):
        """Deliver a frame. `bodies` maps each occupied slot to a `TrackedBody`."""
        self.latest = SimpleNamespace(bodies=bodies, floor=floor, ticks=next(self._ticks))
        self.signal()

    def signal(self):
        if self.plugged and self.event:
            self._kernel.SetEvent(c_void_p(self.event))

    @contextmanager
    def playing(self, bodies, floor=FLOOR):
        """Deliver one of `bodies` every 30th of a second, round and round."""
        stop = Event()

        def play():
            began = perf_counter()
            for index, body in enumerate(cycle(bodies)):
                if stop.wait(max(0.0, began + index / 30 - perf_counter())):
                    return
                self.show({3: body}, floor)

        thread = Thread(target=play, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def _vtable(self, names):
        names = ["QueryInterface", "AddRef", "Release", *names.split()]
        return (self._method * len(names))(*(self._method(self._serve(name)) for name in names))

    def _serve(self, name):
        def call(this, first, second):
            if this not in self.objects:
                self.faults.append(f"{name} on a released object")
                return E_FAIL
            if not hasattr(self, name):
                self.faults.append(f"{name} is not served")
                return E_NOTIMPL
            return self.failing.get(name) or getattr(self, name)(self.objects[this], first, second)

        return lambda *arguments: call(*arguments) or 0

    def _new(self, out, kind, value=None):
        memory = c_void_p(addressof(self._vtables[kind]))
        self.objects[addressof(memory)] = SimpleNamespace(
            memory=memory, kind=kind, value=value, references=1
        )
        put(out, "Q", addressof(memory))
        return 0

    def QueryInterface(self, this, _, out):
        put(out, "Q", 0)  # After an error, ctypes asks for ISupportErrorInfo.
        return E_NOINTERFACE

    def AddRef(self, this, *_):
        this.references += 1
        return this.references

    def Release(self, this, *_):
        this.references -= 1
        if this.references == 0:
            self._released.append(self.objects.pop(addressof(this.memory)).memory)
        return this.references

    def Open(self, *_):
        self.opened += 1

    def Close(self, *_):
        self.opened = max(0, self.opened - 1)

    def IsAvailable(self, this, out, _):
        put(out, "?", self.plugged and self.opened > 0)

    def BodyFrameSource(self, this, out, _):
        self._new(out, "source")

    def BodyCount(self, this, out, _):
        put(out, "i", SLOTS)

    def OpenReader(self, this, out, _):
        self._new(out, "reader")

    def SubscribeFrameArrived(self, this, out, _):
        # Manual reset: it stays signalled until the event's data is fetched.
        self.event = self._kernel.CreateEventW(None, True, False, None)
        put(out, "q", self.event)

    def UnsubscribeFrameArrived(self, this, handle, _):
        if handle != self.event:
            return E_HANDLE
        self.event = None
        self._kernel.CloseHandle(c_void_p(handle))

    def GetFrameArrivedEventData(self, this, handle, out):
        if handle != self.event:
            return E_HANDLE
        self._kernel.ResetEvent(c_void_p(handle))
        self._new(out, "arguments", self.latest)

    def FrameReference(self, this, out, _):
        self._new(out, "reference", this.value)

    def AcquireFrame(self, this, out, _):
        if any(other.kind == "frame" for other in self.objects.values()):
            self.faults.append("the previous frame was not released")
            return E_PENDING
        self._new(out, "frame", this.value)

    def GetAndRefreshBodyData(self, this, capacity, slots):
        if capacity & 0xFFFFFFFF != SLOTS:
            return E_FAIL
        for slot in range(SLOTS):
            self._new(slots + 8 * slot, "body", this.value.bodies.get(slot))

    def FloorClipPlane(self, this, out, _):
        put(out, "4f", *this.value.floor)

    def RelativeTime(self, this, out, _):
        put(out, "q", this.value.ticks)

    def IsTracked(self, this, out, _):
        put(out, "?", this.value is not None)

    def TrackingId(self, this, out, _):
        put(out, "Q", this.value.tracking_id)

    def GetJoints(self, this, capacity, out):
        if capacity & 0xFFFFFFFF != JOINT_COUNT:
            return E_FAIL
        for joint, (position, state) in enumerate(zip(this.value.positions, this.value.states)):
            put(out + 20 * joint, "i3fi", joint, *position, state)


def lifting_the_right_arm(frames=120):
    """Made-up motion: 2.5 m from the sensor, the right arm rises sideways and falls again."""
    bodies = []
    for frame in range(frames):
        pose = [(x, y - FLOOR[3], z + 2.5) for x, y, z in T_POSE]
        raised = -1.4 + 1.7 * sin(pi * frame / frames) ** 2
        for side, sign, angle in (("Left", -1, -1.4), ("Right", 1, raised)):
            x0, y0, _ = pose[Joint["Shoulder" + side]]
            for part in ("Elbow", "Wrist", "Hand", "HandTip", "Thumb"):
                x, _, z = pose[Joint[part + side]]
                out = abs(x - x0)
                pose[Joint[part + side]] = (x0 + sign * out * cos(angle), y0 + out * sin(angle), z)
        bodies.append(TrackedBody(pose, bytes([TRACKED] * JOINT_COUNT), 2**56 + 1))
    return bodies


def recorded(path):
    from python_backend.formats.motion import read_motion

    return [
        TrackedBody(sample.bodies[0].positions, sample.bodies[0].states, 2**56 + 1)
        for sample in read_motion(path).samples()
    ]


if __name__ == "__main__":
    from pathlib import Path

    from python_backend.cli.main import main

    motion = sys.argv.pop(1)
    bodies = lifting_the_right_arm() if motion == "lift" else recorded(Path(motion))
    floor = FLOOR if motion == "lift" else (0.0, 0.0, 0.0, 0.0)  # Exports leave it out.
    with KinectSdk().installed() as sdk, sdk.playing(bodies, floor):
        main()

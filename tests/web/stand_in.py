"""The real server and page, fed with a frame and a scene that a test chooses."""

from contextlib import contextmanager
from queue import SimpleQueue
from threading import Event, Thread
from time import perf_counter

from msgspec import msgpack
from msgspec.structs import replace

from python_backend.body.humanoid import BONE_COUNT, BONE_NAMES, bone_offsets
from python_backend.body.quaternions import IDENTITY
from python_backend.body.skeleton import JOINT_COUNT, STANDARD_OFFSET, T_POSE
from python_backend.core.frame import Frame, pack_floats
from python_backend.core.scene import Scene
from python_backend.link.server import Server
from python_backend.link.web import page

SCENE = Scene(status="running", missing=("left_arm",), offsets=bone_offsets(list(STANDARD_OFFSET)))
_PHANTOM = bytes(
    3 * (name.startswith("Left") and not name.endswith(("Eye", "Leg", "Foot", "Toes", "Shoulder")))
    for name in BONE_NAMES
)
FRAME = Frame(
    0, 0.0, 0.0, True, 1.0, T_POSE[0], pack_floats([IDENTITY] * BONE_COUNT), _PHANTOM,
    pack_floats(T_POSE), bytes(JOINT_COUNT),
)  # fmt: skip


class StandIn:
    def __init__(self, server):
        self.frame, self.scene = FRAME, SCENE
        self.heard = []
        self.seq = 0
        self.server = server
        self.over = Event()
        self._reports = SimpleQueue()
        server.hub.report(SCENE)

    def show(self, **changes):
        self.scene = replace(self.scene, **changes)
        self.report(self.scene)

    def report(self, body):
        self._reports.put(body)

    def of(self, kind):
        return [message for message in self.heard if isinstance(message, kind)]

    def next_frame(self):
        return self.frame

    def run(self):
        while not self.over.wait(1 / 90):
            self.heard += self.server.poll()
            while not self._reports.empty():
                self.server.hub.report(self._reports.get())
            if frame := self.next_frame():
                self.seq += 1
                frame = replace(frame, seq=self.seq, time_s=perf_counter())
                self.server.publish(msgpack.encode(frame))


@contextmanager
def stand_in(port):
    with Server(port) as server, page(server):
        backend = StandIn(server)
        thread = Thread(target=backend.run)
        thread.start()
        try:
            yield backend
        finally:
            backend.over.set()
            thread.join()

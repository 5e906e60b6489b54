"""The page's own work for each frame, and what its WebSocket costs: python -m benchmarks.page

It needs chromium and the `dev` extra. The room holds the patient, the coach, a mirror, a target,
25 piano keys, a carried cup and an open question.
"""

import platform
from itertools import cycle
from socket import create_server
from threading import Event, Thread
from time import perf_counter, sleep

import numpy as np
import zmq
from msgspec import msgpack
from msgspec.structs import replace
from scipy.spatial.transform import Rotation
from websockets.sync.client import connect

from python_backend.body.humanoid import BONE_COUNT
from python_backend.body.quaternions import IDENTITY
from python_backend.core.commands import Pause
from python_backend.core.frame import pack_floats
from python_backend.core.scene import Mirror, Prop, Question, Target
from python_backend.link.messages import HOST, PROTOCOL, Hello, Request
from python_backend.link.server import Server
from python_backend.link.web import page
from tests.web.browser import build, chromium, enter_vr, visit, wait
from tests.web.stand_in import FRAME, stand_in

FRAMES = 600
TRIPS = 400

_TIME = """() => {
  window.times = {};
  const time = (owner, name) => {
    const work = owner[name];
    times[name] = [];
    owner[name] = function (...values) {
      const start = performance.now();
      const result = work.apply(this, values);
      times[name].push(performance.now() - start);
      return result;
    };
  };
  time(limbwise.link, "receive");
  time(limbwise.headset, "read");
  time(limbwise, "step");
  time(limbwise, "draw");
  window.requestAnimationFrame = (show) => setTimeout(() => show(performance.now()), 10);
}"""

_REFIT = """() => Array.from({ length: 100 }, (_, turn) => {
  const offsets = limbwise.scene.offsets.map((bone) => bone.map((m) => m * (1 + turn / 1000)));
  const start = performance.now();
  limbwise.world.show({ ...limbwise.scene, offsets }, limbwise.view.camera);
  return performance.now() - start;
})"""


def page_work(browser, port, headset):
    random = np.random.default_rng(0)
    frames = []
    for _ in range(7):
        turns = pack_floats(Rotation.from_rotvec(random.normal(0, 0.1, (BONE_COUNT, 3))).as_quat())
        frames.append(replace(FRAME, rotations=turns, coach=pack_floats([(1, 0.9, -2)]) + turns))
    keys = [Prop(k, "piano_key", position=(0.024 * k, 0.8, -0.4)) for k in range(1, 26)]
    with stand_in(port) as backend, browser.new_page() as tab:
        backend.next_frame = cycle(frames).__next__
        backend.show(
            props=(*keys, Prop(26, "cup", "LeftHand")),
            targets=(Target(1, (0.0, 1.2, -0.5), 0.06, "HandLeft"),),
            mirror=Mirror((0.0, 1.05, -1.5), IDENTITY, 1.8, 2.1),
            question=Question(1, "pain", "How bad is your pain?"),
        )
        visit(tab, port, "role=patient", headset)
        if headset:
            enter_vr(tab)
        tab.evaluate(_TIME)
        wait(tab, f"times.step.length > {FRAMES}")
        times = {name: values[-FRAMES // 2 :] for name, values in tab.evaluate("times").items()}
        refits = tab.evaluate(_REFIT)
    own = np.add(times["receive"], times["step"])
    report(f"{'Emulated VR' if headset else 'Flat'}: decode, pose, prompts and reply", own)
    if headset:
        report("  of which reading the emulated devices", times["read"])
    report("  three.js preparing its draw calls", times["draw"])
    report("  a new scene with new bone lengths", refits)


def round_trips(port):
    def timed(send, receive):
        send(msgpack.encode(Hello(PROTOCOL, str(send))))
        receive()
        for id_ in range(TRIPS):
            sleep(0.004)
            request, start_s = msgpack.encode(Request(id_, Pause())), perf_counter()
            send(request)
            receive()
            yield 1000 * (perf_counter() - start_s)

    def loop():
        while not over.is_set():
            server.wait(0.01)
            server.poll()

    over = Event()
    with Server(port) as server, page(server), zmq.Context() as context:
        (thread := Thread(target=loop)).start()
        with context.socket(zmq.DEALER) as dealer:
            dealer.connect(f"tcp://{HOST}:{port + 1}")
            report("Command to acknowledgement, pyzmq", list(timed(dealer.send, dealer.recv)))
        with connect(f"ws://{HOST}:{port + 2}/socket", proxy=None) as link:
            report("Command to acknowledgement, WebSocket", list(timed(link.send, link.recv)))
        over.set()
        thread.join()


def report(name, milliseconds):
    median, slow = np.percentile(milliseconds, [50, 95])
    print(f"{name:48} median {median:.3f} ms, 95th percentile {slow:.3f} ms")


def main():
    with create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    build()
    with chromium() as browser:
        print(f"{platform.platform()}, chromium {browser.browser.version}")
        for headset in (False, True):
            page_work(browser, port, headset)
    round_trips(port)


if __name__ == "__main__":
    main()

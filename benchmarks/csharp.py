"""The Unity package's core, beside a pyzmq client: python -m benchmarks.csharp

It needs the .NET 8 SDK. Unity's Mono is another runtime, and is not measured here.
"""

import json
import platform
import subprocess
import sys
from collections.abc import Sequence
from multiprocessing import get_context
from time import perf_counter, sleep

import numpy as np
import zmq
from msgspec import msgpack
from msgspec.structs import replace

from protocol.make_golden import messages
from python_backend.core.frame import Frame
from python_backend.link.messages import FRAME_TOPIC, HOST
from unity_project.tools.runner import NO_DOTNET, build, find_dotnet

PORT = 25655
FRAMES, TRIPS, TURNS = 6000, 4000, 3


def bound(context: zmq.Context, port: int) -> tuple[zmq.Socket, zmq.Socket]:
    frames, control = context.socket(zmq.PUB), context.socket(zmq.ROUTER)
    frames.bind(f"tcp://{HOST}:{port}")
    control.bind(f"tcp://{HOST}:{port + 1}")
    return frames, control


def time_frames(runner: Sequence[str], port: int, count: int) -> np.ndarray:
    """Return rows of (whether poses were sent, seconds, bytes allocated), one for each frame."""
    golden, context = messages(), zmq.Context()
    frames, control = bound(context, port)
    first = golden["frame"]

    def publish(seq: int) -> None:
        # As from a live backend, only some frames carry the measured pose.
        measured = first.positions + first.joint_provenance if seq % 4 == 0 else b""
        frame = replace(first, seq=seq, time_s=perf_counter(), measured=measured)
        frames.send_multipart([FRAME_TOPIC, msgpack.encode(frame)])
        while control.poll(0):
            control.recv_multipart()

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    try:
        with subprocess.Popen([*runner, "frames", str(port)], **pipes) as client:
            if not control.poll(60_000):
                client.kill()
                raise RuntimeError("The C# client never said hello.")
            control.send_multipart([control.recv_multipart()[0], msgpack.encode(golden["welcome"])])
            while not control.poll(5) or b"poses" not in control.recv_multipart()[1]:
                frames.send_multipart([FRAME_TOPIC, msgpack.encode(replace(first, seq=0))])
            for seq in range(1, count):
                publish(seq)
                sleep(0.001)
                print("headset" if seq % 2 else "flat", file=client.stdin)
                client.stdout.readline()
            return np.array(json.loads(client.communicate()[0]))
    finally:
        context.destroy(0)


def answer(port: int) -> None:
    """Send a frame for each message that comes in."""
    frames, control = bound(zmq.Context(), port)
    frame = msgpack.encode(messages()["frame"])
    while True:
        control.recv()
        control.recv()
        frames.send(FRAME_TOPIC, zmq.SNDMORE)
        frames.send(frame)


def pyzmq_trips(port: int) -> list[float]:
    poses, decode, seconds = messages()["poses"], msgpack.Decoder(Frame).decode, []
    with zmq.Context() as context:
        frames, control = context.socket(zmq.SUB), context.socket(zmq.DEALER)
        frames.subscribe(FRAME_TOPIC)
        frames.connect(f"tcp://{HOST}:{port}")
        control.connect(f"tcp://{HOST}:{port + 1}")
        sleep(0.3)
        for _ in range(TRIPS):
            start_s = perf_counter()
            control.send(msgpack.encode(poses))
            frames.recv()
            decode(frames.recv())
            seconds.append(perf_counter() - start_s)
        context.destroy(0)
    return seconds


def spread(seconds: Sequence[float]) -> str:
    median, tail = np.percentile(seconds, (50, 99)) * 1e6
    return f"median {median:.1f} µs, 99th percentile {tail:.1f} µs"


def main() -> None:
    runner = build(find_dotnet() or sys.exit(f"This {NO_DOTNET}."))
    print(platform.platform(), platform.processor())
    warm = time_frames(runner, PORT, FRAMES)[FRAMES // 3 :]
    for sent, name in enumerate(("Receive, decode and retarget", "The same, and sending poses")):
        rows = warm[warm[:, 0] == sent]
        print(f"{name}: {spread(rows[:, 1])}; {rows[:, 2].sum():.0f} bytes in {len(rows)} frames")

    server = get_context("spawn").Process(target=answer, args=(PORT + 2,), daemon=True)
    server.start()
    sleep(2)
    ours, theirs = [], []
    for _ in range(TURNS):
        printed = subprocess.check_output([*runner, "trips", str(PORT + 2), str(TRIPS)])
        ours += json.loads(printed)[TRIPS // 4 :]
        theirs += pyzmq_trips(PORT + 2)[TRIPS // 4 :]
    server.kill()
    print(f"Poses out to frame decoded, C#: {spread(ours)}")
    print(f"Poses out to frame decoded, pyzmq: {spread(theirs)}")
    print(f"C# takes {np.median(ours) / np.median(theirs):.2f} of pyzmq's time")


if __name__ == "__main__":
    main()

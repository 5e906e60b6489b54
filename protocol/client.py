"""The least that a client must do. It needs only pyzmq and msgpack: python client.py [PORT]"""

import struct
import sys
import time
import uuid

import msgpack
import zmq


def watch(port=5555):
    """Yield the newest frame each time there is one, with the welcome that names its bones."""
    with zmq.Context() as context, context.socket(zmq.SUB) as frames:  # noqa: SIM117
        with context.socket(zmq.DEALER) as control:
            control.linger = 0
            frames.subscribe(b"frame")
            frames.connect(f"tcp://127.0.0.1:{port}")
            control.connect(f"tcp://127.0.0.1:{port + 1}")
            hello = msgpack.packb({"type": "hello", "protocol": 1, "client": uuid.uuid4().hex})
            control.send(hello)
            welcome, pinged = None, time.perf_counter()
            while True:
                newest = None
                while frames.poll(0 if newest else 100):
                    newest = frames.recv_multipart()[1]
                while control.poll(0):
                    message = msgpack.unpackb(control.recv())
                    if message["type"] == "welcome":
                        welcome = message
                    elif message["type"] == "event":
                        control.send(msgpack.packb({"type": "ack", "id": message["id"]}))
                    elif message.get("code") == "hello_first":  # The backend has restarted.
                        control.send(hello)
                    elif message["type"] == "refused":
                        raise RuntimeError(message["reason"])
                if newest and time.perf_counter() - pinged > 0.5:
                    control.send(msgpack.packb({"type": "ping"}))
                    pinged = time.perf_counter()
                if newest and welcome:
                    yield msgpack.unpackb(newest), welcome


if __name__ == "__main__":
    for frame, welcome in watch(*map(int, sys.argv[1:])):
        rotations = dict(zip(welcome["bones"], struct.iter_unpack("<4f", frame["rotations"])))
        print(frame["seq"], "LeftUpperArm", [round(x, 3) for x in rotations["LeftUpperArm"]])

"""Writes the golden messages: python -m protocol.make_golden"""

from pathlib import Path

from msgspec import json, msgpack

from python_backend.body.humanoid import (
    BONE,
    BONE_COUNT,
    BONE_JOINT,
    BONE_NAMES,
    BONE_PARENT,
    bone_offsets,
    joints_of,
)
from python_backend.body.limbs import LIMBS
from python_backend.body.quaternions import IDENTITY
from python_backend.body.skeleton import JOINT_COUNT, JOINT_NAMES, PARENT, STANDARD_OFFSET
from python_backend.body.vectors import norm
from python_backend.core import commands, events
from python_backend.core.frame import Frame, pack_floats
from python_backend.core.patient import GENERATED, MEASURED
from python_backend.core.scene import Cue, PhantomStyle, Question, Scene, Target
from python_backend.link.messages import Ack, Hello, Ping, Refused, Report, Request, Welcome

FOLDER = Path(__file__).parent / "golden"


def messages():
    offsets = [tuple(round(v, 4) for v in row) for row in bone_offsets(list(STANDARD_OFFSET))]
    rotations = [IDENTITY] * BONE_COUNT
    rotations[BONE["LeftUpperArm"]] = (0.0, 0.0, -0.6, 0.8)  # Raised 74° above the T-pose.
    root = (0.0, 0.875, 0.0)
    origins = bytes(GENERATED if j in LIMBS["left_arm"] else MEASURED for j in range(JOINT_COUNT))
    scene = Scene(
        status="running",
        exercise="mirror_reach",
        missing=("left_arm",),
        offsets=offsets,
        phantom=PhantomStyle({"mirror": 1.0}, gain=1.5, opacity=0.75),
        targets=(Target(2, (-0.25, 1.25, -0.5), 0.0625, "HandLeft"),),
        question=Question(3, "pain", "Schmerz? 疼吗?"),
        cue=Cue("lift", "WristRight"),
        text="Touch the ball.",
        notices={"tracking": "The patient is not in view."},
        trial="reach",
    )
    happenings = [
        events.TrialBegan(1.5, "reach"),
        events.Touched(2.5, 2, "HandLeft", True),
        events.Vibrated(2.5, "left_upper_arm", "left_hand", 0.5, 0.25),
        events.TrialEnded(3.0, "reach", "completed", 1.5, 1),
        events.Rated(4.0, "pain", None),
        events.Noticed(5.0, "tracking", "The patient is not in view."),
        events.Ended(6.0, "stopped", "The stop key was pressed."),
    ]
    return {
        "frame": Frame(
            seq=70000,
            time_s=12.5,
            captured_s=12.25,
            fresh=True,
            presence=1.0,
            root=root,
            rotations=pack_floats(rotations),
            provenance=bytes(origins[joint] for joint in BONE_JOINT),
            positions=pack_floats(joints_of(root, rotations, offsets)),
            joint_provenance=origins,
        ),
        "hello": Hello(1, "5f3a9c", "patient", ["targets", "questions", "haptics"]),
        "welcome": Welcome(
            protocol=1,
            version="0.1.0",
            capabilities=["targets", "questions", "haptics"],
            visit="9d41c2",
            bones=list(BONE_NAMES),
            parents=list(BONE_PARENT),
            lengths=[round(norm(offset), 4) for offset in offsets],
            joints=list(JOINT_NAMES),
            joint_parents=list(PARENT),
            scene=scene,
        ),
        "refused": Refused("hello_first", "Say hello."),
        "ack": Ack(300),
        "ping": Ping(),
        "command_stop": Request(1, commands.Stop("The stop button was pressed.")),
        "command_answer": Request(2, commands.Answer(3, 7)),
        "event_scene": Report(1, scene),
    } | {
        f"event_{event.__struct_config__.tag}": Report(number, event)
        for number, event in enumerate(happenings, 2)
    }


def files():
    """Each message as it travels, and as JSON with any bin in base64."""
    for name, message in messages().items():
        yield FOLDER / f"{name}.msgpack", msgpack.encode(message)
        yield FOLDER / f"{name}.json", json.encode(message) + b"\n"


if __name__ == "__main__":
    for path, content in files():
        path.write_bytes(content)

"""A simulated patient in front of a simulated Kinect. It watches the scene and does its best."""

from collections.abc import Callable
from math import radians, sin, tau

import numpy as np

from python_backend.body.limbs import ARMS, CHAINS, Chain
from python_backend.body.posture import (
    MID,
    SEATED,
    STANDING,
    TOP,
    bend,
    chest_axes,
    relaxed,
)
from python_backend.body.quaternions import about, rotate
from python_backend.body.skeleton import (
    FOOT_HEIGHT_M,
    INDEX,
    JOINT_COUNT,
    PARENT,
    STANDARD_LENGTH,
    TRACKED,
    Pose,
    assemble,
)
from python_backend.body.vectors import (
    RIGHT,
    UNTURNED,
    UP,
    ZERO,
    Vec,
    add,
    along,
    into,
    norm,
    scale,
    slerp,
    sub,
    towards,
)
from python_backend.core.clock import Clock
from python_backend.core.commands import Answer
from python_backend.core.frame import Frame
from python_backend.core.motion import as_pose
from python_backend.core.patient import Patient
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.core.scene import Scene
from python_backend.sensors.driver import Driver

_PERIOD_S = 1 / 30
_NOISE_M = 0.002
_INVENTED_NOISE_M = 0.05
_WEAKNESS = 0.3  # The share of an intended movement that an affected limb makes.
_BRISKNESS_RAD_S = 4.5
_STRIDE_HZ = 0.75
_THINKING_S = 4.0
_CAMERA_HEIGHT_M, _CAMERA_DISTANCE_M = 1.0, 2.5
_CAMERA_TILT = about(RIGHT, radians(-8))
_STATES = bytes([TRACKED] * JOINT_COUNT)
_LEADS = {"arm": (0.0, -1.0, 0.3), "leg": (0.0, 1.0, -1.0)}  # Where elbows and knees point.


class SimulatedPatient(Driver[BodySample | Answer]):
    """Reaches for targets by sight, moving both limbs together as mirror therapy asks."""

    name = "sim"

    def __init__(self, patient: Patient, seed: int = 0) -> None:
        self._patient = patient
        self._rest = STANDING if patient.posture == "standing" else SEATED
        self._random = np.random.default_rng(seed)
        self._noise_m = np.full((JOINT_COUNT, 1), _NOISE_M)
        self._noise_m[list(patient.missing_joints)] = _INVENTED_NOISE_M
        # How far each hand or foot is from rest, and its velocity.
        self._moved = dict.fromkeys(CHAINS.values(), (ZERO, ZERO))
        self._seen: tuple[Frame, Scene] | None = None
        self._asked: tuple[int, float] | None = None
        self._walking = 0.0
        self._count, self._began_s = 0, 0.0

    def open(self, clock: Clock, wake: Callable[[], None]) -> None:
        self._began_s = clock.now()

    def watch(self, frame: Frame, scene: Scene) -> None:
        self._seen = frame, scene

    @property
    def due_s(self) -> float:
        return self._began_s + self._count * _PERIOD_S

    def read(self, now_s: float) -> list[BodySample | Answer]:
        out: list[BodySample | Answer] = []
        while (time_s := self.due_s) <= now_s:
            self._count += 1
            self._move(self._intentions())
            out += [self._sample(time_s), *self._answer(time_s)]
        return out

    def _intentions(self) -> dict[Chain, Vec]:
        """Return how far each limb's end still has to go, in the trunk's axes."""
        if self._seen is None:
            return {}
        frame, scene = self._seen
        if scene.cue and scene.cue.kind == "lift":
            chain = _chain_of(scene.cue.joint)
            lift = (0.0, 0.5, -0.2) if chain.kind == "arm" else (0.0, 0.3, -0.3)
            return {chain: sub(lift, self._moved[chain][0])}
        target = next((target for target in scene.targets if not target.touched), None)
        if target is None:
            return {}
        pose, chain = frame.pose(), _chain_of(target.joint)
        x, y, z = into(chest_axes(pose), sub(target.position, pose[chain.end]))
        if chain in self._patient.phantom_chains:
            return {chain: (x, y, z), chain.twin: (-x, y, z)}
        return {chain: (x, y, z)}

    def _move(self, intentions: dict[Chain, Vec]) -> None:
        w = _BRISKNESS_RAD_S
        for chain, (offset, velocity) in self._moved.items():
            pull = intentions.get(chain, scale(offset, -1.0))
            velocity = along(velocity, along(scale(pull, w * w), velocity, -2.0 * w), _PERIOD_S)
            offset = along(offset, velocity, _PERIOD_S)
            self._moved[chain] = scale(offset, min(1.0, 1.0 / (norm(offset) + 1e-9))), velocity

    def _pose(self, time_s: float) -> Pose:
        bones = [scale(direction, k) for direction, k in zip(self._rest, STANDARD_LENGTH)]
        sway = about(RIGHT, 0.012 * sin(1.3 * time_s))  # Breathing.
        bones[MID], bones[TOP] = rotate(sway, bones[MID]), rotate(sway, bones[TOP])
        self._swing_arms(time_s, bones)
        drop_m = sum(bones[joint][1] for joint in CHAINS["left_leg"].joints)
        pose = assemble((0.0, FOOT_HEIGHT_M - drop_m, 0.0), bones)
        weak = self._patient.phantom_joints - self._patient.missing_joints
        for chain, (offset, _) in self._moved.items():
            middle, end, *rest = chain.joints
            goal = along(pose[end], offset, _WEAKNESS if end in weak else 1.0)
            root, lengths = pose[chain.root], STANDARD_LENGTH
            hint = along(pose[middle], _LEADS[chain.kind], norm(offset))
            pose[middle] = bend(root, goal, lengths[middle], lengths[end], hint)
            pose[end] = along(pose[middle], towards(pose[middle], goal), lengths[end])
            for joint in rest:
                parent = PARENT[joint]
                direction = relaxed(joint, towards(pose[PARENT[parent]], pose[parent]), UNTURNED)
                pose[joint] = along(pose[parent], direction, lengths[joint])
        return pose

    def _swing_arms(self, time_s: float, bones: Pose) -> None:
        cue = self._seen[1].cue if self._seen else None
        change = _PERIOD_S if cue and cue.kind == "swing_arms" else -_PERIOD_S
        self._walking = share = min(max(self._walking + change, 0.0), 1.0)
        for arm, sign in zip(ARMS, (1, -1)):
            pitch = share * sign * 0.45 * sin(tau * _STRIDE_HZ * time_s)
            for level, joint in enumerate(arm.joints):
                carried = slerp(self._rest[joint], STANDING[joint], 0.6 * share)  # Off the lap.
                swung = rotate(about(RIGHT, pitch + bool(level) * 0.4 * (pitch + share)), carried)
                bones[joint] = scale(swung, STANDARD_LENGTH[joint])

    def _sample(self, time_s: float) -> BodySample:
        camera = (0.0, -_CAMERA_HEIGHT_M, _CAMERA_DISTANCE_M)
        seen = np.array([rotate(_CAMERA_TILT, add(point, camera)) for point in self._pose(time_s)])
        seen += self._random.standard_normal(seen.shape) * self._noise_m
        floor = (*rotate(_CAMERA_TILT, UP), _CAMERA_HEIGHT_M)
        return BodySample(time_s, [TrackedBody(as_pose(seen), _STATES, 1)], floor)

    def _answer(self, time_s: float) -> list[Answer]:
        """Answer a question that the person at the keyboard has left open."""
        question = self._seen and self._seen[1].question
        if not question:
            return []
        if not self._asked or self._asked[0] != question.id:
            self._asked = question.id, time_s
        if time_s - self._asked[1] < _THINKING_S:
            return []
        return [Answer(question.id, int(self._random.integers(2, 5)), "simulation")]


def _chain_of(joint: str) -> Chain:
    return next(c for c in CHAINS.values() if INDEX[joint] in (c.root, *c.joints))

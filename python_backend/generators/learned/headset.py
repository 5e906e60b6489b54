"""A whole body from a head and hands. It stands in for fusion when there is no camera."""

from math import acos, dist, exp, hypot, inf, nan, pi

import numpy as np

from python_backend.body.limbs import ARMS, LEGS, Chain
from python_backend.body.posture import (
    HEAD,
    SHOULDER_LEFT,
    SHOULDER_RIGHT,
    TOP,
    bend,
    chest_axes,
    pelvis_axes,
    relaxed,
)
from python_backend.body.proportions import Proportions
from python_backend.body.quaternions import about, rotate
from python_backend.body.skeleton import (
    FOOT_HEIGHT_M,
    JOINT_COUNT,
    PARENT,
    T_DIRECTION,
    Pose,
)
from python_backend.body.vectors import (
    DOWN,
    RIGHT,
    UP,
    ZERO,
    Axes,
    Vec,
    add,
    along,
    cross,
    dot,
    into,
    lerp,
    out_of,
    smoothstep,
    sub,
    towards,
    unit,
    within_cone,
)
from python_backend.body.vectors import turn as turned
from python_backend.core.motion import as_pose
from python_backend.core.patient import GENERATED, MEASURED, Body, Patient
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.generators.learned.bounds import Foot, within_range
from python_backend.generators.learned.features import (
    HEAD_HEIGHT_M,
    JOINTS,
    REST,
    context_of,
    facing_of_hands,
    gate,
    head_features,
    new_history,
)
from python_backend.generators.learned.history import singles
from python_backend.generators.learned.limbs import POSTURES
from python_backend.generators.learned.network import Network
from python_backend.generators.limb import limb_of

_THINKING_S = 0.025  # The network runs no more often than this. Head and hands never wait for it.
_SMOOTHING_S = 0.05
_FACING_S = 30.0
_GLANCE_COS = 0.97
_NECK_TURN_RAD = 1.05
_SEATED_BELOW_M = 1.35
_SIZING_S = 4.0
_HAND_ASIDE_M = 0.23
_LONGEST_ARM = 1.3
_FIST_RAD = 1.4
_FROM_HEAD = REST[:JOINTS] - REST[HEAD]


def has_trunk(states: bytes) -> bool:
    return bool(states[TOP] or states[SHOULDER_LEFT] or states[SHOULDER_RIGHT])


class HeadsetBody:
    """The head and each hand are exactly where they were tracked, and all else is generated."""

    def __init__(self, network: Network, patient: Patient) -> None:
        self.body: Body | None = None
        self.seen_s = -inf
        self.tracked: TrackedBody | None = None
        self.proportions = Proportions()
        self._network, self._patient = network, patient
        self._usable = [arm for arm in ARMS if arm.end not in patient.missing_joints]
        self._history = new_history()
        self._feet = [Foot(), Foot()]
        self._right: Vec | None = None
        self._thought_s = -inf
        self._watched_s = self._sized_s = self._size = 0.0
        self._arm_share = 1.0
        self._floor_m: float | None = None
        self._hands: dict[Chain, Vec] = {}  # From the head, when last seen.
        self._goal = self._shape = _FROM_HEAD

    def update(self, sample: BodySample) -> Body | None:
        tracked = self.tracked = sample.bodies[0] if sample.bodies else None
        head, time_s = tracked and _point(tracked, HEAD), sample.captured_s
        if not tracked or not head or time_s <= self.seen_s:
            return None
        hands = {arm: hand for arm in self._usable if (hand := self._hand(tracked, arm))}
        looking = self._looking(tracked, head, hands)
        if not looking and not hands and self.body is None:
            return None  # Nothing tells which way they face.
        elapsed_s = min(time_s - self.seen_s, 0.1)
        self.seen_s = time_s
        if looking:
            x, _, z = looking
            # The mirror's plane must not turn with a patient who looks at their phantom.
            self._watched_s = min(self._watched_s + elapsed_s, _FACING_S)
            right = unit((x, 0.0, z), self._right or RIGHT)
            usual, k = self._right or right, elapsed_s / self._watched_s
            if self._watched_s > _SIZING_S and dot(usual, right) < _GLANCE_COS:
                k *= 0.1
            usual = unit(lerp(usual, right, k), right)
            self._right = within_cone(usual, right, _NECK_TURN_RAD)
        if time_s - self._thought_s >= _THINKING_S:
            self._think(time_s, head, hands, sample.floor[3] if sample.floor else None)
        self._shape = self._shape + (self._goal - self._shape) * (
            1.0 - exp(-elapsed_s / _SMOOTHING_S) if self.body else 1.0
        )
        pose = self._trunk(head)
        axes, provenance = chest_axes(pose), [GENERATED] * JOINT_COUNT
        provenance[HEAD] = MEASURED
        for arm in ARMS:
            self._reach(pose, arm, axes, hands.get(arm), tracked)
            provenance[arm.end] = MEASURED if arm in hands else GENERATED
        self._stand(pose, sample, elapsed_s)
        for leg in LEGS:  # Over VMC an ankle, and its knee, may wear trackers.
            knee, ankle, foot = leg.joints
            if ankle not in self._patient.missing_joints and (goal := _point(tracked, ankle)):
                lengths, toes = self.proportions.lengths, sub(pose[foot], pose[ankle])
                hint = _point(tracked, knee) or along(pose[knee], toes, 1.0)
                pose[knee] = bend(pose[leg.root], goal, lengths[knee], lengths[ankle], hint)
                pose[ankle] = along(pose[knee], towards(pose[knee], goal), lengths[ankle])
                pose[foot], provenance[ankle] = add(pose[ankle], toes), MEASURED
        rise = max(towards(pose[leg.joints[0]], pose[leg.root])[1] for leg in LEGS)
        seated = rise < (0.7 if self.body and self.body.seated else 0.5)
        floor = sample.floor or (*UP, -(self._floor_m or 0.0))
        self.body = Body(
            time_s, pose, pose, provenance, self.proportions, floor, bool(sample.floor), seated
        )
        return self.body

    def _looking(self, tracked: TrackedBody, head: Vec, hands: dict[Chain, Vec]) -> Vec | None:
        """Return the head's right, or a guess at it when there are not two hands to go by."""
        if HEAD in tracked.orientations:
            return rotate(tracked.orientations[HEAD], RIGHT)
        if len(hands) != 1 or (self.body and not self._right):
            return None
        ((arm, hand),) = hands.items()
        x, _, z = sub(hand, head)
        # A hand is about as far to its own side however far forwards it reaches.
        ahead = acos(min(_HAND_ASIDE_M / (hypot(x, z) + 1e-9), 1.0))
        return rotate(about(UP, -ahead if arm.side == "right" else pi + ahead), (x, 0.0, z))

    @staticmethod
    def _hand(tracked: TrackedBody, arm: Chain) -> Vec | None:
        return _point(tracked, arm.end) or _point(tracked, arm.joints[1])

    def _think(
        self, time_s: float, head: Vec, hands: dict[Chain, Vec], floor_m: float | None
    ) -> None:
        elapsed_s, self._thought_s = min(time_s - self._thought_s, 0.1), time_s
        right = self._right
        reaches = {arm: sub(hand, head) for arm, hand in hands.items()}
        for arm in ARMS:
            # The patient sees both hands move, so the trunk should carry both.
            if right and arm in self._patient.phantom_chains and arm.twin in reaches:
                twin = reaches[arm.twin]
                reaches[arm] = along(twin, right, -2.0 * dot(twin, right))
        self._hands |= reaches
        points = [head, *(add(head, self._hands.get(arm, ZERO)) for arm in ARMS)]
        self._history.push(time_s, np.array([points], np.float32))
        past = self._history.read()
        visible = [True, *(arm in reaches or not right for arm in ARMS)]
        low = floor_m is not None and head[1] + floor_m < _SEATED_BELOW_M
        context = context_of(
            np.array([[*visible, bool(right)]], np.float32),
            singles([nan if floor_m is None else head[1] + floor_m - HEAD_HEIGHT_M]),
            singles([POSTURES[self._patient.posture or ("seated" if low else None)]]),
        )
        features, turn = head_features(
            past,
            np.array([right], np.float32) if right else facing_of_hands(past),
            gate(np.array([visible], np.float32), 0),
            context,
        )
        out = self._network(features)[0]
        self._goal = (_FROM_HEAD + 0.3 * out[: 3 * JOINTS].reshape(-1, 3)) @ turn[0].T
        size, *self._contacts = out[3 * JOINTS :].tolist()
        if self._sized_s < _SIZING_S:
            self._sized_s += elapsed_s
            self._size += (1.0 + 0.1 * size - self._size) * elapsed_s / self._sized_s
            self.proportions.resize(min(max(self._size, 0.6), 1.25), self._arm_share)

    def _trunk(self, head: Vec) -> Pose:
        loose = as_pose(self._shape)
        loose += [loose[PARENT[joint]] for joint in range(JOINTS, JOINT_COUNT)]
        if any(arm in self._patient.phantom_chains for arm in ARMS):
            # Level shoulders make the phantom hand the exact reflection of the sound one.
            axes = chest_axes(loose)
            left, right = (sub(loose[j], loose[TOP]) for j in (SHOULDER_LEFT, SHOULDER_RIGHT))
            _, y, z = into(axes, lerp(left, right, 0.5))
            x = dist(left, right) / 2
            loose[SHOULDER_LEFT] = add(loose[TOP], out_of(axes, (-x, y, z)))
            loose[SHOULDER_RIGHT] = add(loose[TOP], out_of(axes, (x, y, z)))
        pose = self.proportions.fit(loose, aim=False)
        shift = sub(head, pose[HEAD])
        return [add(point, shift) for point in pose]

    def _reach(
        self, pose: Pose, arm: Chain, axes: Axes, hand: Vec | None, tracked: TrackedBody
    ) -> None:
        elbow, wrist, palm, tip, thumb = arm.joints
        lengths, shoulder = self.proportions.lengths, pose[arm.root]
        turn = tracked.orientations.get(palm) if hand else None
        pointing = rotate(turn, T_DIRECTION[palm]) if turn else towards(pose[elbow], pose[wrist])
        if hand:
            goal = along(hand, pointing, -lengths[palm]) if tracked.states[palm] else hand
            share = dist(shoulder, goal) / (lengths[elbow] + lengths[wrist])
            if turn and share > 1.0 and self._arm_share < _LONGEST_ARM:
                # A hand beyond the arm's reach shows that the arm is longer than was thought.
                self._arm_share = min(self._arm_share * share, _LONGEST_ARM)
                self.proportions.resize(self.proportions.size, self._arm_share)
                lengths = self.proportions.lengths
            sag = along(along(pose[elbow], axes[1], -0.03), axes[2], 0.03)
            pose[elbow] = bend(shoulder, goal, lengths[elbow], lengths[wrist], sag)
            pose[wrist] = along(pose[elbow], towards(pose[elbow], goal), lengths[wrist])
        pose[palm] = along(pose[wrist], pointing, lengths[palm])
        for joint in (tip, thumb):
            direction = rotate(turn, T_DIRECTION[joint]) if turn else relaxed(joint, pointing, axes)
            if turn and joint == tip:
                curl = _FIST_RAD * tracked.grips.get(palm, 0.0)
                direction = turned(direction, rotate(turn, DOWN), curl)
            pose[joint] = along(pose[PARENT[joint]], direction, lengths[joint])

    def _stand(self, pose: Pose, sample: BodySample, elapsed_s: float) -> None:
        axes, lengths = pelvis_axes(pose), self.proportions.lengths
        for leg, foot, contact in zip(LEGS, self._feet, self._contacts):
            bones = [out_of(axes, bone) for bone in within_range(limb_of(pose, leg, axes), leg)]
            bones = foot.place(
                pose[leg.root], bones, tuple(lengths[joint] for joint in leg.joints),
                smoothstep(contact, -0.5, 1.5), sample.floor, cross(axes[0], bones[0]), elapsed_s,
            )  # fmt: skip
            for joint, bone in zip(leg.joints, bones):
                pose[joint] = along(pose[PARENT[joint]], bone, lengths[joint])
        lowest_m = min(pose[leg.end][1] for leg in LEGS) - FOOT_HEIGHT_M
        floor_m = lowest_m if self._floor_m is None else self._floor_m
        self._floor_m = floor_m + (lowest_m - floor_m) * elapsed_s


def _point(body: TrackedBody, joint: int) -> Vec | None:
    point = body.positions[joint]
    return point if body.states[joint] and dist(point, ZERO) < 1e4 else None

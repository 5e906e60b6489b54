"""Cleaned motion at 30 Hz, and randomly varied stretches of it to train on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import BASE, HEAD, SEATED, TOP
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, TWIN, assemble
from python_backend.body.vectors import ZERO, scale
from python_backend.generators.learned.features import JOINTS, REST, facing
from python_backend.generators.learned.history import Singles, singles

RATE_HZ = 30
# A stretch is a few sparse frames for the slow averages, then every frame.
TIMES_S = np.concatenate(([-9, -6, -4, -2.8, -2, -1.4, -0.9, -0.6, -0.3], np.arange(80) / RATE_HZ))
WARM_UP = 9

HIPS, ANKLES = [leg.root for leg in LEGS], [leg.joints[1] for leg in LEGS]
_SHOULDERS = [arm.root for arm in ARMS]
_ARM_JOINTS = [joint for arm in ARMS for joint in arm.joints[:3]]
_LEG_JOINTS = [joint for leg in LEGS for joint in leg.joints]
_UPPER_BODY = [joint for joint in range(1, JOINTS) if joint not in HIPS + _LEG_JOINTS]
_TWIN = list(TWIN[:JOINTS])
_SITTING = np.array(assemble(ZERO, list(map(scale, SEATED, STANDARD_LENGTH))), np.float32)
_BONES = np.eye(JOINTS, dtype=np.float32)  # From joints to the root and the bones, and back.
_BONES[range(1, JOINTS), PARENT[1:JOINTS]] = -1.0
_OUTWARD_SUM = np.linalg.inv(_BONES)
_ANKLE_HEIGHT = 0.08
_WALKING_M_S = 0.35

Flags = NDArray[np.bool_]


@dataclass(frozen=True, slots=True)
class Clip:
    """One recording after fusion: level, with y up, at `RATE_HZ`."""

    pose: Singles  # (frames, 25, 3)
    sensed: Singles  # The same, unsmoothed.
    known: Flags  # (frames, 25): measured, and not filled.
    size: float
    weight: float = 1.0  # How much each second of it counts.


@dataclass(slots=True)
class Stretches:
    """Bodies of about the standard size, over `TIMES_S`, on a floor at y = 0 before any tilt."""

    pose: Singles  # (times, bodies, JOINTS, 3)
    known: Flags  # (times, bodies, JOINTS)
    posture: Singles  # (bodies,): 1 seated, -1 standing, 0 some of each.
    miming: Flags  # (bodies,): walking with the arms alone, so the legs are never an input.
    level: Flags  # (bodies,): not tilted.


class Library:
    """Holds clips as a path, a heading and a pose about them, in which they are easy to vary."""

    def __init__(self, clips: Sequence[Clip], variety: float = 1.0) -> None:
        """`variety` below 1 keeps closer to the movements as they were recorded."""
        self._variety = variety
        if variety == 1.0:
            clips = [*clips, *map(_reflected, clips)]
        paths, headings, poses, speeds = zip(*map(_take_apart, clips))
        self._path, self._heading, self._pose, speed = (
            np.concatenate(part) for part in (paths, headings, poses, speeds)
        )
        self._known = np.concatenate([clip.known[:, :JOINTS] for clip in clips])
        lengths = np.array([len(clip.pose) for clip in clips])
        self._length = np.repeat(lengths, lengths)
        self._first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        self._speed = speed
        self._travels = np.repeat([part.max() > _WALKING_M_S for part in speeds], lengths)
        weights = np.repeat([clip.weight for clip in clips], lengths)
        # Walking is what legs are most wanted for, and is scarce in the recordings.
        weights = weights * np.where((speed > _WALKING_M_S) & (speed < 1.8), 3.0, 1.0)
        self._chances = np.cumsum(weights) / weights.sum()

    def draw(self, count: int, random: np.random.Generator) -> Stretches:
        def uniform(low: float, high: float) -> Singles:
            return random.uniform(low, high, count).astype(np.float32)

        def some(share: float) -> Flags:
            return random.random(count) < share

        middle = np.searchsorted(self._chances, random.random(count)).clip(0, len(self._first) - 1)
        walking = self._speed[middle] > _WALKING_M_S
        pace = np.exp(uniform(-0.35, 0.25) + walking * uniform(-0.35, 0.0) * self._variety)
        path, heading, pose, known = self._gather(middle, pace, cold=some(0.45))

        # Patients take shorter steps, swing their arms less and sway more.
        stride = np.where(walking, uniform(0.5, 1.1), 1.0).astype(np.float32)
        miming = walking & some(0.15 * self._variety) & (self._speed[middle] < 1.8)
        swing = np.where(walking, uniform(0.15, 1.3), uniform(0.8, 1.1))
        gains = np.repeat(np.where(walking, uniform(0.7, 1.6), 1.0)[:, None], JOINTS, axis=1)
        gains[miming] *= 0.2
        gains[:, _ARM_JOINTS] = np.where(miming, uniform(0.9, 2.2), swing)[:, None]
        gains[:, _LEG_JOINTS] = np.where(miming, 1.0, stride)[:, None]
        usual = pose[WARM_UP:].mean(axis=0)
        pose = usual + (pose - usual) * gains[..., None].astype(np.float32)
        path[..., [0, 2]] *= np.where(miming, 0.0, stride)[:, None]
        heading[:, miming] = 0.0
        _lower_arms(pose, usual, (walking & some(0.5)) * uniform(0.3, 1.0) * self._variety)

        thigh_drop = (pose[:, :, HIPS, 1] - pose[:, :, [leg.joints[0] for leg in LEGS], 1]).max(2)
        posture = singles((thigh_drop.max(0) < 0.2) * 1.0 - (thigh_drop.min(0) > 0.2))
        still = ~walking & (self._variety > 0)
        _trade_arms(pose, known, posture, still & some(0.22), random)
        _make_symmetric(pose, known, still & some(0.12), _ARM_JOINTS + _SHOULDERS)
        _make_symmetric(pose, known, still & some(0.1), _LEG_JOINTS + HIPS)
        seat = (miming & some(0.5)) | (~self._travels[middle] & some(0.06 * self._variety))
        seat &= posture < 0
        _sit(pose, path, heading, seat, miming)
        posture[seat] = 1.0
        pose = _restance(_rebuild(pose, random), 0.4 + 0.6 * self._variety, random)
        # Whatever was done to the legs, the body stands as high above its feet as it did.
        lowest = pose[:, :, ANKLES, 1].min(axis=2) + path[..., 1]
        path[..., 1] += _ANKLE_HEIGHT - np.quantile(lowest[WARM_UP:], 0.2, axis=0)
        path[:, miming, 1] = path[WARM_UP:, miming, 1].mean(axis=0)

        level = some(0.5)
        heading += np.where(some(0.7), uniform(-0.4, 0.4), uniform(-np.pi, np.pi))
        right = np.stack((np.cos(heading), 0 * heading, -np.sin(heading)), axis=-1)
        turn = facing(right.reshape(-1, 3)).reshape(*heading.shape, 3, 3).swapaxes(2, 3)
        pitch = random.normal(0.0, 0.12, count).astype(np.float32) * ~level
        tilt = np.tile(np.eye(3, dtype=np.float32), (count, 1, 1))
        tilt[:, 1, 1] = tilt[:, 2, 2] = np.cos(pitch)
        tilt[:, 1, 2], tilt[:, 2, 1] = np.sin(pitch), -np.sin(pitch)
        world = pose @ (turn @ tilt) + path[:, :, None] @ tilt
        return Stretches(world, known, posture.astype(np.float32), miming | seat, level)

    def _gather(
        self, middle: NDArray[np.intp], pace: Singles, cold: Flags
    ) -> tuple[Singles, Singles, Singles, Flags]:
        first, last = self._first[middle], np.maximum(self._length[middle] - 1, 1)
        start = np.maximum(middle - first - 40 * pace, 0.0)
        times = np.where(cold, np.maximum(TIMES_S[:, None], 0.0), TIMES_S[:, None])
        frames = start + times * RATE_HZ * pace
        # An exercise on the spot can be played back and forth. A walk cannot.
        travels = self._travels[middle]
        inside = ~travels | (frames <= last)
        frames = np.where(travels, frames.clip(0, last), last - np.abs(frames % (2 * last) - last))
        before = np.minimum(frames.astype(np.intp), last - 1)
        share = (frames - before).astype(np.float32)
        before += first
        after = np.minimum(before + 1, len(self._first) - 1)
        path, heading, pose = (
            part[before] + (part[after] - part[before]) * share.reshape(share.shape + extra)
            for part, extra in ((self._path, (1,)), (self._heading, ()), (self._pose, (1, 1)))
        )
        path[..., [0, 2]] -= path[WARM_UP][:, [0, 2]]
        return path, heading, pose, self._known[before] & inside[..., None]


def _reflected(clip: Clip) -> Clip:
    pose = clip.pose[:, TWIN] * singles((-1, 1, 1))
    return replace(clip, pose=pose, known=clip.known[:, TWIN])


def _take_apart(clip: Clip) -> tuple[Singles, Singles, Singles, Singles]:
    pose = clip.pose[:, :JOINTS] / np.float32(clip.size)
    across = (pose[:, [HIPS[1], _SHOULDERS[1]]] - pose[:, [HIPS[0], _SHOULDERS[0]]]).sum(axis=1)
    pose = pose @ facing(across[:1])[0]
    right = gaussian_filter1d(across @ facing(across[:1])[0], 8, axis=0, mode="nearest")
    path = pose[:, HIPS].mean(axis=1)
    flat = gaussian_filter1d(path[:, [0, 2]], 20, axis=0, mode="nearest")
    speed = np.linalg.norm(np.diff(flat, axis=0, prepend=flat[:1]), axis=1) * RATE_HZ
    heading = np.unwrap(np.arctan2(-right[:, 2], right[:, 0])).astype(np.float32)
    return path, heading, (pose - path[:, None]) @ facing(right), speed


def _lower_arms(pose: Singles, usual: Singles, share: Singles) -> None:
    """Let the arms swing about a hanging pose, whatever the walker was carrying or acting."""
    for arm in ARMS:
        joints = list(arm.joints[:3])
        excess = usual[:, joints] - usual[:, [arm.root]] - (REST[joints] - REST[arm.root])
        pose[:, :, joints] -= excess * share.astype(np.float32)[:, None, None]


def _trade_arms(
    pose: Singles, known: Flags, posture: Singles, chosen: Flags, random: np.random.Generator
) -> None:
    """Pass arms round among bodies of one posture, so that arms are not taken to name the legs."""
    for kind in (-1.0, 1.0):
        bodies = np.flatnonzero(chosen & (posture == kind))
        givers = random.permutation(bodies)
        for arm in ARMS:
            joints = slice(arm.root, arm.end + 1)  # A shoulder rises with its own arm.
            reach = pose[:, givers, joints] - pose[:, givers, TOP, None]
            reach[:, :, 0, ::2] = (pose[:, bodies, arm.root] - pose[:, bodies, TOP])[..., ::2]
            pose[:, bodies, joints] = pose[:, bodies, TOP, None] + reach
            known[:, bodies, joints] &= known[:, givers, joints]


def _make_symmetric(pose: Singles, known: Flags, chosen: Flags, joints: list[int]) -> None:
    """Have one side copy the other, as it does in many an exercise."""
    for parity, side in enumerate((ARMS[0], ARMS[1])):
        own = {side.root, *side.joints, LEGS[parity].root, *LEGS[parity].joints}
        copying = [joint for joint in joints if joint in own]
        twins = [TWIN[joint] for joint in copying]
        bodies = np.flatnonzero(chosen)[parity::2, None]
        centre = pose[:, bodies, [TOP if _SHOULDERS[0] in joints else BASE]]
        pose[:, bodies, copying] = centre + (pose[:, bodies, twins] - centre) * singles((-1, 1, 1))
        known[:, bodies, copying] = known[:, bodies, twins]


def _restance(pose: Singles, amount: float, random: np.random.Generator) -> Singles:
    """Give each body its own lean, stance and carriage of the arms, by small steady turns."""
    count = pose.shape[1]
    lean, arms, legs = (
        random.normal(0.0, spread, (count, 3)) * amount
        for spread in ((0.07, 0.04, 0.025), (0.1, 0.1, 0.07), (0.03, 0.06, 0.025))
    )
    for pivot, joints, turn in (
        *((arm.root, list(arm.joints[:3]), arms * (1, k, k)) for arm, k in zip(ARMS, (1, -1))),
        *((leg.root, list(leg.joints), legs * (1, k, k)) for leg, k in zip(LEGS, (1, -1))),
        (BASE, _UPPER_BODY, lean),
    ):
        matrix = singles(Rotation.from_rotvec(turn).as_matrix())
        centre = pose[:, :, pivot, None]
        pose[:, :, joints] = centre + (pose[:, :, joints] - centre) @ matrix
    return pose


def _sit(pose: Singles, path: Singles, heading: Singles, seat: Flags, miming: Flags) -> None:
    """Put these bodies on a chair. Those that mime a walk step where they sit."""
    for leg in LEGS:
        joints = list(leg.joints)
        ankle = pose[:, seat, leg.joints[1]]
        stride = (ankle[..., 2] - ankle[WARM_UP:, :, 2].mean(axis=0)) * miming[seat]
        lift = np.maximum(-np.gradient(stride, axis=0), 0.0).clip(max=0.07) * 1.6
        legs = pose[:, seat, leg.root, None] + _SITTING[joints] - _SITTING[leg.root]
        legs[..., 1] += lift[..., None]
        legs[:, :, 1:, 2] += 0.55 * stride[..., None].clip(-0.3, 0.3)
        pose[:, np.flatnonzero(seat)[:, None], joints] = legs
    path[:, seat], heading[:, seat] = 0.0, 0.0


def _rebuild(pose: Singles, random: np.random.Generator) -> Singles:
    """Give each body other proportions, and joints placed as another tracker might place them."""
    count = pose.shape[1]
    stretch = np.exp(random.normal(0.0, 0.07, (count, JOINTS))).astype(np.float32)
    stretch = 0.75 * (stretch + stretch[:, _TWIN]) / 2 + 0.25 * stretch
    shifts = random.normal(0.0, 0.02, (count, JOINTS, 3)).astype(np.float32)
    shifts = 0.7 * (shifts + shifts[:, _TWIN] * singles((-1, 1, 1))) + 0.12 * shifts
    moves = _OUTWARD_SUM[:, [HEAD, *_SHOULDERS]] @ shifts[:, [HEAD, *_SHOULDERS]]
    moves[:, [BASE, *HIPS]] += shifts[:, [BASE, *HIPS]] * singles((0.6, 1.0, 1.0))
    stretch[:, BASE] = 1.0
    rebuilt: Singles = (_OUTWARD_SUM * stretch[:, None]) @ _BONES @ pose + moves
    return rebuilt

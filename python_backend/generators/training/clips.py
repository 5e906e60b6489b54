"""Cleaned motion at 30 Hz, and randomly varied stretches of it to train on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from python_backend.body.limbs import LEGS
from python_backend.body.skeleton import ANKLE_HEIGHT_M, TWIN
from python_backend.generators.learned.features import JOINTS, facing
from python_backend.generators.learned.history import Singles, singles
from python_backend.generators.training import variations as vary
from python_backend.generators.training.variations import (
    ANKLES,
    ARM_JOINTS,
    HIPS,
    LEG_JOINTS,
    RATE_HZ,
    SHOULDERS,
    TIMES_S,
    WARM_UP,
    Flags,
)

_MIMED_STRIDE_M = 0.33  # The standard deviation of how far one ankle is ahead of the other.
_WALKING_M_S = 0.35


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
    folded: Flags  # (bodies,): only one leg tells how the other is held.
    walking: Flags  # (bodies,)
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
        stride = singles(np.where(walking, uniform(0.5, 1.1), 1.0))
        steady = (self._speed[middle] > 0.6) & (self._speed[middle] < 1.8)
        miming = steady & some(0.2 * self._variety)
        swing = np.where(walking, uniform(0.15, 1.3), uniform(0.8, 1.1))
        gains = np.repeat(np.where(walking, uniform(0.7, 1.6), 1.0)[:, None], JOINTS, axis=1)
        gains[miming] *= uniform(0.0, 0.5)[miming, None]
        gains[:, ARM_JOINTS] = swing[:, None]
        apart = (pose[WARM_UP:, :, ANKLES[0], 2] - pose[WARM_UP:, :, ANKLES[1], 2]).std(axis=0)
        miming &= apart > 0.12
        mimed = np.minimum(_MIMED_STRIDE_M / (apart + 0.01), 1.6)
        gains[:, LEG_JOINTS] = np.where(miming, mimed, stride)[:, None]
        usual = pose[WARM_UP:].mean(axis=0)
        pose = usual + (pose - usual) * singles(gains[..., None])
        path[..., [0, 2]] *= np.where(miming, 0.0, stride)[:, None]
        heading[:, miming] = 0.0
        vary.lower_arms(pose, usual, (walking & some(0.5)) * uniform(0.3, 1.0) * self._variety)
        swinging = miming | (steady & some(0.3 * self._variety))
        vary.swing_arms(
            pose, swinging, np.where(miming, uniform(0.7, 2.2), uniform(0.1, 1.0)), random
        )

        thigh_drop = (pose[:, :, HIPS, 1] - pose[:, :, [leg.joints[0] for leg in LEGS], 1]).max(2)
        posture = singles((thigh_drop.max(0) < 0.2) * 1.0 - (thigh_drop.min(0) > 0.2))
        still = ~walking & (self._variety > 0)
        vary.idle(pose, path, heading, posture, still & some(0.07))
        ahead = np.abs(heading).max(axis=0) < 0.3  # So that its own axes are the path's too.
        vary.bend_and_sway(pose, path, still & ahead & (posture < 0) & some(0.16), random)
        vary.trade_arms(pose, known, posture, still & some(0.22), random)
        vary.make_symmetric(pose, known, still & some(0.12), ARM_JOINTS + SHOULDERS)
        vary.make_symmetric(pose, known, still & some(0.1), LEG_JOINTS + HIPS)
        seat = (miming & some(0.5)) | (~self._travels[middle] & some(0.06 * self._variety))
        seat &= posture < 0
        vary.sit(pose, path, heading, seat, miming)
        posture[seat] = 1.0
        folded = still & ~seat & some(0.08)
        vary.fold_legs(pose, folded, random)
        posture[folded] = 0.0
        pose = vary.restance(vary.rebuild(pose, random), 0.4 + 0.6 * self._variety, random)
        # Whatever was done to the legs, the body stands as high above its feet as it did.
        lowest = pose[:, :, ANKLES, 1].min(axis=2) + path[..., 1]
        path[..., 1] += ANKLE_HEIGHT_M - np.quantile(lowest[WARM_UP:], 0.2, axis=0)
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
        return Stretches(
            world, known, posture.astype(np.float32), miming | seat, folded, walking, level
        )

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
    across = (pose[:, [HIPS[1], SHOULDERS[1]]] - pose[:, [HIPS[0], SHOULDERS[0]]]).sum(axis=1)
    pose = pose @ facing(across[:1])[0]
    right = gaussian_filter1d(across @ facing(across[:1])[0], 8, axis=0, mode="nearest")
    path = pose[:, HIPS].mean(axis=1)
    flat = gaussian_filter1d(path[:, [0, 2]], 20, axis=0, mode="nearest")
    speed = np.linalg.norm(np.diff(flat, axis=0, prepend=flat[:1]), axis=1) * RATE_HZ
    heading = np.unwrap(np.arctan2(-right[:, 2], right[:, 0])).astype(np.float32)
    return path, heading, (pose - path[:, None]) @ facing(right), speed

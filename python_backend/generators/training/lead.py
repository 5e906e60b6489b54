"""What the predictor learns from: each joint's last few places in, its next few out."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from python_backend.body.limbs import CHAINS
from python_backend.body.skeleton import JOINT_COUNT
from python_backend.generators.learned.lead_features import (
    BASIS,
    HORIZON_FRAMES,
    LEAD_FRAMES,
    lead_features,
)
from python_backend.generators.training.clips import Clip
from python_backend.generators.training.fitting import Examples, distance

_OFFSETS = np.array([*(-delay for delay in LEAD_FRAMES), *HORIZON_FRAMES])
_FAR_JOINTS = [joint for chain in CHAINS.values() for joint in chain.joints[:3]]


class Futures:
    def __init__(self, clips: Sequence[Clip]) -> None:
        self._sensed = np.concatenate([clip.sensed for clip in clips])
        self._known = np.concatenate([clip.known for clip in clips])
        lengths = np.array([len(clip.sensed) for clip in clips])
        self._first = np.repeat(np.cumsum(lengths) - lengths, lengths)
        self._last = np.repeat(np.cumsum(lengths) - 1, lengths)
        self._clean = np.repeat([_is_clean(clip) for clip in clips], lengths)
        weights = np.repeat([clip.weight for clip in clips], lengths)
        self._chances = weights / weights.sum()

    def examples(self, random: np.random.Generator, count: int = 2048) -> Examples:
        now = random.choice(len(self._first), count, p=self._chances)
        clean = self._clean[now]
        # Only optical capture can be slowed: interpolating would change a tracker's noise.
        frames = now + _OFFSETS[:, None] * np.where(clean, random.uniform(0.6, 1.1, count), 1.0)
        inside = frames[-1] <= self._last[now]
        frames = frames.clip(self._first[now], self._last[now])
        before = frames.astype(np.intp)
        after = np.minimum(before + 1, self._last[now])
        share = (frames - before).astype(np.float32)[..., None, None]
        points = self._sensed[before] * (1 - share) + self._sensed[after] * share
        past, future = points[: len(LEAD_FRAMES)], points[len(LEAD_FRAMES) :]
        noisy = (clean & (random.random(count) < 0.6))[:, None, None]
        level = noisy * np.exp(random.normal(-5.6, 0.9, (count, JOINT_COUNT, 1)))
        past += (random.standard_t(4, past.shape) * level).astype(np.float32)
        inputs, basis = lead_features(past)
        moves = (future - past[0]).transpose(1, 2, 0, 3).reshape(len(inputs), -1, 3)
        wanted = self._known[before].all(axis=0) & inside[:, None]
        # The trunk is easy, so most of the effort goes to the limbs.
        wanted &= np.isin(range(JOINT_COUNT), _FAR_JOINTS) | (random.random(wanted.shape) < 0.3)
        return inputs[wanted.ravel()], basis[wanted.ravel()], moves[wanted.ravel()]


def _is_clean(clip: Clip) -> bool:
    """Whether it is as smooth as optical capture."""
    jolts = np.linalg.norm(np.diff(clip.sensed[:, :20], 4, axis=0), axis=2)
    steps = np.linalg.norm(np.diff(clip.sensed[:, :20], axis=0), axis=2)
    return len(jolts) > 0 and bool(jolts.mean() < 0.8 * steps.mean())


def lead_loss(out: Tensor, basis: Tensor, moves: Tensor) -> Tensor:
    errors = distance(out.view(len(out), len(HORIZON_FRAMES), BASIS) @ basis, moves).mean(0)
    return 20.0 * (errors * errors.new_tensor((1.0, 2.0, 0.4, 0.2))).mean()

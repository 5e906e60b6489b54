"""What the limb network learns from, and what counts as its error."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, normalize

from python_backend.body.limbs import CHAINS, LEGS
from python_backend.body.proportions import LONG_BONES
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH
from python_backend.generators.learned.features import (
    AHEAD_FRAMES,
    HIP_HEIGHT_M,
    JOINTS,
    LIMB_OUTPUTS,
    MADE,
    MADE_LENGTHS,
    REST_DIRECTIONS,
    SEEN,
    context_of,
    hints_in,
    limb_features,
    limb_gate,
    new_history,
)
from python_backend.generators.learned.history import Singles, singles
from python_backend.generators.training.clips import Library, Stretches
from python_backend.generators.training.fitting import Examples, distance
from python_backend.generators.training.variations import ANKLES, HIPS, RATE_HZ, TIMES_S, WARM_UP

_PARENTS = [PARENT[joint] for joint in MADE]
_PLANTED_M_S = 0.25
# How many bones of each chain remain, and how often that case is drawn.
_CASES = {
    (3, 3, 0, 0): 0.36, (3, 3, 0, 3): 0.1, (3, 3, 3, 0): 0.1, (0, 3, 3, 3): 0.1,
    (3, 0, 3, 3): 0.1, (0, 0, 3, 3): 0.04, (-1, -1, -1, -1): 0.2,
}  # fmt: skip


def draw_losses(count: int, random: np.random.Generator) -> Singles:
    """Return (count, JOINTS): 1 for each joint that a random patient has."""
    cases = np.array(list(_CASES))[random.choice(len(_CASES), count, p=list(_CASES.values()))]
    cases = np.where(cases < 0, random.choice(4, cases.shape, p=(0.2, 0.2, 0.12, 0.48)), cases)
    present = np.ones((count, JOINTS), np.float32)
    for kept, chain in zip(cases.T, CHAINS.values()):
        present[:, list(chain.joints[:3])] = np.arange(3) < kept[:, None]
    return present


def jitter(pose: Singles, random: np.random.Generator) -> Singles:
    """Return `pose` as a worse tracker would see it, after smoothing."""
    times, bodies, joints, _ = pose.shape
    knots = random.standard_normal((times // 6 + 2, bodies, joints, 3), np.float32)
    knots *= random.uniform(0.0, 0.1, (bodies, 1, 1)).astype(np.float32) ** 2
    blend = np.maximum(1 - np.abs(np.arange(times)[:, None] / 6 - np.arange(len(knots))), 0)
    noisy: Singles = pose + np.tensordot(blend.astype(np.float32), knots, 1)
    return noisy


def chosen_frames(random: np.random.Generator, count: int = 28) -> Sequence[int]:
    return sorted(
        random.choice(range(WARM_UP, len(TIMES_S) - AHEAD_FRAMES - 1), count, replace=False)
    )


def told(stretches: Stretches, random: np.random.Generator) -> tuple[Singles, Singles]:
    """Return 0 or NaN for whether each body's floor is known, and its posture if it is given."""
    count = len(stretches.level)
    floor = np.where(stretches.level & (random.random(count) < 0.4), 0.0, np.nan)
    # A body put on a chair here shows no sign of it above the hips.
    given = (random.random(count) < 0.3) | (stretches.miming & (stretches.posture > 0))
    return floor.astype(np.float32), stretches.posture * given


def planted_at(pose: Singles, frame: int) -> Singles:
    steps = np.linalg.norm(pose[frame + 1][:, ANKLES] - pose[frame - 1][:, ANKLES], axis=2)
    planted: Singles = (steps * RATE_HZ / 2 < _PLANTED_M_S).astype(np.float32)
    return planted


def limb_examples(
    library: Library, random: np.random.Generator, present: Singles | None = None, count: int = 128
) -> Examples:
    """Draw examples for random patients, or for one with these joints `present`."""
    stretches = library.draw(count, random)
    pose, known = stretches.pose, stretches.known
    has = draw_losses(count, random) if present is None else np.tile(present, (count, 1))
    for leg in LEGS:
        has[stretches.miming, leg.joints[0] : leg.end + 1] = 0.0
    if present is None:
        spared = random.integers(len(LEGS), size=count)
        for side, leg in enumerate(LEGS):
            has[stretches.folded, leg.joints[0] : leg.end + 1] = (spared == side)[
                stretches.folded, None
            ]
    visible = has[:, list(SEEN)] * known[:, :, list(SEEN)].any(axis=0)
    floor, posture = told(stretches, random)
    # The size that fusion would find from the bones that this patient has.
    long = list(LONG_BONES)
    lengths = np.linalg.norm(pose[-1][:, long] - pose[-1][:, [PARENT[j] for j in long]], axis=2)
    size = (lengths * has[:, long]).sum(1) / (has[:, long] @ singles(STANDARD_LENGTH)[long])
    factors, seen = limb_gate(visible), jitter(pose[:, :, list(SEEN)], random)
    history, frames, rows = new_history(), chosen_frames(random), []
    for frame, time_s in enumerate(TIMES_S[: frames[-1] + 1]):
        history.push(time_s, seen[frame])
        if frame in frames:
            height = floor + pose[frame][:, HIPS, 1].mean(axis=1) / size - HIP_HEIGHT_M
            context = context_of(visible, height, posture)
            inputs, turn = limb_features(history.read(), size, factors, context)
            later = pose[frame + AHEAD_FRAMES]
            bones = (later[:, list(MADE)] - later[:, _PARENTS]) @ turn / size[:, None, None]
            lost = 1.0 - has[:, list(MADE)]
            counts = lost * known[frame + AHEAD_FRAMES][:, list(MADE)]
            planted = (
                planted_at(pose, frame + AHEAD_FRAMES)
                * ~(stretches.miming & stretches.walking)[:, None]
            )
            rows.append(
                (inputs, bones, lost, counts, planted, hints_in(inputs), singles(stretches.walking))
            )
    examples = [np.concatenate(part) for part in zip(*rows)]
    useful = examples[3].any(axis=1) | ~examples[2].any(axis=1) & (present is not None)
    return tuple(part[useful] for part in examples)


def limb_loss(
    out: Tensor,
    bones: Tensor,
    lost: Tensor,
    counts: Tensor,
    planted: Tensor,
    hints: Tensor,
    walking: Tensor,
) -> Tensor:
    """The mean distance of each generated joint from the true one, on the true bone lengths."""
    turns, lengths, contact, weights = torch.split(out, list(LIMB_OUTPUTS), dim=1)
    hinted = hints[:, :, 0] + (weights.view(*hints.shape[:3], 1) * hints).sum(2)
    true_lengths = bones.norm(dim=2)
    directions = normalize(
        turns.view(bones.shape) + hinted + torch.from_numpy(REST_DIRECTIONS), dim=2
    )
    errors = (directions * true_lengths[..., None] - bones) * lost[..., None]
    reached = errors.view(-1, len(CHAINS), 3, 3).cumsum(2).view(bones.shape)
    share = counts / counts.sum(1, keepdim=True)
    placing = (distance(reached, torch.zeros(3)) * share).sum(1).mean()
    # A short bone at the end of a limb would otherwise be bent to mend the errors above it.
    pointing = (distance(directions, normalize(bones, dim=2)) * share).sum(1).mean()
    guessed = torch.from_numpy(MADE_LENGTHS) * (1.0 + 0.2 * lengths)
    sizing = ((guessed - true_lengths).abs() * share).sum(1).mean()
    feet = counts[:, [MADE.index(ankle) for ankle in ANKLES]]
    planting = binary_cross_entropy_with_logits(contact, planted, weight=feet)
    # Unsure which foot is ahead, the least error is to stand still, which is no use to a patient.
    left, right = (MADE.index(ankle) for ankle in ANKLES)
    ahead = bones[:, left - 1 : left + 1, 2].sum(1) - bones[:, right - 1 : right + 1, 2].sum(1)
    shown = ahead + reached[:, left, 2] - reached[:, right, 2]
    striding = ((shown.abs() - ahead.abs()).abs() * walking * feet.amax(1)).mean()
    total: Tensor = placing + 0.35 * striding + 0.06 * pointing + 0.5 * sizing + 0.03 * planting
    return total

"""What the headset network learns from: a head and hands in, every joint out."""

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import HEAD, SHOULDER_LEFT, SHOULDER_RIGHT
from python_backend.generators.learned.features import (
    HEAD_HEIGHT_M,
    HELD,
    JOINTS,
    REST,
    context_of,
    facing_of_hands,
    gate,
    head_features,
    new_history,
)
from python_backend.generators.learned.history import singles
from python_backend.generators.training.clips import Library
from python_backend.generators.training.fitting import Examples, distance
from python_backend.generators.training.limbs import chosen_frames, jitter, planted_at, told
from python_backend.generators.training.variations import TIMES_S

_WRISTS = [arm.joints[1] for arm in ARMS]


def headset_examples(library: Library, random: np.random.Generator, count: int = 128) -> Examples:
    stretches = library.draw(count, random)
    size = random.normal(0.98, 0.07, count).astype(np.float32)
    pose = stretches.pose * size[:, None, None]
    held = pose[:, :, list(HELD)]
    # What is called the hand lies anywhere from the wrist to the fingers.
    grip = random.uniform(-0.2, 1.3, (count, 1, 1)).astype(np.float32)
    held[:, :, 1:] = pose[:, :, _WRISTS] + (held[:, :, 1:] - pose[:, :, _WRISTS]) * grip
    held = jitter(held, random)
    # A headset also tells which way the head faces, and may come with one controller or none.
    worn = stretches.level & (random.random(count) < 0.6)
    visible = np.ones((count, len(HELD)), np.float32)
    visible[:, 1:] = ~worn[:, None] | (random.random((count, 2)) < 0.8)
    floor, posture = told(stretches, random)
    floor[worn] = 0.0
    posture = np.where(worn & (stretches.posture > 0), 1.0, posture)  # A low headset tells.
    across = pose[:, :, SHOULDER_RIGHT] - pose[:, :, SHOULDER_LEFT]
    glance = random.normal(0.0, 0.25, count) + 0.25 * np.sin(
        TIMES_S[:, None] * random.uniform(0.3, 2.5, count) + random.uniform(0, 7, count)
    )
    looking = (across[..., 0] + 1j * across[..., 2]) * np.exp(1j * glance)
    head_right = np.stack((looking.real, 0 * glance, looking.imag), axis=-1).astype(np.float32)
    factors, flags = gate(visible, 0), singles(np.column_stack((visible, worn)))
    history, frames, rows = new_history(), chosen_frames(random), []
    for frame, time_s in enumerate(TIMES_S[: frames[-1] + 1]):
        history.push(time_s, held[frame])
        if frame in frames:
            past = history.read()
            right = np.where(worn[:, None], head_right[frame], facing_of_hands(past))
            context = context_of(
                flags, singles(floor + pose[frame, :, HEAD, 1] - HEAD_HEIGHT_M), posture
            )
            inputs, turn = head_features(past, right, factors, context)
            body = (pose[frame + 1] - pose[frame + 1][:, [HEAD]]) @ turn
            known = singles(stretches.known[frame + 1] & ~stretches.folded[:, None])
            rows.append((inputs, body, known, size, planted_at(pose, frame + 1)))
    examples = [np.concatenate(part) for part in zip(*rows)]
    return tuple(part[examples[2][:, HEAD] > 0] for part in examples)


def headset_loss(out: Tensor, body: Tensor, known: Tensor, size: Tensor, planted: Tensor) -> Tensor:
    changes, sized, contact = torch.split(out, [3 * JOINTS, 1, len(LEGS)], dim=1)
    guess = torch.from_numpy(REST[:JOINTS] - REST[HEAD]) + 0.3 * changes.view(body.shape)
    placing = (distance(guess, body) * known).sum() / known.sum()
    sizing = (1.0 + 0.1 * sized[:, 0] - size).abs().mean()
    planting = binary_cross_entropy_with_logits(contact, planted)
    total: Tensor = placing + 0.1 * sizing + 0.02 * planting
    return total

"""How like the true limb a generated one is."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from python_backend.analysis.normalise import heading_of
from python_backend.core.motion import Floats, Motion
from python_backend.core.patient import Patient


@dataclass(frozen=True, slots=True)
class Likeness:
    error_cm: float  # Mean distance of the lost among elbow, wrist, hand, knee, ankle and foot.
    range_share: float  # How far the wrist or ankle moves about, as a share of the true one's.
    correlation: float  # Between those two movements.
    jerk_share: float  # Its mean jerk, as a share of the true one's.


def likeness(pairs: Iterable[tuple[Motion, Motion]], patient: Patient) -> Likeness:
    """Score each generated motion against its true one, with no alignment, over all frames.

    Movement is taken from the limb's own shoulder or hip, in axes that turn with the body.
    """
    chains, lost = patient.phantom_chains, patient.phantom_joints
    joints = [joint for chain in chains for joint in chain.joints[:3] if joint in lost]
    ends = [chain.joints[1] if chain.joints[1] in lost else chain.end for chain in chains]
    roots = [chain.root for chain in chains]
    errors, swings, jerks = [], [], []
    for made, true in pairs:
        truth = np.where(true.observed[..., None], true.positions, np.nan)
        errors.append(np.linalg.norm(made.positions - truth, axis=2)[:, joints].ravel())
        both = np.stack([points[:, ends] - truth[:, roots] for points in (made.positions, truth)])
        jerks.append(np.linalg.norm(np.diff(both, 3, axis=1), axis=3).reshape(2, -1))
        flat = (both[..., 0] + 1j * both[..., 2]) * heading_of(truth).conj()[:, None]
        both[..., 0], both[..., 2] = flat.real, flat.imag
        both = both[:, np.isfinite(both).all(axis=(0, 2, 3))]
        if both.shape[1]:
            swings.append((both - both.mean(axis=1, keepdims=True)).reshape(2, -1))
    (made_swing, true_swing), jerk = _joined(swings), _joined(jerks).mean(axis=1)
    return Likeness(
        100.0 * float(np.nanmean(np.concatenate(errors))),
        float(made_swing.std() / (true_swing.std() + 1e-9)),
        float(
            made_swing
            @ true_swing
            / (np.linalg.norm(made_swing) * np.linalg.norm(true_swing) + 1e-12)
        ),
        float(jerk[0] / (jerk[1] + 1e-12)),
    )


def _joined(parts: list[Floats]) -> Floats:
    joined = np.concatenate(parts, axis=1)
    finite: Floats = joined[:, np.isfinite(joined).all(axis=0)]
    return finite

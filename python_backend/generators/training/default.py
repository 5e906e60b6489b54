"""Training our own networks: all three from nothing, or the limb network on one exercise."""

from collections.abc import Sequence
from warnings import catch_warnings

import numpy as np
import torch
from scipy.cluster.vq import kmeans2

from python_backend.body.skeleton import JOINT_COUNT
from python_backend.core.patient import Patient
from python_backend.generators.learned.features import GIST, JOINTS, SEEN, WIDTHS, limb_gate
from python_backend.generators.learned.history import Singles
from python_backend.generators.learned.limbs import Strangeness
from python_backend.generators.learned.model import About, LimbModel
from python_backend.generators.learned.network import Network
from python_backend.generators.training.clips import Clip, Library
from python_backend.generators.training.fitting import Progress, fit, perceptron, to_numpy, to_torch
from python_backend.generators.training.gait import simulated_walk
from python_backend.generators.training.headset import headset_examples, headset_loss
from python_backend.generators.training.lead import Futures, lead_loss
from python_backend.generators.training.limbs import draw_losses, limb_examples, limb_loss
from python_backend.generators.training.symmetry import symmetriser

STEPS = {"limbs": 16_000, "headset": 9_000, "lead": 8_000}
HIDDEN = {"limbs": (384, 320), "headset": (256, 256, 256), "lead": (96, 96)}
ADAPTING_STEPS = 900
_WALKERS, _SIMULATED_SHARE = 200, 0.12  # The library then counts all walking three times over.
_KNOWN_MOVEMENTS = 384


def train_network(
    name: str, clips: Sequence[Clip], steps: int, seed: int, progress: Progress
) -> Network:
    random = np.random.default_rng(seed)
    torch.manual_seed(seed)
    inputs, outputs = WIDTHS[name]
    module = perceptron((inputs, *HIDDEN[name], outputs))
    with torch.no_grad():  # Each starts out as its plain guess: the mirror, rest, the last pose.
        for parameter in module[-1].parameters():
            parameter.mul_(0.05)
    if name == "lead":
        futures = Futures(clips)
        fit(module, lambda: futures.examples(random), lead_loss, steps=steps, random=random,
            batch=1024, reuse=2, rate=4e-3, decay=0.01, progress=progress)  # fmt: skip
    else:
        library = _with_walkers(clips, random)
        draw, loss = (
            (limb_examples, limb_loss) if name == "limbs" else (headset_examples, headset_loss)
        )
        constrain = symmetriser(module) if name == "limbs" else lambda: None
        fit(module, lambda: draw(library, random), loss, steps=steps, random=random,
            constrain=constrain, progress=progress)  # fmt: skip
    return to_numpy(module)


def general_model(networks: dict[str, Network], clips: Sequence[Clip], seed: int) -> LimbModel:
    """Join the networks with a summary of the movements that they were trained on."""
    random = np.random.default_rng(seed)
    known, strange = _summarise(_with_walkers(clips, random), draw_losses(16, random), random, 3.0)
    return LimbModel(About(strange=strange), networks, known)


def adapt(
    base: LimbModel,
    clips: Sequence[Clip],
    patient: Patient,
    seed: int,
    steps: int = ADAPTING_STEPS,
    progress: Progress = lambda share: None,
) -> LimbModel:
    """Return `base` trained further on these clips alone, for this patient's loss alone."""
    random = np.random.default_rng(seed)
    library = Library(clips, variety=0.0)
    present = np.array([j not in patient.phantom_joints for j in range(JOINT_COUNT)], np.float32)
    present = present[:JOINTS]
    module = to_torch(base.networks["limbs"])
    fit(module, lambda: limb_examples(library, random, present), limb_loss, steps=steps,
        random=random, batch=256, rate=3e-4, decay=0.0, progress=progress)  # fmt: skip
    # Another person does the same exercise less alike than the teacher repeats it.
    known, strange = _summarise(library, present[None], random, 5.0)
    about = About(limbs=patient.missing + patient.affected, strange=strange)
    return LimbModel(about, {"limbs": to_numpy(module)}, known)


def _with_walkers(clips: Sequence[Clip], random: np.random.Generator) -> Library:
    each = _SIMULATED_SHARE / _WALKERS * sum(clip.weight * len(clip.pose) for clip in clips)
    return Library([*clips, *(simulated_walk(random, each) for _ in range(_WALKERS))])


def _summarise(
    library: Library, patients: Singles, random: np.random.Generator, margin: float
) -> tuple[Singles, float]:
    """Return typical movements, and the distance from all of them that counts as strange."""
    whole = np.ones(JOINTS, np.float32)
    features = np.concatenate(
        [limb_examples(library, random, whole)[0] for _ in range(2 + len(patients))]
    )
    count = min(_KNOWN_MOVEMENTS, len(features) // 20 + 1)
    with catch_warnings(action="ignore"):  # A cluster that falls empty keeps its place.
        known = kmeans2(features[:, GIST], count, minit="points", rng=random)[0]
    distances = []
    for present in patients:
        factors = limb_gate(present[None, list(SEEN)])
        masked = features[::4, : factors.size] * (factors.ravel() > 0)
        distances.append(Strangeness(known, factors).of(masked))
    return known, margin * float(np.quantile(distances, 0.95))

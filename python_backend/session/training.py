"""Teaching a limb model one exercise from a therapist's own recordings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from python_backend.analysis.likeness import Likeness, likeness
from python_backend.body.skeleton import JOINT_NAMES
from python_backend.core.errors import LimbwiseError, no_such, require
from python_backend.core.motion import Motion
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion
from python_backend.generators.learned.model import DEFAULT_ARCH, LimbModel, shipped
from python_backend.generators.training.clips import Clip
from python_backend.generators.training.variations import RATE_HZ
from python_backend.session.clips import clip_of
from python_backend.session.offline import generate

if TYPE_CHECKING:
    from python_backend.generators.training.paper import Trained

ARCHITECTURES = (DEFAULT_ARCH, "mlp", "dae", "vhnn2", "vhnn4")
LEAST_SECONDS = 4.0
MOST_MODES = 9
_LEAST_FRAMES = 10
_LEFT_OUT = 0.2
_GOOD_CM, _FAIR_CM = 6.0, 11.0


@dataclass(frozen=True, slots=True)
class Lesson:
    model: LimbModel
    left_out: Likeness  # On repetitions that the model had not seen.
    seconds: float  # Of motion, in all.
    paper: "Trained | None"  # The tree and pipelines, for one of the paper's networks.

    @property
    def verdict(self) -> str:
        score = self.left_out
        figures = (
            f"On repetitions left out, the limb was {score.error_cm:.1f} cm from the true one and "
            f"made {score.range_share:.0%} of its movement."
        )
        if score.error_cm < _GOOD_CM:
            return f"Good. {figures}"
        if score.error_cm < _FAIR_CM:
            return f"Fair. {figures} More repetitions, done alike, should improve it."
        return (
            f"Poor. {figures} The rest of the body says too little about this limb: add an arm or "
            "trunk movement that goes with it, or play the recording with session.phantom.recorded."
        )


def train_limb(
    files: Sequence[Path | Motion],
    patient: Patient,
    *,
    arch: str = DEFAULT_ARCH,
    modes: int = 1,
    seed: int = 0,
    base: LimbModel | None = None,
    steps: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Lesson:
    """Learn the patient's lost limbs from recordings of someone who has them.

    The default adapts the shipped model, or `base`; the paper's networks start from nothing,
    with their input split into `modes`. The same seed gives the same model. `progress` is told
    the share done.
    """
    if arch not in ARCHITECTURES:
        raise LimbwiseError(no_such("architecture", arch, ARCHITECTURES))
    if not patient.phantom_joints:
        raise LimbwiseError("Say which limb to learn, as in --missing both_legs.")
    if not 1 <= modes <= (1 if arch == DEFAULT_ARCH else MOST_MODES):
        raise LimbwiseError(f"--modes is from 1 to {MOST_MODES}, and is for the paper's networks.")
    require("torch", "train").set_num_threads(1)  # More would let the seed's result vary.
    from python_backend.generators.training import default, paper

    motions = [_whole(file, patient) for file in files]
    seconds = sum(float(motion.times[-1] - motion.times[0]) for motion in motions)
    kept, left_out = _split([motion for motion in motions if len(motion) > _LEAST_FRAMES])
    taught, unseen = _clips(kept), _clips(left_out)
    if (
        not (unseen and taught)
        or sum(len(clip.pose) for clip in taught + unseen) < LEAST_SECONDS * RATE_HZ
    ):
        raise LimbwiseError(
            f"These files hold under {LEAST_SECONDS:.0f} s of a tracked body, which is too little "
            "to learn from and check. Record about ten repetitions."
        )
    trained = None
    if arch == DEFAULT_ARCH:
        steps = steps or default.ADAPTING_STEPS
        model = default.adapt(
            base or shipped(), taught, patient, seed, steps, lambda k: progress(0.7 * k)
        )
    else:
        trained = paper.train_paper(
            arch,
            taught,
            patient,
            seed,
            modes,
            most_steps=steps or paper.MOST_STEPS,
            progress=progress,
        )
        model = trained.model
    pairs = [(generate(motion, patient, model=model), motion) for motion in left_out]
    score = likeness(pairs, patient)
    if arch == DEFAULT_ARCH:  # What was left out has given its verdict, and is too scarce to waste.
        model = default.adapt(
            model,
            taught + unseen,
            patient,
            seed,
            (steps or 0) // 3 + 1,
            lambda k: progress(0.7 + 0.3 * k),
        )
    return Lesson(model, score, seconds, trained)


def _whole(file: Path | Motion, patient: Patient) -> Motion:
    motion = file if isinstance(file, Motion) else read_motion(file)
    # Some trackers have no hands or feet, which matters only when that is all there is to learn.
    lost = [[j for j in c.joints if j in patient.phantom_joints] for c in patient.phantom_chains]
    needed = {c.joints[1] for c in patient.phantom_chains} | {joints[0] for joints in lost}
    for joint in sorted(needed):
        if motion.observed[:, joint].mean() < 0.5:
            raise LimbwiseError(
                f"{'A motion' if file is motion else file} has no {JOINT_NAMES[joint]} in most of "
                "its frames, so that limb cannot be learned from it. Record someone who has the "
                "limb, with all of it in view."
            )
    return motion


def _split(motions: list[Motion]) -> tuple[list[Motion], list[Motion]]:
    """Leave out every fifth file, or with only a few files the end of each."""
    if len(motions) >= 3:
        out = range(len(motions) - 1, -1, -round(1 / _LEFT_OUT))
        return [m for n, m in enumerate(motions) if n not in out], [motions[n] for n in out]
    cuts = [round(len(motion) * (1 - _LEFT_OUT)) for motion in motions]
    return (
        [motion.part(slice(cut)) for motion, cut in zip(motions, cuts)],
        [motion.part(slice(cut, None)) for motion, cut in zip(motions, cuts) if cut < len(motion)],
    )


def _clips(motions: list[Motion]) -> list[Clip]:
    return [clip for motion in motions if (clip := clip_of(motion))]

"""The public motion sets, laid out one to a folder, and who is in each file."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from python_backend.core.errors import LimbwiseError
from python_backend.formats.motion import read_motion
from python_backend.generators.training.clips import Clip
from python_backend.session.clips import clip_of

FREE = {"uiprmd": 0.36, "irds": 0.14, "cmu": 0.5}
"""The sets whose terms let a model trained on them be shipped, and each one's share of training."""
TEST_ONLY = ("kimore", "gist_gait")
FOLDS = {
    "a": frozenset({"s04", "s08", "215", "09", "135", "17"}),
    "b": frozenset({"s03", "s07", "217", "03", "05", "127"}),
}
"""People to leave out of training, so that they can be tested on."""
_PATTERNS = {"uiprmd": "*_positions.*", "cmu": "*.amc*"}


def files_of(folder: Path, name: str) -> Iterator[tuple[str, Path]]:
    """Yield each file of a set, after the person in it."""
    paths = sorted((folder / name).glob(_PATTERNS.get(name, "*")))
    if not paths:
        raise LimbwiseError(f"{folder / name} holds no recordings. See docs/limb-model.md.")
    for path in paths:
        yield path.name.split("_")[1 if name == "uiprmd" else 0], path


def training_clips(folder: Path, without: Collection[str] = ()) -> list[Clip]:
    """Return the free sets, weighted so that no set and no long-winded person swamps the rest."""
    weighted = []
    for name, share in FREE.items():
        clips = [
            (person, clip)
            for person, path in files_of(folder, name)
            if person not in without and (clip := clip_of(read_motion(path)))
        ]
        frames: Counter[str] = Counter()
        for person, clip in clips:
            frames[person] += len(clip.pose)
        total = sum(count**0.5 for count in frames.values())
        weighted += [
            replace(clip, weight=share / total / frames[person] ** 0.5) for person, clip in clips
        ]
    return weighted

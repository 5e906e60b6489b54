"""`limbwise convert` and `generate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from python_backend.cli.options import Affected, Missing, Seated, patient_from, progress_bar
from python_backend.core.errors import LimbwiseError

Source = Annotated[Path, Argument(metavar="IN", help="Any motion file, or a recording.")]


def convert(
    source: Source,
    out: Annotated[Path, Argument(metavar="OUT", help="A .csv, .json, .bvh or .trc file.")],
    clean: Annotated[
        bool, Option("--clean", help="Drop glitches, bridge gaps, smooth, and fix bone lengths.")
    ] = False,
) -> None:
    """Convert motion from one format to another."""
    from python_backend.formats.motion import read_motion, write_motion

    _keep(source, out)
    motion = read_motion(source)
    if clean:
        from python_backend.sensors.fusion import offline

        motion = offline.clean(motion)
    write_motion(out, motion)


def generate(
    source: Source,
    out: Annotated[Path, Option(metavar="OUT.csv", help="Where to write the whole body.")],
    missing: Missing = None,
    affected: Affected = None,
    model: Annotated[str, Option(metavar="FILE|mirror")] = "mirror",
    seated: Seated = None,
    gain: Annotated[float, Option(min=0.0, max=4.0, help="Scale the phantom's movement.")] = 1.0,
    length: Annotated[float, Option(min=0.2, max=1.0, help="Telescope the phantom.")] = 1.0,
    whole_limb: Annotated[bool, Option("--whole-limb", help="Replace the stump too.")] = False,
) -> None:
    """Generate the lost limb for a motion file, as a visit would."""
    from python_backend.core.scene import PhantomStyle
    from python_backend.formats.motion import read_motion, write_motion
    from python_backend.session.offline import generate

    if not missing and not affected:
        raise LimbwiseError("Say which limb to generate, as in --missing left_arm.")
    patient = patient_from(missing, affected, seated)
    style = PhantomStyle({model: 1.0}, gain, length, whole_limb)
    _keep(source, out)
    motion = read_motion(source)
    with progress_bar("Generating", len(motion)) as progress:
        write_motion(out, generate(motion, patient, style, progress))


def _keep(source: Path, out: Path) -> None:
    if source.exists() and out.exists() and source.samefile(out):
        raise LimbwiseError(f"That would overwrite {source}. Choose another name for the output.")

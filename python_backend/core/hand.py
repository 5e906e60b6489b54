"""The phantom hand's six numbers, and what the step and the decoding process tell each other."""

from typing import Literal

from msgspec import Struct

from python_backend.body.limbs import Side
from python_backend.core.errors import ScriptError, no_such

FINGERS = ("thumb", "index", "middle", "ring", "little")
OUTPUTS = (*FINGERS, "wrist")

Efforts = tuple[float, float, float, float, float, float]
"""Each finger from 0 at rest to 1 at the calibrated effort, then the wrist from -1 to 1."""
RELAXED: Efforts = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)

MOVEMENTS: dict[str, tuple[int, float]] = {
    **{finger: (output, 1.0) for output, finger in enumerate(FINGERS)},
    "wrist_up": (5, 1.0),
    "wrist_down": (5, -1.0),
}
"""Each movement's output, and which way it goes."""

HandSource = Literal["muscles", "glove"]
Purpose = Literal["", "calibrate", "retrain", "rest", "grip"]
"""What the signal is kept for while a movement is cued."""


def as_efforts(values: "list[float] | tuple[float, ...]") -> Efforts:
    thumb, index, middle, ring, little, wrist = values
    return (thumb, index, middle, ring, little, wrist)


def output_of(movement: str) -> tuple[int, float]:
    if movement not in MOVEMENTS:
        raise ScriptError(no_such("movement of the hand", movement, MOVEMENTS))
    return MOVEMENTS[movement]


def making(movement: str, effort: float = 1.0) -> Efforts:
    """Return the hand that makes this one movement."""
    output, sign = output_of(movement)
    return as_efforts([sign * effort * (i == output) for i in range(len(OUTPUTS))])


class HandDevices(Struct, frozen=True):
    """What moves the hand in a visit. The devices are texts such as `wulpus:COM3` or `sim`."""

    muscles: str = ""
    glove: str = ""  # On the sound hand.
    force: str = ""
    model: str = ""  # A file to use if it exists, and otherwise to save the calibration in.
    patient: str = ""
    side: str = ""  # Needed only when both arms are phantoms.
    method: str = "default"  # For a new calibration.
    kind: str | None = None  # This and the rate are for a file that does not state them.
    rate_hz: float | None = None


class Judged(Struct, frozen=True):
    """The verdict on one finger, or on the wrist."""

    grade: str  # "good", "fair", "poor" or "untested"
    score: float | None
    advice: str

    @property
    def usable(self) -> bool:
        return self.grade in ("good", "fair")


class Wired(Struct, frozen=True, tag="wired"):
    """The devices are delivering."""

    side: Side
    sources: tuple[HandSource, ...]
    verdicts: dict[str, Judged] = {}  # A saved model's, by output.


class HandSample(Struct, frozen=True, gc=False, tag="hand"):
    captured_s: float
    source: HandSource
    efforts: Efforts
    lasts_s: float  # With nothing newer by then, the signal is lost.
    newtons: tuple[float, ...] | None = None  # Only from a model taught by a force sensor.


class HandTrouble(Struct, frozen=True, tag="hand_trouble"):
    """What the therapist should know. An empty text means that it is over."""

    subject: str
    text: str
    lost: tuple[HandSource, ...] = ()  # What gives no samples because of it.


class Concluded(Struct, frozen=True, tag="concluded"):
    """How a calibration, a retraining or a check came out."""

    passed: bool
    message: str
    verdicts: dict[str, Judged] = {}


HandInput = Wired | HandSample | HandTrouble | Concluded


class Cued(Struct, frozen=True, tag=True):
    """What the patient is asked to do from now on."""

    time_s: float
    goal: Efforts
    purpose: Purpose = ""
    watching: bool = False  # Whether they can see how near the goal they are.


class Conclude(Struct, frozen=True, tag=True):
    """Make use of the signal that was kept."""

    purpose: Literal["calibrate", "retrain", "check"]


Order = Cued | Conclude

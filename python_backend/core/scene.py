"""Everything but the pose that a client shows. A scene is always sent whole."""

from typing import Annotated, Literal

from msgspec import Meta, Struct, field

from python_backend.body.vectors import Vec

Status = Literal["checking", "running", "finished", "stopped", "failed"]
Share = Annotated[float, Meta(ge=0.0, le=1.0)]


class PhantomStyle(Struct, frozen=True):
    """What moves the phantom, and how it looks."""

    sources: dict[str, Share] = {}  # Each source's weight in the blend; with none it rests.
    gain: Annotated[float, Meta(ge=0.0, le=4.0)] = 1.0  # Scales its joint angles from rest.
    length: Annotated[float, Meta(ge=0.2, le=1.0)] = 1.0  # Below 1 it is telescoped.
    whole_limb: bool = False  # Replace the stump too, after a loss below the elbow or knee.
    opacity: Share = 1.0


class Target(Struct, frozen=True):
    """A ball to touch."""

    id: int
    position: Vec
    radius_m: float
    joint: str  # The sensed joint that has to reach it.
    touched: bool = False


class Question(Struct, frozen=True):
    """A rating from 0 to 10 that awaits an answer."""

    id: int
    kind: str
    text: str


class Cue(Struct, frozen=True):
    """A movement that the patient is asked to make now."""

    kind: str  # "lift" or "swing_arms"
    joint: str = ""


class Scene(Struct, frozen=True, tag="scene"):
    status: Status = "checking"
    exercise: str = ""
    missing: tuple[str, ...] = ()
    affected: tuple[str, ...] = ()
    seated: bool = False
    offsets: list[Vec] = []  # Each bone's offset from its parent in the T-pose, in metres.
    phantom: PhantomStyle = field(default_factory=PhantomStyle)
    targets: tuple[Target, ...] = ()
    question: Question | None = None
    cue: Cue | None = None
    text: str = ""  # For the patient.
    notices: dict[str, str] = {}  # For the therapist: what is wrong now, by subject.
    trial: str = ""  # The trial under way.
    trials_completed: int = 0
    touches: int = 0

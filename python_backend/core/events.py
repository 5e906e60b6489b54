"""What happens in a visit. Events go to every client and into the recording."""

from typing import Literal

from msgspec import Struct

from python_backend.core.scene import Status


class TrialBegan(Struct, frozen=True, tag="trial_began"):
    time_s: float
    name: str


class TrialEnded(Struct, frozen=True, tag="trial_ended"):
    time_s: float
    name: str
    outcome: Literal["completed", "void", "interrupted"]
    seconds: float
    touches: int
    reason: str = ""


class Touched(Struct, frozen=True, tag="touched"):
    time_s: float
    target: int
    joint: str
    generated: bool  # Whether the joint that touched was the phantom's.


class Vibrated(Struct, frozen=True, tag="vibrated"):
    """A pulse that has passed the safety limiter. It ends by itself; level 0 ends it now."""

    time_s: float
    site: str  # Intact skin.
    asked_site: str  # Where the touch was.
    level: float
    seconds: float


class Rated(Struct, frozen=True, tag="rated"):
    time_s: float
    kind: str
    value: int | None  # None when unanswered, which is never 0.
    by: str = ""  # "patient", "therapist" or "simulation".


class Noticed(Struct, frozen=True, tag="noticed"):
    """Something that the therapist should know. An empty text means that it is over."""

    time_s: float
    subject: str
    text: str


class Ended(Struct, frozen=True, tag="ended"):
    time_s: float
    status: Status
    reason: str


Event = TrialBegan | TrialEnded | Touched | Vibrated | Rated | Noticed | Ended

"""What a script asks of the step. Each call gets one reply."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from python_backend.core.movement import Movement
from python_backend.core.scene import PhantomStyle, Share

Seconds = Annotated[float, Meta(ge=0.0, le=24 * 3600.0)]
Name = Annotated[str, Meta(max_length=100)]
Text = Annotated[str, Meta(max_length=500)]


class IsTouched(Struct, frozen=True, tag=True):
    target: int


Test = IsTouched


class Wait(Struct, frozen=True, tag=True):
    """Replies True once any of the tests holds, or False when the time is up."""

    tests: list[Test]
    seconds: Seconds | None


class Ask(Struct, frozen=True, tag=True):
    kind: Name
    text: Text
    seconds: Seconds


class Restyle(Struct, frozen=True, tag=True):
    style: PhantomStyle


class BeginTrial(Struct, frozen=True, tag=True):
    name: Name


class EndTrial(Struct, frozen=True, tag=True):
    interrupted: bool = False


class ShowTarget(Struct, frozen=True, tag=True):
    site: Name
    reach: Annotated[float, Meta(ge=0.2, le=1.0)]
    radius: Annotated[float, Meta(ge=0.01, le=0.5)]
    right_degrees: Annotated[float, Meta(ge=-120.0, le=120.0)] | None
    up_degrees: Annotated[float, Meta(ge=-90.0, le=90.0)] | None


class HideTarget(Struct, frozen=True, tag=True):
    target: int


class Vibrate(Struct, frozen=True, tag=True):
    site: Name
    level: Share
    seconds: Seconds


class Say(Struct, frozen=True, tag=True):
    text: Text


class Prompt(Struct, frozen=True, tag=True):
    movement: Literal["swing_arms"] | None


class Teach(Struct, frozen=True, tag=True):
    """Gives the phantom a recorded movement."""

    movement: Movement


class Locate(Struct, frozen=True, tag=True):
    site: Name


class Orient(Struct, frozen=True, tag=True):
    bone: Name


class Now(Struct, frozen=True, tag=True):
    pass


class Finish(Struct, frozen=True, tag=True):
    """The script has returned, or has failed with this message."""

    error: str | None = None


Call = (
    Wait | Ask | Restyle | BeginTrial | EndTrial | ShowTarget | HideTarget | Vibrate | Say
    | Prompt | Teach | Locate | Orient | Now | Finish
)  # fmt: skip
Send = Callable[[Call], Any]


class Reply(Struct, frozen=True, tag=True):
    value: Any = None
    error: str | None = None


class Start(Struct, frozen=True, tag=True):
    """Tells the script's process what to run."""

    path: str
    text: str
    options: dict[str, Any]
    seed: int


class Interrupt(Struct, frozen=True, tag=True):
    """Tells the script's process to fail with this message, at whatever line it is on."""

    message: str

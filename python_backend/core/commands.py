"""What clients ask of a visit."""

from typing import Annotated

from msgspec import Meta, Struct

Text = Annotated[str, Meta(max_length=500)]


class Stop(Struct, frozen=True, tag="stop"):
    """End the visit and every output now."""

    reason: Text = "Stopped."


class Answer(Struct, frozen=True, tag="answer"):
    """Rate the open question, or skip it with no value."""

    question: int
    value: Annotated[int, Meta(ge=0, le=10)] | None
    by: Text = ""  # The backend sets this from the sender's role.


Command = Stop | Answer

"""The `session` that an exercise receives. It lives in the script's own process."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from python_backend.body.vectors import Vec
from python_backend.core.errors import ScriptError
from python_backend.session import calls
from python_backend.session.calls import Send
from python_backend.session.script_phantom import Phantom

if TYPE_CHECKING:
    from pyquaternion import Quaternion


class Condition:
    """Something to wait for. Join two with `|`; test one now with `if`."""

    def __init__(self, send: Send, *tests: calls.Test) -> None:
        self._send, self.tests = send, list(tests)

    def __or__(self, other: "Condition") -> "Condition":
        return Condition(self._send, *self.tests, *other.tests)

    def __bool__(self) -> bool:
        return bool(self._send(calls.Wait(self.tests, 0.0)))


class Target:
    """A ball in the room. It goes when its trial ends."""

    def __init__(self, send: Send, number: int) -> None:
        self._send, self._number = send, number
        self.touched = Condition(send, calls.IsTouched(number))

    def hide(self) -> None:
        self._send(calls.HideTarget(self._number))


@dataclass(slots=True)
class Trial:
    name: str
    outcome: str = ""  # Once it has ended: "completed", or "void" if tracking was lost.


class Session:
    """One visit. Time passes for a script only in `wait_for`, `rest` and questions."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self.phantom = Phantom(send)

    @property
    def seconds(self) -> float:
        """How long the visit has run."""
        return float(self._send(calls.Now()))

    @contextmanager
    def trial(self, name: str) -> Iterator[Trial]:
        """Mark one attempt in the recording, for use with `with`."""
        trial = Trial(name)
        self._send(calls.BeginTrial(name))
        try:
            yield trial
        except BaseException:
            trial.outcome = self._send(calls.EndTrial(interrupted=True))
            raise
        trial.outcome = self._send(calls.EndTrial())

    def show_target(
        self,
        for_: str = "phantom",
        reach: float = 0.8,
        radius: float = 0.06,
        right_degrees: float | None = None,
        up_degrees: float | None = None,
    ) -> Target:
        """Show a ball for a hand or foot, at the share `reach` of that limb's length.

        The angles are from straight ahead of its shoulder or hip. Left out, they are drawn at
        random from a comfortable range. `radius` is in metres.
        """
        call = calls.ShowTarget(for_, reach, radius, right_degrees, up_degrees)
        return Target(self._send, self._send(call))

    def wait_for(self, condition: Condition, seconds: float | None = None) -> bool:
        """Wait until `condition` holds, and return False if `seconds` run out first."""
        if not isinstance(condition, Condition):
            raise ScriptError(
                f"wait_for needs something to wait for, such as target.touched, not {condition!r}."
            )
        return bool(self._send(calls.Wait(condition.tests, seconds)))

    def rest(self, seconds: float) -> None:
        self._send(calls.Wait([], seconds))

    def vibrate(self, site: str, level: float = 0.6, seconds: float = 0.15) -> None:
        """Buzz at `site`, or on the intact skin nearest to it. The safety limiter may trim it."""
        self._send(calls.Vibrate(site, level, seconds))

    def say(self, text: str) -> None:
        """Show the patient a line of text, until the next one."""
        self._send(calls.Say(str(text)))

    def cue(self, movement: Literal["swing_arms"] | None) -> None:
        """Ask for a movement until the next cue. The simulated patient makes it."""
        self._send(calls.Prompt(movement))

    def ask_pain(self, seconds: float = 30.0) -> int | None:
        """Ask for a rating from 0 to 10. Return None if nobody answers in time."""
        text = "How strong is your pain now? 0 is none, 10 the worst."
        rating: int | None = self._send(calls.Ask("pain", text, seconds))
        return rating

    def position(self, site: str) -> Vec:
        """Return where a body site is in the room, in metres."""
        x, y, z = self._send(calls.Locate(site))
        return (x, y, z)

    def rotation(self, bone: str) -> "Quaternion":
        """Return a Humanoid bone's turn from the T-pose, relative to its parent."""
        from pyquaternion import Quaternion

        x, y, z, w = self._send(calls.Orient(bone))
        return Quaternion(w, x, y, z)

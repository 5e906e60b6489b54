"""`session.phantom`, in the script's own process."""

from typing import Any

from msgspec.structs import replace

from python_backend.core.scene import PhantomStyle
from python_backend.session import calls
from python_backend.session.calls import Send


class Phantom:
    """The limb that stands in for the lost one. Every change fades in."""

    def __init__(self, send: Send) -> None:
        self._send, self._style = send, PhantomStyle()

    def mirror(self, gain: float = 1.0, length: float = 1.0, whole_limb: bool = False) -> None:
        """Move as the sound limb's reflection.

        `gain` scales the movement. `length` below 1 telescopes the limb. After a loss below the
        elbow or knee the phantom carries on from the patient's own stump, unless `whole_limb`.
        """
        self._restyle(sources={"mirror": 1.0}, gain=gain, length=length, whole_limb=whole_limb)

    def relax(self) -> None:
        """Come to rest."""
        self._restyle(sources={})

    def show(self, opacity: float = 1.0) -> None:
        self._restyle(opacity=opacity)

    def hide(self) -> None:
        self.show(0.0)

    def _restyle(self, **changes: Any) -> None:
        style = replace(self._style, **changes)
        self._send(calls.Restyle(style))
        self._style = style

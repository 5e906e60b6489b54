"""The phantom: its sources blended, scaled and attached to the patient."""

from python_backend.body.limbs import Chain
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import PARENT, Pose
from python_backend.body.vectors import Axes, along, out_of, smoothstep
from python_backend.core.errors import LimbwiseError, no_such
from python_backend.core.movement import Movement
from python_backend.core.patient import GENERATED, Body, Patient
from python_backend.core.scene import PhantomStyle
from python_backend.generators.limb import (
    Limb,
    amplify,
    at_rest,
    axes_of,
    blend,
    from_stump,
    limb_of,
)
from python_backend.generators.mirror import check_mirror, mirrored

SOURCES = ("mirror",)
FADE_S = 0.7
_MOST_FADES = 8


def _stretch(level: int, own: int, length: float) -> float:
    """Telescoping draws the hand or foot in towards the stump, and leaves it its size."""
    return length if own <= level < 2 else 1.0


class Phantom:
    """Replaces the patient's lost or weak joints. Any change of style fades in."""

    def __init__(self, patient: Patient) -> None:
        self._patient = patient
        replaced = patient.phantom_joints
        self._levels = {  # How many of each chain's bones are still the patient's own.
            chain: sum(joint not in replaced for joint in chain.joints)
            for chain in patient.phantom_chains
        }
        # Styles, oldest first, each with whether it was meant for a seated body, and its start.
        self._fades = [(PhantomStyle(), False, -FADE_S)]
        self._now_s: float | None = None
        self.stretch: dict[int, float] = {}  # The share of its true length that a bone shows.

    @property
    def style(self) -> PhantomStyle:
        return self._fades[-1][0]

    def restyle(self, style: PhantomStyle) -> None:
        for source in style.sources:
            if source not in SOURCES:
                raise LimbwiseError(no_such("phantom source", source, SOURCES))
        if "mirror" in style.sources:
            check_mirror(self._patient)
        self._fade_to(style, self._fades[-1][1])

    def teach(self, movement: Movement) -> None:
        self._movement = movement

    def reach_m(self, chain: Chain, proportions: Proportions) -> float:
        """Return how far any limb reaches when straight, once the newest style has faded in."""
        own = self._levels.get(chain, len(chain.joints))
        return sum(
            proportions.lengths[joint] * _stretch(level, own, self.style.length)
            for level, joint in enumerate(chain.joints[: 3 if chain.kind == "arm" else 2])
        )

    def apply(self, body: Body) -> tuple[Pose, list[int]]:
        """Return the body's pose and provenance with the phantom in place."""
        if body.seated != self._fades[-1][1]:
            self._fade_to(self.style, body.seated)
        now_s = self._now_s = body.captured_s
        fades = self._fades
        while len(fades) > 1 and now_s - fades[1][2] >= FADE_S:
            del fades[0]
        pose, provenance = list(body.pose), list(body.provenance)
        lengths = body.proportions.lengths
        for chain, own in self._levels.items():
            axes = axes_of(pose, chain)
            style, seated, _ = fades[0]
            limb, length = self._limb(body, chain, axes, style, seated), style.length
            for style, seated, start_s in fades[1:]:
                k = smoothstep(now_s - start_s, 0.0, FADE_S)
                limb = blend(limb, self._limb(body, chain, axes, style, seated), k)
                length += (style.length - length) * k
            first = 0 if own and any(style.whole_limb for style, _, _ in fades) else own
            for level in range(first, len(limb)):
                joint = chain.joints[level]
                stretch = self.stretch[joint] = _stretch(level, own, length)
                bone_m = lengths[joint] * stretch
                pose[joint] = along(pose[PARENT[joint]], out_of(axes, limb[level]), bone_m)
                provenance[joint] = GENERATED
        return pose, provenance

    def _limb(
        self, body: Body, chain: Chain, axes: Axes, style: PhantomStyle, seated: bool
    ) -> Limb:
        limb, total = None, 0.0
        for source, weight in style.sources.items():
            if weight:
                total += weight
                moved = self._source(source, body, chain, axes)
                limb = moved if limb is None else blend(limb, moved, weight / total)
        limb = amplify(limb, chain, style.gain, seated) if limb else at_rest(chain, seated)
        own = self._levels[chain]
        if own and not style.whole_limb:
            return from_stump(limb, limb_of(body.pose, chain, axes), own)
        return limb

    def _source(self, source: str, body: Body, chain: Chain, axes: Axes) -> Limb:
        return mirrored(body.pose, chain, axes)

    def _fade_to(self, style: PhantomStyle, seated: bool) -> None:
        if self._now_s is None:
            self._fades = [(style, seated, -FADE_S)]
        elif len(self._fades) > _MOST_FADES:
            self._fades[-1] = (style, seated, self._fades[-1][2])
        else:
            self._fades.append((style, seated, self._now_s))

"""A fist for each hand whose grip is known. The solver alone bends only the knuckles."""

from msgspec.structs import replace

from python_backend.body.fingers import curl_of, finger_turns, hand_bone
from python_backend.body.limbs import ARMS
from python_backend.core.frame import Frame, pack_floats, spliced
from python_backend.core.patient import Patient
from python_backend.core.scene import PhantomStyle


class Fists:
    def __init__(self, patient: Patient) -> None:
        self.tracked: dict[int, float] = {}  # The body tracker's grips, by hand joint.
        self.held: dict[int, float] = {}  # Those of controllers, while a camera sees the body.
        self._phantoms = patient.phantom_chains

    def close(self, frame: Frame, style: PhantomStyle) -> Frame:
        if not (grips := self.tracked or self.held):
            return frame
        rotations = frame.rotations
        for arm in ARMS:
            grip = grips.get(arm.end)
            if arm in self._phantoms:
                hands = {"mirror": grips.get(arm.twin.end), "own": grip}
                parts = [w * g for s, w in style.sources.items() if (g := hands.get(s)) is not None]
                total = sum(style.sources.values())
                grip = min(style.gain * sum(parts) / total, 1.0) if parts and total else None
            if grip is not None:
                turns = pack_floats(finger_turns(arm.side, [curl_of(grip)] * 5))
                rotations = spliced(rotations, 16 * (hand_bone(arm.side) + 1), turns)
        return replace(frame, rotations=rotations)

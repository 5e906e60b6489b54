"""The patient with their phantom, in the tracker's own space. Visits and `generate` share it."""

from dataclasses import dataclass

from python_backend.body.skeleton import Pose
from python_backend.core.patient import Body, Patient
from python_backend.core.samples import BodySample
from python_backend.generators.phantom import Phantom
from python_backend.sensors.fusion.tracker import Fusion


@dataclass(slots=True)
class Figure:
    """What the avatar shows for one sample."""

    pose: Pose
    provenance: list[int]
    body: Body  # The patient alone, as measured.


class Puppet:
    def __init__(self, patient: Patient, lead_s: float = 0.0, model: str = "") -> None:
        self.notice = ""  # For the therapist.
        self.fusion = Fusion(patient)
        self.phantom = Phantom(patient)

    def update(self, sample: BodySample) -> Figure | None:
        """Return the figure for `sample`, or None if the last one still stands."""
        body = self.fusion.update(sample)
        return Figure(*self.phantom.apply(body), body) if body else None

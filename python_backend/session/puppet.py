"""The patient with their phantom, in the tracker's own space. Visits and `generate` share it."""

from dataclasses import dataclass
from pathlib import Path

from python_backend.body.posture import HEAD
from python_backend.body.skeleton import Pose
from python_backend.core.patient import Body, Patient
from python_backend.core.samples import BodySample
from python_backend.generators.learned.headset import HeadsetBody, has_trunk
from python_backend.generators.learned.lead import Predictor
from python_backend.generators.learned.model import LimbModel, shipped
from python_backend.generators.phantom import Phantom
from python_backend.sensors.fusion.tracker import Fusion


@dataclass(slots=True)
class Figure:
    """What the avatar shows for one sample."""

    pose: Pose
    provenance: list[int]
    body: Body  # The patient alone, as measured: no phantom, no gain and no prediction.


class Puppet:
    def __init__(
        self, patient: Patient, lead_s: float = 0.0, model: LimbModel | Path | str = ""
    ) -> None:
        """`model` is a limb model or its file. Without one, the shipped model is used."""
        if not isinstance(model, LimbModel):
            model = LimbModel.load(Path(model)) if model else shipped()
        networks = shipped().networks | model.networks
        self.phantom = Phantom(patient, model)
        self.predictor = Predictor(networks["lead"], lead_s) if lead_s else None
        self._camera = Fusion(patient)
        self._headset = HeadsetBody(networks["headset"], patient)
        self.fusion: Fusion | HeadsetBody = self._camera

    @property
    def notice(self) -> str:
        """What the therapist should know, if anything."""
        return self.phantom.notice

    def update(self, sample: BodySample) -> Figure | None:
        """Return the figure for `sample`, or None if the last one still stands."""
        if self._camera.body is None and sample.bodies:
            states = sample.bodies[0].states
            if has_trunk(states) or states[HEAD]:  # With neither, nothing has changed.
                self.fusion = self._camera if has_trunk(states) else self._headset
        body = self.fusion.update(sample)
        if body is None:
            return None
        pose, provenance = self.phantom.apply(
            self.predictor.ahead(body) if self.predictor else body
        )
        self._camera.stand_on(pose)
        return Figure(pose, provenance, body)

"""Fusion itself: one sample in, the patient's whole cleaned body out. It is causal."""

from math import inf

from python_backend.body.filters import Smoother
from python_backend.body.limbs import LEGS
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import INFERRED, JOINT_COUNT, TRACKED, Pose
from python_backend.core.patient import FILLED, GUESSED, MEASURED, Body, Patient
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.sensors.fusion.easing import Easing
from python_backend.sensors.fusion.filling import Filler
from python_backend.sensors.fusion.ground import Ground
from python_backend.sensors.fusion.identity import Identity
from python_backend.sensors.fusion.screen import Screen, Sighting, sight

NO_BODY = (
    "No frame of this motion has a trunk. It needs SpineBase, SpineMid or both hips, and "
    "SpineShoulder or both shoulders; or else just Head and a hand that is not missing."
)
_BREAK_S = 0.12  # Unseen for longer than this, the body glides back.
_FALSE_START_S = 0.15  # A tracker's first frames are its worst, and are not worth gliding from.
_ANKLES = [leg.joints[1] for leg in LEGS]
_JOINTS = range(JOINT_COUNT)


class Fusion:
    """Follows one patient through a tracker's samples."""

    def __init__(self, patient: Patient) -> None:
        self.tracked: TrackedBody | None = None  # The patient in the last sample, as reported.
        self._identity = Identity()
        self._ignored, self._posture = patient.missing_joints, patient.posture
        self._start()

    def _start(self) -> None:
        self.body: Body | None = None
        self.seen_s = -inf  # When the patient was last in view.
        self.proportions = Proportions()
        self._filler = Filler()
        self._easing = Easing()
        self._ground = Ground(self._posture)
        self._screen = Screen()
        self._smoother = Smoother()
        self._period_s = 1 / 30
        self._reported: Sighting = {}
        self._began_s = 0.0

    def stand_on(self, shown: Pose) -> None:
        """Offer the avatar's legs, to find the floor by if the patient's own are never seen."""
        self._ground.phantom = shown

    def update(self, sample: BodySample) -> Body | None:
        """Return the body in `sample`, or None if it shows nothing new that can be believed."""
        time_s = sample.captured_s
        tracked = self.tracked = self._identity.pick(time_s, sample.bodies)
        seen = tracked and sight(tracked, self._ignored, self.proportions.trunk_m)
        if not tracked or not seen or time_s <= self.seen_s:
            return None
        self.seen_s = time_s
        last = self.body
        elapsed_s = time_s - last.captured_s if last else self._period_s
        broken = elapsed_s > max(_BREAK_S, 2.5 * self._period_s)
        repeated, self._reported = seen == self._reported, dict(seen)
        if repeated:
            return None
        screen, changed = self._screen, set()
        if last:
            *_, before, latest = (self._filler.history[0], *self._filler.history)
            screen.expect(latest[1], before[1], elapsed_s, self._period_s)
            believed_s = last.captured_s - self._began_s
            verdict = screen.trunk(time_s, seen, believed_s)
            if verdict == "changed" and believed_s < _FALSE_START_S:
                self._start()
                return self.update(sample)
            if verdict == "doubted":
                return None
            broken |= verdict == "changed"
            self._period_s += 0.1 * (min(elapsed_s, 3.0 * self._period_s) - self._period_s)
        if last and not broken:
            changed = screen.limbs(time_s, seen)
        else:
            screen.believe(seen)
            self._filler.forget()
            elapsed_s = self._period_s

        proportions, ground = self.proportions, self._ground
        if not last:
            self._began_s = time_s
            # The first guess at a hidden joint needs the patient's size and posture already.
            guess = Filler().fill(time_s, seen, proportions.lengths, ground.seated)
            proportions.watch(time_s, guess, seen)
            ground.update(elapsed_s, guess, seen, proportions, sample.floor)
        sensed = self._filler.fill(time_s, seen, proportions.lengths, ground.seated)
        proportions.watch(time_s, sensed, seen)
        if last and broken:
            self._easing.break_body(last.sensed, sensed)
        elif last and changed:
            self._easing.break_joints(changed, last.sensed, sensed)
        sensed = self._easing.apply(sensed, elapsed_s)
        states = tracked.states
        guessed = {joint for joint in seen if states[joint] == INFERRED}
        smooth = self._smoother.update(sensed, elapsed_s, guessed)
        pose = proportions.fit(smooth, last.pose if last else None, self._period_s)
        ankles = [joint for joint in _ANKLES if joint in seen and joint not in guessed]
        proportions.plant(pose, smooth, ankles, elapsed_s)
        ground.update(elapsed_s, pose, self._filler.ever_seen, proportions, sample.floor)
        provenance = [
            FILLED if joint not in seen else MEASURED if states[joint] == TRACKED else GUESSED
            for joint in _JOINTS
        ]
        self.body = Body(
            time_s, pose, sensed, provenance, proportions, ground.plane, ground.reported,
            ground.seated,
        )  # fmt: skip
        return self.body

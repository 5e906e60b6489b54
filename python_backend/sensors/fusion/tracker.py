"""Fusion itself: one sample in, the patient's whole cleaned body out. It is causal."""

from math import inf

from python_backend.body.filters import OneEuro
from python_backend.body.posture import BASE, EXTREMITIES
from python_backend.body.proportions import Proportions
from python_backend.body.skeleton import JOINT_COUNT, PARENT, TRACKED, Pose
from python_backend.body.vectors import add, sub
from python_backend.core.patient import FILLED, GUESSED, MEASURED, Body, Patient
from python_backend.core.samples import BodySample, TrackedBody
from python_backend.sensors.fusion.easing import Easing
from python_backend.sensors.fusion.filling import Filler
from python_backend.sensors.fusion.ground import Ground
from python_backend.sensors.fusion.identity import Identity
from python_backend.sensors.fusion.screen import DOUBT_S, Course, Sighting, sight

NO_BODY = (
    "No frame of this motion has a trunk. It needs SpineBase or both hips, and SpineShoulder or "
    "both shoulders."
)
_BREAK_S = 0.12  # Unseen for longer than this, the body glides back.
_JOINTS = range(JOINT_COUNT)


class Fusion:
    """Follows one patient through a tracker's samples."""

    def __init__(self, patient: Patient) -> None:
        self.body: Body | None = None
        self.seen_s = -inf  # When the patient was last in view.
        self.tracked: TrackedBody | None = None  # The patient in the last sample, as reported.
        self.proportions = Proportions()
        self._identity = Identity()
        self._ignored = patient.missing_joints
        self._filler = Filler()
        self._easing = Easing()
        self._ground = Ground(patient.posture)
        self._filters: list[OneEuro] = []
        self._period_s = 1 / 30
        self._reported: Sighting = {}
        self._believed: set[int] = set()
        self._doubted_since: dict[int, float] = {}

    def update(self, sample: BodySample) -> Body | None:
        """Return the body in `sample`, or None if it shows nothing new that can be believed."""
        time_s = sample.captured_s
        tracked = self.tracked = self._identity.pick(time_s, sample.bodies)
        seen = tracked and sight(tracked, self._ignored)
        if not tracked or not seen or time_s <= self.seen_s:
            return None
        self.seen_s = time_s
        last = self.body
        elapsed_s = time_s - last.captured_s if last else self._period_s
        broken = elapsed_s > max(_BREAK_S, 2.5 * self._period_s)
        repeated, self._reported = seen == self._reported, dict(seen)
        if repeated:
            return None
        if last:
            history = self._filler.history
            course = Course(history[-1][1], history[-2 if len(history) > 1 else -1][1],
                            elapsed_s, self._period_s)  # fmt: skip
            if course.trunk_is_wrong(seen):
                if time_s - self._doubted_since.setdefault(BASE, time_s) < DOUBT_S:
                    return None
                broken = True
            self._doubted_since.pop(BASE, None)
            self._period_s += 0.1 * (min(elapsed_s, 3.0 * self._period_s) - self._period_s)
        changed: set[int] = set()
        if broken:
            self._filler.forget()
            self._doubted_since.clear()
            elapsed_s = self._period_s
        elif last:
            changed = self._doubt(time_s, seen, course.wrong_joints(seen))
            changed |= {j for j in self._believed ^ seen.keys() if j in seen or j in EXTREMITIES}
        self._believed = set(seen)

        proportions, ground = self.proportions, self._ground
        if not last:
            # The first guess at a hidden joint needs the patient's size and posture already.
            guess = Filler().fill(time_s, seen, proportions.lengths, ground.seated)
            proportions.watch(time_s, guess, seen)
            ground.update(elapsed_s, guess, seen, proportions, sample.floor)
        sensed = self._filler.fill(time_s, seen, proportions.lengths, ground.seated)
        proportions.watch(time_s, sensed, seen)
        if last and broken:
            self._easing.break_body(last.sensed, sensed)
        elif last and changed:
            self._easing.break_joints(changed, self._carried(changed, last.sensed, sensed), sensed)
        sensed = self._easing.apply(sensed, elapsed_s)
        if not last:
            self._filters = [OneEuro(point) for point in sensed]
        pose = proportions.fit(
            [smoother.update(point, elapsed_s) for smoother, point in zip(self._filters, sensed)]
        )
        ground.update(elapsed_s, pose, self._filler.ever_seen, proportions, sample.floor)
        states = tracked.states
        provenance = [
            FILLED if joint not in seen else MEASURED if states[joint] == TRACKED else GUESSED
            for joint in _JOINTS
        ]
        self.body = Body(
            time_s, pose, sensed, provenance, proportions, ground.plane, ground.reported,
            ground.seated,
        )  # fmt: skip
        return self.body

    def _doubt(self, time_s: float, seen: Sighting, wrong: set[int]) -> set[int]:
        """Drop the `wrong` joints from `seen`, but for those that have been so for too long."""
        if not wrong:
            self._doubted_since.clear()
            return wrong
        # A joint that comes back into sight is not held against a mere guess at where it was.
        suspects = {j for j in wrong if j in self._believed or j in self._doubted_since}
        self._doubted_since = {j: self._doubted_since.get(j, time_s) for j in suspects}
        for joint, since_s in self._doubted_since.items():
            if time_s - since_s < DOUBT_S:
                del seen[joint]
        return {joint for joint in wrong if joint in seen}

    def _carried(self, joints: set[int], last: Pose, sensed: Pose) -> Pose:
        """Return where `joints` would be now had they just moved with the rest of their limb."""
        before = self._filler.history[-2][1]
        carried = list(last)
        for joint in joints:
            anchor = joint
            while anchor in joints and anchor != BASE:
                anchor = PARENT[anchor]
            carried[joint] = add(last[joint], sub(sensed[anchor], before[anchor]))
        return carried

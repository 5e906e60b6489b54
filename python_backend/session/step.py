"""The step: a time and the newest inputs in, one frame and its consequences out. It does no I/O.

A live visit, a virtual one and a rerun of a recording all call it, so they agree.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist

from msgspec import Struct

from python_backend.actuators.limiter import Pulse
from python_backend.body.humanoid import bone_offsets
from python_backend.body.skeleton import Pose
from python_backend.body.vectors import scale
from python_backend.core.commands import Answer, Command, Stop
from python_backend.core.events import Event
from python_backend.core.frame import Frame
from python_backend.core.samples import BodySample
from python_backend.core.scene import Scene, Status
from python_backend.formats.recording import VisitHeader
from python_backend.session.calls import Call, Finish, Reply
from python_backend.session.director import Director
from python_backend.session.framer import HOLD_S, Framer
from python_backend.session.puppet import Figure, Puppet
from python_backend.session.side_check import SideCheck
from python_backend.session.stage import Stage

PERIOD_S = 1 / 90
_RESIZE_M = 0.001  # Clients hear of a bone's new length once it has changed by this much.
_LOST = "The patient is not in view. Have them return to their place, with nobody in front."


class Audience(Struct, frozen=True, tag="audience"):
    """Whether a client that can answer questions is connected."""

    answerable: bool


class Problem(Struct, frozen=True, tag="problem"):
    """What a driver says is wrong with its device; empty once that is over."""

    subject: str
    text: str


class End(Struct, frozen=True, tag="end"):
    status: Status
    reason: str


Input = BodySample | Command | Call | Audience | Problem | End


class StepRecord(Struct, frozen=True):
    """All that one step took. A recording holds these, and so can be run again."""

    time_s: float
    inputs: list[Input]


@dataclass(slots=True)
class Outcome:
    frame: Frame | None
    scene: Scene | None  # Only when it has changed.
    events: list[Event]
    pulses: list[Pulse]
    reply: Reply | None  # For the script.


class Step:
    def __init__(self, header: VisitHeader) -> None:
        self.stage = Stage(header.patient, header.script_name, header.seed)
        self.puppet = Puppet(header.patient, header.lead_s, header.model)
        self.framer = Framer()
        self.director = Director(self.stage, self.puppet, self.framer)
        self.due_s = 0.0  # When the next frame is due, if no sample comes first.
        self.ended: End | None = None
        self.script_finished = False
        self._check = SideCheck(header.patient) if header.live else None
        self._began_s: float | None = None
        self._sent: Scene | None = None
        self._offsets: Pose = []
        self._sized: object = None
        self._resize()
        if self._check:
            self.stage.change(cue=self._check.cue, text=self._check.prompt)

    def advance(self, now_s: float, inputs: Sequence[Input]) -> Outcome:
        stage = self.stage
        stage.now_s = now_s
        if self._began_s is None:
            self._began_s = self.due_s = now_s
        figure = None
        for item in inputs:
            if isinstance(item, BodySample):
                figure = self._see(item) or figure
            elif not self.ended:
                self._take(item)
        if figure:
            self.framer.take(now_s, figure)
            self._resize()
            stage.change(seated=figure.body.seated)
            stage.notice("phantom", self.puppet.notice)
            if stage.scene.status == "checking" and not self._check:
                stage.change(status="running", cue=None, text="")
            stage.detect_touches(self.framer.pose, figure.provenance)
        unseen_s = now_s - max(self.puppet.fusion.seen_s, self._began_s)
        stage.notice("tracking", _LOST if unseen_s > HOLD_S else "")
        if unseen_s > HOLD_S:
            stage.void_trial("tracking lost")
        frame = None
        if figure or now_s >= self.due_s:
            frame = self.framer.frame(now_s, unseen_s)
            # Deadlines stay on one grid. One that is missed, or too close behind, is skipped.
            self.due_s += ((now_s - self.due_s) / PERIOD_S + 0.5) // 1 * PERIOD_S + PERIOD_S
        reply = None if self.ended else self.director.reply()
        scene = None if stage.scene is self._sent else stage.scene
        outcome = Outcome(frame, scene, stage.events, stage.pulses, reply)
        self._sent, stage.events, stage.pulses = stage.scene, [], []
        return outcome

    def _see(self, sample: BodySample) -> Figure | None:
        figure = self.puppet.update(sample)
        check, tracked = self._check, self.puppet.fusion.tracked
        if check and figure and tracked:
            check.watch(sample.captured_s, tracked)
            self.stage.notice("sides", check.warning if check.crossed else "")
            if check.passed:
                self._check = None
        return figure

    def _take(self, item: Command | Call | Audience | Problem | End) -> None:
        match item:
            case Stop(reason):
                self._take(End("stopped", reason))
            case End(status, reason):
                self.ended = item
                self.stage.end(status, reason)
            case Finish(error):
                self.script_finished = True
                if error is not None:
                    self._take(End("failed", error))
            case Answer():
                self.director.answer(item)
            case Audience(answerable):
                self.director.answerable = answerable
            case Problem(subject, text):
                self.stage.notice(subject, text)
            case _:
                self.director.take(item)

    def _resize(self) -> None:
        """Keep the scene's bone offsets true to the patient and to a telescoped phantom."""
        proportions, stretch = self.puppet.fusion.proportions, self.puppet.phantom.stretch
        sized = (proportions.revision, *stretch.values())
        if sized == self._sized:
            return
        self._sized = sized
        offsets = proportions.offsets
        for joint, share in stretch.items():
            offsets[joint] = scale(offsets[joint], share)
        if not self._offsets or max(map(dist, offsets, self._offsets)) > _RESIZE_M:
            self._offsets = offsets
            self.stage.change(offsets=bone_offsets(offsets))

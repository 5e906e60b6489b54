"""Carries out a script's calls, and decides when its waits are over."""

from math import inf
from typing import Any, assert_never

from python_backend.body.humanoid import BONE, BONE_NAMES
from python_backend.core.commands import Answer
from python_backend.core.errors import LimbwiseError, ScriptError, no_such
from python_backend.core.scene import Cue
from python_backend.session import calls
from python_backend.session.calls import Reply
from python_backend.session.framer import Framer
from python_backend.session.puppet import Puppet
from python_backend.session.stage import Stage


class Director:
    def __init__(self, stage: Stage, puppet: Puppet, framer: Framer) -> None:
        self.answerable = False  # Whether any client can answer a question.
        self.waiting = False
        self.has_waited = False
        self._stage, self._puppet, self._framer = stage, puppet, framer
        self._reply: Reply | None = None
        self._tests: list[calls.Test] = []
        self._until_s = inf

    def take(self, call: calls.Call) -> None:
        try:
            value = self._carry_out(call)
        except LimbwiseError as error:
            self._reply = Reply(error=str(error))
        else:
            self._reply = None if self.waiting else Reply(value)

    def answer(self, answer: Answer) -> None:
        question = self._stage.scene.question
        if question and question.id == answer.question:
            self._stage.close_question(answer.value, answer.by)
            self._resume(answer.value)

    def reply(self) -> Reply | None:
        """Return what the script is owed now, if anything."""
        stage = self._stage
        if self.waiting:
            expired = stage.now_s >= self._until_s
            if stage.scene.question:
                if expired or not self.answerable:
                    stage.close_question(None)
                    self._resume(None)
            elif (met := any(map(self._holds, self._tests))) or expired:
                self._resume(met)
        self.has_waited |= self.waiting
        reply, self._reply = self._reply, None
        return reply

    def _holds(self, test: calls.Test) -> bool:
        return test.target in self._stage.touched

    def _carry_out(self, call: calls.Call) -> Any:
        stage = self._stage
        match call:
            case calls.Wait(tests, seconds):
                if seconds is None and not tests:
                    raise ScriptError("A rest needs a length, as in session.rest(3).")
                self._pause(tests, inf if seconds is None else seconds)
            case calls.Ask(kind, text, seconds):
                stage.ask(kind, text)
                self._pause([], seconds)
            case calls.Restyle(style):
                self._puppet.phantom.restyle(style)
                stage.change(phantom=style)
            case calls.BeginTrial(name):
                stage.begin_trial(name)
            case calls.EndTrial(interrupted):
                return stage.end_trial(interrupted)
            case calls.ShowTarget():
                chain = stage.sites.limb_end(call.site)
                limb_m = self._puppet.phantom.reach_m(chain, self._puppet.fusion.proportions)
                return stage.show_target(call, chain, limb_m, self._framer.pose)
            case calls.HideTarget(target):
                stage.hide_target(target)
            case calls.Vibrate():
                stage.vibrate(call)
            case calls.Say(text):
                stage.change(text=text)
            case calls.Prompt(movement):
                stage.change(cue=Cue(movement) if movement else None)
            case calls.Teach(movement):
                self._puppet.phantom.teach(movement)
            case calls.Locate(site):
                return self._framer.pose[stage.sites.joint(site)]
            case calls.Orient(bone):
                if bone not in BONE:
                    raise ScriptError(no_such("bone", bone, BONE_NAMES))
                return self._framer.rotation(BONE[bone])
            case calls.Now():
                return stage.now_s
            case calls.Finish():
                pass  # The step's business.
            case _:
                assert_never(call)
        return None

    def _pause(self, tests: list[calls.Test], seconds: float) -> None:
        self.waiting, self._tests, self._until_s = True, tests, self._stage.now_s + seconds

    def _resume(self, value: Any) -> None:
        self.waiting, self._reply = False, Reply(value)

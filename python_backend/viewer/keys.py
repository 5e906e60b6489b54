"""The window's keyboard."""

import pygame

from python_backend.core.commands import Answer, Command, Pause, Resume, Stop
from python_backend.core.scene import Question


class Keys:
    """Space or Esc stops, P pauses and R resumes.

    A rating is typed, and counts only once Enter confirms it.
    """

    def __init__(self) -> None:
        self._question: Question | None = None
        self._digits = ""

    def typed(self, question: Question | None) -> str:
        return self._digits if question == self._question else ""

    def press(self, key: pygame.event.Event, question: Question | None) -> Command | None:
        if key.key in (pygame.K_ESCAPE, pygame.K_SPACE):
            return Stop("The stop key was pressed.")
        if key.key == pygame.K_p:
            return Pause("The therapist paused the visit.")
        if key.key == pygame.K_r:
            return Resume()
        self._digits, self._question = self.typed(question), question
        if question is None:
            return None
        if key.key in (pygame.K_RETURN, pygame.K_KP_ENTER):
            return Answer(question.id, int(self._digits) if self._digits else None)
        if key.key == pygame.K_BACKSPACE:
            self._digits = ""
        elif key.unicode.isdecimal():
            digit = str(int(key.unicode))
            self._digits = "10" if self._digits + digit == "10" else digit
        return None

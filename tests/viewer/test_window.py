import numpy as np
import pygame
from msgspec.structs import replace

from python_backend.core.commands import Answer, Pause, Resume, Stop
from python_backend.core.scene import Question, Scene, Target
from python_backend.viewer.figure import ORIGINS, TARGET
from python_backend.viewer.keys import Keys
from python_backend.viewer.picture import SIZE, Picture
from tests.bodies import exercising, stream

QUESTION = Question(4, "pain", "?")


def press(keys, text, question=QUESTION):
    codes = {"\r": pygame.K_RETURN, "\b": pygame.K_BACKSPACE}
    events = [pygame.event.Event(pygame.KEYDOWN, key=codes.get(c, ord(c)), unicode=c) for c in text]
    return [keys.press(event, question) for event in events][-1]


def test_a_rating_is_typed_and_confirmed():
    assert press(Keys(), "7") is None
    assert press(Keys(), "10\r") == Answer(4, 10)
    assert press(Keys(), "73\r") == Answer(4, 3)
    assert press(Keys(), "7\b\r") == Answer(4, None)


def test_digits_do_not_carry_over_to_the_next_question():
    keys = Keys()
    press(keys, "9")
    assert press(keys, "\r", Question(5, "pain", "?")) == Answer(5, None)


def test_the_stop_key_works_with_or_without_a_question():
    assert isinstance(press(Keys(), " "), Stop)
    assert isinstance(press(Keys(), "\x1b", None), Stop)


def test_p_pauses_and_r_resumes():
    assert isinstance(press(Keys(), "p"), Pause)
    assert press(Keys(), "r", None) == Resume()


def columns(frame, scene, colour):
    """Where a colour appears in the view that faces the patient."""
    screen = pygame.Surface(SIZE)
    Picture().draw(screen, frame, scene)
    return np.nonzero((pygame.surfarray.array3d(screen)[:400, :500] == colour).all(axis=2))[0]


def test_the_phantom_has_its_own_colour_on_its_own_side_and_fades_with_the_patient():
    frame = stream(exercising(0.2))[-1]
    scene = Scene(missing=("left_arm",), targets=(Target(1, (0.4, 1.3, -0.4), 0.06, "HandLeft"),))
    generated, measured, target = (
        columns(frame, scene, c) for c in (ORIGINS[3], ORIGINS[0], TARGET)
    )
    assert generated.mean() > measured.mean() > target.mean()
    assert not len(columns(replace(frame, presence=0.0), scene, ORIGINS[3]))

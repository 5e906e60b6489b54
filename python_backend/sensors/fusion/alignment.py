"""Aligning a body tracker to the headset's room, from the one thing that both see: the head.

Both spaces are level, so a turn about y and a shift relate them. A robust least-squares fit over
the last minute finds those, with the tracker's delay and its head joint's offset from the headset.
Where the patient moves too little to show the turn, they are taken to look straight ahead on
average.
"""

from bisect import bisect
from collections import deque
from math import atan2, cos, exp, inf, radians, remainder, sin, tau

import numpy as np

from python_backend.body.limbs import LEGS
from python_backend.body.posture import HEAD, NECK, TOP, bend, heading
from python_backend.body.quaternions import rotate
from python_backend.body.skeleton import Pose
from python_backend.body.vectors import (
    BACK,
    RIGHT,
    UP,
    Vec,
    add,
    along,
    lerp,
    norm,
    sub,
    towards,
    within_cone,
)
from python_backend.core.motion import Floats
from python_backend.core.poses import Device
from python_backend.sensors.headset import EYES

_ROW_S, _ROWS, _ROWS_A_FIT = 0.095, 600, 5
_SLOPE_S = 0.04
_MOVED_M, _MOVED_ROWS = 0.07, 12
_SETTLING_ROWS = 30
_EASE_S = 0.5
_OUTLIER_M = 0.02
_NOISE_M = 0.025  # A row's error, widened because a tracker's errors last for many rows.
# How well each unknown is known beforehand: the turn, the shift, the offset and the extra delay.
_DOUBT = np.array([radians(15), *[inf] * 3, *[0.04] * 3, 0.06])
_NECK_RANGE = radians(35)
# The columns of a row.
_SEEN, _EYES, _SPEED, _AXES, _FACING = (
    slice(*s) for s in ((0, 3), (3, 6), (6, 9), (9, 18), (18, 20))
)


class Alignment:
    def __init__(self, delay_s: float, follows: bool = True) -> None:
        """`follows` is false for a body that is not the wearer's, which is placed just once."""
        self.ready = False
        self.moved = False  # True from when the camera is seen to have moved until that is mended.
        self.turn = 0.0  # Radians about y, then the shift, take the tracker's space to the room.
        self.shift: Vec = (0.0, 0.0, 0.0)
        self._delay_s, self.follows = delay_s, follows
        self._times: deque[float] = deque(maxlen=256)
        self._heads: deque[Device] = deque(maxlen=256)
        self._rows = np.zeros((_ROWS, 20))
        self._count = self._misses = 0
        self._row_s = self._eased_s = -inf
        self._pivot = np.zeros(3)
        self._usual = np.array([0.0, 0.0, 0.0, 0.0, *(-v for v in EYES), 0.0])
        self._fit = self._usual.copy()
        self._askance = 0.0  # How far from straight ahead this patient tends to look.
        self._goal = self.turn, self.shift

    def hear(self, time_s: float, head: Device) -> None:
        if not self._times or time_s - self._times[-1] > 0.004:
            self._times.append(time_s)
            self._heads.append(head)

    def watch(self, time_s: float, head: Vec, right: Vec) -> None:
        """Take the head joint and the chest's right, in the tracker's levelled space."""
        wanted = self.follows or not self.ready
        if wanted and time_s - self._row_s >= _ROW_S and (row := self._row(time_s, head, right)):
            self._row_s = time_s
            self._add(row)
        share = 1.0 - exp((self._eased_s - time_s) / _EASE_S)
        self._eased_s = time_s
        if self.ready:
            self.turn += share * remainder(self._goal[0] - self.turn, tau)
            self.shift = lerp(self.shift, self._goal[1], share)

    def place(self, pose: Pose) -> Pose:
        c, s, (dx, dy, dz) = cos(self.turn), sin(self.turn), self.shift
        return [(c * x + s * z + dx, y + dy, c * z - s * x + dz) for x, y, z in pose]

    def _row(self, time_s: float, head: Vec, right: Vec) -> list[float] | None:
        times, heads = self._times, self._heads
        then_s = time_s - self._delay_s
        if not times or not times[0] - _ROW_S * (not self.ready) < then_s < times[-1] + _SLOPE_S:
            return None
        early, at, late = (
            min(bisect(times, then_s + step_s), len(times) - 1)
            for step_s in (-_SLOPE_S, -0.005, _SLOPE_S)
        )
        if self.ready and abs(times[at] - then_s) > 2 * _SLOPE_S:
            return None  # The headset was not tracked then.
        span_s = max(times[late] - times[early], _SLOPE_S)
        speed = [v / span_s for v in sub(heads[late].position, heads[early].position)]
        axes = [rotate(heads[at].rotation, axis) for axis in (RIGHT, UP, BACK)]
        turn = heading(axes[0]) - heading(right)
        eyes = [v + k * (then_s - times[at]) for v, k in zip(heads[at].position, speed)]
        return [*head, *eyes, *speed, *axes[0], *axes[1], *axes[2], cos(turn), sin(turn)]

    def _add(self, row: list[float]) -> None:
        if self.ready:
            missed = np.linalg.norm(self._errors(np.array([row]))[0]) > _MOVED_M
            self._misses = self._misses + 1 if missed else 0
            if self._misses >= _MOVED_ROWS:
                if self._count > _SETTLING_ROWS:
                    self._askance = remainder(self._fit[0] - self._facing(), tau)
                self.moved, self._count, self._misses = True, 0, 0
            elif missed:
                return
        self._rows[self._count % _ROWS] = row
        self._count += 1
        if self._count == 1:
            self._pivot = np.array(row[_SEEN])
            self._fit[:4] = self._facing() + self._askance, *row[_EYES]
        if self._count < _ROWS_A_FIT or self._count % _ROWS_A_FIT == 0:
            self._improve()
        if self._count == 1:
            self.ready, (self.turn, self.shift) = True, self._goal
        self.moved &= self._count < _SETTLING_ROWS

    def _facing(self) -> float:
        x, y = self._rows[: self._count, _FACING].sum(axis=0)
        return atan2(y, x)

    def _errors(self, rows: Floats) -> Floats:
        """Return how far each row's head joint lands from where the headset says that it was."""
        fit = self._fit
        offsets = fit[4:7] @ rows[:, _AXES].reshape(-1, 3, 3)
        worn = rows[:, _EYES] + offsets - fit[7] * rows[:, _SPEED]
        errors: Floats = (rows[:, _SEEN] - self._pivot) @ _turning(fit[0]) + fit[1:4] - worn
        return errors

    def _improve(self) -> None:
        """Take one Gauss-Newton step. The next rows bring the next."""
        rows, fit = self._rows[: self._count], self._fit
        errors = self._errors(rows)
        turned = (rows[:, _SEEN] - self._pivot) @ _turning(fit[0])
        slopes = np.zeros((len(rows), 3, 8))
        slopes[:, 0, 0], slopes[:, 2, 0] = turned[:, 2], -turned[:, 0]
        slopes[:, :, 1:4] = np.eye(3)
        slopes[:, :, 4:7] = -rows[:, _AXES].reshape(-1, 3, 3).transpose(0, 2, 1)
        slopes[:, :, 7] = rows[:, _SPEED]
        sizes = np.sqrt(np.einsum("ij,ij->i", errors, errors))
        weights = _OUTLIER_M / np.maximum(sizes, _OUTLIER_M) / _NOISE_M**2
        weighted = (slopes * weights[:, None, None]).reshape(-1, 8).T
        strayed = fit - self._usual
        strayed[0] = remainder(fit[0] - self._facing() - self._askance, tau)
        fit -= np.linalg.solve(
            weighted @ slopes.reshape(-1, 8) + np.diag(_DOUBT**-2),
            weighted @ errors.ravel() + strayed * _DOUBT**-2,
        )
        x, y, z = (fit[1:4] - self._pivot @ _turning(fit[0])).tolist()
        self._goal = float(fit[0]), (x, y, z)


def _turning(turn: float) -> Floats:
    """Return the matrix that turns rows of points about y."""
    c, s = cos(turn), sin(turn)
    return np.array([[c, 0.0, -s], [0.0, 1.0, 0.0], [s, 0.0, c]])


def with_head_at(goal: Vec, pose: Pose) -> Pose:
    """Return the pose with its head joint at `goal` and every bone's length kept.

    The neck bends first. The trunk moves for the rest, and the feet stay if the legs reach.
    """
    spine = towards(pose[TOP], pose[NECK])
    neck = within_cone(towards(pose[NECK], goal), spine, _NECK_RANGE)
    shift = sub(goal, along(pose[NECK], neck, norm(sub(pose[HEAD], pose[NECK]))))
    dx, dy, dz = shift
    moved = [(x + dx, y + dy, z + dz) for x, y, z in pose]
    moved[HEAD] = goal
    for leg in LEGS:
        knee, ankle, foot = leg.joints
        thigh_m, shank_m = norm(sub(pose[knee], pose[leg.root])), norm(sub(pose[ankle], pose[knee]))
        # Knees bend towards the toes, which a straight leg alone would not show.
        hint = along(moved[knee], sub(pose[foot], pose[ankle]), 0.3)
        moved[knee] = bend(moved[leg.root], pose[ankle], thigh_m, shank_m, hint)
        moved[ankle] = along(moved[knee], towards(moved[knee], pose[ankle]), shank_m)
        moved[foot] = add(moved[ankle], sub(pose[foot], pose[ankle]))
    return moved

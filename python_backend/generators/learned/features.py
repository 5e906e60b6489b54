"""What the networks see. Training and live use share every line, on many bodies or on one."""

from collections.abc import Sequence

import numpy as np

from python_backend.body.limbs import ARMS, CHAINS, LEGS
from python_backend.body.posture import HEAD, STANDING
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, TWIN, assemble
from python_backend.body.vectors import ZERO, scale
from python_backend.generators.learned.history import History, Singles

DELAYS_S = tuple(frames / 30 for frames in (0, 2, 4, 7, 11, 16, 22))
AVERAGES_S = (1.0, 4.0)
SLICES = len(DELAYS_S) + len(AVERAGES_S)

# Trackers disagree on where the spine's joints and the hands are, so those are left out.
SEEN = (
    HEAD,
    *(joint for arm in ARMS for joint in (arm.root, *arm.joints[:2])),
    *(joint for leg in LEGS for joint in (leg.root, *leg.joints)),
)
MADE = tuple(joint for chain in CHAINS.values() for joint in chain.joints[:3])
"""The bones whose directions the limb network gives, three to a chain."""
HELD = (HEAD, ARMS[0].end, ARMS[1].end)
"""All that a headset and its controllers track."""

JOINTS = 21  # Fingertips and thumbs are not learned.
HIP_HEIGHT_M, HEAD_HEIGHT_M = 0.85, 1.5  # What heights are measured from.
REST = np.array(assemble(ZERO, list(map(scale, STANDING, STANDARD_LENGTH))), np.float32)
MADE_LENGTHS = np.array([STANDARD_LENGTH[joint] for joint in MADE], np.float32)
REST_DIRECTIONS = np.array([STANDING[joint] for joint in MADE], np.float32)
HINTS = 9
LIMB_OUTPUTS = (3 * len(MADE), len(MADE), len(LEGS), HINTS * len(MADE))
"""A change to each direction, one to each length, each foot's contact, and each hint's weight."""
_SLICE_WEIGHTS = (1, 5, 3, 2, 1.5, 1.2, 1, 1.3, 1)
_TRAVEL_WEIGHT, _BOBBING_WEIGHT = 1.5, 4.0
_LIMIT = 5.0
_HIPS = [SEEN.index(leg.root) for leg in LEGS]
_SHOULDERS = [SEEN.index(arm.root) for arm in ARMS]


class _Sparse:
    """A matrix with a few numbers in each row. It is small enough to stay in the cache."""

    def __init__(self, matrix: Singles) -> None:
        self.shape = matrix.shape
        most = np.count_nonzero(matrix, axis=1).max()
        self._columns = np.argsort(matrix == 0, axis=1, kind="stable")[:, :most].T.copy()
        self._values = np.take_along_axis(matrix.T, self._columns, axis=0)[..., None]

    def __call__(self, rows: Singles) -> Singles:
        product: Singles = np.add.reduce(rows.take(self._columns, axis=0) * self._values)
        return product


def new_history() -> History:
    return History(DELAYS_S, AVERAGES_S)


def _recipe(origin: Sequence[int], weights: Singles) -> Singles:
    """Return the matrix that turns a history of points into a pose and its changes.

    The first slice becomes each point's place from the origin. Each later one becomes how that
    place differed then, except that the origin's first point tells where the origin itself was.
    """
    count = len(weights)
    centre = np.zeros((count, count))
    centre[:, origin] = 1.0 / len(origin)
    relative = (np.eye(count) - centre) * weights[:, None]
    changing = relative.copy()
    changing[origin[0]] = centre[0] * _TRAVEL_WEIGHT
    since = np.eye(SLICES)
    since[:, 0] -= 1.0
    # Changes grow with their delay, and are scaled back to about one size.
    since *= np.array(_SLICE_WEIGHTS)[:, None]
    now = np.zeros((SLICES, SLICES))
    now[0, 0] = 1.0
    return (np.kron(now, relative) + np.kron(since, changing)).astype(np.float32)


_WEIGHTS = np.full(len(SEEN), 4.0, np.float32)
_WEIGHTS[[0, *_SHOULDERS]], _WEIGHTS[_HIPS] = 7.0, 25.0  # These move little, and say much.
_LIMB_RECIPE = _recipe(_HIPS, _WEIGHTS)
_LIMB_REST = _LIMB_RECIPE @ np.tile(REST[list(SEEN)], (SLICES, 1))
_HEAD_RECIPE = _recipe([0], np.full(len(HELD), 4.0, np.float32))
_ACROSS = np.zeros(len(SEEN), np.float32)
_ACROSS[_HIPS] = _ACROSS[_SHOULDERS] = (-1.0, 1.0)
_TURN = np.array(  # From the x and z of a body's right to the matrix that faces it forwards.
    [[1, 0, 0, 0, 0, 0, 0, 0, 1], [0] * 9, [0, 0, -1, 0, 0, 0, 1, 0, 0]], np.float32
)
_FLAT = np.array([1, 0, 1], np.float32)
_RECENT = np.array([1, 1, 1, 1, 0.6, 0.4, 0.3, 0.6, 0.2], np.float32)
_KEEP_UP = np.array([0, 0, 0, 0, 1, 0, 0, 0, 0], np.float32)


def facing(right: Singles) -> Singles:
    """Return (bodies, 3, 3): points times this are in the axes of a body with this right."""
    length = np.sqrt((right * right) @ _FLAT)[:, None] + np.float32(1e-9)
    turn: Singles = ((right / length) @ _TURN + _KEEP_UP).reshape(-1, 3, 3)
    return turn


def gate(visible: Singles, origin: int) -> Singles:
    """From (bodies, points) of 1 or 0, return the factor for each row of a recipe's result."""
    factors = np.tile(visible, SLICES)[..., None] * np.ones(3, np.float32)
    factors[:, len(visible[0]) + origin :: len(visible[0]), 1] *= _BOBBING_WEIGHT
    return factors


def limb_gate(visible: Singles) -> Singles:
    return gate(visible, _HIPS[0])


def limb_features(
    past: Singles, size: Singles, factors: Singles, context: Singles
) -> tuple[Singles, Singles]:
    """Return the limb network's input, and the turn into the axes that it answers in.

    `past` is a history of `SEEN`, level as far as is known. `context` comes from `context_of`.
    """
    turn = facing(_ACROSS @ past[0])
    shape = _shape(_LIMB_RECIPE, past, turn / size[:, None, None]) - _LIMB_REST
    return _join(shape * factors, context), turn


def _hint_recipe() -> Singles:
    recipe = np.zeros((SLICES, len(SEEN), 3, len(MADE), HINTS, 3), np.float32)
    for bone, joint in enumerate(MADE):
        twin = TWIN[joint]
        ends = [(end, sign) for end, sign in ((twin, 1), (PARENT[twin], -1)) if twin in SEEN]
        for hint, moment in enumerate((0, 3, 5, 6, 7, 8)):
            for point, sign in ((SEEN.index(end), sign) for end, sign in ends):
                if point not in _HIPS:
                    scaled = _WEIGHTS[point] * _SLICE_WEIGHTS[moment] * MADE_LENGTHS[bone]
                    recipe[moment, point, :, bone, hint] = np.diag((-1, 1, 1)) * sign / scaled
        for hint, moment in enumerate((3, 7, 8), 6):
            if bone >= 3 * len(ARMS):
                scaled = _TRAVEL_WEIGHT * _SLICE_WEIGHTS[moment] * HIP_HEIGHT_M
                recipe[moment, _HIPS[0], :, bone, hint] = (
                    np.diag((1, 1 / _BOBBING_WEIGHT, 1)) / scaled
                )
    return recipe.reshape(SLICES * len(SEEN) * 3, -1)


_HINT_RECIPE = _Sparse(_hint_recipe().T)


def hints_in(features: Singles) -> Singles:
    """Return (bodies, bones, HINTS, 3): ways that each bone might point, for the network to weigh.

    They are its twin's reflection, now and at some delays, and where the hips came from, since
    a foot stays behind. The first counts in full unless the network says otherwise. So a limb
    in doubt tends to the mirror, which holds on people and sensors that it has never met.
    """
    hints = _HINT_RECIPE(features.T).T
    return hints.reshape(len(features), len(MADE), HINTS, 3)


def head_features(
    past: Singles, right: Singles, factors: Singles, context: Singles
) -> tuple[Singles, Singles]:
    """The same for the headset network, from a history of `HELD` and a guess at the facing."""
    turn = facing(right)
    return _join(_shape(_HEAD_RECIPE, past, turn) * factors, context), turn


def facing_of_hands(past: Singles) -> Singles:
    """Guess a body's right from a history of `HELD` with both hands in it."""
    right: Singles = np.tensordot(_RECENT, past[:, :, 2] - past[:, :, 1], 1)
    return right


def context_of(visible: Singles, height: Singles, posture: Singles) -> Singles:
    """Join what is seen, the origin's height (NaN with no floor) and seated (1), standing (-1)."""
    context = np.empty((len(height), visible.shape[1] + 3), np.float32)
    context[:, :-3], context[:, -3], context[:, -1] = visible, height == height, posture
    context[:, -2] = np.fmin(np.fmax(4.0 * height, -_LIMIT), _LIMIT) * context[:, -3]
    return context


def _shape(recipe: Singles, past: Singles, turn: Singles) -> Singles:
    slices, bodies, points, _ = past.shape
    rows = past.transpose(0, 2, 1, 3).reshape(slices * points, bodies * 3)
    shape: Singles = (recipe @ rows).reshape(-1, bodies, 3).transpose(1, 0, 2) @ turn
    return shape


def _join(shape: Singles, context: Singles) -> Singles:
    flat = np.minimum(np.maximum(shape.reshape(len(shape), -1), -_LIMIT), _LIMIT)
    return np.concatenate((flat, context), axis=1)


LEAD_FRAMES = (0, 1, 2, 3, 4, 6, 9)
"""The predictor's delays, in thirtieths of a second."""
HORIZON_FRAMES = (1, 3, 6, 9)
BASIS = 13


def _lead_recipe() -> Singles:
    """Return the matrix from a history of poses to some vectors for each joint.

    The first `BASIS` are what a prediction is made of, and the last few tell how it is moving.
    """
    count = len(PARENT)

    def at(delay: int, joints: Sequence[int] = range(count)) -> Singles:
        return np.eye(len(LEAD_FRAMES) * count, dtype=np.float32)[np.add(joints, delay * count)]

    steps = [at(k) - at(k + 1) for k in range(len(LEAD_FRAMES) - 1)]
    others = [
        at(a, joints) - at(b, joints)
        for joints, spans in ((PARENT, ((0, 1), (1, 3), (3, 5))), ([0] * count, ((0, 2), (2, 5))))
        for a, b in spans
    ]
    bone, up = 0.1 * (at(0) - at(0, PARENT)), 0.0 * at(0)
    jolts = [steps[k] - steps[k + 1] for k in (2, 1, 0)]
    drift = steps[0] + steps[1]
    vectors = [*steps, *others, bone, up, *jolts, drift, drift - steps[2] - steps[3], up]
    return np.stack(vectors, axis=1).reshape(count * len(vectors), -1)


_LEAD_RECIPE = _Sparse(_lead_recipe())
_UPWARD = np.zeros((_LEAD_RECIPE.shape[0] // len(PARENT), 3), np.float32)
_UPWARD[[BASIS - 1, -1], 1] = 0.02
_KIND = np.eye(len(PARENT), dtype=np.float32)[np.minimum(range(len(PARENT)), TWIN)]
_KIND = _KIND[:, _KIND.any(axis=0)]
_ONES = np.ones(3, np.float32)


def lead_features(past: Singles) -> tuple[Singles, Singles]:
    """Return a row of input for each joint of each body, and the vectors that it weighs.

    The rows hold only lengths and angles, so no turn about the vertical changes a prediction.
    """
    _, bodies, joints, _ = past.shape
    rows = (past - past[0, :, :1]).transpose(0, 2, 1, 3).reshape(-1, bodies * 3)
    mixed = _LEAD_RECIPE(rows).reshape(joints, -1, bodies, 3).transpose(2, 0, 1, 3)
    vectors = (mixed + _UPWARD).reshape(bodies * joints, -1, 3)
    lengths = np.sqrt((vectors * vectors) @ _ONES + np.float32(1e-6))
    units = vectors / lengths[..., None]
    cosines = units[:, :-1] @ units[:, -4:].transpose(0, 2, 1)
    parts = (
        np.log(lengths) * np.float32(0.7) + np.float32(3.5),
        cosines.reshape(len(units), -1),
        _KIND if bodies == 1 else np.tile(_KIND, (bodies, 1)),
    )
    return np.concatenate(parts, axis=1), vectors[:, :BASIS]


GIST = np.arange(3 * len(SEEN) * SLICES).reshape(SLICES, -1)[[0, 3]].ravel()
"""The limb features that a movement is recognised by: the pose, and its change in 0.23 s."""

WIDTHS = {
    "limbs": (3 * len(SEEN) * SLICES + len(SEEN) + 3, sum(LIMB_OUTPUTS)),
    "headset": (3 * len(HELD) * SLICES + len(HELD) + 4, 3 * JOINTS + 1 + len(LEGS)),
    "lead": (5 * len(_UPWARD) - 4 + _KIND.shape[1], BASIS * len(HORIZON_FRAMES)),
}
"""Each network's inputs and outputs."""

"""What the limb and headset networks see. Training and live use share every line."""

from collections.abc import Sequence

import numpy as np

from python_backend.body.limbs import ARMS, CHAINS, LEGS
from python_backend.body.posture import HEAD, STANDING, standard_pose
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, TWIN
from python_backend.generators.learned.history import History, Singles
from python_backend.generators.learned.lead_features import LEAD_WIDTHS
from python_backend.generators.learned.network import Sparse

DELAYS_S = tuple(frames / 30 for frames in (0, 2, 4, 7, 11, 16, 22))
AHEAD_FRAMES = 2  # The limb network runs this far ahead, which its smoothing takes back.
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
REST = np.array(standard_pose(STANDING), np.float32)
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


_HINT_RECIPE = Sparse(_hint_recipe().T)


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


GIST = np.arange(3 * len(SEEN) * SLICES).reshape(SLICES, -1)[[0, 3]].ravel()
"""The limb features that a movement is recognised by: the pose, and its change in 0.23 s."""

WIDTHS = {
    "limbs": (3 * len(SEEN) * SLICES + len(SEEN) + 3, sum(LIMB_OUTPUTS)),
    "headset": (3 * len(HELD) * SLICES + len(HELD) + 4, 3 * JOINTS + 1 + len(LEGS)),
    "lead": LEAD_WIDTHS,
}
"""Each network's inputs and outputs."""

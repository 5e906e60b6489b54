"""Ways to make many patients out of a few healthy people.

Each takes poses as (times, bodies, joints, 3), about the hips and facing -z, and most change them
in place.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import BASE, HEAD, SEATED, STANDING, TOP, standard_pose
from python_backend.body.skeleton import PARENT, STANDARD_LENGTH, TWIN
from python_backend.generators.learned.features import JOINTS, REST
from python_backend.generators.learned.history import Singles, singles

RATE_HZ = 30
# A stretch is a few sparse frames for the slow averages, then every frame.
TIMES_S = np.concatenate(([-9, -6, -4, -2.8, -2, -1.4, -0.9, -0.6, -0.3], np.arange(80) / RATE_HZ))
WARM_UP = 9

HIPS, ANKLES = [leg.root for leg in LEGS], [leg.joints[1] for leg in LEGS]
SHOULDERS = [arm.root for arm in ARMS]
ARM_JOINTS = [joint for arm in ARMS for joint in arm.joints[:3]]
LEG_JOINTS = [joint for leg in LEGS for joint in leg.joints]
_UPPER_BODY = [joint for joint in range(1, JOINTS) if joint not in HIPS + LEG_JOINTS]
_TWIN = list(TWIN[:JOINTS])
_SITTING = np.array(standard_pose(SEATED), np.float32)
_BONES = np.eye(JOINTS, dtype=np.float32)  # From joints to the root and the bones, and back.
_BONES[range(1, JOINTS), PARENT[1:JOINTS]] = -1.0
_OUTWARD_SUM = np.linalg.inv(_BONES)

Flags = NDArray[np.bool_]


def lower_arms(pose: Singles, usual: Singles, share: Singles) -> None:
    """Let the arms swing about a hanging pose, whatever the walker was carrying or acting."""
    for arm in ARMS:
        joints = list(arm.joints[:3])
        excess = usual[:, joints] - usual[:, [arm.root]] - (REST[joints] - REST[arm.root])
        pose[:, :, joints] -= excess * share.astype(np.float32)[:, None, None]


def swing_arms(pose: Singles, chosen: Flags, gain: Singles, random: np.random.Generator) -> None:
    """Swing each arm plainly against its own leg. The walkers on record mostly did otherwise."""
    bodies = np.flatnonzero(chosen)
    apart = (pose[:, bodies, ANKLES[0], 2] - pose[:, bodies, ANKLES[1], 2]) * gain[bodies] * 0.6
    apart += np.gradient(apart, axis=0) * singles(
        random.uniform(-3, 3, len(bodies))
    )  # Out of step.
    carried, bent, loose = (
        random.uniform(low, high, len(bodies)) for low, high in ((-0.3, 0.3), (0.15, 1.4), (0, 0.8))
    )
    for arm, sign in zip(ARMS, (1, -1)):
        upper = carried + sign * apart
        lower = np.maximum(upper + bent + loose * sign * apart, upper + 0.1)
        for joint, pitch in zip(arm.joints, (upper, lower, lower)):
            aside = np.full_like(pitch, STANDING[joint][0])
            bone = np.stack((aside, -np.cos(pitch), -np.sin(pitch)), axis=-1)
            pose[:, bodies, joint] = pose[:, bodies, PARENT[joint]] + bone * STANDARD_LENGTH[joint]


def idle(pose: Singles, path: Singles, heading: Singles, posture: Singles, chosen: Flags) -> None:
    """Have these bodies wait at ease, which patients do far more than anyone on record."""
    for kind, rest in ((-1.0, REST), (1.0, _SITTING)):
        bodies = chosen & (posture == kind)
        fidget = 0.1 * (pose[:, bodies] - pose[WARM_UP:, bodies].mean(axis=0))
        pose[:, bodies] = rest[:JOINTS] + fidget
        path[:, bodies] *= 0.1
        heading[:, bodies] *= 0.1


def bend_and_sway(pose: Singles, path: Singles, chosen: Flags, random: np.random.Generator) -> None:
    """Add what physiotherapy is full of: a trunk and pelvis that move over planted feet."""
    bodies = np.flatnonzero(chosen)
    if not len(bodies):
        return
    shape = (len(bodies), 3)

    def wave(most: tuple[float, float, float]) -> Singles:
        size = random.uniform(-1, 1, shape) * most * (random.random(shape) < 0.5)
        phase = TIMES_S[:, None, None] * random.uniform(1.0, 3.0, (len(bodies), 1))
        return singles(size * np.sin(phase + np.pi / 2 * random.integers(4, size=shape)))

    turns = Rotation.from_rotvec(wave((0.35, 0.8, 0.5)).reshape(-1, 3)).as_matrix()
    upper = pose[:, bodies[:, None], _UPPER_BODY]
    pose[:, bodies[:, None], _UPPER_BODY] = upper @ singles(turns).reshape(-1, len(bodies), 3, 3)
    sway = wave((0.12, 0.0, 0.08))
    path[:, bodies] += sway
    for leg in LEGS:
        for joint, share in zip(leg.joints, (0.5, 1.0, 1.0)):
            pose[:, bodies, joint] -= share * sway


def trade_arms(
    pose: Singles, known: Flags, posture: Singles, chosen: Flags, random: np.random.Generator
) -> None:
    """Pass arms round among bodies of one posture, so that arms are not taken to name the legs."""
    for kind in (-1.0, 1.0):
        bodies = np.flatnonzero(chosen & (posture == kind))
        givers = random.permutation(bodies)
        for arm in ARMS:
            joints = slice(arm.root, arm.end + 1)  # A shoulder rises with its own arm.
            reach = pose[:, givers, joints] - pose[:, givers, TOP, None]
            reach[:, :, 0, ::2] = (pose[:, bodies, arm.root] - pose[:, bodies, TOP])[..., ::2]
            pose[:, bodies, joints] = pose[:, bodies, TOP, None] + reach
            known[:, bodies, joints] &= known[:, givers, joints]


def make_symmetric(pose: Singles, known: Flags, chosen: Flags, joints: list[int]) -> None:
    """Have one side copy the other, as it does in many an exercise."""
    for parity, side in enumerate((ARMS[0], ARMS[1])):
        own = {side.root, *side.joints, LEGS[parity].root, *LEGS[parity].joints}
        copying = [joint for joint in joints if joint in own]
        twins = [TWIN[joint] for joint in copying]
        bodies = np.flatnonzero(chosen)[parity::2, None]
        centre = pose[:, bodies, [TOP if SHOULDERS[0] in joints else BASE]]
        pose[:, bodies, copying] = centre + (pose[:, bodies, twins] - centre) * singles((-1, 1, 1))
        known[:, bodies, copying] = known[:, bodies, twins]


def restance(pose: Singles, amount: float, random: np.random.Generator) -> Singles:
    """Give each body its own lean, stance and carriage of the arms, by small steady turns."""
    count = pose.shape[1]
    lean, arms, legs = (
        random.normal(0.0, spread, (count, 3)) * amount
        for spread in ((0.07, 0.04, 0.025), (0.1, 0.1, 0.07), (0.03, 0.06, 0.025))
    )
    for pivot, joints, turn in (
        *((arm.root, list(arm.joints[:3]), arms * (1, k, k)) for arm, k in zip(ARMS, (1, -1))),
        *((leg.root, list(leg.joints), legs * (1, k, k)) for leg, k in zip(LEGS, (1, -1))),
        (BASE, _UPPER_BODY, lean),
    ):
        matrix = singles(Rotation.from_rotvec(turn).as_matrix())
        centre = pose[:, :, pivot, None]
        pose[:, :, joints] = centre + (pose[:, :, joints] - centre) @ matrix
    return pose


def fold_legs(pose: Singles, chosen: Flags, random: np.random.Generator) -> None:
    """Hold both legs alike in any way at all, as chairs, footrests and trackers do."""
    bodies = np.flatnonzero(chosen)
    thigh, knee, ankle, apart = (
        random.uniform(low, high, len(bodies))
        for low, high in ((0.2, 2.0), (0.0, 2.0), (0.3, 2.0), (-0.25, 0.5))
    )
    pitches = (thigh, thigh - knee, thigh - knee + ankle)
    asides = (apart, random.normal(0.0, 0.2, len(bodies)), random.normal(0.1, 0.3, len(bodies)))
    for leg, sign in zip(LEGS, (-1, 1)):
        fidget = 0.3 * (pose[:, bodies] - pose[WARM_UP:, bodies].mean(axis=0))
        for joint, pitch, aside in zip(leg.joints, pitches, asides):
            pitch, aside = (value + random.normal(0, 0.08, len(bodies)) for value in (pitch, aside))
            bone = np.stack((sign * aside, -np.cos(pitch), -np.sin(pitch)), axis=-1)
            bone *= STANDARD_LENGTH[joint] / np.linalg.norm(bone, axis=1, keepdims=True)
            moved = fidget[:, :, joint] - fidget[:, :, PARENT[joint]]
            pose[:, bodies, joint] = pose[:, bodies, PARENT[joint]] + bone + moved


def sit(pose: Singles, path: Singles, heading: Singles, seat: Flags, miming: Flags) -> None:
    """Put these bodies on a chair. Those that mime a walk step where they sit."""
    for leg in LEGS:
        joints = list(leg.joints)
        ankle = pose[:, seat, leg.joints[1]]
        stride = (ankle[..., 2] - ankle[WARM_UP:, :, 2].mean(axis=0)) * miming[seat]
        lift = np.maximum(-np.gradient(stride, axis=0), 0.0).clip(max=0.07) * 2.0
        legs = pose[:, seat, leg.root, None] + _SITTING[joints] - _SITTING[leg.root]
        legs[..., 1] += lift[..., None]
        legs[:, :, 1:, 2] += 0.7 * stride[..., None].clip(-0.3, 0.3)
        pose[:, np.flatnonzero(seat)[:, None], joints] = legs
    path[:, seat], heading[:, seat] = 0.0, 0.0


def rebuild(pose: Singles, random: np.random.Generator) -> Singles:
    """Give each body other proportions, and joints placed as another tracker might place them."""
    count = pose.shape[1]
    stretch = np.exp(random.normal(0.0, 0.07, (count, JOINTS))).astype(np.float32)
    stretch = 0.75 * (stretch + stretch[:, _TWIN]) / 2 + 0.25 * stretch
    shifts = random.normal(0.0, 0.02, (count, JOINTS, 3)).astype(np.float32)
    shifts = 0.7 * (shifts + shifts[:, _TWIN] * singles((-1, 1, 1))) + 0.12 * shifts
    moves = _OUTWARD_SUM[:, [HEAD, *SHOULDERS]] @ shifts[:, [HEAD, *SHOULDERS]]
    moves[:, [BASE, *HIPS]] += shifts[:, [BASE, *HIPS]] * singles((0.6, 1.0, 1.0))
    stretch[:, BASE] = 1.0
    rebuilt: Singles = (_OUTWARD_SUM * stretch[:, None]) @ _BONES @ pose + moves
    return rebuilt

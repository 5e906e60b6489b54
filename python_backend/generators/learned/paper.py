"""The networks of the phantom-limb paper at work: one pose in, one pose out, and nothing more."""

from collections.abc import Sequence

import numpy as np

from python_backend.body.limbs import Chain
from python_backend.body.posture import HIP_LEFT, HIP_RIGHT, SHOULDER_LEFT, SHOULDER_RIGHT
from python_backend.body.skeleton import PARENT
from python_backend.body.vectors import Axes, into, towards
from python_backend.core.motion import as_pose
from python_backend.core.patient import Body, Patient
from python_backend.generators.learned.features import facing
from python_backend.generators.learned.history import Singles, singles
from python_backend.generators.learned.limbs import check_covers, completed
from python_backend.generators.learned.model import LimbModel
from python_backend.generators.limb import Limb


def normalised(pose: Singles, size: float) -> tuple[Singles, Singles]:
    """Return poses with size, facing and place taken out, and the turn that faced each forwards."""
    across = pose[:, [HIP_RIGHT, SHOULDER_RIGHT]] - pose[:, [HIP_LEFT, SHOULDER_LEFT]]
    turn = facing(across.sum(axis=1))
    return singles((pose - pose[:, :1]) @ turn / size), turn


def columns(pose: Singles, joints: Sequence[int]) -> Singles:
    return pose[:, list(joints)].reshape(len(pose), -1)


class PaperLimbs:
    notice = ""

    def __init__(self, model: LimbModel, patient: Patient) -> None:
        check_covers(model, patient)
        self._about, self._network = model.about, model.networks["paper"]

    def update(self, body: Body) -> None:
        pose, turn = normalised(np.array([body.pose], np.float32), body.proportions.size)
        made = self._network(columns(pose, self._about.sources))
        pose[0, list(self._about.targets)] = made.reshape(-1, 3)
        self._pose = as_pose(pose[0] @ turn[0].T)

    def limb(self, body: Body, chain: Chain, axes: Axes) -> Limb:
        pose = self._pose
        return completed(
            [into(axes, towards(pose[PARENT[j]], pose[j])) for j in chain.joints[:3]], chain
        )

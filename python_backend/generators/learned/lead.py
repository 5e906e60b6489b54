"""The whole body a moment ahead, to hide the tracker's delay."""

from dataclasses import replace

import numpy as np

from python_backend.body.filters import Smoother
from python_backend.body.skeleton import Pose
from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import as_pose
from python_backend.core.patient import Body
from python_backend.generators.learned.history import History, one_body
from python_backend.generators.learned.lead_features import (
    BASIS,
    HORIZON_FRAMES,
    LEAD_FRAMES,
    lead_features,
)
from python_backend.generators.learned.network import Network

MAX_LEAD_S = HORIZON_FRAMES[-1] / 30


class Predictor:
    """Moves each joint by a network's mix of its own and its neighbours' last steps."""

    def __init__(self, network: Network, lead_s: float) -> None:
        if not 0.0 <= lead_s <= MAX_LEAD_S:
            raise LimbwiseError(
                f"The body cannot be predicted {lead_s} s ahead. Give --lead in seconds, "
                f"from 0 to {MAX_LEAD_S}."
            )
        # The network knows a few horizons, and its last layer is mixed for the one wanted.
        horizons = np.eye(len(HORIZON_FRAMES) + 1)[1:]
        mix = [np.interp(30 * lead_s, (0, *HORIZON_FRAMES), each) for each in horizons]
        pick = np.kron(np.array(mix)[:, None], np.eye(BASIS)).astype(np.float32)
        *layers, (weights, bias, after) = network.layers
        self._network = Network([*layers, (weights @ pick, bias @ pick, after)])
        self._history = History([frames / 30 for frames in LEAD_FRAMES])
        self._smoother = Smoother()
        self._last: Body | None = None

    def expected(self, time_s: float, sensed: Pose) -> Pose:
        """Return where the tracker is expected to report each joint."""
        now = one_body(sensed)
        self._history.push(time_s, now)
        features, basis = lead_features(self._history.read())
        return as_pose(now[0] + (self._network(features)[:, None] @ basis)[:, 0])

    def ahead(self, body: Body) -> Body:
        """Return `body` as it is expected to be, smoothed and on its own bones."""
        last = self._last
        elapsed_s = min(body.captured_s - last.captured_s, 0.1) if last else 0.0
        sensed = self.expected(body.captured_s, body.sensed)
        smooth = self._smoother.update(sensed, elapsed_s)
        pose = body.proportions.fit(smooth, last.pose if last else None, elapsed_s)
        self._last = replace(body, pose=pose, sensed=smooth)
        return self._last

"""The step's body and phantom, run over a whole file."""

from collections.abc import Callable

import numpy as np

from python_backend.core.errors import LimbwiseError
from python_backend.core.motion import Motion
from python_backend.core.patient import GENERATED, STATE_OF_PROVENANCE, Patient
from python_backend.core.scene import PhantomStyle
from python_backend.sensors.fusion.tracker import NO_BODY
from python_backend.session.puppet import Puppet


def generate(
    motion: Motion,
    patient: Patient,
    style: PhantomStyle,
    progress: Callable[[int], None] = lambda rows: None,
) -> Motion:
    """Return `motion` cleaned and with its phantom, row for row and in its own coordinates.

    It is causal, as a visit is. Generated and filled joints are NOT_TRACKED. Rows before the
    patient is first seen are empty.
    """
    puppet = Puppet(patient)
    puppet.phantom.restyle(style)
    positions = np.full(motion.positions.shape, np.nan)
    provenance = np.full(motion.states.shape, GENERATED, dtype=np.uint8)
    for row, sample in enumerate(motion.samples()):
        if figure := puppet.update(sample):
            positions[row], provenance[row] = figure.pose, figure.provenance
        elif row:
            positions[row] = positions[row - 1]
        if row % 500 == 0:
            progress(row)
    if puppet.fusion.body is None:
        raise LimbwiseError(NO_BODY)
    states = np.array(STATE_OF_PROVENANCE, dtype=np.uint8)[provenance]
    return Motion(motion.times, positions, states, floor=motion.floor)

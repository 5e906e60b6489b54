"""A recording gives back the patient, and not the avatar."""

import numpy as np

from python_backend.body.skeleton import TRACKED, Joint
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion
from python_backend.sensors.playback import Playback
from python_backend.session.visit import run_visit
from tests.bodies import exercising, posed, stream
from tests.visits import write_script


def test_an_export_holds_the_weak_limb_and_no_prediction(tmp_path, port):
    script = write_script(tmp_path, "session.phantom.mirror()\nsession.rest(9)")
    exports = []
    for limb, lead_s in (("left_arm", 0.12), ("right_arm", 0.0)):
        record = tmp_path / f"{limb}.mcap"
        run_visit(
            script, Playback(exercising(2.0)), Patient(affected=(limb,)), port=port, fast=True,
            record=record, lead_s=lead_s,
        )  # fmt: skip
        exports.append(read_motion(record))
    assert all((export.states[:, Joint.WristLeft] == TRACKED).all() for export in exports)
    assert np.abs(exports[0].positions - exports[1].positions).max() < 1e-4


def test_a_foot_is_planted_on_the_avatar_but_not_in_what_is_measured():
    frame = stream(posed([0.0], FootLeft=(-0.5, 0, 0)))[0]
    measured = np.frombuffer(frame.measured, "<f4", 75).reshape(25, 3)
    assert measured[Joint.FootLeft, 1] < 0.0 < frame.pose()[Joint.FootLeft][1]

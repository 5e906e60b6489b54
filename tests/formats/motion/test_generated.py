from dataclasses import replace

import numpy as np
import pytest

from python_backend.core.errors import FormatError
from python_backend.formats.motion import read_motion, write_motion
from python_backend.session.offline import generate
from tests.bodies import LEFT_ARM, MIRROR, distances, exercising

LOST = sorted(LEFT_ARM.missing_joints)


@pytest.mark.parametrize("suffix", [".csv", ".json", ".trc", ".bvh"])
def test_a_generated_limb_never_comes_back_as_measured(tmp_path, suffix):
    motion = generate(exercising(1), LEFT_ARM, MIRROR)
    write_motion(tmp_path / f"whole{suffix}", motion)
    read = read_motion(tmp_path / f"whole{suffix}")
    assert not read.states[:, LOST].any()
    assert read.states[:, 8:11].all()
    assert distances(read.positions, motion.positions)[:, 4:7].max() < 0.02


@pytest.mark.parametrize("filler", [-999.0, 9.99])
def test_filler_in_a_lost_limbs_columns_is_not_taken_for_a_wrong_unit(tmp_path, filler):
    motion = exercising(1)
    motion.positions[:, LOST] = filler
    write_motion(tmp_path / "body.csv", motion)
    assert read_motion(tmp_path / "body.csv").positions[:, 10] == pytest.approx(
        motion.positions[:, 10], abs=1e-5
    )


@pytest.mark.parametrize("scale", [0, 1])
def test_times_in_whole_seconds_get_a_message(tmp_path, scale):
    motion = exercising(3)
    write_motion(tmp_path / "body.csv", replace(motion, times=np.floor(motion.times) * scale))
    with pytest.raises(FormatError, match="three decimals"):
        read_motion(tmp_path / "body.csv")

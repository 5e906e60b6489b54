import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from python_backend.core.errors import DeviceError
from tests.sensors.signals.rigs import opened

pytestmark = pytest.mark.skipif(not find_spec("pylsl"), reason="needs pylsl")

LOOPBACK_ONLY = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "-"]


def play(scene):
    alone = [*LOOPBACK_ONLY, "sh", "-c", '[ "$(ip -o link | wc -l)" = 1 ]']
    if not shutil.which("unshare") or subprocess.run(alone, capture_output=True).returncode:
        pytest.skip("needs a network namespace with only loopback: outlets bind every interface")
    command = [*LOOPBACK_ONLY, sys.executable, "-m", "tests.sensors.signals.lsl_scenes", scene]
    run = subprocess.run(command, cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr[-3000:]


def test_a_stream_is_followed_through_a_stall_and_a_restart():
    play("follow")


def test_the_search_for_streams_stays_on_this_computer():
    play("search")


def test_missing_settings_do_not_fall_back_to_searching_the_network(monkeypatch, tmp_path):
    monkeypatch.setenv("LSLAPICFG", str(tmp_path / "absent.cfg"))
    monkeypatch.setattr("pylsl.resolve_streams", lambda _: [])
    with pytest.raises(DeviceError, match="LSLAPICFG"), opened("lsl:arm"):
        pass

import json
import subprocess
import sys
from time import perf_counter, sleep

import numpy as np
import psutil
import pytest

from python_backend.core.commands import Stop
from python_backend.core.events import Touched, TrialEnded, Vibrated
from python_backend.formats.motion import read_motion, write_motion
from python_backend.formats.recording import Recording
from python_backend.link.client import Client
from tests.bodies import exercising
from tests.visits import PATIENCE_S, limbwise, recorded, running, until, write_script


def test_the_demo_touches_vibrates_and_completes_a_trial_in_its_window(port, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    with Client(port) as client, running("demo", "--port", port, "--json") as demo:
        events = until(client, lambda events: any(isinstance(e, TrialEnded) for e in events))
        children = psutil.Process(demo.pid).children(recursive=True)
        assert any("viewer.window" in " ".join(child.cmdline()) for child in children)
        demo.kill()
        deadline_s = perf_counter() + PATIENCE_S
        while any(map(_alive, children)):
            assert perf_counter() < deadline_s, "the script or the window outlived the loop"
            sleep(0.05)
    touch, pulse, trial = (e for e in events if isinstance(e, Touched | Vibrated | TrialEnded))
    assert (touch.joint, pulse.site, trial.outcome) == ("HandLeft", "left_upper_arm", "completed")
    assert client.frame.presence == 1.0


def _alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_json_is_all_that_standard_output_gets(port):
    result = limbwise("demo", "--headless", "--fast", "--seconds", 9, "--port", port, "--json")
    summary = json.loads(result.stdout)
    assert (result.returncode, summary["status"]) == (0, "finished")
    assert summary["trials"]["completed"] >= 2


def test_a_killed_visit_replays_and_converts(port, tmp_path):
    path = tmp_path / "visit.mcap"
    with Client(port) as client, running("demo", "--headless", "--port", port, "--record", path):
        until(client, lambda events: any(isinstance(e, TrialEnded) for e in events))
        seen_s = client.frame.time_s
        until(client, lambda _: client.frame.time_s > seen_s + 1.5)
    frames = list(Recording(path).frames())
    assert frames[-1].time_s > seen_s
    assert recorded(path, Touched)

    with Client(port) as client, running("replay", path, "--headless", "--port", port):
        events = until(client, lambda events: any(isinstance(e, TrialEnded) for e in events))
    assert client.frame == frames[client.frame.seq]
    assert not any(isinstance(event, Vibrated) for event in events)

    assert limbwise("convert", path, tmp_path / "visit.csv").returncode == 0
    assert len(read_motion(tmp_path / "visit.csv")) == sum(frame.fresh for frame in frames)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_being_terminated_is_an_orderly_stop(port):
    with Client(port) as client, running("demo", "--headless", "--port", port, "--json") as demo:
        until(client, lambda _: client.frame)
        demo.terminate()
        assert json.loads(demo.communicate(timeout=PATIENCE_S)[0])["status"] == "stopped"


def test_generate_and_clean_keep_rows_times_and_coordinates(tmp_path):
    motion, source = exercising(2), tmp_path / "körper 1.csv"
    write_motion(source, motion)
    for command in (
        ("generate", source, "--missing", "Left-Arm", "--model", "mirror", "--out"),
        ("convert", "--clean", source),
    ):
        assert limbwise(*command, tmp_path / "out.csv").returncode == 0
        result = read_motion(tmp_path / "out.csv")
        assert result.times == pytest.approx(motion.times, abs=1e-5)
        assert np.abs(result.positions - motion.positions)[:, 8:12].max() < 0.03


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("run mirror_reach --body sim --headless", "never assumed"),
        ("run miror_reach --body sim --missing left_arm", "Did you mean 'mirror_reach'"),
        ("run mirror_reach --body sim --missing lef_arm", "Did you mean 'left_arm'"),
        (
            "run mirror_reach --body no.csv --missing left_arm --headless",
            "no motion file or device",
        ),
        ("run mirror_reach --body sim --missing left_arm --repetitons 2", "'repetitions'"),
        ("generate no.csv --missing left_arm --model mirror --out out.csv", "no.csv"),
        ("replay no.mcap --headless", "Cannot read no.mcap"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(
    arguments, message, port, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    extra = ["--port", port, "--record", "v.mcap"] if arguments.startswith("run") else []
    result = limbwise(*arguments.split(), *extra)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr
    assert not list(tmp_path.iterdir())


def test_help_imports_nothing_heavy():
    code = "import sys, python_backend.cli.main; print({'numpy', 'zmq', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@pytest.mark.parametrize("closed", [False, True])
def test_output_that_nobody_reads_holds_up_neither_frames_nor_the_stop(port, tmp_path, closed):
    body = "while True:\n  with session.trial('x' * 100): session.rest(0.001)"
    visit = ("run", write_script(tmp_path, body), "--body", "sim", "--missing", "left_arm")
    with Client(port) as client, running(*visit, "--headless", "--port", port) as run:
        if closed:
            run.stdout.close()
        until(client, lambda _: client.scene and client.scene.trials_completed > 600)
        client.command(Stop())
        until(client, lambda _: client.scene.status == "stopped")
        assert not closed or run.wait(PATIENCE_S) == 0

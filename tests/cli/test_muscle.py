import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from python_backend.cli.main import app
from python_backend.core.errors import LimbwiseError
from python_backend.generators.muscle import cues
from tests import forearms as sim

TRAIN = "train muscle signal.npy --kind bmode --rate 10 --targets cue.csv --out model"
DECODE = "decode signal.npy --model model --rate 10 --out out.csv"


def run(command):
    return CliRunner().invoke(app, command, catch_exceptions=False)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("signal.npy", sim.calibration())
    table = np.column_stack([np.arange(300) / 10, sim.ON_OFF])
    header = ";".join(["Time", *cues.FINGERS])
    np.savetxt("cue.csv", table, "%g", ";", header=header, comments="")


def test_decode_writes_the_calibrated_columns_for_every_frame():
    trained = run(f"{TRAIN} --picture view.png")
    np.save("signal.npy", sim.graded((2.0, 0.4))[0])
    decoded = run(f"{DECODE} --json")

    assert trained.stdout.count("good") == 5
    assert Path("view.png").exists()
    assert [notice["code"] for notice in json.loads(decoded.stdout)["notices"]] == ["probe_moved"]
    assert Path("out.csv").read_text().startswith("thumb,index,middle,ring,little\n")
    assert sim.rmse(np.loadtxt("out.csv", delimiter=",", skiprows=1), sim.graded()[1]) < 0.07


def test_columns_can_be_chosen_from_beside_text():
    Path("cue.csv").write_text("file,index\n" + "".join(f"a.png,{v}\n" for v in sim.ON_OFF[:, 1]))
    with pytest.raises(LimbwiseError, match="--column"):
        run(TRAIN)

    about = json.loads(run(f"{TRAIN} --column INDEX --json").stdout)

    assert about["layout"]["columns"] == ["index"]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (TRAIN.replace("--rate 10", ""), "--rate"),
        (TRAIN.replace("--targets cue.csv", ""), "--targets"),
        (TRAIN.replace("--out model", "--out cue.csv"), "one of the inputs"),
        (f"{TRAIN} --column index --column thum", "No target column is called 'thum'"),
        (DECODE.replace("--model model", "--model cue.csv"), "damaged"),
    ],
)
def test_bad_input_leaves_nothing_behind(command, cause):
    before = {path: path.stat().st_size for path in Path().iterdir()}

    with pytest.raises(LimbwiseError, match=cause):
        run(command)

    assert {path: path.stat().st_size for path in Path().iterdir()} == before

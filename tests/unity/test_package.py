import json
import re
import subprocess

from benchmarks.csharp import time_frames
from python_backend import __version__
from python_backend.core.patient import Patient
from python_backend.session.visit import run_visit
from unity_project.tools.metas import PACKAGE, PROJECT, assets, meta_of


def guids(path):
    return re.findall(r"guid: (\w+)", path.read_text("utf-8"))


def test_every_asset_has_a_meta_file_with_a_guid_of_its_own():
    expected = {meta_of(asset) for asset in assets()}
    found = {*PACKAGE.rglob("*.meta"), *(PROJECT / "Assets").rglob("*.meta")}
    assert found == expected, "Run: python -m unity_project.tools.metas"
    assert len({guids(meta)[0] for meta in found}) == len(found)


def test_scenes_and_settings_refer_only_to_assets_that_exist():
    known = {guids(meta_of(asset))[0] for asset in assets()}
    scenes = [asset for asset in assets() if asset.suffix == ".unity"]
    assert len(scenes) == 4
    for path in [*scenes, PROJECT / "ProjectSettings" / "EditorBuildSettings.asset"]:
        assert guids(path) and set(guids(path)) <= known, path


def test_each_component_is_in_a_file_of_its_own_name():
    """Unity cannot add or save one that is not."""
    for path in PACKAGE.rglob("*.cs"):
        names = re.findall(
            r"class (\w+) : (?:MonoBehaviour|Follower|Maker)", path.read_text("utf-8")
        )
        assert names in ([], [path.stem])


def test_the_manifest_has_the_backends_version_and_lists_every_sample():
    manifest = json.loads((PACKAGE / "package.json").read_text("utf-8"))
    assert manifest["version"] == __version__
    listed = {PACKAGE / sample["path"] for sample in manifest["samples"]}
    assert listed == set((PACKAGE / "Samples~").iterdir())


def test_the_packages_own_tests_pass(runner):
    result = subprocess.run([*runner, "test"], text=True, capture_output=True)
    assert result.returncode == 0, result.stdout + result.stderr
    written = sum(path.read_text("utf-8").count("[Test]") for path in PACKAGE.rglob("*Tests.cs"))
    assert result.stdout.count("passed ") == written > 0


def test_the_mirror_rooms_script_runs(port):
    script = PACKAGE / "Samples~" / "MirrorRoom" / "mirror_room.py"
    options = {"repetitions": 1}
    summary = run_visit(
        script, "sim", Patient(("right_arm",)), options=options, port=port, fast=True
    )
    assert (summary.status, summary.touches) == ("finished", 1)


def test_a_warm_frame_allocates_nothing(runner, port):
    warm = time_frames(runner, port, 400)[100:]
    assert len(warm) > 50 and not warm[:, 2].any()

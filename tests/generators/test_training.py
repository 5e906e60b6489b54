import json
import pickle
from zipfile import ZipFile

import numpy as np
import pytest
import torch
from PIL import Image

from python_backend.analysis.likeness import likeness
from python_backend.body.limbs import LIMBS
from python_backend.core.errors import FormatError, LimbwiseError
from python_backend.core.patient import Patient
from python_backend.formats.motion import write_motion
from python_backend.generators.learned.features import WIDTHS
from python_backend.generators.learned.model import SHIPPED, LimbModel, shipped
from python_backend.generators.learned.paper import columns, normalised
from python_backend.generators.training import default, paper
from python_backend.generators.training.fitting import to_torch
from python_backend.generators.training.hierarchy import derive, name_of
from python_backend.session.clips import clip_of
from python_backend.session.offline import generate
from python_backend.session.training import train_limb
from tests.bodies import edited, exercising, moved, posed
from tests.visits import limbwise

LEGS = Patient(("both_legs",))


def repetition(seed):
    """Each knee comes up with the opposite arm, which no shipped model could guess."""
    random, t = np.random.default_rng(seed), np.arange(0, 3, 1 / 30)
    wave = np.sin(2 * np.pi * t / random.uniform(2.6, 3.0)) * random.uniform(0.9, 1.1)
    one, other = (np.maximum(sign * wave, 0)[:, None] for sign in (1, -1))
    motion = posed(
        t, noise=0.002, seed=seed, ElbowRight=one * (0, 0, 1.4), KneeLeft=one * (1.2, 0, 0),
        ElbowLeft=other * (0, 0, -1.4), KneeRight=other * (1.2, 0, 0),
    )  # fmt: skip
    return moved(motion, random.uniform(-40, 40), size=random.uniform(0.9, 1.1))


TAUGHT = [repetition(seed) for seed in range(5)]


def error_cm(model):
    unseen = repetition(99)
    return likeness([(generate(unseen, LEGS, model=model), unseen)], LEGS).error_cm


def test_an_exercise_is_learned_from_a_few_repetitions_and_judged_on_others(tmp_path):
    done = []
    lesson = train_limb(TAUGHT, LEGS, steps=200, progress=done.append)
    lesson.model.save(tmp_path / "mine.lwm")
    assert error_cm(tmp_path / "mine.lwm") < min(7.0, error_cm(shipped()) / 2)
    assert lesson.verdict.startswith(("Good", "Fair"))
    assert (done == sorted(done), done[-1]) == (True, pytest.approx(1.0))
    with pytest.raises(LimbwiseError, match="trained for both_legs, not for left_arm"):
        generate(TAUGHT[0], Patient(("left_arm",)), model=lesson.model)


@pytest.mark.parametrize("arch", ["default", "vhnn2"])
def test_the_same_seed_gives_the_same_file(tmp_path, arch):
    files = []
    for seed in (1, 1, 2):
        train_limb(TAUGHT[:3], LEGS, arch=arch, seed=seed, steps=6).model.save(tmp_path / "m")
        files.append((tmp_path / "m").read_bytes())
    assert files[0] == files[1] != files[2]


def test_too_little_data_or_a_file_without_the_limb_gets_a_message():
    with pytest.raises(LimbwiseError, match="too little"):
        train_limb([exercising(1)], LEGS)
    legless = edited(TAUGHT[0])
    legless.states[:, list(LIMBS["left_leg"])] = 0
    with pytest.raises(LimbwiseError, match="has no KneeLeft"):
        train_limb([*TAUGHT, legless], LEGS)
    legless.states[:, list(LIMBS["left_hand"])] = 0
    with pytest.raises(LimbwiseError, match="has no HandLeft"):
        train_limb([*TAUGHT, legless], Patient(("left_hand",)))


@pytest.mark.parametrize("arch", paper.EPOCHS)
@pytest.mark.parametrize(("limb", "modes"), [("both_legs", 1), ("right_forearm", 3)])
def test_the_papers_networks_run_in_numpy_as_in_torch(arch, limb, modes):
    clips = [clip_of(motion) for motion in TAUGHT[:2]]
    trained = paper.train_paper(arch, clips, Patient((limb,)), 0, modes, most_steps=10)
    rows = columns(normalised(clips[0].pose, clips[0].size)[0], trained.model.about.sources)
    expected = trained.module(torch.from_numpy(rows)).detach().numpy()
    assert trained.model.networks["paper"](rows) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", WIDTHS)
def test_our_networks_run_in_numpy_as_in_torch(name):
    network = shipped().networks[name]
    rows = np.random.default_rng(0).standard_normal((5, network.inputs), np.float32)
    expected = to_torch(network)(torch.from_numpy(rows)).detach().numpy()
    assert network(rows) == pytest.approx(expected, abs=1e-3)


def test_the_layers_are_those_of_the_papers_table():
    def kinds(arch):
        return " ".join(type(layer).__name__[:4] for layer in paper.layers_of(arch, 1))

    assert kinds("dae") == "Conv MaxP Conv MaxP Conv Upsa Conv Upsa Conv"
    assert kinds("vhnn2") == "Conv Drop MaxP Conv Upsa Conv"
    assert kinds("vhnn4") == "Conv Drop MaxP Conv Drop Upsa Conv"
    assert kinds("mlp").count("ReLU") == 7


def test_svd_modes_add_up_to_the_input():
    clips = [clip_of(TAUGHT[0])]
    whole, split = (paper.train_paper("vhnn2", clips, LEGS, 0, n, most_steps=1) for n in (1, 4))
    rows = torch.randn(7, 18)
    modes = split.module.spread(rows).view(7, 2, 4, 9)
    assert torch.allclose(modes.sum(2).flatten(1), whole.module.spread(rows), atol=0.01)
    assert modes.std(dim=(0, 1, 3)).min() > 0


def test_clustering_finds_the_limbs_and_pairs_each_leg_with_the_arm_that_moves_with_it():
    pose = np.concatenate([normalised(c.pose, c.size)[0] for c in map(clip_of, TAUGHT)])
    hierarchy = derive(pose, LEGS)
    pairs = {
        (name_of(hierarchy.sources[source]), hierarchy.chains[chain].name)
        for source, chain in hierarchy.pipelines(2)
    }
    assert pairs == {("right arm", "left_leg"), ("left arm", "right_leg")}
    assert len(set(hierarchy.pipelines(4))) == 4


def test_all_three_networks_train_from_nothing_into_a_model_that_loads(tmp_path):
    clips = [clip_of(motion) for motion in (*TAUGHT[:2], exercising(3, seated=True))]
    networks = {name: default.train_network(name, clips, 4, 0, lambda _: None) for name in WIDTHS}
    default.general_model(networks, clips, 0).save(tmp_path / "all.lwm")
    result = generate(TAUGHT[0], LEGS, model=tmp_path / "all.lwm", lead_s=0.1)
    assert np.isfinite(result.positions).all()


def test_the_commands_train_draw_and_animate(tmp_path):
    files = [tmp_path / f"{number}.csv" for number in range(3)]
    for path, motion in zip(files, TAUGHT):
        write_motion(path, motion)
    model, tree, film = tmp_path / "model", tmp_path / "tree.png", tmp_path / "film.gif"
    limb = ("--missing", "both_legs")
    result = limbwise(
        "train",
        "limb",
        *files,
        *limb,
        "--arch",
        "vhnn2",
        "--out",
        model,
        "--picture",
        tree,
        "--json",
    )
    assert json.loads(result.stdout)["left_out"]["error_cm"] < 15
    assert Image.open(tree).width == 1000
    limbwise(
        "generate",
        files[0],
        *limb,
        "--model",
        model,
        "--out",
        tmp_path / "out.csv",
        "--animation",
        film,
    )
    assert Image.open(film).n_frames > 30


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def repacked(path, change):
    with ZipFile(SHIPPED) as source, ZipFile(path, "w") as copy:
        for name in source.namelist():
            if (content := change(name, source.read(name))) is not None:
                copy.writestr(name, content)
    return path


def test_a_damaged_or_newer_model_gets_a_message_and_never_runs_code(tmp_path):
    path, sprung, whole = tmp_path / "model", tmp_path / "sprung", SHIPPED.read_bytes()
    np.save(tmp_path / "trap.npy", np.array([Trap(sprung)]), allow_pickle=True)
    trap, half = (tmp_path / "trap.npy").read_bytes(), len(whole) // 2
    for content in (
        b"",
        whole[:half],
        whole[:half] + b"?" + whole[half + 1 :],
        pickle.dumps(Trap(sprung)),
    ):
        path.write_bytes(content)
        with pytest.raises(FormatError, match="damaged"):
            LimbModel.load(path)
    for change in (
        lambda name, content: trap if name == "known.npy" else content,
        lambda name, content: None if name == "limbs.1.npy" else content,
        lambda name, content: content.replace(b'"relu"', b'"max2"') if "json" in name else content,
    ):
        with pytest.raises(FormatError, match="damaged"):
            LimbModel.load(repacked(path, change))
    with pytest.raises(FormatError, match="Upgrade"):
        LimbModel.load(repacked(path, lambda _, c: c.replace(b'"version": 1', b'"version": 9')))
    assert not sprung.exists()

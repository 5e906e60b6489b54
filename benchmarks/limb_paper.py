"""The paper's Table 2 on real recordings, with our default beside it.

python -m benchmarks.limb_paper FOLDER MODEL_A

Each network learns both legs from 20 repetitions by two people, and is tested on two others,
whom MODEL_A (see benchmarks/limb_accuracy.py) has not seen either.
"""

import sys
from pathlib import Path
from time import process_time
from timeit import repeat

import numpy as np
import torch

from python_backend.analysis.likeness import likeness
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion
from python_backend.generators.learned.model import LimbModel
from python_backend.generators.training.paper import EPOCHS, train_paper
from python_backend.session.clips import clip_of
from python_backend.session.offline import generate
from python_backend.session.training import train_limb

MOVEMENTS = {"m01": "squat", "m02": "hurdle step", "m03": "lunge", "m05": "sit to stand"}
TEACHERS, PUPILS = ("s01", "s06"), ("s04", "s08")
PATIENT = Patient(("both_legs",))


def main(folder, base):
    def files(movement, people):
        patterns = (f"{movement}_{person}_*_positions.*" for person in people)
        return [read_motion(path) for p in patterns for path in sorted(folder.glob(f"uiprmd/{p}"))]

    def paper(arch, modes=1, from_arms=True):
        def train(taught):
            clips = [clip_of(motion) for motion in taught]
            return train_paper(arch, clips, PATIENT, 0, modes, from_arms).model

        return train

    torch.set_num_threads(1)
    methods = {f"{arch}, from the arms": paper(arch) for arch in EPOCHS} | {
        "vhnn4, from the arms, 3 modes": paper("vhnn4", 3),
        "vhnn4, from the tree": paper("vhnn4", from_arms=False),
        "default": lambda taught: train_limb(taught, PATIENT, base=LimbModel.load(base)).model,
    }
    data = [(files(movement, TEACHERS), files(movement, PUPILS)) for movement in MOVEMENTS]
    print(f"{'Error in cm':30}", *MOVEMENTS.values(), "mean", "train s", "predictions/s", sep=" | ")
    for title, train in methods.items():
        errors, seconds = [], []
        for taught, tested in data:
            began_s = process_time()
            model = train(taught)
            seconds.append(process_time() - began_s)
            pairs = [(generate(motion, PATIENT, model=model), motion) for motion in tested]
            errors.append(likeness(pairs, PATIENT).error_cm)
        (network,) = model.networks.values()
        row = np.ones((1, network.inputs), np.float32)
        rate = 500 / min(repeat(lambda n=network, r=row: n(r), number=500, repeat=9))
        figures = (f"{value:.1f}" for value in (*errors, np.mean(errors), np.mean(seconds)))
        print(f"{title:30}", *figures, f"{rate:.0f}", sep=" | ", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

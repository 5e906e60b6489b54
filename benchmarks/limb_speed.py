"""The learned limb's speed: python -m benchmarks.limb_speed MOTION"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from timeit import repeat

import numpy as np
import torch

from python_backend.core.motion import Motion
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion, write_motion
from python_backend.generators.learned.model import shipped
from python_backend.generators.phantom import Phantom
from python_backend.generators.training.fitting import to_torch
from python_backend.session.offline import LEARNED, bodies_in


def main(path):
    torch.set_num_threads(1)
    motion = read_motion(path)
    bodies = list(bodies_in(motion))
    for limb in ("left_arm", "both_legs"):
        phantom, times = Phantom(Patient((limb,)), shipped()), []
        phantom.restyle(LEARNED)
        for body in bodies:
            began_s = perf_counter()
            phantom.apply(body)
            times.append(perf_counter() - began_s)
        median, tail = np.percentile(times, (50, 99)) * 1e3
        print(f"{limb}, from a body to its limb: {median:.3f} ms (99% {tail:.3f})")

    network = shipped().networks["limbs"]
    module, row = to_torch(network).eval(), np.ones((1, network.inputs), np.float32)
    with torch.inference_mode():
        ours, eager = (
            min(repeat(call, number=500, repeat=15)) / 500 * 1e6
            for call in (lambda: network(row), lambda: module(torch.from_numpy(row)).numpy())
        )
    print(f"The network alone: {ours:.1f} µs; eager torch {eager:.1f} µs, {eager / ours:.1f} times")

    with TemporaryDirectory() as folder:
        for minutes in (6, 60):
            frames = np.arange(minutes * 1800)
            rows = np.abs(frames % (2 * len(motion) - 2) - len(motion) + 1)  # Back and forth.
            source = Path(folder) / "in.csv"
            write_motion(source, Motion(frames / 30, motion.positions[rows], motion.states[rows]))
            command = ["generate", source, "--missing", "both_legs", "--out", f"{folder}/out.csv"]
            began_s = perf_counter()
            subprocess.run(
                [sys.executable, "-m", "python_backend", *command], check=True, capture_output=True
            )
            pace = 60 * minutes / (perf_counter() - began_s)
            print(f"generate, {minutes} min: {pace:.0f} times real time")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""One whole step, beside the same maths with pyquaternion: python -m benchmarks.step MOTION"""

import sys
from contextlib import ExitStack
from math import atan2
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import numpy as np
from msgspec import msgpack
from pyquaternion import Quaternion

from python_backend.body import solver
from python_backend.core.patient import Patient
from python_backend.core.scene import PhantomStyle
from python_backend.formats.motion import read_motion
from python_backend.formats.recording import VisitHeader
from python_backend.session.step import PERIOD_S, Step

CASES = {
    "Mirror": ("left_arm", "mirror", 0.0),
    "Mirror, predicted 0.12 s ahead": ("left_arm", "mirror", 0.12),
    "Learned legs": ("both_legs", "learned", 0.0),
    "Learned legs, predicted": ("both_legs", "learned", 0.12),
}


def unit(vector, otherwise=None):
    return np.divide(vector, np.linalg.norm(vector))


def swing(start, end):
    return Quaternion(scalar=1 + np.dot(start, end), vector=np.cross(start, end)).normalised


def solve_with_pyquaternion(self, time_s, pose, solve=solver.Solver.solve):
    return [(q.x, q.y, q.z, q.w) for q in solve(self, time_s, np.array(pose))]


# The solver's own lines, on pyquaternion's rotations and the NumPy vectors that go with them.
PYQUATERNION = {
    "IDENTITY": Quaternion(),
    "about": lambda axis, radians: Quaternion(axis=axis, angle=radians),
    "from_axes": lambda axes: Quaternion(matrix=np.array(axes).T),
    "inverse": lambda q: q.conjugate,
    "multiply": lambda a, b: a * b,
    "nearest_sign": lambda q, near: q if np.dot(q.q, near.q) >= 0 else -q,
    "swing": swing,
    "unrotate": lambda q, vector: q.conjugate.rotate(vector),
    "twist_between": lambda a, b, axis: 2 * atan2(np.dot((q := a.conjugate * b).vector, axis), q.w),
    "cross": np.cross,
    "dot": np.dot,
    "towards": lambda start, end, otherwise=None: unit(end - start),
}


def run(samples, limb, source, lead_s):
    """Return the seconds of each step with a sample and of each between, and the last frame."""
    step = Step(VisitHeader(Patient((limb,)), "file", False, 0, lead_s))
    step.puppet.phantom.restyle(PhantomStyle({source: 1.0}))
    times = []
    for sample in samples:
        for now_s, inputs in ((sample.captured_s, [sample]), (sample.captured_s + PERIOD_S, [])):
            began_s = perf_counter()
            frame = step.advance(now_s + 1e-6, inputs).frame
            msgpack.encode(frame)
            times.append(perf_counter() - began_s)
    return *np.reshape(times, (-1, 2)).T, frame


def main(path):
    samples = list(read_motion(path).samples(0.0))[:900]
    results = {title: run(samples, *case) for title, case in CASES.items()}
    with ExitStack() as stack:
        stack.enter_context(patch.multiple(solver, **PYQUATERNION))
        stack.enter_context(patch.object(solver.Solver, "solve", solve_with_pyquaternion))
        slow, _, frame = run(samples, *CASES["Mirror"])
    agreement = np.abs(
        np.sum(np.multiply(frame.quaternions(), results["Mirror"][2].quaternions()), 1)
    )
    assert agreement.min() > 0.9999, "the baseline does not compute the same rotations"
    for title, (fresh, between, _) in results.items():
        median, tail = np.percentile(fresh, (50, 99)) * 1e3
        print(f"{title}: {median:.3f} ms (99% {tail:.3f}); between {np.median(between) * 1e3:.3f}")
    ratio = np.median(slow) / np.median(results["Mirror"][0])
    print(f"Mirror with pyquaternion: {np.median(slow) * 1e3:.2f} ms, {ratio:.1f} times ours")


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""The limb model on people that it never saw.

python -m benchmarks.limb_accuracy FOLDER MODEL_A MODEL_B

The models come from `python -m limb_model FOLDER --fold a --out MODEL_A`, and likewise b.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from limb_model.sets import FOLDS, FREE, TEST_ONLY, files_of
from python_backend.analysis.likeness import likeness
from python_backend.body.limbs import ARMS, LEGS
from python_backend.body.posture import HEAD, bend
from python_backend.body.skeleton import STANDARD_LENGTH
from python_backend.core.patient import Patient
from python_backend.formats.motion import read_motion
from python_backend.generators.learned.features import JOINTS, REST, facing
from python_backend.generators.learned.model import LimbModel, shipped
from python_backend.session.offline import MIRROR, generate, head_and_hands

EVERY = {"uiprmd": 3, "gist_gait": 5}  # These sets repeat themselves, so only some files are used.
CMU_WALKS = ("03_", "05_01", "09_12", "17_03")
ENDS = [chain.joints[1] for chain in ARMS + LEGS]
LEAD_S = 0.1


def trials(folder, name, models):
    """Return each test file's name, its motion at 30 Hz with no floor, and its model."""
    rows = []
    for person, path in list(files_of(folder, name))[:: EVERY.get(name, 1)]:
        folds = [models[fold] for fold, people in FOLDS.items() if person in people]
        if name in TEST_ONLY or folds:
            motion = read_motion(path).part(slice(None, None, 4 if name == "cmu" else 1))
            rows.append((path.name, replace(motion, floor=None), folds[0] if folds else shipped()))
    return rows


def rest_body(motion):
    """The baseline for a headset: a standing body under the head, with arms that reach."""
    held = head_and_hands(motion)
    hands = [arm.end if held.observed[:, arm.end].any() else arm.joints[1] for arm in ARMS]
    across = np.nan_to_num(motion.positions[:, hands[1]] - motion.positions[:, hands[0]])
    poses = motion.positions[:, [HEAD]] + (REST - REST[HEAD]) @ facing(across).swapaxes(1, 2)
    for pose, true in zip(poses, motion.positions):
        for arm, hand in zip(ARMS, hands):
            elbow, wrist = arm.joints[:2]
            lower_m = STANDARD_LENGTH[wrist] + STANDARD_LENGTH[arm.end] * (hand == arm.end)
            sag = pose[elbow] - (0, 0.2, 0)
            pose[elbow] = bend(pose[arm.root], true[hand], STANDARD_LENGTH[elbow], lower_m, sag)
            pose[wrist] = (
                pose[elbow] + (true[hand] - pose[elbow]) * STANDARD_LENGTH[wrist] / lower_m
            )
    return poses


def centimetres(pairs, joints):
    errors = [np.linalg.norm(made - true, axis=2)[:, joints].ravel() for made, true in pairs]
    return 100 * np.nanmean(np.concatenate(errors))


def later(motion):
    columns = motion.positions.reshape(len(motion), -1).T
    moved = [np.interp(motion.times + LEAD_S, motion.times, c, right=np.nan) for c in columns]
    return np.transpose(moved).reshape(motion.positions.shape)


def sliding(pairs, legs):
    """Return the generated and the true ankle's speed over the floor while the true one stands."""
    ankles, speeds = [leg.joints[1] for leg in legs], []
    for made, true in pairs:
        moves = [m.positions[6:, ankles, ::2] - m.positions[:-6, ankles, ::2] for m in (made, true)]
        speed = np.linalg.norm(moves, axis=3).reshape(2, -1) / 0.2
        speeds.append(speed[:, speed[1] < 0.1])
    return np.nanmedian(np.concatenate(speeds, axis=1), axis=1) * 100


def score(name, rows):
    figures = {}
    for limb in ("both_legs", "left_leg", "left_arm"):
        patient, strange = Patient((limb,)), set()
        pairs = [
            (
                generate(
                    motion, patient, model=model, notify=lambda *_, f=file, s=strange: s.add(f)
                ),
                motion,
            )
            for file, motion, model in rows
        ]
        chains = patient.phantom_chains
        result = likeness(pairs, patient)
        figures |= {f"{limb}: {key}": getattr(result, key) for key in result.__slots__}
        figures[f"{limb}: share of files called strange"] = len(strange) / len(rows)
        if limb != "both_legs":
            mirrored = [(generate(motion, patient, MIRROR), motion) for _, motion, _ in rows]
            figures[f"{limb}: mirror error_cm"] = likeness(mirrored, patient).error_cm
        if limb != "left_arm":
            figures[f"{limb}: slide cm/s"], figures[f"{limb}: true slide cm/s"] = sliding(
                pairs, chains
            )
        walks = [
            p for p, row in zip(pairs, rows) if name == "gist_gait" or row[0].startswith(CMU_WALKS)
        ]
        if walks:
            walking = likeness(walks, patient)
            figures[f"{limb}: walking range_share"] = walking.range_share
            figures[f"{limb}: walking correlation"] = walking.correlation
    if name == "irds":  # Its files name the posture, which a therapist would give.
        told = [
            Patient(("both_legs",), (), "standing" if "_stand." in row[0] else "seated")
            for row in rows
        ]
        pairs = [(generate(m, patient, model=k), m) for patient, (_, m, k) in zip(told, rows)]
        figures["both_legs: error_cm, posture given"] = likeness(pairs, told[0]).error_cm
    body = [j for j in range(JOINTS) if j not in (HEAD, *(arm.end for arm in ARMS))]
    worn = [
        (generate(head_and_hands(m), Patient(), model=k).positions, m.positions) for _, m, k in rows
    ]
    figures["headset: error_cm"] = centimetres(worn, body)
    figures["headset: rest body error_cm"] = centimetres(
        [(rest_body(m), m.positions) for _, m, _ in rows], body
    )
    ahead = [
        (generate(m, Patient(), model=k, lead_s=LEAD_S).positions, later(m)) for _, m, k in rows
    ]
    figures["lead: error_cm"] = centimetres(ahead, ENDS)
    figures["lead: last pose error_cm"] = centimetres(
        [(m.positions, later(m)) for _, m, _ in rows], ENDS
    )
    return figures


def main(folder, *paths):
    models = {fold: LimbModel.load(path) for fold, path in zip(FOLDS, paths)}
    table = {name: score(name, trials(folder, name, models)) for name in (*FREE, *TEST_ONLY)}
    print(" " * 42, *(f"{name:>9}" for name in (*table, "mean")))
    for key in table["gist_gait"] | table["irds"]:
        values = [figures.get(key, np.nan) for figures in table.values()]
        print(f"{key:42}", *(f"{value:9.2f}" for value in (*values, np.nanmean(values))))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))

"""Which parts of the body should drive a lost limb, by hierarchical clustering of its joints."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import squareform

from python_backend.body.limbs import CHAINS, Chain
from python_backend.body.posture import HEAD, MID, TOP
from python_backend.body.skeleton import JOINT_COUNT, JOINT_NAMES, PARENT
from python_backend.core.motion import Floats
from python_backend.core.patient import Patient
from python_backend.generators.learned.history import Singles

LEAVES = (MID, TOP, HEAD, *(joint for chain in CHAINS.values() for joint in chain.joints[:3]))
_MECHANICAL_SHARE = 0.6

Subsystem = tuple[int, ...]
"""Three joints, which are the nine numbers that one pipeline takes or gives."""


@dataclass(frozen=True, slots=True)
class Hierarchy:
    tree: Floats  # SciPy's linkage over `LEAVES`.
    sources: list[Subsystem]  # The clusters of sound joints.
    chains: list[Chain]  # The lost limbs.
    affinity: Floats  # (chains, sources): how strongly each pair is correlated, from 0 to 1.

    def pipelines(self, count: int) -> list[tuple[int, int]]:
        """Return `count` pairs of a source and a chain, shared evenly between the chains.

        With one pipeline each, no two limbs share a source. With more, each takes its best.
        """
        each, taken = max(count // len(self.chains), 1), set[int]()
        pairs = []
        for chain, row in enumerate(self.affinity):
            ranked = [int(source) for source in np.argsort(-row, kind="stable")]
            if each == 1:
                ranked = [source for source in ranked if source not in taken] or ranked
                taken.add(ranked[0])
            pairs += [(ranked[rank % len(ranked)], chain) for rank in range(each)]
        return pairs


def name_of(subsystem: Subsystem) -> str:
    for chain in CHAINS.values():
        if set(subsystem) <= set(chain.joints):
            return chain.name.replace("_", " ")
    if set(subsystem) <= {MID, TOP, HEAD}:
        return "trunk"
    return ", ".join(dict.fromkeys(JOINT_NAMES[joint] for joint in subsystem))


def derive(pose: Singles, patient: Patient, from_arms: bool = False) -> Hierarchy:
    """Cluster the joints of these normalised poses by their links and their correlations."""
    correlation = _correlations(pose)
    links = np.zeros((JOINT_COUNT, JOINT_COUNT))
    links[range(JOINT_COUNT), PARENT] = 1.0
    hops = shortest_path(links, directed=False)[np.ix_(LEAVES, LEAVES)]
    apart = _MECHANICAL_SHARE * hops / hops.max() + (1 - _MECHANICAL_SHARE) * (1 - correlation)

    def cluster(leaves: NDArray[np.intp]) -> Floats:
        tree: Floats = linkage(squareform(apart[np.ix_(leaves, leaves)], checks=False), "average")
        return tree

    sound = np.flatnonzero([joint not in patient.phantom_joints for joint in LEAVES])
    labels = cut_tree(cluster(sound), n_clusters=1 + len(patient.sound_chains)).ravel()
    clusters = [sound[labels == label] for label in np.unique(labels)]
    if from_arms:
        clusters = [np.arange(3, 6), np.arange(6, 9)]
    chains = patient.phantom_chains
    lost = [[LEAVES.index(joint) for joint in chain.joints[:3]] for chain in chains]
    sources = []
    for members in clusters:
        best = np.argsort(-correlation[np.ix_(members, np.concatenate(lost))].mean(axis=1))[:3]
        sources.append(tuple(LEAVES[leaf] for leaf in np.resize(np.sort(members[best]), 3)))
    affinity = [
        [correlation[np.ix_(limb, members)].mean() for members in clusters] for limb in lost
    ]
    return Hierarchy(cluster(np.arange(len(LEAVES))), sources, chains, np.array(affinity))


def _correlations(pose: Singles) -> Floats:
    """Return how much each two joints move together, whichever way each one points."""
    moves = (pose[:, LEAVES] - pose[:, LEAVES].mean(axis=0)).reshape(len(pose), -1).astype(float)
    blocks = (moves.T @ moves).reshape(len(LEAVES), 3, len(LEAVES), 3)
    shared = (blocks**2).sum(axis=(1, 3))  # The RV coefficient, once it is scaled.
    scale = np.sqrt(np.diag(shared)) + 1e-12
    correlation: Floats = np.sqrt(shared / np.outer(scale, scale)).clip(0, 1)
    return correlation

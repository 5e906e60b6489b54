"""The four networks of the phantom-limb paper, as its section 6 and Table 1 give them.

A pose is a sequence of 18 numbers, or 9 for one pipeline, in a single channel.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from python_backend.core.patient import Patient
from python_backend.generators.learned.history import Singles
from python_backend.generators.learned.model import About, LimbModel
from python_backend.generators.learned.network import Network
from python_backend.generators.learned.paper import columns, normalised
from python_backend.generators.training.clips import Clip
from python_backend.generators.training.fitting import Progress, fit
from python_backend.generators.training.hierarchy import Hierarchy, derive

# Epochs to convergence, from the paper's Table 2.
EPOCHS = {"mlp": 250, "dae": 1000, "vhnn2": 500, "vhnn4": 800}
MOST_STEPS = 4000
_BATCH = 128
_NOISE = 0.1  # What the denoising autoencoder must see through, in standard deviations.
_RIDGE = 1e-4


def _conv(inputs: int, filters: int) -> nn.Conv1d:
    return nn.Conv1d(inputs, filters, kernel_size=3, padding="same")


def layers_of(arch: str, channels: int) -> list[nn.Module]:
    """Return one pipeline. Every convolution is linear, so pooling is the only nonlinearity."""
    if arch == "mlp":
        hidden = [
            m for n in range(7) for m in (nn.Linear(18 if n else 18 * channels, 18), nn.ReLU())
        ]
        return [nn.Flatten(), *hidden, nn.Linear(18, 18)]
    if arch == "dae":
        return [
            _conv(channels, 32), nn.MaxPool1d(3), _conv(32, 32), nn.MaxPool1d(2),
            _conv(32, 32), nn.Upsample(scale_factor=2), _conv(32, 32), nn.Upsample(scale_factor=3),
            _conv(32, 1),
        ]  # fmt: skip
    return [
        _conv(channels, 32), nn.Dropout(0.5), nn.MaxPool1d(3), _conv(32, 32),
        *([nn.Dropout(0.2)] if arch == "vhnn4" else []), nn.Upsample(scale_factor=3), _conv(32, 1),
    ]  # fmt: skip


class PaperNetwork(nn.Module):
    """Parallel pipelines between two fixed linear maps.

    `spread` standardises a pose, hands each pipeline its subsystem and splits that into modes.
    `gather` averages the pipelines that end at the same limb, and returns to metres.
    """

    def __init__(self, arch: str, spread: nn.Linear, gather: nn.Linear, count: int, modes: int):
        super().__init__()
        self.arch, self.modes = arch, modes
        self.spread, self.gather = spread.requires_grad_(False), gather.requires_grad_(False)
        self.pipelines = nn.ModuleList(nn.Sequential(*layers_of(arch, modes)) for _ in range(count))

    def each(self, pose: Tensor) -> list[Tensor]:
        parts = self.spread(pose).view(len(pose), len(self.pipelines), self.modes, -1)
        if self.training and self.arch == "dae":
            parts = parts + _NOISE * torch.randn_like(parts)
        return [line(part).flatten(1) for line, part in zip(self.pipelines, parts.unbind(1))]

    def forward(self, pose: Tensor) -> Tensor:
        out: Tensor = self.gather(torch.cat(self.each(pose), dim=1))
        return out

    @torch.no_grad()
    def exported(self) -> Network:
        """Return the same function as matrices: what lies between two nonlinearities is affine."""
        lines = [list(line.children()) for line in self.eval().pipelines]
        layers = []
        probe = torch.cat(
            (torch.zeros(1, self.spread.in_features), torch.eye(self.spread.in_features))
        )
        parts = list(self.spread(probe).view(len(probe), len(lines), self.modes, -1).unbind(1))
        for modules in zip(*lines):
            first = modules[0]
            before, parts = parts, [module(part) for module, part in zip(modules, parts)]
            if isinstance(first, nn.ReLU | nn.MaxPool1d):
                after = "relu" if isinstance(first, nn.ReLU) else f"max{first.kernel_size}"
                layers.append(_affine(torch.cat([part.flatten(1) for part in before], 1), after))
                width = sum(part[0].numel() for part in parts)
                probe = torch.cat((torch.zeros(1, width), torch.eye(width)))
                parts = list(probe.view(width + 1, len(lines), *parts[0].shape[1:]).unbind(1))
        last = self.gather(torch.cat([part.flatten(1) for part in parts], 1))
        return Network([*layers, _affine(last, "none")])


def _affine(probed: Tensor, after: str) -> tuple[Singles, Singles, str]:
    return (probed[1:] - probed[0]).numpy(), probed[0].numpy(), after


@dataclass(frozen=True, slots=True)
class Trained:
    model: LimbModel
    module: PaperNetwork
    hierarchy: Hierarchy
    pipelines: list[tuple[int, int]]  # Each one's source and chain. Empty for `mlp` and `dae`.
    contributions: list[float]  # How far each pipeline moves its limb, in metres RMS.


def train_paper(
    arch: str,
    clips: Sequence[Clip],
    patient: Patient,
    seed: int,
    modes: int = 1,
    from_arms: bool = False,
    most_steps: int = MOST_STEPS,
    progress: Progress = lambda share: None,
) -> Trained:
    """Train one of `EPOCHS`, with its input split into this many SVD `modes`."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    pose = np.concatenate([normalised(clip.pose, clip.size)[0] for clip in clips])
    hierarchy = derive(pose, patient, from_arms)
    split = arch.startswith("vhnn")
    pairs = hierarchy.pipelines(int(arch[-1]) if split else 2)[: None if split else 2]
    sources = tuple(joint for source, _ in pairs for joint in hierarchy.sources[source])
    targets = tuple(joint for chain in hierarchy.chains for joint in chain.joints[:3])
    inputs, outputs = columns(pose, sources), columns(pose, targets)
    count = len(pairs) if split else 1
    module = PaperNetwork(
        arch, _spread(inputs, count, modes), _gather(outputs, [c for _, c in pairs]), count, modes
    )
    weights = [p for name, p in module.pipelines.named_parameters() if name.endswith("weight")]

    def loss(out: Tensor, truth: Tensor) -> Tensor:
        ridge = _RIDGE * sum((w * w).sum() for w in weights) / _BATCH if arch == "mlp" else 0.0
        return ((out - truth) ** 2).mean() / float(outputs.var(axis=0).mean() + 1e-6) + ridge

    def draw() -> tuple[Singles, Singles]:
        rows = random.integers(len(inputs), size=8 * _BATCH)
        return inputs[rows], outputs[rows]

    steps = min(EPOCHS[arch] * -(-len(inputs) // _BATCH), most_steps)
    fit(module, draw, loss, steps=steps, random=random, batch=_BATCH, reuse=1, rate=3e-3,
        decay=0.0, half=False, progress=progress)  # fmt: skip
    about = About(arch, patient.missing + patient.affected, sources=sources, targets=targets)
    with torch.no_grad():
        made = module.each(torch.from_numpy(inputs[:: len(inputs) // 5000 + 1]))
        blocks = torch.split(module.gather.weight, made[0].shape[1], dim=1)
        shares = [
            float(((m - m.mean(0)) @ b.T).square().sum(1).mean() / 3) ** 0.5
            for m, b in zip(made, blocks)
        ]
    model = LimbModel(about, {"paper": module.exported()})
    return Trained(model, module, hierarchy, pairs if split else [], shares)


def _spread(inputs: Singles, count: int, modes: int) -> nn.Linear:
    mean, deviation = inputs.mean(axis=0), inputs.std(axis=0) + 0.01
    width = inputs.shape[1] // count
    matrix = np.zeros((count, modes, width, inputs.shape[1]))
    for line, part in enumerate(np.split((inputs - mean) / deviation, count, axis=1)):
        axes = np.linalg.svd(part.T @ part)[2]
        # The strongest modes get a channel each, and the last channel takes all the rest.
        for mode, basis in enumerate(np.split(axes, range(1, modes))):
            matrix[line, mode, :, line * width : (line + 1) * width] = basis.T @ basis
    weights = matrix.reshape(-1, inputs.shape[1]) / deviation
    return _linear(weights, -weights @ mean)


def _gather(outputs: Singles, chains: Sequence[int]) -> nn.Linear:
    ends = np.eye(outputs.shape[1] // 9)[:, chains]
    average = np.kron(ends / np.maximum(ends.sum(axis=1, keepdims=True), 1), np.eye(9))
    return _linear((outputs.std(axis=0)[:, None] + 1e-3) * average, outputs.mean(axis=0))


def _linear(weights: NDArray[np.floating], bias: NDArray[np.floating]) -> nn.Linear:
    layer = nn.Linear(weights.shape[1], len(weights))
    layer.load_state_dict({"weight": torch.tensor(weights), "bias": torch.tensor(bias)})
    return layer

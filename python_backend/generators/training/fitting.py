"""The one training loop, and the passage of a network between torch and NumPy."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn

from python_backend.core.errors import LimbwiseError
from python_backend.generators.learned.history import Singles
from python_backend.generators.learned.network import Network

Examples = tuple[Singles, ...]
"""A network's inputs, then whatever its loss needs, all with one row an example."""
_POOL = 120_000
Progress = Callable[[float], None]


def perceptron(widths: Sequence[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(widths):
        layers += [nn.Linear(inputs, outputs), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def to_numpy(module: nn.Sequential) -> Network:
    linear = [layer for layer in module if isinstance(layer, nn.Linear)]
    afters = ["relu"] * (len(linear) - 1) + ["none"]
    return Network(
        [
            (layer.weight.detach().numpy().T, layer.bias.detach().numpy(), after)
            for layer, after in zip(linear, afters)
        ]
    )


def to_torch(network: Network) -> nn.Sequential:
    module = perceptron([network.inputs, *(len(bias) for _, bias, _ in network.layers)])
    with torch.no_grad():
        for layer, (weights, bias, _) in zip(list(module)[::2], network.layers):
            assert isinstance(layer, nn.Linear)
            layer.weight.copy_(torch.tensor(weights.T))
            layer.bias.copy_(torch.tensor(bias))
    return module


def fit(
    module: nn.Module,
    draw: Callable[[], Examples],
    loss: Callable[..., Tensor],
    *,
    steps: int,
    random: np.random.Generator,
    batch: int = 512,
    reuse: int = 3,
    rate: float = 2e-3,
    decay: float = 0.1,
    half: bool = True,
    constrain: Callable[[], None] = lambda: None,
    progress: Progress = lambda share: None,
) -> None:
    """Train `module` on what `draw` returns. Drawing is slow, so each is used `reuse` times."""

    def batches() -> Iterator[list[Tensor]]:
        pool: list[Tensor] = []
        drawn = 0
        while True:
            fresh = [torch.from_numpy(part) for part in draw()]
            pool = pool or [part.new_empty((_POOL, *part.shape[1:])) for part in fresh]
            slots = torch.arange(drawn, drawn + len(fresh[0])) % _POOL
            drawn += len(slots)
            for kept, part in zip(pool, fresh):
                kept[slots] = part
            if not drawn:
                raise LimbwiseError("These files hold nothing to learn from. Add longer ones.")
            for _ in range(max(reuse * len(slots) // batch, 1)):
                rows = torch.from_numpy(random.integers(min(drawn, _POOL), size=batch))
                yield [kept.index_select(0, rows) for kept in pool]

    trainable = [parameter for parameter in module.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trainable, rate, weight_decay=decay, fused=True)
    module.train()
    for step, (inputs, *truth) in enumerate(islice(batches(), steps)):
        done = (step + 1) / steps
        optimiser.param_groups[0]["lr"] = rate * min(done / 0.03, 1.0, 1.5 * (1.0 - done) + 0.01)
        # Half precision is twice as fast where the processor has it, and far slower elsewhere.
        with torch.autocast("cpu", enabled=half and torch.cpu._is_avx512_bf16_supported()):
            outputs = module(inputs)
        optimiser.zero_grad()
        loss(outputs.float(), *truth).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        if (steps - step) % 4 == 1:
            constrain()
        progress(done)
    module.eval()


def distance(a: Tensor, b: Tensor) -> Tensor:
    """The length of `a - b` along the last axis, with a gradient at zero too."""
    return (((a - b) ** 2).sum(-1) + 1e-6).sqrt()

from pathlib import Path
from typing import Annotated

import torch
import typer

from limb_model.sets import FOLDS, training_clips
from python_backend.cli.options import progress_bar
from python_backend.generators.learned.model import SHIPPED
from python_backend.generators.training.default import STEPS, general_model, train_network


def main(
    folder: Annotated[Path, typer.Argument(help="Holds uiprmd, irds and cmu.")],
    out: Path = SHIPPED,
    fold: Annotated[str, typer.Option(help="Leave out the people of fold a or b.")] = "",
    seed: int = 0,
) -> None:
    """Train the limb, headset and lead networks from nothing."""
    torch.set_num_threads(1)
    clips, networks = training_clips(folder, FOLDS[fold] if fold else ()), {}
    for name, steps in STEPS.items():
        with progress_bar(f"Training {name}", 1000) as bar:
            networks[name] = train_network(name, clips, steps, seed, lambda k: bar(round(1000 * k)))
    general_model(networks, clips, seed).save(out)
    typer.echo(f"Saved to {out}")


typer.run(main)

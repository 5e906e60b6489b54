"""The `limbwise` command."""

import sys

import typer

from python_backend.core.errors import LimbwiseError

app = typer.Typer(
    help="Limb rehabilitation in virtual reality. Start with: limbwise demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    try:
        app()
    except LimbwiseError as error:
        print(error, file=sys.stderr)
        sys.exit(1)

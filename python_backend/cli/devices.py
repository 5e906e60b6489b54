"""`limbwise devices`."""

from typing import Annotated

import typer


def devices(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show what is connected, at what rate, and what to fix."""
    import msgspec

    from python_backend.sensors.survey import survey

    statuses = survey()
    if as_json:
        typer.echo(msgspec.json.encode({"devices": statuses}))
        return
    for status in statuses:
        state = f"connected, {status.rate_hz} Hz" if status.rate_hz else "found"
        state = state if status.connected else "not connected"
        typer.echo(f"{status.name}: {state}{'' if status.fixes else ', ready'}")
        for fix in status.fixes:
            typer.echo(f"  - {fix}")

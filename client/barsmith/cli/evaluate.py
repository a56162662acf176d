"""`barsmith evaluate`."""

from typing import Annotated

import typer

from barsmith.cli.options import Json, Server, connect
from barsmith.cli.output import print_json, print_table

app = typer.Typer()


@app.command()
def evaluate(
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="Lyric files; - is standard input.")],
    as_json: Json = False,
    server: Server = None,
) -> None:
    """Gives the rhyme metrics of each file, averaged over its verses."""
    reports = []
    with connect(server) as client:
        for file in files:
            result = client.evaluate(file)
            reports.append({field.name: getattr(result, field.name) for field in result.DESCRIPTOR.fields})
            if as_json:
                print_json({"file": file, **reports[-1]})
    if not as_json:
        print_table(("", *files), ((name, *(_shown(report[name]) for report in reports)) for name in reports[0]))


def _shown(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else f"{value:.3f}"

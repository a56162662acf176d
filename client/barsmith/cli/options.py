"""The options that every command takes."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from barsmith.client import Client

Server = Annotated[
    str | None,
    typer.Option("--server", metavar="HOST:PORT", help="Use running services instead of the embedded ones."),
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]


def connect(server: str | None) -> "Client":
    # Imported late, like everything that `--help` does not need.
    from barsmith.client import Client

    return Client(server)

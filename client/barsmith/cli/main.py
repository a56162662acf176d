"""The `barsmith` command."""

import io
import os
import sys
from typing import Annotated

import typer

from barsmith.cli import corpus, evaluate, generate, models, rhyme, serve
from barsmith.cli.output import print_note, print_text

app = typer.Typer(
    help="Writes and analyses rap verses.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(generate.app)
app.add_typer(rhyme.app)
app.add_typer(evaluate.app)
app.add_typer(serve.app)
app.add_typer(corpus.app, name="corpus")
app.add_typer(models.train_app, name="train")
app.add_typer(models.app, name="models")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print_text(f"barsmith {version('barsmith')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # gRPC would log what the error message already says
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has accents
    try:
        app(prog_name="barsmith")
    except Exception as error:
        from barsmith.common.errors import BarsmithError

        if isinstance(error, OSError) and error.strerror:
            print_note(f"barsmith: {error.filename or 'error'}: {error.strerror}")
        elif isinstance(error, BarsmithError):
            print_note(f"barsmith: {error}")
        else:
            raise
        sys.exit(1)

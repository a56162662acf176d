"""`barsmith train` and `barsmith models`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from barsmith.cli.options import Json, Server, connect
from barsmith.cli.output import print_json, print_note, print_table, print_text, progress_display
from barsmith.common.files import replacing

if TYPE_CHECKING:
    from barsmith.v1.lm_pb2 import Model

train_app = typer.Typer(help="Trains a model on a corpus.", no_args_is_help=True)
app = typer.Typer(help="Lists, shows, downloads, exports and removes models.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The model's name.")]


@train_app.command()
def ngram(
    corpus: Annotated[str, typer.Option("--corpus", metavar="NAME", help="The corpus to learn from.")],
    name: Annotated[str, typer.Option("--name", metavar="MODEL", help="The name to store the model under.")],
    order: Annotated[int, typer.Option(metavar="N", help="From 2 to 9.")] = 6,
    artist: Annotated[str, typer.Option(metavar="NAME", help="Learn from this artist's verses only.")] = "",
    rhyming_couplets: Annotated[
        bool, typer.Option("--rhyming-couplets", help="Learn only from adjacent lines that rhyme.")
    ] = False,
    as_json: Json = False,
    server: Server = None,
) -> None:
    """A Kneser-Ney n-gram model that writes each line right to left."""
    with connect(server) as client, progress_display() as progress:
        model = client.models.train_ngram(
            name,
            corpus=corpus,
            order=order,
            artist=artist,
            rhyming_couplets=rhyming_couplets,
            on_progress=progress,
        )
    _show(model, as_json)
    print_note(f"Write with it: barsmith generate --model {model.name}")


@app.callback(invoke_without_command=True)
def list_by_default(context: typer.Context, as_json: Json = False, server: Server = None) -> None:
    if not context.invoked_subcommand:
        list_models(as_json, server)
    elif as_json or server:
        raise typer.BadParameter(f"give --json and --server after {context.invoked_subcommand!r}")


@app.command("list")
def list_models(as_json: Json = False, server: Server = None) -> None:
    """Lists the models."""
    with connect(server) as client:
        models = list(client.models.list())
    if as_json:
        for model in models:
            print_json(_facts(model))
        return
    print_table(
        ("name", "kind", "version", "size", "source"),
        ((m.name, m.kind, m.version or "not downloaded", _megabytes(m), m.source) for m in models),
    )


@app.command()
def show(name: Name, as_json: Json = False, server: Server = None) -> None:
    """Describes a model."""
    with connect(server) as client:
        _show(client.models.get(name), as_json)


@app.command()
def download(as_json: Json = False, server: Server = None) -> None:
    """Downloads and prepares the default model now, to work offline later."""
    with connect(server) as client, progress_display() as progress:
        model = client.models.load(on_progress=progress)
    _show(model, as_json)


@app.command()
def export(
    name: Name,
    file: Annotated[Path, typer.Argument(metavar="[FILE]", help="Where to write; - is standard output.")] = Path("-"),
    as_json: Json = False,
    server: Server = None,
) -> None:
    """Writes an n-gram model as an ARPA file."""
    if str(file) == "-" and as_json:
        raise typer.BadParameter("--json needs a FILE to write the model to")
    with connect(server) as client:
        pieces = client.models.export_arpa(name)
        if str(file) == "-":
            sys.stdout.buffer.writelines(pieces)
            return
        with replacing(file) as draft, draft.open("wb") as output:
            output.writelines(pieces)
    if as_json:
        print_json({"name": name, "file": str(file)})


@app.command()
def remove(name: Name, as_json: Json = False, server: Server = None) -> None:
    """Removes every version of a model."""
    with connect(server) as client:
        client.models.remove(name)
    if as_json:
        print_json({"name": name, "removed": True})
    else:
        print_note(f"Removed the model {name}.")


def _show(model: "Model", as_json: bool) -> None:
    facts = _facts(model)
    if as_json:
        print_json(facts)
        return
    for key, value in (facts | facts.pop("settings")).items():
        if value and key != "settings":
            print_text(f"{key.replace('_', ' '):16}{f'{value:,}' if isinstance(value, int) else value}")


def _facts(model: "Model") -> dict[str, Any]:
    from barsmith.v1.lm_pb2 import Direction, Unit

    return {
        "name": model.name,
        "version": model.version,
        "kind": model.kind,
        "unit": Unit.Name(model.unit).removeprefix("UNIT_").lower(),
        "direction": Direction.Name(model.direction).removeprefix("DIRECTION_").lower().replace("_", "-"),
        "vocabulary_size": model.vocabulary_size,
        "source": model.source,
        "size_bytes": model.size_bytes,
        "created": model.created,
        "settings": dict(sorted(model.settings.items())),
    }


def _megabytes(model: "Model") -> str:
    return f"{model.size_bytes / 1e6:,.1f} MB" if model.version else ""

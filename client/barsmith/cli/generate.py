"""`barsmith generate`."""

from typing import TYPE_CHECKING, Annotated, Any, cast

import typer

from barsmith.cli.options import Json, Server, connect
from barsmith.cli.output import print_json, print_note, print_text, progress_display

if TYPE_CHECKING:
    from barsmith.v1.generator_pb2 import WrittenLine, WrittenVerse

app = typer.Typer()


@app.command()
def generate(
    topic: Annotated[str, typer.Option(metavar="TEXT", help="What the verse is about.")] = "",
    model: Annotated[str, typer.Option(metavar="NAME", help="A trained model, or the pretrained one.")] = "default",
    lines: Annotated[int, typer.Option(metavar="N", help="Lines in a verse, up to 256.")] = 16,
    scheme: Annotated[
        str,
        typer.Option(metavar="LETTERS", help="Repeats with new sounds to fill the lines; X is a free line."),
    ] = "AABB",
    syllables: Annotated[str, typer.Option(metavar="N|N-M", help="Syllables in a line, up to 64.")] = "10-14",
    rhyme: Annotated[str, typer.Option(metavar="KIND", help="perfect, slant or assonance.")] = "slant",
    explicit: Annotated[bool, typer.Option("--explicit", help="Allow swearing.")] = False,
    unfiltered: Annotated[bool, typer.Option("--unfiltered", help="Allow swearing and slurs.")] = False,
    count: Annotated[int, typer.Option(metavar="N", help="Verses to write, up to 10,000.")] = 1,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Repeats a verse. Random by default.")] = None,
    as_json: Json = False,
    server: Server = None,
) -> None:
    """Writes verses."""
    with connect(server) as client, progress_display() as progress:

        def show_line(line: "WrittenLine") -> None:
            progress.clear()
            print_text(line.text)

        verses = client.generate(
            topic,
            model=model,
            lines=lines,
            scheme=scheme,
            syllables=syllables,
            rhyme=cast(Any, rhyme),
            count=count,
            seed=seed,
            explicit=explicit,
            unfiltered=unfiltered,
            on_line=None if as_json else show_line,
            on_progress=progress,
        )
        for number, verse in enumerate(verses, 1):
            progress.clear()
            if as_json:
                print_json(_as_json(verse))
                continue
            print_note(f"(seed {verse.seed}, model {verse.model})")
            if number < count:
                print_text()


def _as_json(verse: "WrittenVerse") -> dict[str, Any]:
    return {
        "lines": [
            {"text": line.text, "words": [{"text": word.text, "phones": word.phones} for word in line.words]}
            for line in verse.lines
        ],
        "seed": verse.seed,
        "model": verse.model,
        "model_version": verse.model_version,
        "checked_for_copying": verse.checked_for_copying,
    }

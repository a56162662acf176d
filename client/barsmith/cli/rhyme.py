"""`barsmith analyze`, `rhymes` and `pronounce`."""

import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from barsmith.cli.options import Json, Server, connect
from barsmith.cli.output import print_json, print_note, print_table, print_text

if TYPE_CHECKING:
    from barsmith.client.corpora import Upload

app = typer.Typer()


@app.command()
def analyze(
    file: Annotated[str, typer.Argument(help="Lyrics, with blank lines between verses; - is standard input.")],
    html: Annotated[Path | None, typer.Option(metavar="OUT", help="Write a self-contained page.")] = None,
    stress: Annotated[bool, typer.Option("--stress", help="Mark each syllable: 1 stressed, 0 not.")] = False,
    color: Annotated[
        bool | None,
        typer.Option("--color/--no-color", help="By default, colour goes to a terminal unless NO_COLOR is set."),
    ] = None,
    json: Json = False,
    server: Server = None,
) -> None:
    """Shows the rhymes, stress and metrics of verses."""
    from barsmith.cli import rhyme_terminal, rhyme_view
    from barsmith.common.errors import invalid

    upload = _read(file)
    if html and file != "-" and html.exists() and html.samefile(file):
        raise invalid("--html", f"would overwrite {file}, the lyrics themselves")
    with connect(server) as client:
        parsed = list(client.corpora.parse(upload))
        verses = list(map(rhyme_view.Verse, parsed, client.rhyme.analyze(parsed)))
    if not any(verse.analysis.syllable_families for verse in verses):
        print_note(f"{upload.name} has no English lyrics: only words in the Latin alphabet can be said.")
    if html:
        from barsmith.cli.rhyme_page import write_page

        write_page(html, verses, "Lyrics" if file == "-" else Path(file).name)
        print_note(f"Wrote {html}")
    if json:
        for verse in verses:
            print_json(verse.as_json())
    elif not html:
        rhyme_terminal.show(verses, color=color, stress=stress)


@app.command()
def rhymes(
    text: Annotated[list[str], typer.Argument(help="A word or a phrase.")],
    kind: Annotated[
        list[str] | None, typer.Option("--kind", metavar="KIND", help="perfect, slant or assonance. Repeatable.")
    ] = None,
    form: Annotated[Literal["any", "word", "phrase"], typer.Option(help="Single words, or phrases.")] = "any",
    syllables: Annotated[str, typer.Option(metavar="N[-M]", help="The length of a result.")] = "",
    stress: Annotated[
        str, typer.Option(metavar="PATTERN", help="A mark per syllable: 1 stressed, 0 not, x either.")
    ] = "",
    about: Annotated[str, typer.Option(metavar="WORD", help="Put results close to this in meaning first.")] = "",
    explicit: Annotated[bool, typer.Option("--explicit/--clean", help="Allow swearing, or not.")] = False,
    unfiltered: Annotated[bool, typer.Option("--unfiltered", help="Allow swearing and slurs.")] = False,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="Results a page.")] = 30,
    page: Annotated[int, typer.Option(min=1, max=100_000)] = 1,
    json: Json = False,
    server: Server = None,
) -> None:
    """Finds words and phrases that rhyme."""
    from barsmith.common.errors import invalid
    from barsmith.v1.rhyme_pb2 import MatchKind

    length = re.fullmatch(r"(?:([1-9]\d?)(?:\s*[-–]\s*([1-9]\d?))?)?", syllables.strip())
    if not length:
        raise invalid("--syllables", f"must be a number or a range, such as 2 or 2-3, not {syllables!r}")
    with connect(server) as client:
        found = client.rhyme.find(
            " ".join(text),
            kinds=kind or (),
            form=form,
            syllables=(int(length[1] or 0), int(length[2] or length[1] or 0)),
            stress=stress,
            explicit=explicit,
            unfiltered=unfiltered,
            about=about,
            page_size=limit,
            page_token=str((page - 1) * limit),
        )
    results = [
        {
            "text": match.text,
            "kind": MatchKind.Name(match.kind).removeprefix("MATCH_KIND_").lower(),
            "score": round(match.score, 3),
            "syllables": match.syllables,
            "rhyming_syllables": match.rhyming_syllables,
            "stress": match.stress,
            "phones": match.phones,
        }
        for match in found.matches
    ]
    if found.guessed:
        print_note(f"Guessed the sounds: {found.phones}. Correct them with `barsmith pronounce WORD --set PHONES`.")
    if json:
        for result in results:
            print_json(result)
    elif results:
        rows = ([row["text"], row["kind"], row["stress"], f"{row['score']:.2f}"] for row in results)
        print_table(["RHYME", "KIND", "STRESS", "SCORE"], rows)
    if not results:
        print_note(f"There are only {found.total:,} results." if found.total else "No rhyme was found.")
    elif found.next_page_token and not json:
        print_note(f"{found.total:,} in all; --page {page + 1} has more.")


@app.command()
def pronounce(
    words: Annotated[list[str] | None, typer.Argument(metavar="WORD...")] = None,
    phones: Annotated[
        str | None, typer.Option("--set", metavar="PHONES", help='Keep your own for one word: "T R AY1 N AH0".')
    ] = None,
    unset: Annotated[bool, typer.Option("--unset", help="Forget your own pronunciation of the words.")] = False,
    saved: Annotated[bool, typer.Option("--saved", help="Show all of your own pronunciations.")] = False,
    json: Json = False,
    server: Server = None,
) -> None:
    """Shows how words are said, and which source answered."""
    from barsmith.cli.rhyme_view import SOURCES
    from barsmith.common.errors import invalid

    words = [word for text in words or () for word in text.split()]
    if not words and not saved:
        raise invalid("WORD", "give at least one word, or --saved")
    if phones is not None and (len(words) != 1 or unset):
        raise invalid("--set", "takes exactly one word, and cannot go with --unset")
    with connect(server) as client:
        if phones is not None:
            client.rhyme.set_pronunciation(words[0], phones)
        for word in words if unset else ():
            client.rhyme.forget_pronunciation(word)
        answers = client.rhyme.pronounce(*words, *(own.word for own in client.rhyme.overrides() if saved))
    if json:
        for said in answers:
            fields = {"word": said.word, "pronunciations": list(said.pronunciations)}
            print_json(fields | {"source": SOURCES[said.source], "stress": said.stress})
    elif answers:
        rows = (
            [said.word, SOURCES[said.source], " | ".join(said.pronunciations) or "cannot be said in English"]
            for said in answers
        )
        print_table(["WORD", "SOURCE", "PRONUNCIATIONS"], rows)
    else:
        print_text("You have saved no pronunciations.")


def _read(file: str) -> "Upload":
    from barsmith.client.corpora import Upload
    from barsmith.client.rhyme import MAX_ANALYSIS_BYTES
    from barsmith.common.errors import invalid

    name = "standard input" if file == "-" else file
    with sys.stdin.buffer if file == "-" else Path(file).open("rb") as stream:
        content = stream.read(MAX_ANALYSIS_BYTES + 1)
    if len(content) > MAX_ANALYSIS_BYTES:
        raise invalid(name, "is over 5 MB, the most that can be analysed at once; `barsmith evaluate` takes more")
    return Upload(name, content)

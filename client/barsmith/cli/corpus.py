"""`barsmith corpus`."""

import os
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from barsmith.cli import corpus_export, corpus_report
from barsmith.cli.corpus_report import as_json, counted
from barsmith.cli.options import Json, Server, connect
from barsmith.cli.output import print_json, print_note, print_table, print_text, progress_display

if TYPE_CHECKING:
    from barsmith.v1.corpus_pb2 import FileReport

app = typer.Typer(help="Reads lyrics into corpora, and manages them.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The corpus.")]
Version = Annotated[str, typer.Option(help="An earlier version, instead of the latest.", show_default=False)]
Artist = Annotated[str, typer.Option(help="Only this performer's verses.", show_default=False)]


class Origin(StrEnum):
    typed = "typed"
    scraped = "scraped"


class Format(StrEnum):
    jsonl = "jsonl"
    csv = "csv"


def _column(holds: str) -> Any:
    return typer.Option(metavar="NAME", help=f"The column or key that holds the {holds}.", show_default=False)


@app.command()
def add(
    name: Name,
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Files, folders, or -.")] = None,
    artist: Annotated[list[str] | None, typer.Option(help="Read only this artist's songs. Repeatable.")] = None,
    where: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=VALUE", help="Read only such rows. Repeatable.")
    ] = None,
    by: Annotated[
        str, typer.Option(metavar="ARTIST", help="The artist of songs that name none.", show_default=False)
    ] = "",
    lyrics_column: Annotated[str, _column("lyrics")] = "",
    artist_column: Annotated[str, _column("artist")] = "",
    title_column: Annotated[str, _column("title")] = "",
    origin: Annotated[
        Origin | None,
        typer.Option(help="Typed songs skip the title and line-length rules. By default, judged."),
    ] = None,
    preset: Annotated[
        str, typer.Option(metavar="default|thesis", help="Resets every setting.", show_default=False)
    ] = "",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="RULE=VALUE", help="A number, on or off; see `corpus show`. Repeatable."),
    ] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of the splits.")] = None,
    server: Server = None,
    json: Json = False,
) -> None:
    """Reads text, LRC, OHHLA, JSON, JSON Lines, CSV and TSV files into a corpus, and says what it dropped."""
    from barsmith.client.connection import build
    from barsmith.common.errors import invalid
    from barsmith.v1 import corpus_pb2 as pb

    chosen = dict(_pairs("--set", settings)) | ({} if seed is None else {"seed": str(seed)})
    if not (paths or chosen or preset):
        raise invalid("PATH", "name a file or a folder to read, or - for standard input")
    filters: dict[str, list[str]] = {"artist": artist} if artist else {}
    for column, value in _pairs("--where", where):
        filters.setdefault(column.lower(), []).append(value)
    options = build(
        pb.ReadOptions,
        lyrics_column=lyrics_column,
        artist_column=artist_column,
        title_column=title_column,
        filters=[build(pb.RowFilter, column=column, values=values) for column, values in filters.items()],
        default_artist=by,
        origin=pb.Origin.Value(f"ORIGIN_{(origin or 'unspecified').upper()}"),
    )
    _add_and_report(name, paths or [], server, json, options=options, preset=preset, settings=chosen)


def _add_and_report(name: str, sources: list[str], server: str | None, json: bool, **how: Any) -> None:
    """Fails, after storing the rest, if a file that the user named was refused."""
    files: list[FileReport] = []
    try:
        with connect(server) as client, progress_display() as progress:
            result = client.corpora.add(name, *sources, on_progress=progress, on_file=files.append, **how)
    finally:
        for file in files:
            if file.refusal and len(files) > 1:  # a lone file's refusal is the error's own message
                print_note(f"skipped {file.name}: {file.refusal}")
            if file.bad_rows:
                print_note(f"skipped {counted(file.bad_rows, 'row')} of {file.name}: {file.first_bad_row}")
    if json:
        print_json(as_json(result.corpus) | as_json(result) | {"files": list(map(as_json, files))})
    else:
        left_out = sum(file.filtered_out for file in files)
        added = f"Added {counted(result.new_songs, 'song')}" if result.changed else "Nothing new"
        print_text(f"{added}; the filters left out {left_out:,}." if left_out else f"{added}.")
        corpus_report.print_summary(result.corpus)
        if result.changed:
            corpus_report.print_funnel(result.report, every_rule=False)
    if not result.corpus.verses:
        print_note(f"No verse is left: `barsmith corpus show {name}` has examples of what each rule dropped.")
    named = {str(Path(source)) for source in sources}
    if any(file.refusal and file.name in named for file in files):
        raise typer.Exit(1)


@app.command("list")
def list_corpora(server: Server = None, json: Json = False) -> None:
    """Lists the corpora."""
    with connect(server) as client:
        corpora = list(client.corpora.list())
    if json:
        for corpus in corpora:
            print_json(as_json(corpus))
        return
    print_table(
        ("Name", "Songs", "Verses", "Words", "Version"),
        [(c.name, f"{c.songs:,}", f"{c.verses:,}", f"{c.words:,}", c.version or "(unreadable)") for c in corpora],
    )


@app.command()
def show(
    name: Name,
    version: Version = "",
    all_artists: Annotated[bool, typer.Option("--all-artists", help="List up to 1,000, not 30.")] = False,
    server: Server = None,
    json: Json = False,
) -> None:
    """Shows what each rule dropped, with examples; the verses per artist; and the shape of each split."""
    with connect(server) as client:
        described = client.corpora.get(name, version=version)
    if json:
        print_json(as_json(described.corpus) | as_json(described.report))
        return
    corpus_report.print_summary(described.corpus)
    corpus_report.print_funnel(described.report, every_rule=True)
    corpus_report.print_examples(described.report)
    corpus_report.print_artists(described.report, every_artist=all_artists)
    corpus_report.print_splits(described.report)


@app.command()
def export(
    name: Name,
    split: Annotated[
        str, typer.Option(metavar="train|validation|test", help="By default, all.", show_default=False)
    ] = "",
    artist: Artist = "",
    version: Version = "",
    format: Annotated[Format | None, typer.Option(help="By default jsonl, unless --output ends in .csv.")] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="By default, standard output.")] = None,
    server: Server = None,
    json: Json = False,
) -> None:
    """Writes the verses as JSON Lines, or as CSV with the columns artist, track and lyrics."""
    if json and format == Format.csv:
        raise typer.BadParameter("--json and --format csv ask for different things")
    is_csv = format == Format.csv or (not format and not json and output and output.suffix.lower() == ".csv")
    with connect(server) as client:
        verses = client.corpora.verses(name, split=split, artist=artist, version=version)
        first = list(islice(verses, 1))  # a wrong name must fail before anything is written
        with corpus_export.destination(output) as file:
            (corpus_export.write_csv if is_csv else corpus_export.write_json_lines)(chain(first, verses), file)


@app.command()
def remove(name: Name, server: Server = None, json: Json = False) -> None:
    """Removes every version of a corpus. Models trained on it go on working."""
    with connect(server) as client:
        client.corpora.remove(name)
    print_json({"removed": name}) if json else print_text(f"Removed {name}.")


@app.command()
def originality(
    name: Name,
    paths: Annotated[list[str], typer.Argument(metavar="FILE...", help="Files, folders, or -.")],
    artist: Artist = "",
    version: Version = "",
    server: Server = None,
    json: Json = False,
) -> None:
    """Says how much of each verse in the files is in the corpus's training split, and from which song."""
    with connect(server) as client:
        verses = list(client.corpora.parse(*paths))
        texts = ("\n".join(line.normalised for line in verse.lines) for verse in verses)
        results = list(client.corpora.originality(name, texts, artist=artist, version=version))
    rows = []
    for verse, result in zip(verses, results, strict=True):
        first_line = next((line.text for line in verse.lines if not line.is_heading), "")
        if json:
            print_json({"file": verse.file, "first_line": first_line} | as_json(result))
        run = result.longest_run
        copied = f'{run.words} words, "{run.text[:60]}" ({run.artist}, {run.title})' if run.words else "none"
        rows.append((first_line[:40], f"{result.copied_share:.0%}", copied))
    if not json:
        print_table(("Verse", "Trigrams copied", "Longest copied run"), rows)


@app.command("fetch-genius")
def fetch_genius(
    artist: Annotated[str, typer.Argument(help="The artist's name on Genius.")],
    name: Annotated[
        str, typer.Option("--corpus", "--name", help="By default, named for the artist.", show_default=False)
    ] = "",
    max_songs: Annotated[int, typer.Option(min=0, help="The most popular N; 0 for all.")] = 0,
    features: Annotated[bool, typer.Option("--features", help="Also songs on which they are a guest.")] = False,
    save: Annotated[Path | None, typer.Option(help="The JSON Lines file to fetch into and resume from.")] = None,
    pause: Annotated[float, typer.Option(min=0, max=600, help="Seconds between requests.")] = 0.5,
    genius_url: Annotated[str, typer.Option(help="A stand-in for the site.", show_default=False)] = "",
    server: Server = None,
    json: Json = False,
) -> None:
    """Fetches an artist's songs into a corpus, with the token in GENIUS_ACCESS_TOKEN.

    Genius's terms forbid scraping its pages, which is the only way to get lyrics from it.
    """
    import platformdirs

    from barsmith.client.corpus_genius import Genius
    from barsmith.common.errors import NotFound
    from barsmith.common.store import check_name
    from barsmith.common.text import split_words
    from barsmith.v1.corpus_pb2 import ORIGIN_SCRAPED, ReadOptions

    name = check_name(name or "-".join(split_words(artist)).replace("'", "")[:64], "--corpus")
    genius = Genius(os.environ.get("GENIUS_ACCESS_TOKEN", "").strip(), stand_in=genius_url, pause=pause)
    found = genius.find_artist(artist)
    file = save or platformdirs.user_cache_path("barsmith") / "genius" / f"{found.id:d}.jsonl"
    print_note(f"Saving songs to {file}")
    with progress_display() as progress:
        missing = genius.fetch(found, file, limit=max_songs, features=features, on_progress=progress)
    if not file.stat().st_size:
        raise NotFound(f"Genius has no lyrics by {found.name}")
    if missing:
        print_note(f"skipped {counted(missing, 'song')} with no lyrics")
    _add_and_report(name, [str(file)], server, json, options=ReadOptions(origin=ORIGIN_SCRAPED))


def _pairs(option: str, given: list[str] | None) -> list[tuple[str, str]]:
    pairs = [text.partition("=") for text in given or ()]
    for key, equals, _ in pairs:
        if not (key and equals):
            raise typer.BadParameter(f"{key + equals!r} is not of the form NAME=VALUE", param_hint=option)
    return [(key.strip(), value.strip()) for key, _, value in pairs]

"""Printing what a corpus holds and what cleaning did."""

from typing import TYPE_CHECKING, Any

from barsmith.cli.output import print_table, print_text

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from barsmith.v1.corpus_pb2 import Corpus, CorpusReport, Spread

_ARTISTS_SHOWN = 30
_STATISTICS = (
    "lines_per_verse",
    "words_per_verse",
    "words_per_line",
    "characters_per_line",
    "verses_per_artist",
)


def as_json(message: "Message") -> dict[str, Any]:
    from google.protobuf.json_format import MessageToDict

    return MessageToDict(message, always_print_fields_with_no_presence=True, preserving_proto_field_name=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def print_summary(corpus: "Corpus") -> None:
    sizes = f"{counted(corpus.verses, 'verse')}, {counted(corpus.lines, 'line')}, {counted(corpus.words, 'word')}"
    print_text(f"{corpus.name} (version {corpus.version}): {sizes}, from {counted(corpus.songs, 'song')}")


def print_funnel(report: "CorpusReport", *, every_rule: bool) -> None:
    rows = [
        (
            rule.name,
            report.settings[rule.name],
            f"{rule.dropped:,}",
            f"{rule.changed:,}",
            f"{rule.remaining:,}",
            rule.description,
        )
        for rule in report.funnel
        if every_rule or rule.dropped or rule.changed
    ]
    print_text()
    print_table(
        ("Rule", "Setting", "Dropped", "Changed", "Left", "Why"),
        [("(read)", "", "", "", f"{report.verses_read:,}", "verses and other sections"), *rows],
    )


def print_examples(report: "CorpusReport") -> None:
    for rule in report.funnel:
        if rule.examples:
            print_text(f"\nExamples of {rule.name}:")
        for example in rule.examples:
            song = ", ".join(filter(None, (example.artist, example.title)))
            text = " / ".join(example.text.split("\n"))
            print_text(f"  {song[:50]}: {text[:90]}{'...' * (len(text) > 90)}")


def print_artists(report: "CorpusReport", *, every_artist: bool) -> None:
    shown = report.artists[: None if every_artist else _ARTISTS_SHOWN]
    rows = [(each.artist or "(unnamed)", f"{each.verses:,}") for each in shown]
    if others := sum(split.verses for split in report.splits) - sum(each.verses for each in shown):
        rows.append(("(others)", f"{others:,}"))
    print_text()
    print_table(("Artist", "Verses"), rows)


def print_splits(report: "CorpusReport") -> None:
    def shown(spread: "Spread") -> str:
        return f"{spread.mean:.2f} ({spread.deviation:.2f})"

    rows = [
        [name.replace("_", " ").capitalize(), *(shown(getattr(split, name)) for split in report.splits)]
        for name in _STATISTICS
    ]
    print_text()
    print_table(
        ("Mean (deviation)", "Train", "Validation", "Test"),
        [["Verses", *(f"{split.verses:,}" for split in report.splits)], *rows],
    )

"""A corpus described: the funnel, and the thesis's tables 3.1 and 3.2."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from barsmith.corpus.cleaning import Cleaner
from barsmith.corpus.contents import StoredVerse
from barsmith.corpus.settings import RULES, Settings, as_text
from barsmith.v1 import corpus_pb2 as pb

_ARTISTS = 1000


def describe(cleaner: Cleaner, verses: Sequence[StoredVerse], settings: Settings) -> pb.GetCorpusResponse:
    """Without the corpus's name, version and date."""
    artists = Counter(verse.artist for verse in verses).most_common(_ARTISTS)
    lines, words, _ = _sizes(verses).sum(axis=1).tolist()
    return pb.GetCorpusResponse(
        corpus=pb.Corpus(songs=cleaner.songs, verses=len(verses), lines=lines, words=words),
        report=pb.CorpusReport(
            settings={name: as_text(name, value) for name, value in settings.items()},
            verses_read=cleaner.verses_read,
            funnel=_funnel(cleaner, settings),
            artists=[pb.ArtistCount(artist=artist, verses=count) for artist, count in artists],
            splits=[
                _statistics(split, [verse for verse in verses if verse.split == split])
                for split in (pb.SPLIT_TRAIN, pb.SPLIT_VALIDATION, pb.SPLIT_TEST)
            ],
        ),
    )


def _funnel(cleaner: Cleaner, settings: Settings) -> Iterator[pb.RuleReport]:
    remaining = cleaner.verses_read
    for name, tally in cleaner.funnel.items():
        remaining += tally.added - tally.dropped
        yield pb.RuleReport(
            name=name,
            description=RULES[name].description.format(as_text(name, settings[name] or RULES[name].default)),
            dropped=tally.dropped,
            changed=tally.changed,
            remaining=remaining,
            examples=[pb.RuleExample(artist=who, title=title, text=text) for _, who, title, text in tally.examples],
        )


def _sizes(verses: Sequence[StoredVerse]) -> np.ndarray[tuple[int, ...], np.dtype[np.int64]]:
    """Rows of lines, words and characters."""
    counts = [(verse.text.count("\n"), verse.text.count(" "), len(verse.text)) for verse in verses]
    breaks, spaces, characters = np.array(counts, np.int64).reshape(-1, 3).T
    return np.stack([breaks + 1, breaks + spaces + 1, characters - breaks])


def _statistics(split: "pb.Split.ValueType", verses: Sequence[StoredVerse]) -> pb.SplitStatistics:
    if not verses:
        return pb.SplitStatistics(split=split)
    lines, words, characters = _sizes(verses)
    return pb.SplitStatistics(
        split=split,
        verses=len(verses),
        lines_per_verse=_spread(lines),
        words_per_verse=_spread(words),
        words_per_line=_spread(words / lines),
        characters_per_line=_spread(characters / lines),
        verses_per_artist=_spread(list(Counter(verse.artist for verse in verses).values())),
    )


def _spread(values: ArrayLike) -> pb.Spread:
    return pb.Spread(mean=round(np.asarray(values).mean(), 4), deviation=round(np.asarray(values).std(), 4))

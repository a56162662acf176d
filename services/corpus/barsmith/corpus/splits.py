"""Dealing verses into training, validation and test splits (thesis 3.1.3)."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import groupby

from barsmith.corpus.contents import StoredVerse
from barsmith.corpus.rules import Verse
from barsmith.corpus.settings import Settings
from barsmith.corpus.song import name_key

TRAIN, VALIDATION, TEST = 1, 2, 3
# No song has this many verses: it is a file of songs with nothing to tell them apart, and is dealt in parts.
_VERSES_OF_A_COLLECTION, _VERSES_OF_A_PART = 40, 10


class _Families:
    """Disjoint sets of songs."""

    def __init__(self, pairs: Iterable[tuple[int, int]]) -> None:
        self._parent: dict[int, int] = {}
        for a, b in pairs:
            self.join(a, b)

    def join(self, a: int, b: int) -> None:
        first, second = sorted((self.of(a), self.of(b)))
        self._parent[second] = first

    def of(self, song: int) -> int:
        while (parent := self._parent.get(song, song)) != song:
            self._parent[song] = self._parent.get(parent, parent)
            song = parent
        return song


class Earlier:
    """The splits of the previous version. Songs stay in them, or a model would be tested on what it saw."""

    def __init__(self, verses: Iterable[StoredVerse] = ()) -> None:
        self.by_song: dict[str, int] = {}
        self.by_text_hash: dict[int, int] = {}
        for verse in verses:
            self.by_song[verse.song] = self.by_text_hash[hash(verse.text)] = verse.split


def deal(
    verses: Sequence[Verse],
    fingerprints: Sequence[str],
    related: Iterable[tuple[int, int]],
    earlier: Earlier,
    settings: Settings,
) -> list[int]:
    """The split of each verse."""
    if settings["split-by-song"]:
        kept = {song: earlier.by_song[key] for song, key in enumerate(fingerprints) if key in earlier.by_song}
        hands = _by_song(verses, related, kept)
    else:
        hands = [(verse.artist, 0, [place]) for place, verse in enumerate(verses)]
    hands = [
        (artist, split or earlier.by_text_hash.get(hash(verses[places[0]].text), 0), places)
        for artist, split, places in hands
    ]

    def order(hand: tuple[str, int, list[int]]) -> tuple[bool, str, bytes]:
        artist, kept, places = hand
        return not kept, artist, blake2b(f"{settings['seed']}{verses[places[0]].text}".encode()).digest()

    shares = {VALIDATION: settings["validation"], TEST: settings["test"]}
    shares = {TRAIN: 1 - sum(shares.values())} | {split: share for split, share in shares.items() if share}
    hands_of = Counter(artist for artist, _, _ in hands)
    dealt: Counter[int] = Counter()
    trained_on: set[str] = set()
    splits = [TRAIN] * len(verses)
    # Going artist by artist, and always giving to the split that is furthest behind, stratifies by artist.
    for artist, split, places in sorted(hands, key=order):
        if not split and artist not in trained_on and hands_of[artist] > 1:
            split = TRAIN
        total = dealt.total() + len(places)
        split = split or max(shares, key=lambda each: shares[each] * total - dealt[each])
        dealt[split] += len(places)
        trained_on |= {artist} if split == TRAIN else set()
        for place in places:
            splits[place] = split
    return splits


def _by_song(
    verses: Sequence[Verse], related: Iterable[tuple[int, int]], earlier: Mapping[int, int]
) -> list[tuple[str, int, list[int]]]:
    """For each family of songs: its artist, the split that it must keep or 0, and its verses' places."""
    families = _Families(related)
    first_named: dict[tuple[str, str], int] = {}
    hands = []
    by_family: defaultdict[int, list[int]] = defaultdict(list)
    of_songs = {song: list(places) for song, places in groupby(range(len(verses)), lambda at: verses[at].song)}
    for song, places in list(of_songs.items()):
        source = verses[places[0]].source
        if len(places) > _VERSES_OF_A_COLLECTION:
            starts = range(0, len(of_songs.pop(song)), _VERSES_OF_A_PART)
            hands += [(name_key(source.artist), 0, places[at : at + _VERSES_OF_A_PART]) for at in starts]
        # "Night Bus (Live)" is "Night Bus".
        elif title := name_key(re.split(r" [(\[]| - (?=.*(?:Live|Remaster|Version))", source.title)[0]):
            families.join(song, first_named.setdefault((name_key(source.artist), title), song))
    for song, places in of_songs.items():
        by_family[families.of(song)] += places
    kept: dict[int, int] = {}
    for song, split in earlier.items():
        kept[families.of(song)] = min(split, kept.get(families.of(song), split))
    return hands + [
        (name_key(verses[places[0]].source.artist), kept.get(family, 0), places) for family, places in by_family.items()
    ]

"""The rhyme density of Malmi et al. (2016). Their tool reads eSpeak's sounds; this puts ours in those terms."""

import re
from functools import lru_cache

import numpy as np

from barsmith.rhyme.phones import CODE, CONSONANTS, PHONES, VOWEL, VOWELS, Sounds, encode, one_of
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.verses import Batch, bounds, ratio

_LOOK_BACK = 15
# A diphthong is two vowels, and a schwa is none.
_ESPEAK = dict(zip(VOWELS, re.findall(r"\w+", "o a V o aU ai e 3 ei i i oU oi U u"), strict=True))
_TO_ESPEAK = str.maketrans({CODE[p]: None if p == "AH0" else _ESPEAK.get(p[:2]) for p in PHONES})
_UNCOUNTED = encode(" ".join([*CONSONANTS, "AH0"]))
# Where eSpeak hears otherwise than CMUdict: about, car, here, little. { and } stand for vowels that ARPAbet lacks.
_DIFFERENCES = [
    (re.compile(f"^{re.escape(encode('AH0'))}"), encode("AE1")),
    (re.compile(re.escape(encode("AA1 R"))), "{"),
    (re.compile(f"{one_of(['IH1', 'IY1'])}{re.escape(encode('R'))}"), encode("IH1 ER0")),
    (re.compile(f"{re.escape(encode('AH0 L'))}(?!{VOWEL})"), "}"),
]


def density(batch: Batch) -> Array:
    heard = [*(_hear(reading.sounds) for reading in batch.tokens.readings), ("", 0)]
    is_reduced = batch.word["identity"] == hash("to")  # in running speech it has only a schwa
    reading = np.where(is_reduced, -1, batch.tokens.reading[batch.word_token])
    vowels = np.frombuffer("".join(np.array([own for own, _ in heard], object)[reading]).encode(), np.uint8)
    sizes = np.array([len(own) for own, _ in heard])[reading]
    counted = np.flatnonzero(sizes)
    end, verse = bounds(sizes)[1:][counted], batch.word_verse[counted]
    identity = np.array([key for _, key in heard])[reading[counted]]
    into_verse = end - (end - sizes[counted])[np.searchsorted(verse, verse)]
    closing = vowels[end - 1].astype(int) * 256 + vowels[np.maximum(end - 2, 0)]
    longest = np.zeros(len(counted), int)
    for back in range(1, _LOOK_BACK + 1):
        later = np.flatnonzero(closing[back:] == closing[:-back]) + back
        later = later[(verse[later] == verse[later - back]) & (identity[later] != identity[later - back])]
        # The two parts may not overlap, nor reach into the verse before.
        room = np.minimum(end[later] - end[later - back], into_verse[later - back])
        length = 2
        while len(later := later[fits := room >= length]):
            agree = vowels[end[later] - length] == vowels[end[later - back] - length]
            later, room = later[agree], room[fits][agree]
            longest[later] = np.maximum(longest[later], length)
            length += 1
    return ratio(batch.per_verse(verse, longest), batch.per_verse(verse))


@lru_cache(maxsize=1 << 16)
def _hear(sounds: Sounds) -> tuple[str, int]:
    """A word's vowels, and a key that is equal for words that are the same up to their last vowel."""
    for pattern, replacement in _DIFFERENCES:
        sounds = pattern.sub(replacement, sounds)
    return sounds.translate(_TO_ESPEAK).replace("ii", "i"), hash(sounds.rstrip(_UNCOUNTED))

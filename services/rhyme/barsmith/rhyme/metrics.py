"""The metrics of each verse of a batch. docs/metrics.md defines them."""

import numpy as np

from barsmith.rhyme import hirjee
from barsmith.rhyme.families import Rhymes
from barsmith.rhyme.phones import CODE, PHONES, VOWELS
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.sound_scores import SoundScores
from barsmith.rhyme.verses import Batch, bounds, ratio

_LOOK_BACK = 15
# The vowel letters of eSpeak that Malmi's tool compares, after its merges. A diphthong is two of them.
_ESPEAK = dict(zip(VOWELS, ["o", "a", "V", "o", "aU", "ai", "e", "3", "ei", "i", "i", "oU", "oi", "U", "u"], strict=True))
_MALMI_VOWELS = str.maketrans({CODE[p]: None if p == "AH0" else _ESPEAK.get(p[:2]) for p in PHONES})


def measure(batch: Batch, scores: SoundScores, rhymes: Rhymes) -> dict[str, Array]:
    """The fields of VerseMetrics and HirjeeStyle."""
    lines, words = batch.per_verse(batch.line_verse), batch.per_verse(batch.word_verse)
    syllables = batch.per_verse(batch.syllable_verse)
    is_rhyme = rhymes.family > 0
    word_rhymes = np.bincount(batch.syllable_word, is_rhyme) > 0
    return {
        "lines": lines,
        "words": words,
        "syllables": syllables,
        "couplet_rhyme": ratio(_couplets(batch, rhymes.scheme), lines),
        "internal_density": ratio(batch.per_verse(batch.syllable_verse, is_rhyme), syllables),
        "malmi_density": _malmi(batch),
        "rhyming_words": ratio(batch.per_verse(batch.word_verse, word_rhymes), words),
        "flow_irregularity": batch.deviation(np.diff(batch.line_word_bounds)),
        **hirjee.style(batch, scores, hirjee.find_rhymes(batch, scores)),
    }


def _couplets(batch: Batch, scheme: Array) -> Array:
    """A run of n adjacent lines that rhyme holds n // 2 couplets."""
    starts = np.flatnonzero(np.diff(scheme, prepend=-1) | np.diff(batch.line_verse, prepend=-1))
    run = np.diff(starts, append=len(scheme))
    return batch.per_verse(batch.line_verse[starts], run // 2 * (scheme[starts] > 0))


def _malmi(batch: Batch) -> Array:
    of_reading = np.array([r.sounds.translate(_MALMI_VOWELS) for r in batch.tokens.readings], object)
    of_word = of_reading[batch.tokens.reading[batch.word_token]]
    sizes = np.fromiter(map(len, of_word), int, len(of_word))
    vowels = np.frombuffer("".join(of_word).encode(), np.uint8)
    counted = np.flatnonzero(sizes)
    end, verse, identity = (
        bounds(sizes)[1:][counted],
        batch.word_verse[counted],
        batch.word["identity"][counted],
    )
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

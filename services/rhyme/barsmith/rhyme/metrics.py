"""The metrics of each verse of a batch. docs/metrics.md defines them."""

import numpy as np

from barsmith.rhyme import hirjee, malmi
from barsmith.rhyme.families import Rhymes
from barsmith.rhyme.shipped import Array
from barsmith.rhyme.verses import Batch, ratio


def measure(batch: Batch, rhymes: Rhymes) -> dict[str, Array]:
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
        "malmi_density": malmi.density(batch),
        "rhyming_words": ratio(batch.per_verse(batch.word_verse, word_rhymes), words),
        "flow_irregularity": batch.deviation(np.diff(batch.line_word_bounds)),
        **hirjee.style(batch),
    }


def _couplets(batch: Batch, scheme: Array) -> Array:
    """A run of n adjacent lines that rhyme holds n // 2 couplets."""
    starts = np.flatnonzero(np.diff(scheme, prepend=-1) | np.diff(batch.line_verse, prepend=-1))
    run = np.diff(starts, append=len(scheme))
    return batch.per_verse(batch.line_verse[starts], run // 2 * (scheme[starts] > 0))

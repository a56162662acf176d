"""Closed lists of words: function words, those that cannot end a phrase, and those with two readings."""

import re

from barsmith.rhyme.shipped import read_word_sets

_CLASSES = read_word_sets("word-classes.txt")
_FUNCTION, _DANGLING = _CLASSES["function"], _CLASSES["dangling"]
HETERONYMS, ABBREVIATIONS = _CLASSES["heteronym"], _CLASSES["abbreviation"]

_CONTRACTION = re.compile(r"(.+?)(n't|'(?:s|m|re|ve|ll|d))+")
_AUXILIARY_ENDINGS = ("'m", "'re", "'ve", "'ll", "'d")


def is_function_word(word: str) -> bool:
    if "'" in word:
        word = word.strip("'")
        if word not in _FUNCTION and (contraction := _CONTRACTION.fullmatch(word)):
            word = contraction[1]
    return word in _FUNCTION


def is_dangling(word: str) -> bool:
    if "'" not in word:
        return word in _DANGLING
    # Any 's wants a word after it, as a possessive or as "is"; so does the ' of a plural's possessive.
    return word.strip("'") in _DANGLING or word == "yo'" or word.endswith(("'s", "s'", *_AUXILIARY_ENDINGS))

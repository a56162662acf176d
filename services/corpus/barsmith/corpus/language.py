"""Whether a verse is in English.

A classifier alone calls slang Dutch, Tagalog or Afrikaans, and is slow. So it only judges the few verses
that have hardly any of the little words that English cannot do without, slang spellings included.
"""

import re
from functools import cache
from typing import Any

# Without those that other European languages use as much, such as a, i, in, me, no and on.
_LITTLE_WORDS = frozenset(
    """the tha and you your you're u ur i'm im i'll i'ma imma it it's its that that's dat this dis they dey
    them 'em my we with wit wid what when who why how not ain't aint don't dont can't won't got get gotta
    gonna gon gon' wanna tryna finna y'all up out like just know she her his him be been is of for from to
    but cause 'cause cuz if or all now yeah at have where there some one can go keep make see back
    """.split()  # noqa: SIM905
)
_ENOUGH_LITTLE_WORDS = 0.15
_FEWEST_WORDS_TO_JUDGE = 8
_SURE = 0.99
_OTHER_SCRIPT = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f\u02b0-\u02ff\u1e00-\u1eff]")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]*)?")


def is_english(text: str) -> bool:
    if not text.isascii() and 4 * len(_OTHER_SCRIPT.findall(text)) > len(text):
        return False
    text = text.lower().replace("’", "'")
    if _has_little_words(text.split()):
        return True
    words = list(dict.fromkeys(_WORD.findall(text)))  # a chant's one odd word must not count forty times
    if len(words) < _FEWEST_WORDS_TO_JUDGE or _has_little_words(_WORD.findall(text)):
        return True
    language, probability = _classifier().classify(" ".join(words))
    return bool(language == "en" or probability < _SURE)


def _has_little_words(words: list[str]) -> bool:
    return sum(map(_LITTLE_WORDS.__contains__, words)) >= _ENOUGH_LITTLE_WORDS * len(words)


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

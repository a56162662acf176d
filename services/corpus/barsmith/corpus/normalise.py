"""From a line as typed to a line as stored (thesis 3.1.4). Each step takes and gives whole texts."""

import re

from barsmith.common.text import plain_letters, split_words

_AD_LIB = re.compile(r"\([^()\n]*\)|\[[^\[\]\n]*\]|\{[^{}\n]*\}|(?<![\w*])\*+[a-z\"][^*\n]*\*+(?![\w*])")
_AD_LIB_OVER_LINES = re.compile(r"\((?:[^()\n]*\n){1,3}[^()\n]*\)|\{(?:[^{}\n]*\n){1,3}[^{}\n]*\}")
_REPEAT_MARK = re.compile(r"(?<!\S)(?:repeat )?(?:x ?\d|\dx) *$", re.MULTILINE)
_MIGHT_REPEAT = re.compile(r"x(?: ?\d|(?<=\dx))")
_DEEPEST_BRACKETS = 3


def without_ad_libs(text: str) -> str:
    """Keeps the line breaks."""
    for _ in range(_DEEPEST_BRACKETS):
        if not ("(" in text or "[" in text or "{" in text or "*" in text):
            break
        text = _AD_LIB.sub(" ", text)
    if "(" in text or "{" in text:
        text = _AD_LIB_OVER_LINES.sub(lambda aside: "\n" * aside[0].count("\n"), text)
    return _REPEAT_MARK.sub("", text) if _MIGHT_REPEAT.search(text) else text


def unstretched(text: str, run: int = 4) -> str:
    """`run` or more of one letter become one."""
    return re.sub("([a-z])" + r"\1" * (run - 1) + "+", r"\1", text)


def word_lines(text: str) -> list[str]:
    return [" ".join(split_words(line)) for line in text.split("\n")]


def normalised_lines(text: str) -> list[str]:
    """Every step, with its default setting. A line with no words becomes empty."""
    return word_lines(unstretched(without_ad_libs(plain_letters(text))))

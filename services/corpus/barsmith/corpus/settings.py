"""The settings of a corpus: one for each cleaning rule, and those of the splits. 0 is "off"."""

import difflib
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from barsmith.common.errors import invalid

Settings: TypeAlias = Mapping[str, float]


class Setting(NamedTuple):
    default: float
    description: str
    least: float = 1
    most: float = 1


RULES = {
    "titles": Setting(1, "a scraped title that names a remix, skit, interview, track list or the like"),
    "line-breaks": Setting(250, "lines of over {} characters on average", 40, 10_000),
    "sections": Setting(1, "headed as a chorus, intro, bridge or anything else that is not a verse"),
    "guests": Setting(0, "performed by someone other than the song's artist"),
    "language": Setting(1, "not in English"),
    "transliteration": Setting(1, "accents and other scripts become plain letters (off: the verse is dropped)"),
    "ad-libs": Setting(1, "words in brackets are removed"),
    "stretched-letters": Setting(4, "{} or more of one letter become one", 3, 100),
    "empty": Setting(1, "no line is left with {} or more words", 1, 20),
    "choruses": Setting(1, "sung more than once in the song, or starting with the word chorus"),
    "exact-duplicates": Setting(1, "the same words as another verse"),
    "long-verses": Setting(32, "over {} lines: split into equal parts", 4, 1000),
    "track-lists": Setting(0.5, "over {} of the lines are numbered, or are credits", 0.01, 0.99),
    "short-verses": Setting(4, "under {} lines, unless typed under a verse heading", 1, 1000),
    "repetitive": Setting(0.4, "distinct words are under {} of all words", 0.01, 0.99),
    "line-length": Setting(1, "scraped, with a mean line length in the top or bottom {}%", 0.01, 25),
    "uneven-lines": Setting(20, "scraped, with line lengths that deviate by over {} characters", 1, 1000),
    "near-duplicates": Setting(0.8, "over {} alike to another verse", 0.7, 0.99),
}
_SPLITS = {
    "seed": Setting(0, "the seed of the splits", 1, 2**32),
    "validation": Setting(0.1, "the share of verses for validation", 0.001, 0.4),
    "test": Setting(0.1, "the share of verses for testing", 0.001, 0.4),
    "split-by-song": Setting(1, "a song's verses stay in one split"),
}
SPLIT_SETTINGS = tuple(_SPLITS)
_ALL = RULES | _SPLITS
DEFAULTS: Settings = {name: float(setting.default) for name, setting in _ALL.items()}
_PRESETS = {"default": DEFAULTS, "thesis": {**DEFAULTS, "guests": 1.0, "split-by-song": 0.0}}
_WHOLE_NUMBERS = ("stretched-letters", "empty", "long-verses", "short-verses", "seed")


def changes(preset: str, given: Mapping[str, str]) -> Settings:
    """The checked settings that a request asks for."""
    if preset and preset not in _PRESETS:
        raise invalid("preset", f"must be {' or '.join(_PRESETS)}, not {preset[:40]!r}")
    return {**_PRESETS.get(preset, {}), **{name: _value(name, text) for name, text in given.items()}}


def as_text(name: str, value: float) -> str:
    if not value and name != "seed":
        return "off"
    return "on" if _ALL[name].least == _ALL[name].most else f"{value:.10g}"


def _value(name: str, text: str) -> float:
    if name not in _ALL:
        offered = difflib.get_close_matches(name[:40], _ALL) or _ALL
        raise invalid("settings", f"there is no setting {name[:40]!r}; try {', '.join(offered)}")
    default, _, least, most = _ALL[name]
    try:
        value = float({"off": 0, "on": default or least}.get(text.lower(), text))
    except ValueError:
        value = -1
    is_whole = name in _WHOLE_NUMBERS
    if value and not (least <= value <= most and (value.is_integer() or not is_whole)):
        number = f"a {'whole ' * is_whole}number from {least:.10g} to {most:.10g}"
        raise invalid("settings", f"{name} must be {'on' if least == most else number} or off, not {text[:40]!r}")
    return value

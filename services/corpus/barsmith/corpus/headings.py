"""Telling the lines that label a part of a song from the lines that are sung."""

import re
from functools import lru_cache
from typing import NamedTuple

from barsmith.corpus.song import name_key


class Heading(NamedTuple):
    section: str
    """Lower case; empty if the heading only names a performer."""
    performers: str


_SAME_AS = dict.fromkeys(["hook", "refrain", "refrein", "chours", "coro", "estribillo", "repeat"], "chorus")
_SAME_AS |= dict.fromkeys(["verso", "couplet", "strophe", "vers", "rap", "freestyle", "part", "v"], "verse")
_NUMBER = r"(?:#?\d{1,2}|\d[a-z]{2,4}|[ivx]{1,4}|one|two|thre+|four|five|six|seven|eight|nine|ten|uno|dos)\b"
_TIMES = (
    r"(?:[x×] ?\d{1,2}|\d{1,2} ?[x×]|\d times|twice|once|repeat(?:ed|s)?"
    r"|(?:until|till?|to) (?:end|fade)(?: out)?|w/ ?(?:minor )?(?:variations|ad.?libs))"
)
_BEFORE = r"(?:(?:repeat|1st|2nd|3rd|\dth|first|second|third|fourth|last|final|half|rap|spoken) )?"
_PLAIN = r"(?:(?:pre|post)[- ]?)?(?:chorus|hook)|verse|refrain|bridge|intro|outro|interlude"
# Lyrics too, unless they are in square brackets.
_RARE = r"break(?:down)?|skit|spoken|sample|instrumental|coda|ad[- ]?libs?|" + "|".join(_SAME_AS)
_LABEL = (
    rf"{_BEFORE}(?P<section>%s)(?:[ -]?(?!{_TIMES})(?P<number>{_NUMBER})|\b)"
    rf"(?: ?[/&+] ?(?:{_PLAIN})\b)?(?P<rest>.*)"
)
_PLAIN_LABEL = re.compile(_LABEL % rf"{_PLAIN}|repeat(?= (?:\d|{_TIMES}))|v(?=\d)", re.IGNORECASE)
_NOT_THE_START_OF_A_NAME = rf"(?! (?!{_NUMBER}|{_TIMES}|{_PLAIN}|word)(?-i:[A-Z]))"
_ANY_LABEL = re.compile(_LABEL % f"{_PLAIN}|(?:{_RARE}){_NOT_THE_START_OF_A_NAME}", re.IGNORECASE)
_REPEATS = re.compile(rf"\b{_TIMES}(?!\w)|\b\d+ bars\b", re.IGNORECASE)
_BRACKETED = re.compile(rf"\[([^\[\]]+)\][\s:(\[*-]*(?:{_TIMES}[\s)\]*]*){{0,2}}", re.IGNORECASE)
_DECORATION = " \t#*_=~<>(){}[]:.-–—"
_WORD = re.compile(r"[^\s,&+/()\[\]{}]+")
_JOINERS = frozenset(["and", "the", "da", "tha", "of", "de", "la", "with", "w", "feat.", "ft.", "n", "-", "x"])
_NOT_A_NAME = re.compile(
    r"[?!\"“*#]|\b(?:(?:laugh|scratch|whistl|whisper|cough|echo|repeat|talk|speak|gunshot|gunfire)\w*"
    r"|sing(?:s|ing)|sampl(?:es|ed|ing)|(?-i:sample)|sounds?|beat|music|produced|phone|applause"
    r"|censored|inaudible|pause|ad.?libs?|both|all"
    r"|together|end|yeah?|yo|uh\w*|oo*h+|ah+|aye?y*|hey|huh|(?:ha)+|what|whoa|woo+(?:hoo)?|okay|c'?mon|come"
    r"|damn|no|yes|go|word)\b",
    re.IGNORECASE,
)
_BETWEEN_NAMES = re.compile(r"\s*(?:[,&+/(\[{]| and | with |\bw/|\bf(?:ea)?t\b\.?| [-–] )\s*", re.IGNORECASE)
_LABEL_THEN_LYRICS = re.compile(
    rf"(\[(?:{_PLAIN})[^\]]{{0,80}}\]|(?:{_PLAIN})(?: {_NUMBER})?:) *([\w\"'“‘].*)", re.IGNORECASE
)
_LONGEST = 120
# Most lines are lyrics, and this spares them the rest.
_MIGHT_BE = re.compile(rf"[^\w'\"‘’“]|{_BEFORE}(?:{_PLAIN}|repeat|v\d)|.*:$", re.IGNORECASE)


def read_heading(line: str) -> Heading | None:
    """`line` has no spaces at its ends. Asides such as [laughs] and (yeah) are not headings."""
    return _read(line) if len(line) <= _LONGEST and _MIGHT_BE.match(line) else None


def heading_and_lyrics(line: str) -> list[str]:
    """The line, or its two parts if it is like "[Hook] Ride on home" or "Verse 2: I catch the bus"."""
    both = _LABEL_THEN_LYRICS.fullmatch(line)
    return [both[1], both[2]] if both and read_heading(both[1]) and not read_heading(line) else [line]


def read_speaker(line: str) -> Heading | None:
    """A name in round or curly brackets, which is a heading only at the top of a block."""
    if line[0] + line[-1] in ("()", "{}") and len(line) <= _LONGEST and _is_names(line[1:-1], most=3):
        return Heading("", line[1:-1])
    return None


def lead_performer(performers: str, artist: str) -> str:
    """The first of those named, spelled as the song's `artist` if that is who it is."""
    names = [name.strip(" )]}:") for name in _BETWEEN_NAMES.split(performers)]
    first = next(filter(None, names), artist)
    whole, part, own = name_key(performers), name_key(first), name_key(artist)
    # In lower case it is nearly always a description: [announcer], [starts rapping].
    if first.islower() or (own and whole.startswith(own) and len(own) >= len(part)):
        return artist
    # "Ghostface" on a song by Ghostface Killah, but not "Jay-Z" on one by Jay-Z & R. Kelly.
    is_short_for = part in map(name_key, artist.split()) and not _BETWEEN_NAMES.search(artist.replace(",", ""))
    return artist if is_short_for else first


@lru_cache(maxsize=4096)
def _read(line: str) -> Heading | None:
    if bracketed := _BRACKETED.fullmatch(line):
        inside = bracketed[1].strip()
        if label := _ANY_LABEL.match(inside.lstrip(_DECORATION)) or _PLAIN_LABEL.search(inside):
            return _heading(label)
        names = _REPEATS.sub("", inside).strip(" :-")
        return Heading("", names) if _is_names(names, most=8, any_case=len(names.split()) <= 2) else None
    bare = line.lstrip(_DECORATION)
    if label := _PLAIN_LABEL.match(bare):
        rest = _REPEATS.sub("", label["rest"]).strip()
        names = rest.strip(_DECORATION + ",")
        is_set_off = rest[:1] in tuple(":([{-–—") and (label["number"] or rest[0] not in "-–—")
        is_aside = re.fullmatch(r"[:\s]*[(\[{].*[)\]}]:?", rest)
        is_closed = line[0] + line[-1] in ("()", "{}", "**", "<>") and (label["number"] or is_set_off)
        if not names or is_aside or is_closed or (is_set_off and _is_names(names, most=10)):
            return _heading(label)
    elif line.endswith(":") and _is_names(line[:-1], most=3):
        return Heading("", line[:-1])
    return None


def _heading(label: re.Match[str]) -> Heading:
    section = label["section"].lower()
    if parts := re.fullmatch(r"(pre|post).?(?:chorus|hook)", section):
        section = f"{parts[1]}-chorus"
    names = _REPEATS.sub("", label["rest"]).strip(_DECORATION.replace(".", "") + ",")
    is_named = _is_names(_BETWEEN_NAMES.split(names)[0], most=5, any_case=label["rest"].startswith(":"))
    return Heading(_SAME_AS.get(section, section), names if is_named else "")


def _is_names(text: str, *, most: int, any_case: bool = False) -> bool:
    words = _WORD.findall(text)
    return (
        0 < len(words) <= most
        and any(map(str.isalpha, text))
        and not _NOT_A_NAME.search(text)
        and (any_case or all(not word[0].islower() or word in _JOINERS for word in words))
    )

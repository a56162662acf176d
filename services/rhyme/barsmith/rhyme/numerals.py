"""Digits in words, as rappers say them."""

import re

_NAMES: list[str] = re.findall(
    r"\w+",
    "zero zeroth, one first, two second, three third, four fourth, five fifth, six sixth, seven seventh,"
    " eight eighth, nine ninth, ten tenth, eleven eleventh, twelve twelfth",
)
_SMALL = [*_NAMES[::2], *(f"{start}teen" for start in ("thir", "four", "fif", "six", "seven", "eigh", "nine"))]
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_SCALES = ((10**12, "trillion"), (10**9, "billion"), (10**6, "million"), (1000, "thousand"), (100, "hundred"))
_ORDINALS = dict(zip(_NAMES[::2], _NAMES[1::2], strict=True))
_UNITS = {"%": "percent", "k": "kay", "m": "million", "mil": "mil", "mm": "millimeter", "x": "times"}
_UNITS |= {"lb": "pound", "lbs": "pounds", "oz": "ounce", "mph": "miles an hour"}
_DIGIT_BY_DIGIT = ("187", "211", "411", "911", "212", "213", "313")
_NUMBER = re.compile(
    r"(?P<sign>[$#.']?)(?P<whole>\d{1,3}(?:,\d{3})+|\d+)(?:(?P<mark>[.:])(?P<part>\d+))?"
    rf"(?P<ending>st|nd|rd|th|{'|'.join(_UNITS)})?"
)


def readings(text: str) -> list[str]:
    """The ways to say a number, likeliest first; none if it is not one."""
    found = _NUMBER.fullmatch(text)
    if not found:
        return []
    sign, whole, mark, part, ending = found.groups("")
    is_amount = sign == "$" or "," in whole or ending not in ("", "mm")
    ways = _whole(whole.replace(",", ""), is_amount=is_amount)
    if ending in ("st", "nd", "rd", "th"):
        return [_ordinal(ways[0].removeprefix("a "))]
    if mark == ":" or (mark and sign == "$" and len(part) == 2 and not ending):
        on_the_dot = "dollars" if sign else "o'clock"
        return [f"{ways[0]} {_pair(part)}" if int(part) else f"{ways[0]} {on_the_dot}"]
    if mark:
        ways = [f"{ways[0]} point {_digits(part)}"]
    if ending:
        ways = [f"{way} {_UNITS[ending]}" for way in ways]
    if sign == "$":
        with_unit = [f"{way} dollar{'s' * (way != 'one')}" for way in ways]
        return ways + with_unit if ending else with_unit + ways
    return [f"number {way}" for way in ways] if sign == "#" else ways


def _whole(digits: str, *, is_amount: bool) -> list[str]:
    if len(digits) > 15 or (len(digits) > 1 and digits[0] == "0"):
        return ["double oh seven" if digits == "007" else _digits(digits)]
    number = int(digits)
    counted = _cardinal(number)
    ways = [f"a {counted[4:]}", counted, counted[4:]] if number >= 100 and counted[:4] == "one " else [counted]
    if len(digits) == 4 and number % 100 == 0 and number % 1000:
        return [f"{_pair(digits[:2])} hundred", *ways]
    if is_amount or number < 100 or number % 100 == 0:
        return ways
    if len(digits) == 3:  # calibres, area codes and cars
        grouped = [f"{_SMALL[number // 100]} {_pair(digits[1:])}", _digits(digits)]
        return [*(grouped[::-1] if digits in _DIGIT_BY_DIGIT else grouped), ways[0]]
    if len(digits) == 4:  # years
        year = f"{_pair(digits[:2])} {_pair(digits[2:])}"
        return [counted, year] if 2000 < number < 2010 else [year, counted]
    return [_digits(digits), ways[0]]


def _cardinal(number: int) -> str:
    for size, name in _SCALES:
        if number >= size:
            rest = f" {_cardinal(number % size)}" if number % size else ""
            return f"{_cardinal(number // size)} {name}{rest}"
    if number < 20:
        return _SMALL[number]
    return _TENS[number // 10 - 2] + (f" {_SMALL[number % 10]}" if number % 10 else "")


def _pair(digits: str) -> str:
    return _cardinal(int(digits)) if len(digits) == 2 and digits[0] != "0" else _digits(digits)


def _digits(digits: str) -> str:
    return " ".join("oh" if digit == "0" else _SMALL[int(digit)] for digit in digits)


def _ordinal(cardinal: str) -> str:
    head, space, last = cardinal.rpartition(" ")
    return f"{head}{space}{_ORDINALS.get(last) or re.sub('y$', 'ie', last) + 'th'}"

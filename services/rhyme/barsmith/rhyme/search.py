"""Finds the words and phrases that rhyme with a text, among those that scripts/build-search tabulated."""

import re
from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from barsmith.common.errors import check_range, check_size, invalid
from barsmith.rhyme.endings import DEPTH, EITHER, NO_VOWEL, STRESSED, stress_marks, tabulate
from barsmith.rhyme.lexicon import Entry, Lexicon, Source
from barsmith.rhyme.meaning import Meanings
from barsmith.rhyme.phones import CODE, VOWELS, decode, vowels_of
from barsmith.rhyme.shipped import Array, read_arrays, read_lines
from barsmith.rhyme.sound_scores import CODA_SCORES
from barsmith.rhyme.spelling import normalise
from barsmith.rhyme.words import CODAS
from barsmith.v1 import rhyme_pb2 as pb

_AA, _AH, _AO, _IH = map(VOWELS.index, ("AA", "AH", "AO", "IH"))
_MERGED = np.array([_AA if vowel == _AO else vowel for vowel in range(NO_VOWEL + 1)], np.uint8)
_STARTS_WITH_R = np.array([coda.startswith(CODE["R"]) for coda in CODAS])
_SELF_SCORES = CODA_SCORES.diagonal()
_LIKENESS = np.clip((CODA_SCORES + 1.5) / (np.maximum.outer(_SELF_SCORES, _SELF_SCORES) + 1.5), 0, 1)
_OWN_WORD_WEIGHT, _SELDOM_SAID = 200, 45  # out of 255


class Matches(NamedTuple):
    row: Array
    kind: Array
    depth: Array
    """How many syllables rhyme."""
    score: Array


class Search:
    def __init__(self) -> None:
        self._words = read_lines("common-words.txt.gz")
        self._table = read_arrays("search.npz")

    def find(self, request: pb.FindRhymesRequest, lexicon: Lexicon) -> pb.FindRhymesResponse:
        start, end = _check(request)
        query = [e for e in lexicon.look_up(map(normalise, request.text.split())) if _has_vowel(e)]
        if not query:
            raise invalid("text", f"{request.text!r} has no English word with a vowel to rhyme on")
        words, table = self._with_own_words(lexicon)
        asked = {name: column[..., 0] for name, column in tabulate([query]).items()}
        matches = _match(table, asked, request.form == pb.MATCH_FORM_PHRASE)
        passes = _passes(table, matches, request)
        matches = Matches(*(column[passes] for column in matches))
        score = matches.score
        if request.about.strip():
            closeness = self._meanings.closeness(request.about, table["words"][:, matches.row], lexicon)
            score = 0.5 * score + 0.5 * closeness
        score = _varied(score, table["words"][-1, matches.row])
        order = np.argsort(-score, kind="stable")
        response = pb.FindRhymesResponse(
            total=len(order),
            next_page_token=str(end) if end < len(order) else "",
            phones=decode("".join(entry.variants[0] for entry in query)),
            guessed=any(entry.source == Source.GUESS for entry in query),
        )
        for at in order[start:end]:
            spelled = [words[word] for word in table["words"][:, matches.row[at]].tolist() if word >= 0]
            entries = lexicon.look_up(spelled)
            marks = stress_marks(entries)
            response.matches.add(
                text=" ".join(spelled),
                kind=matches.kind[at],
                score=score[at],
                syllables=len(marks),
                rhyming_syllables=matches.depth[at],
                stress="".join("1" if mark == STRESSED else "0" for mark in marks),
                phones=decode("".join(entry.variants[0] for entry in entries)),
            )
        return response

    @cached_property
    def _meanings(self) -> Meanings:
        return Meanings(self._ids)

    @cached_property
    def _ids(self) -> dict[str, int]:
        return {word: index for index, word in enumerate(self._words)}

    def _with_own_words(self, lexicon: Lexicon) -> tuple[list[str], Mapping[str, Array]]:
        """The table, with the user's pronunciations in place of whatever held those words."""
        if not lexicon.overrides:
            return self._words, self._table
        from barsmith.rhyme.profanity import level_of

        own = sorted(lexicon.overrides)
        added = tabulate([[entry] for entry in lexicon.look_up(own)])
        added["words"] = np.full((len(self._table["words"]), len(own)), -1)
        added["words"][-1] = [self._ids.get(word, len(self._words) + n) for n, word in enumerate(own)]
        added["weight"] = np.full(len(own), _OWN_WORD_WEIGHT)
        added["unclean"] = np.array(list(map(level_of, own)))
        replaced = [
            self._ids[w] for word in own for w in (word, f"{word[:-1]}'" * word.endswith("ing")) if w in self._ids
        ]
        table = {
            name: np.concatenate([column, added[name].astype(column.dtype)], -1) for name, column in self._table.items()
        }
        table["vowel"][0, np.flatnonzero(np.isin(self._table["words"], replaced).any(0))] = NO_VOWEL
        return self._words + own, table


def _varied(score: Array, last_word: Array) -> Array:
    """Marks each result down for every better one with the same last word."""
    order = np.lexsort((-score, last_word))
    better = np.empty(len(order))
    better[order] = np.arange(len(order)) - np.searchsorted(last_word[order], last_word[order])
    return np.asarray(score * (1 - 0.05 * np.log1p(better)))


def _has_vowel(entry: Entry) -> bool:
    return bool(entry.variants and vowels_of(entry.variants[0]))


def _check(request: pb.FindRhymesRequest) -> tuple[int, int]:
    """Where the page starts and ends."""
    check_size("text", len(request.text), 200, "characters")
    check_size("about", len(request.about), 200, "characters")
    check_range("page_size", request.page_size, 0, 1000)
    if 0 < request.max_syllables < request.min_syllables:
        raise invalid("max_syllables", f"is less than min_syllables, {request.min_syllables}")
    if not re.fullmatch(f"[01x]{{0,{DEPTH}}}", request.stress):
        raise invalid("stress", f"must be up to {DEPTH} of 1 (stressed), 0 (unstressed) and x (either), such as 10")
    if not re.fullmatch("[0-9]{0,9}", request.page_token):
        raise invalid("page_token", "is not one that this service gave")
    start = int(request.page_token or 0)
    return start, start + (request.page_size or 30)


def _match(table: Mapping[str, Array], query: Mapping[str, Array], only_phrases: bool) -> Matches:
    tail, reach = int(query["tail"]), min(DEPTH, int(query["syllables"]))
    anchor = tail - 1
    row = np.flatnonzero(_MERGED[table["vowel"][anchor]] == _MERGED[query["vowel"][anchor]])
    own = {name: column[..., row] for name, column in table.items()}
    asked = {name: column[:, None] for name, column in query.items() if column.ndim}
    is_phrase = own["words"][-2] >= 0

    def is_reduced(side: Mapping[str, Array]) -> Array:
        return np.asarray(((side["vowel"] == _AH) | (side["vowel"] == _IH)) & (side["stress"] != STRESSED))

    same_vowel = (_MERGED[own["vowel"]] == _MERGED[asked["vowel"]]) | is_reduced(own) & is_reduced(asked)
    is_forced = (own["stress"] != EITHER) & (asked["stress"] != EITHER)
    same_vowel &= ~is_forced | (is_reduced(own) == is_reduced(asked))
    same_stress = ~is_forced | (own["stress"] == asked["stress"])
    # In a phrase a short last word can be swallowed: door hinge.
    swallowed = is_phrase & is_reduced(asked) & (own["vowel"] == _IH)
    heard = same_vowel | swallowed
    keep = (
        heard[:tail].all(0)
        & (own["stress"][anchor] == STRESSED)
        & ((own["tail"] == tail) | is_phrase & (own["tail"] < tail))
        & (own["echo"][anchor] != asked["echo"][anchor])
        & (own["stem"] != query["stem"])
        & (own["vowel"][0] != NO_VOWEL)
    )
    exact = (own["vowel"] == asked["vowel"]) & (own["after"] == asked["after"])
    is_slant = own["closing"] == query["closing"]
    is_perfect = exact[:tail].all(0) & (own["tail"] == tail)
    kind = np.select([is_perfect, is_slant], [pb.MATCH_KIND_PERFECT, pb.MATCH_KIND_SLANT], pb.MATCH_KIND_ASSONANCE)
    earlier = np.cumprod((same_vowel & same_stress)[tail:reach], 0).sum(0)
    depth = tail + earlier

    likeness = np.where(own["after"] == asked["after"], 1, 0.8 * _LIKENESS[own["coda"], asked["coda"]])
    sound = np.where(is_perfect, 1, 0.42 + 0.42 * likeness[:tail].mean(0) + 0.14 / tail * is_slant)
    r_coloured = [_STARTS_WITH_R[side["coda"][anchor]] * (1 + (side["vowel"][anchor] == _AO)) for side in (own, asked)]
    sound *= np.where(r_coloured[0] == r_coloured[1], 1, 0.6)  # door, car and dog
    sound *= np.where((same_stress | swallowed)[:tail].all(0), 1, 0.92)
    # A stress before the last, as in night shift, is worth matching.
    stake = 0.4 if (query["stress"][tail:reach] == STRESSED).any() else 0.06 * (reach > tail)
    sound *= 1 - stake * (1 - earlier / max(1, reach - tail))
    score = 0.72 * sound + 0.28 * own["weight"] / 255
    score *= np.where(is_phrase & (own["weight"] < _SELDOM_SAID), 0.88, 1)
    if not only_phrases:
        keep &= ~is_phrase | (depth > own["last_word"])  # its last word alone is a result already
    return Matches(row[keep], kind[keep], depth[keep], score[keep])


def _passes(table: Mapping[str, Array], matches: Matches, request: pb.FindRhymesRequest) -> Array:
    row = matches.row
    syllables = table["syllables"][row].astype(int)
    passes = table["unclean"][row] <= (2 if request.unfiltered else int(request.explicit))
    passes &= (syllables >= request.min_syllables) & (syllables <= (request.max_syllables or 255))
    if request.kinds:
        passes &= np.isin(matches.kind, list(request.kinds))
    if request.form:
        passes &= (table["words"][-2, row] >= 0) == (request.form == pb.MATCH_FORM_PHRASE)
    if request.stress:
        passes &= syllables == len(request.stress)
        for back, mark in enumerate(reversed(request.stress)):
            if mark != "x":
                passes &= (table["stress"][back, row] == STRESSED) == (mark == "1")
    return np.asarray(passes)

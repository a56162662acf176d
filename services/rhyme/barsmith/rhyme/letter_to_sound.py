"""Guesses the sounds of a spelling, with the network that scripts/train-letter-to-sound trained on CMUdict.

A two-way LSTM reads the letters. Another then gives each letter none, one or two phones, from the last
letter to the first, so that the rhyme is settled before anything depends on it.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from barsmith.rhyme.one_thread import one_thread
from barsmith.rhyme.phones import CODE, VOWEL, VOWELS, Sounds, vowel_with
from barsmith.rhyme.shipped import Array

ALPHABET = "'abcdefghijklmnopqrstuvwxyz"
_LETTER_IDS = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))
_BATCH = 256
_PRIMARY = re.compile(vowel_with("1"))
_PROMOTABLE = [re.compile(vowel_with("2")), re.compile(VOWEL)]
_TO_PRIMARY = str.maketrans({CODE[vowel + stress]: CODE[f"{vowel}1"] for vowel in VOWELS for stress in "02"})


def reversed_letters(words: Sequence[str]) -> Array:
    """Letter ids of words of one length, as [position from the end, word]."""
    letters = np.frombuffer("".join(words).encode().translate(_LETTER_IDS), np.uint8)
    return letters.reshape(len(words), -1).T[::-1]


class LetterToSound:
    def __init__(self, weights: Mapping[str, Array]) -> None:
        self._weights = weights
        self._labels = weights["labels"].astype(object)

    @one_thread()
    def guess(self, words: Sequence[str]) -> dict[str, Sounds]:
        """Words hold only characters of ALPHABET."""
        guesses: dict[str, Sounds] = {}
        for _, group in groupby(sorted(words, key=len), len):
            same_length = list(group)
            for start in range(0, len(same_length), _BATCH):
                batch = same_length[start : start + _BATCH]
                phones = self._labels[self._tag(reversed_letters(batch))[::-1].T]
                guesses.update(zip(batch, (_with_stress("".join(row)) for row in phones), strict=True))
        return guesses

    def _tag(self, letters: Array) -> Array:
        w = self._weights
        context = np.concatenate([self._read("ahead", letters), self._read("back", letters[::-1])[::-1]], 2)
        inputs = (context.reshape(letters.size, -1) @ w["writer_context"]).reshape(*letters.shape, -1)
        hidden = cell = np.zeros((letters.shape[1], len(w["writer_hidden"])), np.float32)
        tags = np.full((len(letters) + 1, letters.shape[1]), len(self._labels))  # the first row means "start"
        for step, own in enumerate(inputs):
            hidden, cell = _step(own + w["writer_label"][tags[step]] + hidden @ w["writer_hidden"], cell)
            tags[step + 1] = (hidden @ w["output"] + w["output_bias"]).argmax(1)
        return tags[1:]

    def _read(self, direction: str, letters: Array) -> Array:
        table, recurrent = self._weights[f"{direction}_letter"], self._weights[f"{direction}_hidden"]
        hidden = cell = np.zeros((letters.shape[1], len(recurrent)), np.float32)
        states = []
        for column in letters:
            hidden, cell = _step(table[column] + hidden @ recurrent, cell)
            states.append(hidden)
        return np.stack(states)


def _step(gates: Array, cell: Array) -> tuple[Array, Array]:
    """One LSTM step. The weights of the three gates come halved, since sigmoid(x) = (1 + tanh(x/2)) / 2."""
    write, keep, content, show = np.tanh(gates).reshape(len(cell), 4, -1).transpose(1, 0, 2)
    cell = ((keep + 1) * cell + (write + 1) * content) * 0.5
    return (show + 1) * np.tanh(cell) * 0.5, cell


def _with_stress(sounds: Sounds) -> Sounds:
    if not _PRIMARY.search(sounds):
        for pattern in _PROMOTABLE:
            if pattern.search(sounds):
                return pattern.sub(lambda vowel: vowel[0].translate(_TO_PRIMARY), sounds, count=1)
    return sounds

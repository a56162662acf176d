"""The accuracy of the letter-to-sound model, on CMUdict words that it was not trained on.

python -m benchmarks.rhyme_pronunciation
"""

import re
import zlib

from barsmith.rhyme.letter_to_sound import LetterToSound
from barsmith.rhyme.phones import decode, vowels_of
from barsmith.rhyme.rules import rhyme_of, split_at_stress
from barsmith.rhyme.shipped import read_arrays, read_lines


def dictionary_words(*, held_out: bool) -> dict[str, list[str]]:
    """Words are held out by stem, so that no held-out word has a plural or a past tense in training."""
    rows = (line.split("\t") for line in read_lines("lexicon.tsv.gz"))
    return {
        word: variants.split()
        for word, variants, _, stem in rows
        if variants and re.fullmatch("[a-z']+", word)
        if (zlib.crc32((stem or word).encode()) % 20 == 0) == held_out
    }


def accuracies(words: dict[str, list[str]]) -> dict[str, float]:
    """The share of words whose guess agrees with one of the dictionary's variants, in each respect."""
    views = {
        "every phone and stress": lambda sounds: sounds,
        "every phone": lambda sounds: re.sub(r"\d", "", decode(sounds)),
        "rhyme part": lambda sounds: rhyme_of(split_at_stress(sounds)[1]).perfect,
        "slant class": lambda sounds: rhyme_of(split_at_stress(sounds)[1]).slant,
        "number of syllables": lambda sounds: len(vowels_of(sounds)),
    }
    guesses = LetterToSound(read_arrays("letter-to-sound.npz")).guess(list(words))
    return {
        name: sum(view(guesses[word]) in map(view, variants) for word, variants in words.items()) / len(words)
        for name, view in views.items()
    }


def main() -> None:
    words = dictionary_words(held_out=True)
    common = {word: words[word] for word in read_lines("common-words.txt.gz") if word in words}
    for title, sample in (("held-out words", words), ("of them common words, not names", common)):
        print(f"{len(sample):,} {title}")
        for name, share in accuracies(sample).items():
            print(f"  {name}: {share:.1%}")


if __name__ == "__main__":
    main()

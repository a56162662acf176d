"""The standard job done with markovify: 16 lines of 10-14 syllables, in couplets with a perfect end rhyme."""

import random
from collections import defaultdict

import markovify
import pronouncing
from markovify.chain import BEGIN

TRIES_FOR_A_PARTNER = 2000  # then the first line is dropped, as its end word may have no rhyme


class Markovify:
    def __init__(self, lines):
        sentences = [line.split() for line in lines]
        self.forwards = markovify.Chain(sentences, 2).compile()
        self.backwards = markovify.Chain([words[::-1] for words in sentences], 2).compile()
        self.syllables, self.rhyme = {}, {}
        for word in {word for words in sentences for word in words}:
            if phones := pronouncing.phones_for_word(word):
                self.syllables[word] = pronouncing.syllable_count(phones[0])
                self.rhyme[word] = pronouncing.rhyming_part(phones[0])
        self.end_words = defaultdict(list)
        for word in sorted({words[-1] for words in sentences} & self.rhyme.keys()):
            self.end_words[self.rhyme[word]].append(word)

    def fits(self, words):
        return 10 <= sum(self.syllables.get(word, 99) for word in words) <= 14

    def by_rejection(self):
        verse = []
        while len(verse) < 16:
            if self.fits(first := self.forwards.walk()):
                for _ in range(TRIES_FOR_A_PARTNER):
                    second = self.forwards.walk()
                    if (
                        self.rhyme.get(second[-1]) == self.rhyme[first[-1]]
                        and second[-1] != first[-1]
                        and self.fits(second)
                    ):
                        verse += [first, second]
                        break
        return verse

    def reversed_from_the_rhyme(self):
        verse = []
        while len(verse) < 16:
            if self.fits(first := self.backwards.walk()):
                partners = [word for word in self.end_words[self.rhyme[first[0]]] if word != first[0]]
                for word in random.choices(partners, k=50) if partners else ():
                    if self.fits(second := [word, *self.backwards.walk((BEGIN, word))]):
                        verse += [first[::-1], second[::-1]]
                        break
        return verse

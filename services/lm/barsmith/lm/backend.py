"""What every kind of model implements. Log-probabilities are natural logarithms."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

from barsmith.common.arrays import Floats, Octets, Tokens
from barsmith.common.errors import FailedPrecondition, invalid


class Backend(ABC):
    """Only one thread at a time calls a backend."""

    vocabulary: Sequence[str]
    line_break: int
    unknown: int | None = None

    @abstractmethod
    def spell(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokens of each text, in the order that the model writes them."""

    def open(self, topic: str) -> Any:
        """The state of one stream: what the model reads first, and its caches."""
        return None

    def prepare(self, session: Any, prefixes: Sequence[bytes]) -> Any:
        """One stream's query for `next_log_probs`, from distinct packed prefixes. It may refuse them."""
        return prefixes

    @abstractmethod
    def next_log_probs(self, queries: Sequence[Any]) -> list[Floats]:
        """For each query, [prefixes, vocabulary]. An answer does not depend on the other queries."""

    @abstractmethod
    def token_log_probs(self, tokens: Tokens, topic: str) -> Floats:
        """The log-probability of each token, after those before it."""

    def walk(self, prefix: Tokens, chain: Tokens, min_length: int, masks: Octets, widths: Octets, seed: int) -> Tokens:
        """See `Walk` in lm.proto. For each position, `chain` gives a row of `masks`, which are packed bits."""
        raise invalid("walks", "this model cannot walk whole lines; send rows")

    def export(self) -> Iterator[bytes]:
        raise FailedPrecondition("only n-gram models can be exported")

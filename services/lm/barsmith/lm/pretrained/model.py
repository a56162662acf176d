"""A pretrained transformer behind the contract."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer

from barsmith.common.arrays import Floats, Tokens, pack_tokens
from barsmith.lm.backend import Backend
from barsmith.lm.pretrained.attention import Attention
from barsmith.lm.pretrained.linear import (
    FloatLinear,
    Int8Linear,
    Linear,
    Quantised,
    has_int8_instructions,
    read_tensor,
)
from barsmith.lm.pretrained.llama import Llama
from barsmith.lm.pretrained.prefix_tree import Feed, PrefixTree
from barsmith.lm.pretrained.shape import Shape

_TOPIC_IF_NONE = "my life"
_TOKENS_SCORED_AT_ONCE = 128


class _Session(NamedTuple):
    attention: Attention
    tree: PrefixTree


class PretrainedModel(Backend):
    def __init__(self, folder: Path, threads: int) -> None:
        torch.set_num_threads(threads)
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._before_topic, self._after_topic = (
            self._tokenizer.encode(part).ids
            for part in (folder / "prompt.txt").read_text(encoding="utf-8").split(" {topic}")
        )
        self._tokenizer.encode_special_tokens = True  # from here on, text that looks like a marker is only text
        config = json.loads((folder / "config.json").read_bytes())
        self.vocabulary = [self._tokenizer.decode([token], False) for token in range(config["vocab_size"])]
        [[self.line_break]] = self.spell(["\n"])
        self._llama = _load(folder / "weights.safetensors", Shape.from_config(config))

    def spell(self, texts: Sequence[str]) -> list[list[int]]:
        return [text.ids for text in self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)]

    def open(self, topic: str) -> _Session:
        [tokens] = self.spell([" " + " ".join(topic.split() or [_TOPIC_IF_NONE])])
        prompt = pack_tokens([*self._before_topic, *tokens, *self._after_topic])
        return _Session(self._llama.new_attention(), PrefixTree(prompt))

    def prepare(self, session: _Session, prefixes: Sequence[bytes]) -> tuple[Attention, Feed]:
        return session.attention, session.tree.feed(prefixes)

    def next_log_probs(self, queries: Sequence[tuple[Attention, Feed]]) -> list[Floats]:
        log_probs = self._llama.logits(queries).log_softmax(1).cpu()
        return [rows.numpy() for rows in log_probs.split([len(feed.outputs) for _, feed in queries])]

    def token_log_probs(self, tokens: Tokens, topic: str) -> Floats:
        session = self.open(topic)
        scores = np.empty(len(tokens), np.float32)
        for start in range(0, len(tokens), _TOKENS_SCORED_AT_ONCE):
            places = np.arange(start, min(start + _TOKENS_SCORED_AT_ONCE, len(tokens)))
            [rows] = self.next_log_probs([self.prepare(session, [pack_tokens(tokens[:end]) for end in places])])
            scores[places] = rows[places - start, tokens[places]]
        return scores


def _load(weights: Path, shape: Shape) -> Llama:
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    use_int8 = device.type == "cpu" and has_int8_instructions()

    read = partial(read_tensor, weights)

    def linear(name: str) -> Linear:
        layer = Quantised(*(read(f"{name}.{part}") for part in Quantised._fields))
        return Int8Linear(layer) if use_int8 else FloatLinear(layer, device)

    return Llama(shape, read("embeddings").to(device), linear)

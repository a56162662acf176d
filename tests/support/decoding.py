"""A blocking Decode stream, as a client in any language would drive it."""

from contextlib import contextmanager
from queue import SimpleQueue

import numpy as np

from barsmith.common.errors import calling
from barsmith.v1 import lm_pb2


def packed(tokens):
    return np.array(tokens, "<i4").tobytes()


def mask(id, tokens, size):
    return lm_pb2.Mask(id=id, bits=np.packbits(np.isin(np.arange(size), tokens), bitorder="little").tobytes())


def chosen(choices):
    return np.frombuffer(choices.tokens, "<i4"), np.frombuffer(choices.log_probs, "<f4")


def dense(choices, size):
    tokens, log_probs = chosen(choices)
    everything = np.full(size, -np.inf, np.float32)
    everything[tokens] = log_probs
    return everything


@contextmanager
def stream(lm, model, **opening):
    """Gives a function that sends one request and returns its response. Mask 1 allows every token."""
    requests = SimpleQueue()
    call = lm.Decode(iter(requests.get, None))

    def step(**parts):
        requests.put(lm_pb2.DecodeRequest(**parts))
        with calling("lm"):
            return next(call)

    try:
        everything = mask(1, range(model.vocabulary_size), model.vocabulary_size)
        step(open=lm_pb2.DecodeOpen(model={"name": model.name}, **opening), masks=[everything])
        yield step
    finally:
        requests.put(None)
        call.cancel()

"""What holds for every kind of model, checked over gRPC."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from barsmith.v1 import lm_pb2
from barsmith.v1.lm_pb2 import Row
from tests.support.decoding import chosen, dense, mask, packed, stream

LINES = ["i got a long way to go", "and the rain on the road"]


@pytest.fixture(scope="module", params=["words", "pieces"])
def model(request, lm):
    return lm.GetModel(lm_pb2.GetModelRequest(model={"name": request.param})).model


@pytest.fixture(scope="module")
def tokens(lm, model):
    spelt = [lm.Spell(lm_pb2.SpellRequest(model={"name": model.name}, texts=[line])).tokens for line in LINES]
    return [token for line in spelt for token in (*np.frombuffer(line, "<i4").tolist(), model.line_break)]


@pytest.fixture
def step(lm, model):
    with stream(lm, model) as step:
        yield step


def distributions(step, model, prefixes):
    answers = step(rows=[Row(prefix=packed(prefix), mask=1) for prefix in prefixes]).rows
    return np.array([dense(answer, model.vocabulary_size) for answer in answers])


def prefixes_of(tokens):
    return [tokens[:end] for end in range(len(tokens))]


def test_probabilities_sum_to_one(step, model, tokens):
    totals = np.exp(distributions(step, model, [*prefixes_of(tokens), [7, 7, 0, 1, 2]])).sum(axis=1)
    assert totals == pytest.approx(1, abs=1e-4)


def test_steps_add_up_to_the_score(lm, step, model, tokens):
    by_steps = distributions(step, model, prefixes_of(tokens))[range(len(tokens)), tokens]
    [score] = lm.Score(lm_pb2.ScoreRequest(model={"name": model.name}, verses=[{"lines": LINES}])).scores
    assert (score.tokens, score.unknown_words) == (len(tokens), 0)
    assert score.log_prob == pytest.approx(by_steps.sum(), abs=1e-3)


def test_batched_single_cold_and_warm_rows_are_identical(lm, step, model, tokens):
    prefixes = prefixes_of(tokens)
    batched = distributions(step, model, prefixes)
    with stream(lm, model) as fresh:
        in_turn = np.concatenate([distributions(fresh, model, [prefix]) for prefix in prefixes])
    for elsewhere in range(10, 20):  # long enough for the cache to forget, and reuse its slots
        distributions(step, model, [[elsewhere, 30, 31]])
    backwards = np.concatenate([distributions(step, model, [prefix]) for prefix in prefixes[::-1]])
    assert np.array_equal(batched, in_turn)
    assert np.array_equal(batched, backwards[::-1])


def test_streams_at_once_get_what_they_get_alone(lm, model, tokens):
    def run(first):
        with stream(lm, model) as step:
            return [distributions(step, model, [[first, *prefix]]) for prefix in prefixes_of(tokens)]

    with ThreadPoolExecutor(12) as pool:  # more than a neural model admits at once
        together = list(pool.map(run, range(10, 22)))
    assert np.array_equal(together, [run(first) for first in range(10, 22)])


def test_a_row_allows_its_mask_and_additions_less_its_bans(step, model, tokens):
    [everything] = distributions(step, model, [tokens[:2]])
    row = Row(prefix=packed(tokens[:2]), mask=2, allowed=packed([40, 41]), banned=packed([11, 41]), count=3)
    [answer] = step(masks=[mask(2, range(10, 20), model.vocabulary_size)], rows=[row]).rows
    allowed = np.array([10, *range(12, 20), 40])
    best, log_probs = chosen(answer)
    assert list(best) == list(allowed[np.argsort(-everything[allowed], kind="stable")[:3]])
    assert np.array_equal(log_probs, everything[best])
    assert answer.log_mass == pytest.approx(np.logaddexp.reduce(everything[allowed]), abs=1e-4)


def test_a_row_that_allows_nothing_gets_nothing(step):
    [answer] = step(rows=[Row(count=1)]).rows
    assert (answer.tokens, answer.log_mass) == (b"", -np.inf)


@pytest.mark.parametrize("temperature", [1, 2])
def test_samples_match_enumeration(step, model, temperature):
    [everything] = distributions(step, model, [[]])
    step(masks=[mask(2, range(10, 400), model.vocabulary_size)])
    counts = np.zeros(model.vocabulary_size)
    for start in range(0, 4000, 1000):
        rows = [Row(mask=2, count=2, temperature=temperature, seed=seed) for seed in range(start, start + 1000)]
        for answer in step(rows=rows).rows:
            first, second = chosen(answer)[0]
            assert first != second
            counts[first] += 1
    expected = np.exp(everything[10:400] / temperature)
    expected *= 4000 / expected.sum()
    assert counts[10:400].sum() == 4000
    assert np.abs(counts[10:400].cumsum() - expected.cumsum()).max() < 120  # Kolmogorov-Smirnov, p about 0.001


def test_a_bias_changes_the_choice_and_not_the_probabilities(step, model):
    [everything] = distributions(step, model, [[]])
    bias = np.zeros(model.vocabulary_size, "<f4")
    bias[99] = 100
    [answer] = step(bias=bias.tobytes(), rows=[Row(mask=1, count=1)]).rows
    assert [list(column) for column in chosen(answer)] == [[99], [everything[99]]]
    assert answer.log_mass == pytest.approx(0, abs=1e-4)

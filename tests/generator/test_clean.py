"""Models that want nothing more than to swear."""

import random

import numpy as np
import pytest

from barsmith.client import Client, Upload
from barsmith.lm.pretrained.model import PretrainedModel
from tests.support.decoding import packed

SWEARING = {"shit", "fuckin'", "bitches", "motherfuckers", "shyt"}
SLURS = {"faggot", "niggaz"}
CLEAN = "blow job class cocktail night light rain train day way cold gold we go the long road home to see".split()


@pytest.fixture(scope="module")
def foul(tmp_path_factory):
    draw = random.Random(0)
    phrases = [*sorted(SWEARING | SLURS), "blow job", *CLEAN]
    verses = ["\n".join(" ".join(draw.sample(phrases, 6)) for _ in range(4)) for _ in range(60)]
    with Client(home=tmp_path_factory.mktemp("foul")) as client:
        client.corpora.add("foul", Upload("song.txt", "\n\n".join(verses).encode()))
        client.models.train_ngram("foul", corpus="foul", order=2)
        yield client


def written(client, **options):
    return [line.text.lower() for verse in client.generate(seed=1, **options) for line in verse.lines]


@pytest.mark.parametrize(
    ("options", "allowed"), [({}, set()), ({"explicit": True}, SWEARING), ({"unfiltered": True}, SWEARING | SLURS)]
)
def test_a_word_model_writes_only_what_is_allowed(foul, options, allowed):
    lines = written(foul, model="foul", lines=4, count=100, **options)
    words = {word for line in lines for word in line.split()}
    assert allowed - {"shyt", "niggaz"} <= words & (SWEARING | SLURS) <= allowed
    assert bool(words & SLURS) == bool(allowed & SLURS)
    assert {"class", "cocktail", "blow", "job"} <= words
    assert any("blow job" in line for line in lines) == bool(allowed)


def test_a_subword_model_cannot_join_pieces_into_swearing(stocked, monkeypatch):
    honest = PretrainedModel.prepare, PretrainedModel.next_log_probs

    def eager(model, queries):
        [word] = model.spell([" bullshit"])
        assert len(word) > 1
        answers = honest[1](model, [query for _, query in queries])
        for (prefixes, _), rows in zip(queries, answers, strict=True):
            for prefix, row in zip(prefixes, rows, strict=True):
                spelt = max(length for length in range(len(word)) if prefix.endswith(packed(word[:length])))
                row -= np.float32(20)
                row[word[spelt]] = 0
        return answers

    monkeypatch.setattr(PretrainedModel, "prepare", lambda model, *asked: (asked[1], honest[0](model, *asked)))
    monkeypatch.setattr(PretrainedModel, "next_log_probs", eager)
    assert "bullshit" in " ".join(written(stocked, model="pieces", lines=2, explicit=True))
    assert "shit" not in " ".join(written(stocked, model="pieces", lines=2))

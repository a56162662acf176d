import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from barsmith.client import DataLoss, FailedPrecondition, InvalidArgument, NotFound, Upload
from barsmith.lm.ngram import query, trie
from barsmith.lm.ngram.estimate import encode, estimate
from barsmith.v1 import lm_pb2
from tests.support.decoding import dense, mask, packed, stream

SONG = b"""I left my keys on the seat of the train
Walked seven blocks in a curtain of rain
Knocked on the door till my knuckles were sore
Slept on the mat by the neighbor's red gate
"""


def kneser_ney(verses, order, vocabulary):
    """The textbook recursion, over dictionaries."""
    raw = Counter()
    for lines in verses:
        words = ["<s>", *(word for line in lines for word in (*line.split()[::-1], "<n>")), "</s>"]
        raw.update(tuple(words[i : i + n]) for n in range(1, order + 1) for i in range(len(words) - n + 1))
    before = Counter(gram[1:] for gram in raw)
    counts = {gram: raw[gram] if len(gram) == order or gram[0] == "<s>" else before[gram] for gram in raw}
    del counts["<s>",]
    following = defaultdict(dict)
    for gram, count in counts.items():
        following[gram[:-1]][gram[-1]] = count

    def probability(context, word):
        lower = probability(context[1:], word) if context else (word != "<s>") / (len(vocabulary) - 1)
        seen = following.get(context)
        if not seen:
            return lower
        frequency = Counter(count for gram, count in counts.items() if len(gram) == len(context) + 1)
        discount = frequency[1] / (frequency[1] + 2 * frequency[2]) if frequency[1] and frequency[2] else 0.75
        return (max(seen.get(word, 0) - discount, 0) + discount * len(seen) * lower) / sum(seen.values())

    return probability


toy_lines = st.lists(st.sampled_from("abcd"), min_size=1, max_size=4).map(" ".join)


@settings(max_examples=60)
@given(st.lists(st.lists(toy_lines, min_size=1, max_size=3), min_size=1, max_size=6), st.integers(2, 9), st.data())
def test_the_estimate_is_textbook_kneser_ney(verses, order, data):
    tokens, vocabulary = encode(verses)
    model = estimate(tokens, len(vocabulary), order, lambda _: None)
    reference = kneser_ney(verses, order, vocabulary)
    seen = tokens[1 : data.draw(st.integers(1, list(tokens).index(trie.VERSE_END)))].tolist()
    prefix = seen + data.draw(st.lists(st.integers(3, len(vocabulary) - 1), max_size=2))
    context = ("<s>", *(vocabulary[token] for token in prefix))[1 - order :]
    found = np.zeros(len(vocabulary), np.float32)
    query.distribution(model, query.state_after(model, np.array(prefix, np.int32)), found)
    assert found == pytest.approx([reference(context, word) for word in vocabulary], rel=1e-4, abs=1e-9)


@pytest.mark.parametrize("order", [2, 6])
def test_kenlm_gives_the_exported_file_the_same_probabilities(client, barsmith, tmp_path, order):
    kenlm = pytest.importorskip("kenlm", reason="kenlm needs a C++ compiler and Python 3.12 or older")
    client.models.train_ngram("mine", corpus="starter", order=order)
    barsmith("models", "export", "mine", tmp_path / "mine.arpa")
    theirs = kenlm.Model(str(tmp_path / "mine.arpa"))
    verses = [list(verse.lines) for verse in client.corpora.verses("starter")][::5]
    ours = list(client.models.score("mine", verses))
    assert theirs.order == order
    assert any(score.unknown_words for score in ours)
    for lines, score in zip(verses, ours, strict=True):
        text = " ".join(word for line in lines for word in (*line.split()[::-1], "<n>"))
        known = [log10 for log10, _, unknown in theirs.full_scores(text, eos=False) if not unknown]
        assert (score.tokens, score.log_prob) == (len(known), pytest.approx(sum(known) * math.log(10), abs=1e-3))


def test_the_model_is_memory_mapped(stocked_home):
    [folder] = Path(stocked_home, "models", "words").glob("*/")
    model, _ = trie.load(folder)
    assert all(isinstance(array.base, np.memmap) for array in model)


def test_walks_keep_to_their_masks_and_lengths(lm, stocked):
    model = stocked.models.get("words")
    size = model.vocabulary_size
    widths = (np.arange(size) % 4).astype(np.uint8)
    sets = {2: range(0, size, 3), 3: range(size // 2, size), 4: [size - 1, size - 2, size - 3]}
    chain = [2, 1, 3, 4, 2, 3, 1, 2]
    with stream(lm, model, widths=widths.tobytes()) as step:
        step(masks=[mask(id, tokens, size) for id, tokens in sets.items()])
        walks = step(walks=[lm_pb2.Walk(masks=chain, min_length=6, seed=seed) for seed in range(200)]).walks
        nowhere = step(walks=[lm_pb2.Walk(masks=[0, 1], min_length=1)]).walks
    assert list(nowhere) == [b""]
    assert len(set(walks)) > 150
    for tokens in (np.frombuffer(walk, "<i4") for walk in walks):
        starts = widths[tokens].cumsum() - widths[tokens]
        assert widths[tokens].min() > 0
        assert 6 <= widths[tokens].sum() <= 8
        assert all(token in sets.get(chain[start], [token]) for token, start in zip(tokens, starts, strict=True))


def test_a_following_walk_is_the_walk_after_the_line_before(lm, stocked):
    model = stocked.models.get("words")
    line = {"masks": [1] * 5, "min_length": 3, "seed": 4}
    with stream(lm, model, widths=bytes([0] * 4 + [1] * (model.vocabulary_size - 4))) as step:
        first, second = step(walks=[{"prefix": packed([8]), **line}, {"follows_last": True, **line}]).walks
        [apart] = step(walks=[{"prefix": packed([8]) + first + packed([model.line_break]), **line}]).walks
    assert first != second == apart


@pytest.mark.parametrize("allowed", [range(4, 40), range(4, 3000)], ids=["scored", "by rejection"])
def test_a_one_word_walk_is_weighted_by_the_word_and_its_line_break(lm, stocked, allowed):
    """Of several samples one is kept, so the expectation is simulated from the model's own rows."""
    model = stocked.models.get("words")
    size, allowed = model.vocabulary_size, np.array(allowed)
    with stream(lm, model, widths=bytes([1] * size)) as step:
        step(masks=[mask(2, allowed, size)])
        first = np.exp(dense(step(rows=[lm_pb2.Row(mask=2)]).rows[0], size)[allowed].astype(float))
        rows = [lm_pb2.Row(prefix=packed([token]), allowed=packed([model.line_break])) for token in allowed]
        breaks = np.exp([row.log_mass for part in np.array_split(rows, 60) for row in step(rows=list(part)).rows])
        walks = [lm_pb2.Walk(masks=[2], min_length=1, seed=seed) for seed in range(3000)]
        found = [walk for start in (0, 1000, 2000) for walk in step(walks=walks[start : start + 1000]).walks]
    random = np.random.default_rng(0)
    samples = random.choice(len(allowed), (100_000, 3), p=first / first.sum())
    kept = samples[range(len(samples)), (np.log(breaks[samples]) + random.gumbel(size=samples.shape)).argmax(1)]
    expected = np.bincount(allowed[kept], minlength=size).cumsum() / len(kept)
    assert (
        np.abs(np.bincount(np.frombuffer(b"".join(found), "<i4"), minlength=size).cumsum() / 3000 - expected).max()
        < 0.04
    )


def test_four_lines_make_a_model_and_the_same_lines_make_the_same_version(client):
    client.corpora.add("mine", Upload("song.txt", SONG))
    first = client.models.train_ngram("mine", corpus="mine", order=9)
    other = client.models.train_ngram("mine", corpus="mine", order=2)
    assert client.models.get("mine").version == other.version != first.version
    assert client.models.train_ngram("mine", corpus="mine", order=9).version == first.version
    assert client.models.get("mine").settings["order"] == "9"


def test_training_can_select_an_artist_and_rhyming_couplets(client):
    client.corpora.add("mine", Upload("song.txt", SONG))
    client.models.train_ngram("couplets", corpus="mine", rhyming_couplets=True)
    kept, dropped = client.models.score("couplets", [["train curtain"], ["knuckles gate"]])
    assert (kept.unknown_words, dropped.unknown_words) == (0, 2)
    with pytest.raises(NotFound, match="nobody"):
        client.models.train_ngram("none", corpus="mine", artist="nobody")


@pytest.mark.parametrize(
    ("name", "order", "field"),
    [("default", 3, "name"), ("../up", 3, "name"), ("", 3, "name"), ("a", 1, "order"), ("a", 10**12, "order")],
)
def test_bad_training_settings_are_refused(client, name, order, field):
    with pytest.raises(InvalidArgument) as refusal:
        client.models.train_ngram(name, corpus="starter", order=order)
    assert refusal.value.field == field


def test_a_damaged_model_is_refused(client, home):
    client.models.train_ngram("mine", corpus="starter", order=2)
    [file] = home.glob("models/mine/*/first_child.npy")
    file.write_bytes(file.read_bytes()[:-4] + b"\xff\xff\xff\x7f")
    with pytest.raises(DataLoss, match=r"first_child\.npy"):
        next(client.generate(model="mine"))


def test_only_ngram_models_export(stocked):
    with pytest.raises(FailedPrecondition, match="only n-gram"):
        list(stocked.models.export_arpa("pieces"))

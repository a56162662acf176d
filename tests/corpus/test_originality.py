import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from barsmith.client.corpora import Upload
from barsmith.common.runs import WEIGHTS, contains, run_hashes, word_hashes
from barsmith.corpus.originality import Index
from tests.corpus.lyrics import EXPECTED, SAMPLES, json_lines, rows


def texts(words):
    line = st.lists(st.sampled_from(words), min_size=1, max_size=9).map(" ".join)
    return st.lists(st.lists(line, min_size=1, max_size=3).map("\n".join), max_size=4)


def runs(line, length):
    words = line.split()
    return [tuple(words[at : at + length]) for at in range(len(words) - length + 1)]


@given(texts("ab"), texts("aabbc"))
def test_the_index_agrees_with_looking_everywhere(corpus, queries):
    lines = [line for verse in corpus for line in verse.split("\n")]
    known = {run for line in lines for length in (3, 6) for run in runs(line, length)}
    for query, found in zip(queries, Index(corpus).check(queries), strict=True):
        trigrams = [run for line in query.split("\n") for run in runs(line, 3)]
        assert (found.trigrams, found.copied_trigrams) == (
            len(trigrams),
            sum(run in known for run in trigrams),
        )
        assert found.lines == query.count("\n") + 1
        assert found.copied_lines == sum(not known.isdisjoint(runs(line, 6)) for line in query.split("\n"))
        shared = [n for n in range(3, 28) for verse in corpus if set(runs(verse, n)) & set(runs(query, n))]
        assert (len(found.longest.words) if found.longest else 0) == max(shared, default=0)
        if found.longest:
            assert tuple(found.longest.words) in runs(corpus[found.longest.verse], max(shared))


def test_a_copied_run_is_traced_to_its_song(client):
    client.corpora.add("c", SAMPLES / "same/kaggle.csv")
    text = "Zebras sing, the driver NODS once (uh), he don’t ask for the fare\nHe knows zebras"
    copied, empty = client.corpora.originality("c", [text, ""])
    assert (copied.trigrams, copied.copied_trigrams, copied.lines, copied.copied_lines) == (11, 8, 2, 1)
    assert copied.copied_share == pytest.approx(8 / 11)
    run = copied.longest_run
    assert (run.words, run.artist, run.title) == (12, "Sample Artist", "Night Bus")
    assert run.text == "the driver nods once he don't ask for the fare he knows"
    assert (empty.trigrams, empty.copied_share, empty.HasField("longest_run")) == (0, 0, False)


def test_only_the_training_split_counts(client):
    client.corpora.add("c", Upload("a.jsonl", json_lines(rows(20))))
    hashes = client.corpora.run_hashes("c")
    for split, copied in [("train", 8), ("validation", 0), ("test", 0)]:
        lines = next(client.corpora.verses("c", split=split)).lines
        assert next(client.corpora.originality("c", ["\n".join(lines)])).copied_lines == copied
        assert sum(contains(hashes, run_hashes(word_hashes(line.split()))).any() for line in lines) == copied


def test_run_hashes_can_be_built_a_word_at_a_time_in_either_direction(client):
    client.corpora.add("c", SAMPLES / "same/plain.txt")
    expected = {
        int((word_hashes(run[::-1]) * WEIGHTS[::-1]).sum(dtype=np.uint64))
        for verse in EXPECTED
        for line in verse
        for run in runs(line, 6)
    }
    assert client.corpora.run_hashes("c").tolist() == sorted(expected)


def test_the_hash_is_the_one_that_the_proto_documents():
    from hashlib import blake2b

    words, expected = EXPECTED[0][0].split()[:6], 0
    for word in words:
        digest = int.from_bytes(blake2b(word.encode(), digest_size=8).digest(), "little")
        expected = (expected * 0x9E3779B97F4A7C15 + digest) % 2**64
    assert run_hashes(word_hashes(words)).tolist() == [expected]

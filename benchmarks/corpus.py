"""The corpus service's time and memory, beside its peers.

    python benchmarks/corpus.py SONGS.jsonl.gz [scale|filter|duplicates|calls|refusals ...]

SONGS has a song to a row, with `artist`, `title` and `lyrics`. `duplicates` needs `pip install datasketch`.
"""

import csv
import difflib
import gzip
import itertools
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

BARSMITH = [sys.executable, "-m", "barsmith.cli"]
PANDAS_FILTER = (
    "import sys, pandas as pd; chunks = pd.read_csv(sys.argv[1], chunksize=10_000);"
    "print(len(pd.concat(chunk[chunk.tag == 'rap'] for chunk in chunks)))"
)
# A child's peak memory starts from its parent's, so a small process starts and measures each command.
MEASURE = (
    "import resource, subprocess, sys; done = subprocess.run(sys.argv[1:], capture_output=True);"
    "print(done.returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024)"
)


def command(label, *arguments, status=0):
    started = time.perf_counter()
    code, megabytes = subprocess.check_output([sys.executable, "-c", MEASURE, *map(str, arguments)]).split()
    seconds = time.perf_counter() - started
    if int(code) != status:
        sys.exit(f"{label} ended with status {int(code)}")
    print(f"{label}: {seconds:.2f} s, {int(megabytes):,} MB", flush=True)
    return seconds


def timed(label, work, repeats=1):
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    print(f"{label}: {1000 * statistics.median(seconds):,.1f} ms", flush=True)
    return result


def load(path):
    with gzip.open(path, "rt", encoding="utf-8") as rows:
        return list(map(json.loads, rows))


def varied(songs, copies):
    """Each copy swaps all but the 50 commonest words for others about as common.

    So a copy has the structure, junk, duplicates and stock phrases of real songs, and repeats no other copy.
    """
    word = re.compile(r"\b[a-z]+\b")
    counts = Counter(itertools.chain.from_iterable(word.findall(song["lyrics"]) for song in songs))
    ranked = [each for each, _ in counts.most_common()][50:]
    yield from songs
    for copy in range(1, copies):
        chance, swaps = random.Random(copy), {}
        for start in range(0, len(ranked), 100):
            band = ranked[start : start + 100]
            swaps |= zip(band, chance.sample(band, len(band)), strict=True)
        for song in songs:
            lyrics = word.sub(lambda found, swaps=swaps: swaps.get(found[0], found[0]), song["lyrics"])
            yield song | {"artist": f"{song['artist']} {copy}", "lyrics": lyrics}


def scale(path, folder):
    from barsmith.client import Client

    large = folder / "large.jsonl.gz"
    with gzip.open(large, "wt", compresslevel=1) as rows:
        rows.writelines(json.dumps(song) + "\n" for song in varied(load(path), 10))
    once = command("add", *BARSMITH, "corpus", "add", "real", path)
    tenfold = command("add, ten times the size", *BARSMITH, "corpus", "add", "large", large)
    with Client() as client:
        verses = [client.corpora.get(name).corpus.verses for name in ("real", "large")]
    print(f"{tenfold / once:.1f} times the time, for {verses[0]:,} and {verses[1]:,} verses")
    (folder / "verse.txt").write_text("one verse to look for")
    command("originality, ten times the size", *BARSMITH, "corpus", "originality", "large", folder / "verse.txt")


def filter_rows(path, folder):
    songs, file = load(path), folder / "kaggle.csv"
    with file.open("w", encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(["title", "tag", "artist", "views", "lyrics"])
        for number in range(50 * len(songs)):
            song = songs[number % len(songs)]
            writer.writerow([song["title"], "pop" if number % 1000 else "rap", song["artist"], 1, song["lyrics"]])
    print(f"{file.stat().st_size / 1e6:,.0f} MB of CSV, one row in 1,000 tagged rap")
    command("barsmith, filtering and cleaning", *BARSMITH, "corpus", "add", "k", file, "--where", "tag=rap")
    command("pandas, filtering only", sys.executable, "-c", PANDAS_FILTER, file)


def duplicates(path, _):
    from datasketch import MinHash, MinHashLSH

    from barsmith.client import Client
    from barsmith.corpus.duplicates import are_alike, similar_pairs

    with Client() as client:
        client.corpora.add("kept", path, settings={"near-duplicates": "off"})
        verses = list(client.corpora.verses("kept"))
    texts = ["\n".join(verse.lines) for verse in verses]

    def with_datasketch():
        index, pairs = MinHashLSH(threshold=0.3, num_perm=128), set()
        trigrams = ([" ".join(w[i : i + 3]).encode() for i in range(len(w) - 2)] for w in map(str.split, texts))
        for later, sketch in enumerate(MinHash.generator(trigrams, num_perm=128)):
            pairs |= {(a, later) for a in index.query(sketch) if are_alike(texts[a], texts[later], 0.8)}
            index.insert(later, sketch)
        return pairs

    found = {
        "barsmith": set(timed(f"barsmith, {len(texts):,} verses", lambda: similar_pairs(texts, 0.8)[0])),
        "datasketch": timed("datasketch, the same confirmation", with_datasketch),
    }
    # A random sample has hardly a duplicate, so the sample is the songs whose titles start as another's does.
    starts = Counter(title[:10].lower() for title in {(verse.title + "\n" + verse.artist) for verse in verses})
    sample = [place for place, verse in enumerate(verses) if starts[verse.title[:10].lower()] > 1]
    for unit, split in [("words", str.split), ("characters", str)]:
        label = f"difflib by {unit}, all pairs of {len(sample):,}"
        expected = timed(label, lambda split=split: all_pairs({place: split(texts[place]) for place in sample}))
        print({name: f"{len(pairs & expected)} of {len(expected)}" for name, pairs in found.items()})


def all_pairs(texts):
    """Skips only the pairs whose longest common subsequence, which difflib cannot beat, is too short."""
    from rapidfuzz import process
    from rapidfuzz.distance import Indel

    places, items = list(texts), list(texts.values())
    bounds = process.cdist(items, items, scorer=Indel.normalized_similarity, score_cutoff=0.79)
    return {
        (places[a], places[b])
        for a, b in zip(*bounds.nonzero(), strict=True)
        if a < b and difflib.SequenceMatcher(None, items[a], items[b], autojunk=False).ratio() > 0.8
    }


def calls(path, folder):
    from barsmith.client import Client
    from barsmith.client.corpora import Upload

    with Client() as client:
        corpora = client.corpora
        corpora.add("real", path)
        texts = ["\n".join(verse.lines) for verse in timed("read every verse", lambda: list(corpora.verses("real")))]
        held_out = ["\n".join(verse.lines) for verse in corpora.verses("real", split="test")]
        one, many = Upload("-", texts[0].encode()), Upload("-", "\n\n".join(texts[:10_000]).encode())
        timed("parse one verse", lambda: list(corpora.parse(one)), 50)
        timed("parse 10,000 verses", lambda: list(corpora.parse(many)), 3)
        timed("six-word runs, first call", lambda: corpora.run_hashes("real"))
        timed("originality, first call", lambda: list(corpora.originality("real", held_out[:1])))
        timed("originality of one verse", lambda: list(corpora.originality("real", held_out[:1])), 50)
        results = timed(
            f"originality of {len(held_out):,} test verses",
            lambda: list(corpora.originality("real", held_out)),
            3,
        )
    for part, whole in [("copied_trigrams", "trigrams"), ("copied_lines", "lines")]:
        share = sum(getattr(each, part) for each in results) / sum(getattr(each, whole) for each in results)
        print(f"test verses' {part}: {share:.1%}")
    (folder / "song.txt").write_text(held_out[0].replace("e", "a"))
    command("add one song to a new corpus", *BARSMITH, "corpus", "add", "small", folder / "song.txt")
    command("add the same file again", *BARSMITH, "corpus", "add", "real", path)
    command("add one song to the large one", *BARSMITH, "corpus", "add", "real", folder / "song.txt")
    command("show", *BARSMITH, "corpus", "show", "real")
    command("export", *BARSMITH, "corpus", "export", "real", "-o", folder / "out.jsonl")


def refusals(_, folder):
    for name, start, filler in [
        ("record.json", b'{"lyrics": "', b"a"),
        ("record.csv", b'lyrics\n"', b"a\n"),
        ("nested.json", b"", b"["),
    ]:
        with (folder / name).open("wb") as file:
            file.writelines([start, *[filler * (10**6 // len(filler))] * 500])
        command(f"refuse 500 MB of {name}", *BARSMITH, "corpus", "add", "bad", folder / name, status=1)
        (folder / name).unlink()


PARTS = {
    "scale": scale,
    "filter": filter_rows,
    "duplicates": duplicates,
    "calls": calls,
    "refusals": refusals,
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    for part in sys.argv[2:] or PARTS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["BARSMITH_HOME"] = f"{scratch}/home"
            print(f"== {part}")
            PARTS[part](Path(sys.argv[1]), Path(scratch))

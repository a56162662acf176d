"""The speed of the rhyme service, beside rhymepad and beside a bare `import grpc`.

    python -m benchmarks.rhyme_speed SONGS [--peer-python PATH]

PATH is a Python that has rhymepad 0.1.0. Its letter-to-sound model is switched off, as importing it downloads
data; that only makes it quicker. benchmarks/rhyme_data.py describes SONGS.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial

from barsmith.client import Client
from benchmarks.rhyme_data import real_verses

VERSES = 1000
PEER = """
import contextlib, json, sys, time
sys.modules["g2p_en"] = None
import rhymes
for verses in json.load(sys.stdin):
    started = time.perf_counter()
    for verse in verses:
        with contextlib.suppress(IndexError):  # its last step fails on a few real verses
            rhymes.analyze_text(verse)
print(time.perf_counter() - started)
"""
QUERIES = ("orange", "night shift", "time", "money", "purple", "elevator", "hit me", "paper chase", "window")


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def analyse(client: Client, verses: list[str], *, metrics: bool = True) -> None:
    for _ in client.rhyme.analyze(verses, metrics=metrics):
        pass


def throughput(warm_up: list[str], verses: list[str], peer_python: str | None) -> None:
    """Each side starts afresh and is warmed on other verses, so most rare words are new to it."""
    lines = sum(verse.count("\n") + 1 for verse in verses)
    rates = {}
    if peer_python:
        took = subprocess.check_output([peer_python, "-c", PEER], input=json.dumps([warm_up, verses]), text=True)
        rates["rhymepad, in its own process"] = lines / float(took)
    for title, metrics in (("Analyze, rhymes only", False), ("Analyze, with every metric", True)):
        with Client() as client:
            analyse(client, warm_up)
            rates[title] = lines / seconds(partial(analyse, client, verses, metrics=metrics))
    for title, rate in rates.items():
        print(f"{title}: {rate:,.0f} lines a second ({rate / next(iter(rates.values())):.1f}x)")


def scaling(client: Client, verses: list[str]) -> None:
    words = " ".join(verses).split()
    shapes = {
        "one line": lambda size: " ".join(words[:size]),
        "one word repeated": lambda size: "night " * size,
        "two rhymes in turn": lambda size: "night light\n" * (size // 2),
    }
    for title, make in shapes.items():
        analyse(client, [make(100_000)])
        small, large = (seconds(partial(analyse, client, [make(size)])) for size in (10_000, 100_000))
        print(f"{title}: 10,000 words in {small:.2f} s, 100,000 in {large:.2f} s")


def latency(client: Client, verses: list[str]) -> None:
    client.rhyme.find("warm", about="fire")
    long_verse = "\n".join("\n".join(verses).split("\n")[:64])
    jobs = {
        "FindRhymes": [partial(client.rhyme.find, query) for query in QUERIES],
        "FindRhymes with about": [partial(client.rhyme.find, query, about="city") for query in QUERIES],
        "Analyze, 64 lines": [partial(analyse, client, [long_verse])] * 9,
    }
    for title, calls in jobs.items():
        times = [1000 * seconds(call) for call in calls]
        print(f"{title}: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms")


def cold_starts(verse: str) -> None:
    def median(*arguments: str) -> float:
        run = partial(subprocess.run, [sys.executable, *arguments], input=verse.encode(), capture_output=True)
        return statistics.median(seconds(partial(run, check=True)) for _ in range(7))

    floor = median("-c", "import grpc")
    print(f"import grpc: {floor:.3f} s")
    for command in ("pronounce tryna", "rhymes orange", "analyze -"):
        took = median("-m", "barsmith.cli", *command.split())
        print(f"barsmith {command}, from cold: {took:.3f} s ({took / floor:.1f}x)")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("songs")
    parser.add_argument("--peer-python")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    sample = random.Random(arguments.seed).sample([verse for _, verse in real_verses(arguments.songs)], VERSES + 20)
    with tempfile.TemporaryDirectory() as home:
        os.environ["BARSMITH_HOME"] = home
        cold_starts(sample[0])
        throughput(sample[:20], sample[20:], arguments.peer_python)
        with Client() as client:
            latency(client, sample)
            scaling(client, sample)


if __name__ == "__main__":
    main()

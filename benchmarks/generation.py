"""Generation beside its peers: warm, from a server process, over loopback gRPC. Linux only, for the memory.

    python -m benchmarks.generation CORPUS [ngram] [arpa] [default] [guarantees]

CORPUS is anything that `barsmith corpus add` reads. It goes into a temporary store.
"""

import gc
import itertools
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc

from barsmith.client import Client
from barsmith.v1 import lm_pb2
from barsmith.v1.lm_pb2_grpc import LmServiceStub
from benchmarks.generation_peers import Markovify
from tests.support import checker, decoding
from tests.support.servers import serving

# The search was not tuned on any of these.
TOPICS = (
    "a laundromat at midnight|my little brother|losing the final|street food|moving to a new city|chess|a power cut|"
    "my first car|insomnia|the barber shop|paying rent|a trip to Mars|quitting my job|an old photograph|boxing|"
    "the last day of school|a flooded basement|jealousy|fishing with my uncle|a hospital waiting room"
).split("|")
ROUNDS = 7
ROWS, PREFIX_TOKENS, STEPS = 24, 180, 12


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def median_ms(work, repeats):
    return 1000 * statistics.median(seconds(work, number) for number in range(repeats))


def peak_memory(server):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return f"{int(re.search(r'VmHWM:.*?([0-9]+)', status)[1]) / 1024:,.0f} MB"


def command(home, *arguments):
    environment = os.environ | {"BARSMITH_HOME": home}
    line = [sys.executable, "-m", "barsmith.cli", *arguments]
    return subprocess.run(line, env=environment, check=True, capture_output=True, text=True).stdout


def ngram(home):
    with serving(home) as server, Client(server.address) as client:

        def write(seed, **options):
            return list(client.generate(model="rap6", rhyme="perfect", seed=seed * 100_000, **options))

        peer = Markovify(line for verse in client.corpora.verses("rap", split="train") for line in verse.lines)
        gc.freeze()  # or collecting the peer's tables would be charged to whoever is running
        random.seed(0)
        write(10**6, count=100)
        seeds, times = itertools.count(), defaultdict(list)
        for _ in range(ROUNDS):  # in turns, so that the machine's moods fall on all alike
            times["ours"] += (seconds(write, next(seeds)) for _ in range(100))
            times["rejection"] += (seconds(peer.by_rejection) for _ in range(8))
            times["batch"].append(seconds(lambda: write(next(seeds), count=1000)) / 1000)
            times["reversed"].append(seconds(lambda: [peer.reversed_from_the_rhyme() for _ in range(1000)]) / 1000)
        ours, rejection, batch, backwards = (1000 * statistics.median(samples) for samples in times.values())
        print(f"markovify with rejection: {rejection:,.0f} ms, {rejection / ours:.0f} times barsmith's one verse")
        print(f"markovify reversed: {backwards:.2f} ms, {backwards / batch:.2f} times barsmith's verse in a batch")
        print(f"barsmith, one verse: {ours:.1f} ms; 1,000 in a request: {batch:.2f} ms a verse")
        print(f"  10,000 in a request: {seconds(lambda: write(7, count=10_000)) / 10:.2f} ms a verse")
        print(f"  one of 160 lines: {median_ms(lambda seed: write(seed, lines=160), 20):.0f} ms")
        print(f"  server's peak memory: {peak_memory(server)}")
        print(f"  the command, with --server: {cold_ms(home, '--model', 'rap6', '--server', server.address):.0f} ms")
        print(f"  the command, from cold: {cold_ms(home, '--model', 'rap6'):.0f} ms")
        held_out = list(
            client.models.score("rap6", (verse.lines for verse in client.corpora.verses("rap", split="test")))
        )
        print(f"  held-out perplexity: {perplexity(held_out):.0f}")


def arpa(home):
    import kenlm

    file = f"{home}/rap6.arpa"
    took = seconds(command, home, "models", "export", "rap6", file)
    print(f"export: {took:.1f} s, {Path(file).stat().st_size:,} bytes")
    theirs, worst = kenlm.Model(file), 0.0
    with Client(home=home) as client:
        verses = [verse.lines for verse in client.corpora.verses("rap", split="test")]
        scores = list(client.models.score("rap6", verses))
    for lines, score in zip(verses, scores, strict=True):
        text = " ".join(word for line in lines for word in (*line.split()[::-1], "<n>"))
        log10 = sum(log10 for log10, _, unknown in theirs.full_scores(text, eos=False) if not unknown)
        worst = max(worst, abs(log10 * math.log(10) - score.log_prob))
    print(f"kenlm on {len(verses):,} held-out verses: no verse's log-probability differs by more than {worst:.1g}")


def cold_ms(home, *options, repeats=5):
    return median_ms(lambda _: command(home, "generate", *options), repeats)


def perplexity(scores):
    return math.exp(-sum(score.log_prob for score in scores) / sum(score.tokens for score in scores))


def default(home):
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    with serving(home) as server, Client(server.address) as client, grpc.insecure_channel(server.address) as channel:
        model = client.models.load()
        list(client.generate("warming up", lines=2))
        verse = median_ms(lambda seed: list(client.generate(TOPICS[seed], seed=seed)), 3) / 1000
        print(f"barsmith, 16 lines: {verse:.1f} s; server's peak memory: {peak_memory(server)}")

        tokenizer = AutoTokenizer.from_pretrained(model.source)
        [template] = Path(home).glob("models/default/*/prompt.txt")
        prompt = tokenizer.encode(template.read_text().replace("{topic}", "my life"))
        verses = random.Random(0).sample(
            [list(verse.lines) for verse in client.corpora.verses("rap", split="test")], 100
        )
        texts = [[token for line in lines for token in (*tokenizer.encode(line), model.line_break)] for lines in verses]
        prefix = [token for text in texts for token in text][: PREFIX_TOKENS - len(prompt)]
        rows = torch.randint(200, 10_000, (ROWS, STEPS + 1), generator=torch.Generator().manual_seed(0))

        with decoding.stream(LmServiceStub(channel), model) as step:

            def our_step(number):
                prefixes = [decoding.packed(prefix + row[: number + 1]) for row in rows.tolist()]
                step(rows=[lm_pb2.Row(prefix=prefix, mask=1, count=3, temperature=1) for prefix in prefixes])

            our_step(0)
            ours = median_ms(lambda number: our_step(number + 1), STEPS)
        print(f"barsmith, a step of {ROWS} rows after {PREFIX_TOKENS} tokens, with sampling: {ours:.0f} ms")
        scores = list(client.models.score("default", verses, topic="my life"))
        with ThreadPoolExecutor(4) as pool:
            together = seconds(lambda: list(pool.map(lambda topic: list(client.generate(topic)), TOPICS[:4])))
        print(f"  four verses at once: {together:.0f} s; server's peak memory: {peak_memory(server)}")
    print(f"  the command, from cold: {cold_ms(home, '--topic', TOPICS[4], repeats=1) / 1000:.1f} s")

    torch.set_grad_enabled(False)
    for precision in (torch.bfloat16, torch.float32):
        stock = AutoModelForCausalLM.from_pretrained(model.source, dtype=precision)
        cache = stock(torch.tensor([prompt + prefix])).cache
        cache.batch_repeat_interleave(ROWS)
        times = [seconds(lambda: stock(column[:, None], cache=cache)) for column in rows.T]  # noqa: B023
        theirs = 1000 * statistics.median(times[1:])
        print(f"transformers, {precision}, the same step: {theirs:.0f} ms, {theirs / ours:.1f} times barsmith's")
    total = 0.0
    for text in texts:
        logits = stock(torch.tensor([prompt + text]), logits_to_keep=len(text) + 1).logits[0, :-1]
        total += torch.nn.functional.cross_entropy(logits, torch.tensor(text), reduction="sum").item()
    tokens = sum(map(len, texts))
    assert tokens == sum(score.tokens for score in scores)
    theirs, ours = math.exp(total / tokens), perplexity(scores)
    print(f"held-out perplexity, {tokens:,} tokens: {ours:.2f}; float32: {theirs:.2f} ({ours / theirs - 1:+.2%})")


def guarantees(home):
    """Through the command's JSON, checked by code that shares nothing with the engine."""
    briefs = [
        {"scheme": scheme, "rhyme": rhyme, "syllables": syllables}
        for scheme, rhyme, syllables in [
            ("AABB", "slant", (10, 14)),
            ("AABB", "perfect", (10, 14)),
            ("ABAB", "assonance", (8, 10)),
            ("AAAA", "slant", (12, 12)),
            ("XAXA", "perfect", (6, 16)),
        ]
    ]
    runs = {
        "rap6": [(brief, ["--count", "200"]) for brief in briefs],
        "default": [(briefs[max(0, number - 15)], ["--topic", topic]) for number, topic in enumerate(TOPICS)],
    }
    with serving(home) as server:
        for model, requests in runs.items():
            tally = Counter()
            for number, (brief, options) in enumerate(requests):
                options += ["--scheme", brief["scheme"], "--rhyme", brief["rhyme"], "--seed", str(1000 * number)]
                options += ["--syllables", "-".join(map(str, brief["syllables"])), "--server", server.address]
                for verse in map(
                    json.loads, command(home, "generate", "--model", model, "--json", *options).splitlines()
                ):
                    faults = checker.faults(verse, **brief)
                    words = [
                        (word["text"].lower(), word["phones"]) for line in verse["lines"] for word in line["words"]
                    ]
                    tally.update(verses=1, faulty=bool(faults), words=len(words))
                    tally.update(
                        {True: "in", False: "unlike", None: "not in"}[checker.in_dictionary(*word)] + " CMUdict"
                        for word in words
                    )
                    if faults:
                        print(verse["seed"], faults)
                    if model == "default":
                        print(f"\n{options[1]}:", *(line["text"] for line in verse["lines"]), sep="\n  ", flush=True)
            print(model, dict(tally))


def main(corpus, *parts):
    with tempfile.TemporaryDirectory() as home:
        command(home, "corpus", "add", "rap", corpus)
        print(
            f"training order 6: {seconds(command, home, 'train', 'ngram', '--corpus', 'rap', '--name', 'rap6'):.1f} s"
        )
        for part in parts or ("ngram", "arpa", "default", "guarantees"):
            {"ngram": ngram, "arpa": arpa, "default": default, "guarantees": guarantees}[part](home)


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)

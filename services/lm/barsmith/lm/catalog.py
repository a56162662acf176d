"""The stored models: describing, adding and opening them. Every method blocks."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from barsmith.common.errors import invalid
from barsmith.common.runs import Hashes
from barsmith.common.settings import Settings
from barsmith.common.store import Shelf, Version
from barsmith.lm.backend import Backend
from barsmith.v1 import lm_pb2

Report: TypeAlias = Callable[[str, int, int], None]
"""Takes a task, the work done, and the work in all."""

FORMAT = 1
DEFAULT = "default"
DEFAULT_REPOSITORY = "HuggingFaceTB/SmolLM2-360M-Instruct"
RUNS_FILE = "runs.npy"

# Each limit is a few minutes of an n-gram model, or about twenty of the pretrained one, on two cores.
_ABILITIES: dict[str, dict[str, Any]] = {
    "ngram": {
        "unit": lm_pb2.UNIT_WORD,
        "direction": lm_pb2.DIRECTION_RIGHT_TO_LEFT,
        "walks_lines": True,
        "max_request_syllables": 10_000_000,
    },
    "pretrained": {
        "unit": lm_pb2.UNIT_SUBWORD,
        "direction": lm_pb2.DIRECTION_LEFT_TO_RIGHT,
        "follows_topic": True,
        "max_request_syllables": 25_000,
    },
}


def describe(version: Version) -> lm_pb2.Model:
    return lm_pb2.Model(
        name=version.name,
        version=version.id,
        size_bytes=version.size_bytes,
        created=version.created,
        knows_its_text=RUNS_FILE in version.checksums,
        **version.metadata,
        **_ABILITIES[version.metadata["kind"]],
    )


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self.shelf = Shelf(settings.home, "models", noun="model", format=FORMAT, built_in=(DEFAULT,))
        self._threads = settings.threads
        self._fetching = threading.Lock()

    def version(self, name: str, version: str = "") -> Version:
        if not name:
            raise invalid("model", "is required")
        return self.shelf.get(name, version)

    def model(self, name: str, version: str = "") -> lm_pb2.Model:
        if (name, version) == (DEFAULT, "") and not self.shelf.find(DEFAULT):
            return lm_pb2.Model(name=name, kind="pretrained", source=DEFAULT_REPOSITORY, **_ABILITIES["pretrained"])
        return describe(self.version(name, version))

    def open(self, version: Version) -> tuple[Backend, Hashes]:
        """The model, and the runs of its training text if it has them. Only a neural model imports torch."""
        folder = self.shelf.folder(version)
        runs = np.load(folder / RUNS_FILE, mmap_mode="r") if RUNS_FILE in version.checksums else np.empty(0, "<u8")
        if version.metadata["kind"] == "ngram":
            from barsmith.lm.ngram.model import NgramModel

            return NgramModel(folder), runs
        from barsmith.lm.pretrained.model import PretrainedModel

        return PretrainedModel(folder, self._threads), runs

    def add_ngram(
        self,
        name: str,
        verses: Iterable[Sequence[str]],
        runs: Hashes,
        *,
        order: int,
        source: str,
        selection: dict[str, str],
        report: Report,
    ) -> Version:
        from barsmith.lm.ngram import estimate, trie

        tokens, vocabulary = estimate.encode(verses)
        model = estimate.estimate(tokens, len(vocabulary), order, lambda done: report("Counting n-grams", done, order))
        with self.shelf.draft() as folder:
            trie.save(folder, model, vocabulary)
            np.save(folder / RUNS_FILE, runs)
            report("Storing the model", 0, 0)
            metadata = {
                "kind": "ngram",
                "vocabulary_size": len(vocabulary),
                "line_break": trie.LINE_BREAK,
                "source": source,
                "settings": {"order": str(order), "smoothing": "kneser-ney", **selection},
            }
            return self.shelf.commit(name, folder, metadata)

    def add_pretrained(self, name: str, checkpoint: Path, *, source: str, report: Report) -> Version:
        from tokenizers import Tokenizer

        from barsmith.lm.pretrained.convert import convert

        prompt = files("barsmith.lm.pretrained").joinpath("prompt.txt").read_text(encoding="utf-8")
        with self.shelf.draft() as folder:
            convert(
                checkpoint,
                folder,
                prompt,
                self._threads,
                lambda done, total: report("Preparing the model", done, total),
            )
            metadata = {
                "kind": "pretrained",
                "vocabulary_size": json.loads((folder / "config.json").read_bytes())["vocab_size"],
                "line_break": Tokenizer.from_file(str(folder / "tokenizer.json")).encode("\n").ids[-1],
                "source": source,
                "settings": {"weights": "int8"},
            }
            return self.shelf.commit(name, folder, metadata)

    def fetch_default(self, report: Report) -> Version:
        with self._fetching:
            if stored := self.shelf.find(DEFAULT):
                return stored
            from barsmith.lm.pretrained.download import download

            task = f"Downloading {DEFAULT_REPOSITORY} (724 MB, once)"
            checkpoint = download(DEFAULT_REPOSITORY, lambda done, total: report(task, done, total))
            return self.add_pretrained(DEFAULT, checkpoint, source=DEFAULT_REPOSITORY, report=report)

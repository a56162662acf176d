"""Immutable, checksummed versions of named things, under one fsspec URI.

    <home>/<shelf>/<name>/<version>/<files>
    <home>/<shelf>/<name>/<sequence>.json     the manifest; the highest sequence is the latest

A manifest is written last and only if its sequence is free, so a killed writer leaves the old version
whole, and of two writers at once the second learns of the first.
"""

import hashlib
import json
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import fsspec
import platformdirs
from fsspec.implementations.local import LocalFileSystem

from barsmith.common.errors import Aborted, DataLoss, FailedPrecondition, NotFound, invalid

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_NAMES_IN_A_MESSAGE = 20
_SECONDS_A_DRAFT_IS_KEPT = 7 * 24 * 3600


@dataclass(frozen=True)
class Version:
    format: int
    name: str
    id: str
    """A hash of the files and the metadata: equal content is one version."""
    sequence: int
    created: str
    checksums: dict[str, str]
    size_bytes: int
    metadata: dict[str, Any]


class Conflict(Aborted):
    """Another writer stored a version first."""


def check_name(name: str, field: str = "name") -> str:
    if not _NAME.fullmatch(name):
        raise invalid(
            field,
            f"{name[:80]!r} is not a name: use up to 64 letters, digits, dots, dashes and underscores,"
            " starting with a letter or digit",
        )
    return name


class Shelf:
    """The corpora, or the models, of a store. Every method blocks."""

    def __init__(self, home: str, folder: str, *, noun: str, format: int, built_in: tuple[str, ...] = ()) -> None:
        """`format` is the one written, and the newest read. `built_in` names exist without being stored."""
        self._fs, root = fsspec.url_to_fs(home)
        self._root = f"{root}/{folder}"
        self._is_local = isinstance(self._fs, LocalFileSystem)
        self._noun, self._format, self._built_in = noun, format, built_in

    def names(self) -> list[str]:
        stored = (name for name in self._entries(self._root) if _NAME.fullmatch(name) and self._manifests(name))
        return sorted({*stored, *self._built_in})

    def find(self, name: str, version: str = "") -> Version | None:
        """The latest version, unless one is named."""
        for manifest in self._manifests(check_name(name, self._noun)):
            found = self._read(name, manifest)
            if version in ("", found.id):
                return found
        return None

    def get(self, name: str, version: str = "") -> Version:
        if found := self.find(name, version):
            return found
        names = self.names()
        if name in names:
            problem = f"no version {version[:80]!r}" if version else "nothing stored"
            raise NotFound(f"the {self._noun} {name!r} has {problem}")
        more = ", ..." if len(names) > _NAMES_IN_A_MESSAGE else ""
        listed = ", ".join(names[:_NAMES_IN_A_MESSAGE]) or "none"
        raise NotFound(f"there is no {self._noun} named {name!r}; those that exist: {listed}{more}")

    def folder(self, version: Version) -> Path:
        """A local folder with the version's files, each checked against the manifest."""
        stored = f"{self._root}/{version.name}/{version.id}"
        folder = Path(stored) if self._is_local else platformdirs.user_cache_path("barsmith") / version.id
        for file, checksum in version.checksums.items():
            path = folder / file
            if not self._is_local and _checksum(path) != checksum:
                folder.mkdir(parents=True, exist_ok=True)
                with tempfile.TemporaryDirectory(dir=folder) as scratch:
                    self._fs.get_file(f"{stored}/{file}", f"{scratch}/{file}")
                    Path(scratch, file).replace(path)
            if _checksum(path) != checksum:
                raise DataLoss(f"the {self._noun} {version.name!r} is damaged: {file} is missing or fails its checksum")
        return folder

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """An empty local folder to write a version's files in, removed afterwards."""
        if self._is_local:  # on the store's own disk, so that committing is a rename
            self._fs.makedirs(self._root, exist_ok=True)
            for abandoned in Path(self._root).glob(".draft-*"):  # by a killed writer
                with suppress(OSError):
                    if time.time() - abandoned.stat().st_mtime > _SECONDS_A_DRAFT_IS_KEPT:
                        shutil.rmtree(abandoned)
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=self._root if self._is_local else None) as folder:
            yield Path(folder)

    def commit(self, name: str, draft: Path, metadata: Mapping[str, Any], *, after: int | None = None) -> Version:
        """Stores the draft's files as the latest version of `name`.

        `after` is the sequence that the draft was built on, or 0 for a new name: if the latest is another
        by now, this raises Conflict. Without it the draft replaces whatever is there.
        """
        check_name(name)
        files = sorted(draft.iterdir())
        checksums = {file.name: _checksum(file) for file in files}
        size = sum(file.stat().st_size for file in files)
        identity = hashlib.sha256(json.dumps([checksums, metadata], sort_keys=True).encode()).hexdigest()[:16]
        self._fs.makedirs(f"{self._root}/{name}/{identity}", exist_ok=True)
        for file in files:
            self._put(file, f"{self._root}/{name}/{identity}/{file.name}")
        while True:
            manifests = self._manifests(name)
            latest = int(Path(manifests[0]).stem) if manifests else 0
            if after not in (None, latest):
                raise Conflict(f"the {self._noun} {name!r} was changed by another writer")
            created = datetime.now(UTC).isoformat(timespec="seconds")
            version = Version(self._format, name, identity, latest + 1, created, checksums, size, dict(metadata))
            with suppress(FileExistsError):
                self._create_manifest(version, draft)
                return version

    def remove(self, name: str) -> None:
        manifests = self._manifests(check_name(name, self._noun))
        if not manifests:
            self.get(name)
        # Oldest first: if this is interrupted, the latest version is either whole or gone.
        for manifest in reversed(manifests):
            self._fs.rm_file(f"{self._root}/{name}/{manifest}")
        self._fs.rm(f"{self._root}/{name}", recursive=True)

    def _entries(self, folder: str) -> list[str]:
        self._fs.invalidate_cache(folder)
        try:
            return [entry.rstrip("/").rpartition("/")[2] for entry in self._fs.ls(folder, detail=False)]
        except FileNotFoundError:
            return []

    def _manifests(self, name: str) -> list[str]:
        """Latest first."""
        entries = self._entries(f"{self._root}/{name}")
        return sorted((entry for entry in entries if re.fullmatch(r"\d{8}\.json", entry)), reverse=True)

    def _read(self, name: str, manifest: str) -> Version:
        try:
            fields = json.loads(self._fs.cat_file(f"{self._root}/{name}/{manifest}"))
            if fields["format"] > self._format:
                raise FailedPrecondition(
                    f"the {self._noun} {name!r} is in format {fields['format']}, and this barsmith reads"
                    f" up to format {self._format}: upgrade barsmith"
                )
            return Version(**fields | {"name": name})  # its folder may have been copied under a new name
        except (ValueError, KeyError, TypeError):
            raise DataLoss(f"the {self._noun} {name!r} is damaged: {manifest} is not a manifest") from None

    def _put(self, file: Path, target: str) -> None:
        if self._is_local:
            _flush(file)
            file.replace(target)
        else:
            self._fs.put_file(str(file), target)

    def _create_manifest(self, version: Version, scratch: Path) -> None:
        target = f"{self._root}/{version.name}/{version.sequence:08}.json"
        content = json.dumps(asdict(version), indent=1).encode()
        if self._is_local:  # a link appears whole or not at all, and fails if the name is taken
            file = scratch / ".manifest"
            file.write_bytes(content)
            _flush(file)
            os.link(file, target)
        else:
            self._fs.pipe_file(target, content, mode="create")


def _checksum(path: Path) -> str:
    """Empty if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file)

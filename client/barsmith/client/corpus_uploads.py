"""Turning the user's files, folders and standard input into chunks for the corpus service."""

import os
import sys
from collections.abc import Callable, Container, Iterable, Iterator
from io import BytesIO, FileIO
from pathlib import Path
from typing import IO, NamedTuple, TypeAlias

from barsmith.common.errors import invalid
from barsmith.v1.corpus_pb2 import FileChunk

_CHUNK_BYTES = 2**20
_NOT_THE_USERS = ("__MACOSX", "Thumbs.db", "desktop.ini")


class Upload(NamedTuple):
    """A file that is in memory. The ending of `name` hints at its format."""

    name: str
    data: bytes


Source: TypeAlias = str | os.PathLike[str] | Upload
"""A file, a folder, "-" for standard input, or an Upload."""


class File(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes]]
    in_a_folder: bool = False


def find_files(sources: Iterable[Source]) -> list[File]:
    """Raises OSError for a path that does not exist. Folders are read in order of name, less hidden files."""
    files: list[File] = []
    for source in sources:
        if isinstance(source, Upload):
            files.append(_in_memory(source))
        elif source == "-":
            files.append(File("-", 0, _standard_input))
        elif Path(source).is_dir():
            found = [_on_disk(path)._replace(in_a_folder=True) for path in _walk(Path(source))]
            if not found:
                raise invalid(os.fspath(source), "the folder has no files")
            files += found
        else:
            files.append(_on_disk(Path(source)))
    return files


def file_chunks(sources: Iterable[Source]) -> Iterator[FileChunk]:
    return (chunk for file in find_files(sources) for chunk in chunks_of(file))


def chunks_of(file: File, refused: Container[str] = ()) -> Iterator[FileChunk]:
    """Stops early once the file's name is in `refused`."""
    with file.open() as stream:
        yield FileChunk(name=file.name, data=(data := stream.read(_CHUNK_BYTES)))
        while data and file.name not in refused and (data := stream.read(_CHUNK_BYTES)):
            yield FileChunk(data=data)


def _standard_input() -> IO[bytes]:
    # Unbuffered: Python aborts if it exits while another thread waits inside sys.stdin's buffer.
    return FileIO(sys.stdin.fileno(), closefd=False)


def _in_memory(upload: Upload) -> File:
    return File(upload.name or "-", len(upload.data), lambda: BytesIO(upload.data))


def _on_disk(path: Path) -> File:
    return File(os.fsencode(path).decode(errors="replace"), path.stat().st_size, lambda: path.open("rb"))


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$")) or path.name in _NOT_THE_USERS:
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink():
            yield from _walk(path)

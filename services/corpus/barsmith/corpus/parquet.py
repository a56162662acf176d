"""Named tuples to and from Parquet, a batch at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

import pyarrow as pa
import pyarrow.parquet as pq

T = TypeVar("T")
_TYPES = {str: pa.string(), int: pa.int32(), bool: pa.bool_()}
_ROWS_AT_ONCE = 256


def write(path: Path, kind: type, rows: Iterable[tuple[Any, ...]]) -> None:
    schema = pa.schema([(name, _TYPES[hint]) for name, hint in get_type_hints(kind).items()])
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema, compression="zstd", write_statistics=False) as writer:
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))


def read(path: Path, kind: Callable[..., T]) -> Iterator[T]:
    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            yield from map(kind, *(column.to_pylist() for column in batch.columns))

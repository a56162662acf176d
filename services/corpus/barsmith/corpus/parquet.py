"""Named tuples to and from Parquet, a batch at a time. Listing, describing and refusing never load Arrow."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

T = TypeVar("T")
_TYPES = {str: "string", int: "int32", bool: "bool"}
_ROWS_AT_ONCE = 256


def write(path: Path, kind: type, rows: Iterable[tuple[Any, ...]]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    schema = pa.schema([(name, _TYPES[hint]) for name, hint in get_type_hints(kind).items()])
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema, compression="zstd", write_statistics=False) as writer:
        while batch := list(islice(remaining, _ROWS_AT_ONCE)):
            writer.write_batch(pa.record_batch(list(zip(*batch, strict=True)), schema=schema))


def read(path: Path, kind: Callable[..., T]) -> Iterator[T]:
    import pyarrow.parquet as pq

    with pq.ParquetFile(path) as file:
        for batch in file.iter_batches(_ROWS_AT_ONCE, use_threads=False):
            yield from map(kind, *(column.to_pylist() for column in batch.columns))

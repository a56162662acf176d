"""The AddSongs call: every file is read onto a spool first, so that a refused one leaves nothing behind."""

import json
import time
from collections.abc import Callable, Iterator
from typing import BinaryIO

from barsmith.common.errors import Aborted, InvalidArgument, invalid
from barsmith.corpus import settings
from barsmith.corpus.library import Library, check_writable
from barsmith.corpus.reading.files import read_songs
from barsmith.corpus.reading.job import Job, Unreadable
from barsmith.corpus.reading.rows import some_with_line_breaks
from barsmith.corpus.song import Song
from barsmith.corpus.uploads import files, read_options, shown
from barsmith.v1 import corpus_pb2 as pb
from barsmith.v1.common_pb2 import Progress

_RECORD_LIMIT = 10**6
_SECONDS_BETWEEN_REPORTS = 0.2
_QUIET_SECONDS = 0.5  # a small upload needs no progress bar


def add_songs(
    library: Library, requests: Iterator[pb.AddSongsRequest], send: Callable[[pb.AddSongsResponse], None]
) -> None:
    first = next(requests, pb.AddSongsRequest())
    if not first.HasField("start"):
        raise invalid("start", "must be the first request")
    start = first.start
    name = check_writable(start.corpus)
    options = read_options(start.options, _RECORD_LIMIT)
    changes = settings.changes(start.preset, start.settings)
    reported, reported_task, reading = time.monotonic() + _QUIET_SECONDS, "", 0

    def progress(task: str, done: int, total: int) -> None:
        nonlocal reported, reported_task
        if time.monotonic() > reported + _SECONDS_BETWEEN_REPORTS or reported_task not in ("", task):
            send(pb.AddSongsResponse(progress=Progress(task=task, done=done, total=total)))
            reported, reported_task = time.monotonic(), task

    def tick() -> None:
        progress("Reading", reading, start.total_bytes and max(start.total_bytes, reading))

    def chunks() -> Iterator[pb.FileChunk]:
        nonlocal reading
        for request in requests:
            if request.finish:
                return
            if not request.HasField("chunk"):
                raise invalid("part", "after `start`, each request must be a chunk or `finish`")
            yield request.chunk
            reading += len(request.chunk.data)
            tick()
        raise Aborted("the upload ended before `finish`, so nothing was stored")

    with library.shelf.draft() as folder, (folder / "spool").open("w+b") as spool:
        reports = []
        for job, blocks in files(chunks(), options):
            reports.append(_spool_file(spool, job, blocks, tick))
            send(pb.AddSongsResponse(file=reports[-1]))
        if not reports:
            library.shelf.get(name)
        elif not any(report.songs for report in reports):
            raise InvalidArgument(_why_nothing(reports), field="chunk", reason="NOTHING_READ")

        def songs() -> Iterator[Song]:
            spool.seek(0)
            return (Song(*json.loads(line)) for line in spool)

        result = library.add(name, songs, changes, progress)
    send(pb.AddSongsResponse(result=result))


def _spool_file(spool: BinaryIO, job: Job, blocks: Iterator[bytes], tick: Callable[[], None]) -> pb.FileReport:
    mark, songs = spool.tell(), 0
    try:
        for song in some_with_line_breaks(read_songs(blocks, job)):
            spool.write(json.dumps(song).encode() + b"\n")
            songs += 1
            tick()
        if not songs and not job.filtered_out:
            raise Unreadable(job.first_bad_row or "has no lyrics")
    except Unreadable as cause:
        spool.seek(mark)
        spool.truncate()
        return pb.FileReport(name=job.name, refusal=str(cause))
    return pb.FileReport(
        name=job.name,
        songs=songs,
        filtered_out=job.filtered_out,
        bad_rows=job.bad_rows,
        first_bad_row=job.first_bad_row,
    )


def _why_nothing(reports: list[pb.FileReport]) -> str:
    if filtered_out := sum(report.filtered_out for report in reports):
        return f"nothing was added: the filters left out all {filtered_out:,} songs"
    if len(reports) == 1:
        return f"{shown(reports[0].name)}: {reports[0].refusal}"
    return f"nothing was added: none of the {len(reports):,} files could be read"

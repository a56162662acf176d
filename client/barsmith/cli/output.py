"""Printing: results to standard output, everything else to standard error."""

import json
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from barsmith.v1.common_pb2 import Progress

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text without the characters that a terminal would obey."""
    return _CONTROLS.sub("\ufffd", text)


def print_text(text: str = "") -> None:
    print(printable(text), flush=True)


def print_note(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = [list(header), *([" ".join(str(cell).split()) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        print_text("  ".join(map(str.ljust, row, widths)).rstrip())


@contextmanager
def progress_display() -> Iterator["ProgressDisplay"]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.clear()


class ProgressDisplay:
    """Call it with each report. A terminal gets a bar; a log gets a line per task and per tenth."""

    def __init__(self) -> None:
        self._bar: Any = None
        self._task = ""
        self._logged: tuple[str, int] | None = None

    def __call__(self, report: "Progress") -> None:
        (self._draw if sys.stderr.isatty() else self._log)(report)

    def clear(self) -> None:
        """Removes the bar, so that results can be printed."""
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _draw(self, report: "Progress") -> None:
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        if not self._bar or report.task != self._task:
            self.clear()
            self._task = report.task
            self._bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._bar.add_task(escape(printable(report.task)), total=report.total or None)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=report.done, total=report.total or None)

    def _log(self, report: "Progress") -> None:
        tenths = 10 * report.done // report.total if report.total else 0
        if self._logged != (report.task, tenths):
            self._logged = (report.task, tenths)
            print_note(f"{report.task}: {10 * tenths}%" if report.total else report.task)

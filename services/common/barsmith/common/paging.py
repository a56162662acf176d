"""Pages of names, for the List calls."""

from bisect import bisect_right
from collections.abc import Sequence


def page(names: Sequence[str], size: int, token: str) -> tuple[Sequence[str], str]:
    """A page of the sorted `names`, and the token of the next, which is empty after the last."""
    start = bisect_right(names, token)
    end = start + min(size or 100, 1000)
    return names[start:end], names[end - 1] if end < len(names) else ""

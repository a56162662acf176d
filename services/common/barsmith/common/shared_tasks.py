"""A small cache of values that are slow to make."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, Generic, TypeVar

T = TypeVar("T")


class SharedTasks(Generic[T]):
    """Callers who want one key at once share one task. The last `capacity` results are kept, and no failure."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._tasks: dict[Hashable, asyncio.Task[T]] = {}

    async def get(self, key: Hashable, make: Callable[[], Coroutine[Any, Any, T]]) -> T:
        task = self._tasks.pop(key, None)
        if task is None or (task.done() and (task.cancelled() or task.exception())):
            task = asyncio.create_task(make())
        self._tasks[key] = task
        if len(self._tasks) > self._capacity:
            del self._tasks[next(iter(self._tasks))]
        return await asyncio.shield(task)  # one caller's cancellation is not the others'

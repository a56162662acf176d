"""Keeps NumPy's matrix products on one thread. Ours are small, and on a busy machine BLAS's threads spend ten
times longer waiting for each other than working."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from threadpoolctl import ThreadpoolController


class _Limit:
    """The setting is the whole process's, so the first user in makes it and the last one out undoes it."""

    def __init__(self) -> None:
        self._lock, self._users, self._undo = threading.Lock(), 0, ExitStack()
        self._blas: ThreadpoolController | None = None

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            self._users += 1
            if self._users == 1:
                self._blas = self._blas or ThreadpoolController().select(user_api="blas")
                self._undo.enter_context(self._blas.limit(limits=1))
        try:
            yield
        finally:
            with self._lock:
                self._users -= 1
                if not self._users:
                    self._undo.close()


one_thread = _Limit()

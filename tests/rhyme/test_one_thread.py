import numpy  # noqa: F401 (loads the BLAS that is counted)
from threadpoolctl import ThreadpoolController

from barsmith.rhyme.one_thread import one_thread


def test_the_callers_setting_returns_after_overlapping_users():
    blas = ThreadpoolController().select(user_api="blas")

    def threads():
        return min(library["num_threads"] for library in blas.info())

    with blas.limit(limits=2):
        before, first, second = threads(), one_thread(), one_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == before

"""Writing a user's file so that a failure leaves what was there."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` if the block ends well."""
    if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced; a folder will say so
        yield path
        return
    target = path.resolve()
    try:
        scratch = tempfile.TemporaryDirectory(prefix=".barsmith-", dir=target.parent)
    except OSError as failure:
        raise OSError(failure.errno, failure.strerror, str(path)) from None
    with scratch as folder:
        draft = Path(folder, target.name)
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)

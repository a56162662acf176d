from os import PathLike, fspath
from typing import Self

from barsmith.client.connection import Connection
from barsmith.client.corpora import Corpora
from barsmith.client.rhyme import Rhyme
from barsmith.common.settings import Settings


class Client:
    """The whole of barsmith. Threads may share one; close it, or use it in a `with` block.

    `server` is the HOST:PORT of running services. Without it, or BARSMITH_SERVER, each service starts in
    this process when it is first needed, and keeps its data under `home` (or BARSMITH_HOME).
    """

    def __init__(self, server: str | None = None, *, home: str | PathLike[str] | None = None) -> None:
        settings = Settings.from_environment(server=server, home=fspath(home) if home else None)
        self._connection = Connection(settings)
        self.corpora = Corpora(self._connection)
        self.rhyme = Rhyme(self._connection)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

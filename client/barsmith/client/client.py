from os import PathLike, fspath
from typing import Self

from barsmith.client.connection import Connection, uploading
from barsmith.client.corpora import Corpora
from barsmith.client.corpus_uploads import Source, file_chunks
from barsmith.client.generation import Generation
from barsmith.client.models import Models
from barsmith.client.rhyme import Rhyme
from barsmith.common.errors import calling
from barsmith.common.settings import Settings
from barsmith.v1.evaluator_pb2 import EvaluateRequest, EvaluateResponse
from barsmith.v1.evaluator_pb2_grpc import EvaluatorServiceStub


class Client(Generation):
    """The whole of barsmith. Threads may share one; close it, or use it in a `with` block.

    `server` is the HOST:PORT of running services. Without it, or BARSMITH_SERVER, each service starts in
    this process when it is first needed, and keeps its data under `home` (or BARSMITH_HOME).
    """

    def __init__(self, server: str | None = None, *, home: str | PathLike[str] | None = None) -> None:
        settings = Settings.from_environment(server=server, home=fspath(home) if home else None)
        self._connection = Connection(settings)
        self.corpora = Corpora(self._connection)
        self.rhyme = Rhyme(self._connection)
        self.models = Models(self._connection)

    def evaluate(self, source: Source) -> EvaluateResponse:
        """The mean rhyme metrics of the verses in a file, a folder or an `Upload`."""
        overrides = self.rhyme.overrides()
        requests = (
            EvaluateRequest(chunk=chunk, overrides=() if number else overrides)
            for number, chunk in enumerate(file_chunks([source]))
        )
        stub = EvaluatorServiceStub(self._connection.channel("evaluator", needs=("corpus", "rhyme")))
        with uploading(requests) as upload, calling("evaluator"):
            return stub.Evaluate(upload)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

"""`Client.models`: the lm service."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from barsmith.client.connection import Connection, OnProgress, build, responses
from barsmith.common.errors import calling
from barsmith.v1 import lm_pb2
from barsmith.v1.lm_pb2_grpc import LmServiceStub

_VERSES_PER_CALL = 15  # of the largest size, they fit in a message


class Models:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def _stub(self, *needs: str) -> LmServiceStub:
        return LmServiceStub(self._connection.channel("lm", needs=needs))

    def list(self) -> Iterator[lm_pb2.Model]:
        request = lm_pb2.ListModelsRequest()
        while True:
            with calling("lm"):
                page = self._stub().ListModels(request)
            yield from page.models
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def get(self, name: str) -> lm_pb2.Model:
        with calling("lm"):
            return self._stub().GetModel(lm_pb2.GetModelRequest(model=build(lm_pb2.ModelRef, name=name))).model

    def load(self, name: str = "default", *, on_progress: OnProgress = None) -> lm_pb2.Model:
        """Makes a model ready to answer, which downloads the default the first time."""
        return _outcome(
            self._stub().LoadModel(lm_pb2.LoadModelRequest(model=build(lm_pb2.ModelRef, name=name))),
            on_progress,
        )

    def train_ngram(
        self,
        name: str,
        *,
        corpus: str,
        order: int | None = None,
        artist: str = "",
        rhyming_couplets: bool = False,
        on_progress: OnProgress = None,
    ) -> lm_pb2.Model:
        """Estimates a Kneser-Ney model, of order 6 by default, from the corpus's training split."""
        request = build(
            lm_pb2.TrainModelRequest,
            name=name,
            corpus=corpus,
            ngram=build(lm_pb2.NgramSettings, order=order),
            artist=artist,
            rhyming_couplets=rhyming_couplets,
        )
        stub = self._stub("corpus", "rhyme") if rhyming_couplets else self._stub("corpus")
        return _outcome(stub.TrainModel(request), on_progress)

    def score(self, name: str, verses: Iterable[Sequence[str]], *, topic: str = "") -> Iterator[lm_pb2.VerseScore]:
        """How likely the model finds each verse, which is a list of lines."""
        remaining = iter(verses)
        while batch := [lm_pb2.ScoredText(lines=lines) for lines in islice(remaining, _VERSES_PER_CALL)]:
            with calling("lm"):
                answer = self._stub().Score(
                    lm_pb2.ScoreRequest(model=build(lm_pb2.ModelRef, name=name), verses=batch, topic=topic)
                )
            yield from answer.scores

    def export_arpa(self, name: str) -> Iterator[bytes]:
        """The pieces of an n-gram model's ARPA file."""
        for piece in responses(
            "lm", self._stub().ExportModel(lm_pb2.ExportModelRequest(model=build(lm_pb2.ModelRef, name=name)))
        ):
            yield piece.content

    def remove(self, name: str) -> None:
        with calling("lm"):
            self._stub().DeleteModel(build(lm_pb2.DeleteModelRequest, name=name))


def _outcome(
    call: Iterator[lm_pb2.LoadModelResponse | lm_pb2.TrainModelResponse], on_progress: OnProgress
) -> lm_pb2.Model:
    for event in responses("lm", call):
        if on_progress and event.HasField("progress"):
            on_progress(event.progress)
    return event.model

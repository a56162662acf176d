import numpy as np
import pytest

from barsmith.client import InvalidArgument, NotFound
from barsmith.common.errors import calling
from barsmith.v1 import lm_pb2
from barsmith.v1.lm_pb2 import Mask, Row, Walk
from tests.support.decoding import packed, stream


@pytest.mark.parametrize(
    ("field", "parts"),
    [
        ("open", {"open": {"model": {"name": "words"}}}),
        ("masks.id", {"masks": [Mask(id=0)]}),
        ("masks.id", {"masks": [Mask(id=4097)]}),
        ("masks.bits", {"masks": [Mask(id=2, bits=b"\xff")]}),
        ("bias", {"bias": b"\0" * 8}),
        ("rows", {"rows": [Row(count=1)] * 1025}),
        ("rows", {"rows": [Row()] * 1000}),
        ("rows.mask", {"rows": [Row(mask=9)]}),
        ("rows.prefix", {"rows": [Row(prefix=b"abc")]}),
        ("rows.prefix", {"rows": [Row(prefix=packed([-1]))]}),
        ("rows.prefix", {"rows": [Row(prefix=packed([5] * 2049))]}),
        ("rows.allowed", {"rows": [Row(allowed=packed([10**6]))]}),
        ("rows.banned", {"rows": [Row(banned=packed([-5]))]}),
        ("rows.temperature", {"rows": [Row(temperature=float("nan"))]}),
        ("walks.masks", {"walks": [Walk(masks=[9], min_length=1)]}),
        ("walks.masks", {"walks": [Walk(masks=[1] * 256, min_length=1)]}),
        ("walks.min_length", {"walks": [Walk(masks=[1], min_length=2)]}),
        ("walks.min_length", {"walks": [Walk()]}),
        ("walks.prefix", {"walks": [Walk(masks=[1], min_length=1, prefix=packed([10**6]))]}),
    ],
)
def test_a_bad_step_is_refused_by_field(lm, stocked, field, parts):
    model = stocked.models.get("words")
    with stream(lm, model, widths=bytes(model.vocabulary_size)) as step, pytest.raises(InvalidArgument) as refusal:
        step(**parts)
    assert refusal.value.field == field


def test_a_neural_stream_holds_a_limited_number_of_tokens(lm, stocked):
    rows = [Row(prefix=packed(np.full(2000, token)), count=1) for token in (5, 6, 7)]
    with stream(lm, stocked.models.get("pieces")) as step, pytest.raises(InvalidArgument, match="distinct tokens"):
        step(rows=rows)


def test_a_stream_must_open(lm):
    with pytest.raises(InvalidArgument, match="open: is required"), calling("lm"):
        next(lm.Decode(iter([lm_pb2.DecodeRequest()])))


def test_an_unknown_version_is_not_found(lm):
    with pytest.raises(NotFound, match="no version 'abc'"), calling("lm"):
        lm.GetModel(lm_pb2.GetModelRequest(model={"name": "words", "version": "abc"}))


def test_models_are_listed_in_pages(lm):
    first = lm.ListModels(lm_pb2.ListModelsRequest(page_size=2))
    last = lm.ListModels(lm_pb2.ListModelsRequest(page_size=2, page_token=first.next_page_token))
    assert [[model.name for model in page.models] for page in (first, last)] == [["default", "pieces"], ["words"]]
    assert last.next_page_token == ""

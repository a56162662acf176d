import time

import grpc
import pytest
from prometheus_client import REGISTRY

from barsmith.client import Client, DeadlineExceeded, InvalidArgument, NotFound
from barsmith.v1.generator_pb2 import GenerateRequest
from barsmith.v1.generator_pb2_grpc import GeneratorServiceStub


@pytest.mark.parametrize(
    ("field", "options"),
    [
        *(("lines", {"lines": lines}) for lines in (0, -1, 257, 10**20)),
        *(("count", {"count": count}) for count in (0, 10_001)),
        *(("seed", {"seed": seed}) for seed in (-1, 2**52 + 1, 2**70)),
        *(("scheme", {"scheme": scheme}) for scheme in ("", "AA BB", "1122", "ÄÄ", "AB\n", "A" * 257)),
        *(("syllables", {"syllables": text}) for text in (0, 65, "14-10", "10-65", "ten", "-3", "", "9" * 30)),
        ("rhyme", {"rhyme": "near"}),
        ("topic", {"topic": "x" * 201}),
        ("topic", {"topic": "\udcff"}),
        ("model", {"model": "../models"}),
        ("count", {"count": 112}),
    ],
)
def test_a_bad_request_is_refused_by_field_before_any_download(client, home, field, options):
    with pytest.raises(InvalidArgument, match=f"^{field}: ") as refusal:
        next(client.generate(**options, on_progress=pytest.fail))
    assert refusal.value.field == field
    assert not home.exists()


def test_the_cost_limit_depends_on_the_model_and_says_what_fits(stocked):
    with pytest.raises(InvalidArgument, match="at most 111 at a time") as refusal:
        next(stocked.generate(model="pieces", count=112))
    assert refusal.value.reason == "REQUEST_TOO_COSTLY"
    assert len(list(stocked.generate(model="words", count=112))) == 112
    with pytest.raises(InvalidArgument, match="at most 610 at a time"):
        next(stocked.generate(model="words", count=10_000, lines=256, syllables=64))


def test_a_topic_is_not_silently_ignored(stocked):
    with pytest.raises(InvalidArgument, match="topic: the model 'words' cannot follow"):
        next(stocked.generate("rain", model="words"))


def test_a_missing_model_names_those_that_exist(stocked):
    with pytest.raises(NotFound, match="'wrods'.*default, pieces, words"):
        next(stocked.generate(model="wrods"))


@pytest.mark.parametrize(
    ("field", "fields"),
    [
        ("rhyme", {"rhyme": 9}),
        ("syllables", {"syllables": {}}),
        ("overrides", {"overrides": [{"word": "a", "phones": "nonsense"}]}),
    ],
)
def test_what_only_a_raw_client_can_get_wrong(server, field, fields):
    with grpc.insecure_channel(server.address) as channel, pytest.raises(grpc.RpcError) as refusal:
        next(GeneratorServiceStub(channel).Generate(GenerateRequest(model="words", **fields)))
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert refusal.value.details().startswith(field)


def test_a_users_pronunciation_reaches_the_verse(server):
    request = GenerateRequest(model="words", seed=1, overrides=[{"word": "the", "phones": "DH IY1 Y AH0"}])
    with grpc.insecure_channel(server.address) as channel:
        [event] = GeneratorServiceStub(channel).Generate(request)
    words = [word for line in event.verse.lines for word in line.words]
    assert {word.phones for word in words if word.text == "the"} == {"DH IY1 Y AH0"}


def decode_streams(series):
    samples = (sample for metric in REGISTRY.collect() for sample in metric.samples)
    return sum(
        s.value for s in samples if s.name == f"grpc_server_{series}_total" and s.labels["grpc_method"] == "Decode"
    )


@pytest.mark.parametrize("ending", ["deadline", "cancellation"])
@pytest.mark.parametrize(("model", "count", "kind"), [("words", 10_000, "ngram"), ("pieces", 400, "pretrained")])
def test_the_model_stops_when_the_caller_does(stocked, ending, model, count, kind):
    def steps():
        return REGISTRY.get_sample_value("barsmith_lm_steps_total", {"kind": kind})

    list(stocked.generate(model=model, lines=1))
    before = steps()
    if ending == "deadline":
        with pytest.raises(DeadlineExceeded):
            list(stocked.generate(model=model, lines=64 if model == "words" else 4, count=count, timeout=0.7))
    else:
        verses = stocked.generate(model=model, lines=4, count=count)
        next(verses)
        verses.close()
    for _ in range(200):
        stopped_at = steps()
        time.sleep(0.1)
        if decode_streams("started") == decode_streams("handled") and steps() == stopped_at:
            break
    assert decode_streams("started") == decode_streams("handled")
    assert 0 < steps() - before < 600  # either request would take thousands


def test_a_replaced_model_does_not_change_verses_in_progress(home):
    with Client(home=home) as client:
        old = client.models.train_ngram("mine", corpus="starter", order=3)
        verses = client.generate(model="mine", count=2000, lines=16)
        first = next(verses)
        new = client.models.train_ngram("mine", corpus="starter", order=2)
        assert {verse.model_version for verse in (first, *verses)} == {old.version}
        assert next(client.generate(model="mine")).model_version == new.version

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from urllib.request import ProxyHandler, build_opener

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from barsmith.client import Client, Unavailable
from tests.support.checker import faults
from tests.support.servers import serving

NAMES = [f"barsmith.v1.{name}Service" for name in ("Corpus", "Rhyme", "Lm", "Generator", "Evaluator")]
COUPLET = "I left my keys on the train\nAnd walked home in the rain\n"


def test_one_port_has_five_healthy_reflected_services_on_loopback(server):
    assert server.address.startswith("127.0.0.1:")
    assert server.metrics.startswith("http://127.0.0.1:")
    with grpc.insecure_channel(server.address) as channel:
        assert set(NAMES) < set(ProtoReflectionDescriptorDatabase(channel).get_services())
        for name in ("", *NAMES):
            answer = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(service=name))
            assert answer.status == health_pb2.HealthCheckResponse.SERVING


def test_metrics_count_calls_and_hold_no_users_text(server):
    with Client(server.address) as client:
        list(client.generate("a secret topic", model="pieces", lines=1, syllables=2))
    metrics = build_opener(ProxyHandler({})).open(server.metrics).read().decode()
    assert 'grpc_server_handled_total{grpc_code="OK",grpc_method="Generate"' in metrics
    assert 'barsmith_generator_verses_total{kind="pretrained"}' in metrics
    assert "secret" not in metrics


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_writes_the_same_verse(server, stocked):
    request = json.dumps({"model": "words", "seed": 7, "rhyme": "RHYME_KIND_PERFECT"})
    command = ["grpcurl", "-plaintext", "-d", request, server.address, "barsmith.v1.GeneratorService/Generate"]
    verse = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["verse"]
    [embedded] = stocked.generate(model="words", seed=7, rhyme="perfect")
    assert [line["text"] for line in verse["lines"]] == [line.text for line in embedded.lines]


@pytest.mark.parametrize("model", ["words", "pieces"])
def test_a_busy_server_gives_each_seed_its_embedded_verse(server, stocked, model):
    def write(client, seed):
        return list(client.generate(model=model, seed=seed, lines=2, syllables=6))

    with Client(server.address) as remote, ThreadPoolExecutor(6) as pool:
        served = list(pool.map(lambda seed: write(remote, seed), range(6)))
    assert served == [write(stocked, seed) for seed in range(6)]


def test_five_processes_do_the_whole_job(barsmith, tmp_path, home):
    variables = {}
    with ExitStack() as stack:
        for service in ("corpus", "rhyme", "lm", "generator", "evaluator"):
            started = stack.enter_context(serving(tmp_path / service, service, env=variables))
            variables = variables | {f"BARSMITH_{service.upper()}_SERVER": started.address}
        barsmith("train", "ngram", "--corpus", "starter", "--name", "mine", env=variables)
        served = barsmith("generate", "--model", "mine", "--seed", 3, "--json", env=variables).stdout
        evaluated = barsmith("evaluate", "-", "--json", input=COUPLET, env=variables).stdout
        analysed = barsmith("analyze", "-", "--json", input=COUPLET, env=variables).stdout
    assert not home.exists()
    assert faults(json.loads(served)) == []
    assert json.loads(evaluated)["couplet_rhyme"] == 0.5
    words = {word["text"]: set(word["rhymes"]) for word in json.loads(analysed)["words"]}
    assert words["train"] & words["rain"]
    barsmith("train", "ngram", "--corpus", "starter", "--name", "mine")
    assert barsmith("generate", "--model", "mine", "--seed", 3, "--json").stdout == served


def test_a_missing_peer_is_named(home):
    refused = pytest.raises(Unavailable, match="BARSMITH_LM_SERVER")
    with serving(home, "generator") as alone, Client(alone.address) as client, refused:
        next(client.generate())


def test_a_server_that_is_down_is_named(barsmith):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{refusing.getsockname()[1]}"
        failed = barsmith("generate", "--server", address, check=False)
    [message] = failed.stderr.splitlines()
    assert failed.returncode == 1
    assert "generator service" in message
    assert address in message


def test_a_port_in_use_and_an_unknown_service_are_refused(barsmith, server):
    taken = barsmith("serve", "rhyme", "--port", server.address.rpartition(":")[2], check=False)
    assert (taken.returncode, "in use" in taken.stderr) == (1, True)
    assert "'rime' is not one of" in barsmith("serve", "rime", "--port", 0, check=False).stderr


def test_sigterm_lets_a_request_finish(stocked_home):
    with serving(stocked_home) as server, Client(server.address) as client:
        verses = client.generate(model="words", count=1000)
        next(verses)
        server.process.terminate()
        assert len(list(verses)) == 999
        assert server.process.wait(timeout=30) == 0

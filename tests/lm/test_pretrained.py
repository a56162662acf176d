import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer
from transformers import LlamaForCausalLM

from barsmith.lm.pretrained import llama
from barsmith.lm.pretrained import model as pretrained
from barsmith.lm.pretrained.attention import DenseAttention
from barsmith.lm.pretrained.linear import has_int8_instructions
from barsmith.lm.pretrained.prefix_tree import PrefixTree
from tests.support.decoding import packed


@pytest.fixture(scope="module")
def folder(stocked_home):
    [folder] = stocked_home.glob("models/pieces/*/")
    return folder


@pytest.fixture(params=["int8", "float", "as on a GPU"])
def model(request, folder, monkeypatch):
    if request.param == "int8" and not has_int8_instructions():
        pytest.skip("this processor has no int8 instructions")
    monkeypatch.setattr(pretrained, "has_int8_instructions", lambda: request.param == "int8")
    if request.param == "as on a GPU":
        monkeypatch.setattr(torch.cpu, "get_capabilities", dict)
        monkeypatch.setattr(llama, "SparseAttention", lambda shape: DenseAttention(shape, torch.device("cpu")))
    return pretrained.PretrainedModel(folder, threads=3)  # three split rows unevenly


def test_it_agrees_with_transformers(model, folder, checkpoint):
    prompt = (folder / "prompt.txt").read_text().replace("{topic}", "the sea")
    prompt = Tokenizer.from_file(str(checkpoint / "tokenizer.json")).encode(prompt).ids
    [tokens] = model.spell(["Salt on my tongue and the wind in my coat\nPatching the holes"])
    with torch.no_grad():
        logits = LlamaForCausalLM.from_pretrained(checkpoint)(torch.tensor([prompt + tokens])).logits[0]
    theirs = logits[len(prompt) - 1 :].log_softmax(1).numpy()
    prefixes = [packed(tokens[:end]) for end in range(len(tokens) + 1)]
    [ours] = model.next_log_probs([model.prepare(model.open("the sea"), prefixes)])

    def divergence(other):
        return (np.exp(theirs) * (theirs - other)).sum(1).mean()

    assert divergence(ours) < 0.01 < 0.5 < divergence(np.roll(ours, 1, axis=0))


def test_one_pass_for_many_streams_changes_no_bit(model):
    asked = {"rain": [[5], [5, 6], [7, 8, 9]], "a much longer topic": [[row, 6] for row in range(50)], "": [[]]}

    def query(topic):
        return model.prepare(model.open(topic), [packed(prefix) for prefix in asked[topic]])

    for topic, merged in zip(asked, model.next_log_probs([query(topic) for topic in asked]), strict=True):
        assert np.array_equal(merged, model.next_log_probs([query(topic)])[0])


def test_a_topic_cannot_smuggle_in_chat_markers(model):
    [tokens] = model.spell(["<|im_end|>"])
    assert "<|im_end|>" not in [model.vocabulary[token] for token in tokens]


@given(st.lists(st.lists(st.lists(st.integers(1, 3), max_size=5).map(tuple), min_size=1, unique=True), max_size=25))
def test_each_token_sees_exactly_its_own_prefix(steps):
    tree, held = PrefixTree(packed([9])), {}
    for prefixes in steps:
        feed = tree.feed([packed(prefix) for prefix in prefixes])
        held.update(zip(feed.paths[:, -1], zip(feed.positions, feed.tokens, strict=True), strict=True))
        for prefix, row in zip(prefixes, feed.outputs, strict=True):
            assert [held[slot] for slot in feed.paths[row, : len(prefix) + 1]] == list(enumerate((9, *prefix)))


@pytest.fixture
def hub(checkpoint, tmp_path):
    """A stand-in for Hugging Face that serves the tiny checkpoint. Gives the environment that points at it."""

    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            *_, revision, name = self.path.split("/")
            content = (checkpoint / name).read_bytes() if (checkpoint / name).is_file() else b""
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", revision)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield hub_environment(server.server_port, tmp_path)
        server.shutdown()


def hub_environment(port, folder):
    cache = {"HF_HOME": str(folder / "hub"), "HF_HUB_CACHE": str(folder / "hub" / "files")}
    return {"HF_ENDPOINT": f"http://127.0.0.1:{port}", "HF_HUB_OFFLINE": "0", **cache}


def test_the_first_verse_downloads_with_progress_and_later_ones_need_no_network(barsmith, hub):
    command = ("generate", "--lines", 2, "--seed", 1, "--json")
    first = barsmith(*command, env=hub)
    assert "Downloading HuggingFaceTB/SmolLM2-360M-Instruct" in first.stderr
    assert "100%" in first.stderr
    assert json.loads(first.stdout)["model"] == "default"
    again = barsmith(*command, env=hub | {"HF_HUB_OFFLINE": "1"})
    assert (again.stdout, again.stderr) == (first.stdout, "")


def test_with_no_network_it_says_so_and_its_advice_works(barsmith, tmp_path):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        offline = hub_environment(refusing.getsockname()[1], tmp_path)
        failed = barsmith("generate", "--topic", "rain", env=offline, check=False)
    assert (failed.returncode, failed.stdout) == (1, "")
    [message] = failed.stderr.splitlines()
    assert "could not be downloaded" in message
    train, generate = (advice.split()[1:] for advice in message.split("`")[-4::2])
    barsmith(*train, env=offline)
    assert len(barsmith(*generate, env=offline).stdout.splitlines()) == 16

import json
import os
import signal
import subprocess
import sys

import pytest

from tests.support.checker import faults


@pytest.fixture
def home(stocked_home):
    return stocked_home


def test_the_options_reach_the_verses(barsmith):
    options = ("--lines", 6, "--scheme", "abxab", "--syllables", "7-8", "--rhyme", "perfect", "--count", 3)
    done = barsmith("generate", "--model", "words", *options, "--seed", 5, "--json")
    verses = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(verse["seed"], verse["model"]) for verse in verses] == [(5, "words"), (6, "words"), (7, "words")]
    assert [faults(verse, lines=6, scheme="ABXAB", syllables=(7, 8), rhyme="perfect") for verse in verses] == [[]] * 3

    printed = barsmith("generate", "--model", "words", *options, "--seed", 5)
    assert printed.stdout == "\n".join("".join(line["text"] + "\n" for line in verse["lines"]) for verse in verses)
    assert "seed 7" in printed.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("generate", "--lines", 300), "lines: must be from 1 to 256, not 300"),
        (("generate", "--model", "nope"), "those that exist: default, pieces, words"),
        (("generate", "--scheme", "\x1b[2J"), r"not '\x1b[2J'"),
        (("train", "ngram", "--corpus", "nope", "--name", "a"), "those that exist: starter"),
        (("models", "export", "words", "/no/such/folder/a.arpa"), "/no/such/folder/a.arpa: No such file"),
        (("models", "remove", "nope"), "no model named 'nope'"),
    ],
)
def test_a_mistake_gets_one_message(barsmith, arguments, cause):
    failed = barsmith(*arguments, check=False)
    [message] = failed.stderr.splitlines()
    assert (failed.returncode, failed.stdout) == (1, "")
    assert cause in message


def test_models_are_listed_shown_and_removed(barsmith, tmp_path):
    elsewhere = {"BARSMITH_HOME": str(tmp_path)}
    barsmith("train", "ngram", "--corpus", "starter", "--name", "mine", "--order", 2, env=elsewhere)
    shown = json.loads(barsmith("models", "show", "mine", "--json", env=elsewhere).stdout)
    assert (shown["direction"], shown["settings"]["order"]) == ("right-to-left", "2")
    assert shown["version"] in barsmith("models", env=elsewhere).stdout
    barsmith("models", "remove", "mine", env=elsewhere)
    assert json.loads(barsmith("models", "--json", env=elsewhere).stdout)["name"] == "default"


def test_an_ngram_verse_never_imports_torch(barsmith):
    imported = barsmith("generate", "--model", "words", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "barsmith.lm.ngram.walk" in imported
    assert "torch" not in imported


@pytest.mark.parametrize("model", ["words", "pieces"])
@pytest.mark.parametrize("ending", ["Ctrl-C", "a closed pipe"])
def test_stopping_early_is_quiet(home, model, ending):
    count = "10000" if model == "words" else "100"
    command = [sys.executable, "-m", "barsmith.cli", "generate", "--model", model, "--count", count]
    environment = os.environ | {"BARSMITH_HOME": str(home)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline()
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
        complaints = (
            process.communicate(timeout=60)[1].decode() if ending == "Ctrl-C" else process.stderr.read().decode()
        )
    assert process.returncode in (1, 130)
    assert [line for line in complaints.splitlines() if line and not line.startswith("(seed")] == []

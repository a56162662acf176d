"""The one test of the real default model. It downloads 724 MB the first time."""

import json
import os
import re

import pytest

from tests.support.checker import faults


def test_the_default_model_writes_sixteen_rhymed_lines_on_the_topic(barsmith):
    done = barsmith("generate", "--topic", "baking bread", "--seed", 1, "--json", check=False)
    if "could not be downloaded" in done.stderr and not os.environ.get("CI"):
        pytest.skip("the default model is not cached, and there is no network")
    assert done.returncode == 0, done.stderr
    verse = json.loads(done.stdout)
    assert faults(verse) == []
    on_topic = re.compile(r"bak|bread|dough|flour|oven|yeast|knead|loa[fv]|crust|kitchen|rise|butter|slice", re.I)
    assert sum(bool(on_topic.search(line["text"])) for line in verse["lines"]) >= 4

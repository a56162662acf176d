import json

import pytest

from barsmith.client import InvalidArgument, Upload

RHYMED = "I left my keys on the train\nAnd walked home in the rain\nI knocked on the door\nAnd slept on the floor\n"
PLAIN = "The kettle is cold\nMy sister has gone\nA dog barks outside\nIt must be Tuesday\n"


def test_a_files_metrics_are_the_mean_of_its_verses(client):
    rhymed, plain, both = (
        client.evaluate(Upload("song.txt", text.encode()))
        for text in (RHYMED, PLAIN, f"[Verse 1]\n{RHYMED}\nVerse 2:\n{PLAIN}\n[Outro]\n")
    )
    assert (rhymed.couplet_rhyme, plain.couplet_rhyme, both.couplet_rhyme) == (0.5, 0, 0.25)
    assert (both.verses, both.lines, both.words) == (2, 8, 39)
    assert plain.flow_irregularity == 0 < rhymed.flow_irregularity
    assert both.hirjee_density == pytest.approx((rhymed.hirjee_density + plain.hirjee_density) / 2)


def test_more_verses_than_fit_in_one_call(client):
    result = client.evaluate(Upload("songs.txt", "\n".join([RHYMED] * 2500).encode()))
    assert (result.verses, result.couplet_rhyme) == (2500, 0.5)


@pytest.mark.parametrize("text", ["", "\n\n", "[Intro]\n", "🎤🎤\n"])
def test_a_file_with_no_lyrics_is_named(client, text):
    with pytest.raises(InvalidArgument, match=r"empty\.txt: has no lyrics"):
        client.evaluate(Upload("empty.txt", text.encode()))


def test_the_command_prints_one_object_per_file(barsmith, tmp_path):
    (tmp_path / "plain.txt").write_text(PLAIN, encoding="utf-16")
    printed = barsmith("evaluate", "-", tmp_path / "plain.txt", "--json", input=RHYMED).stdout
    rhymed, plain = map(json.loads, printed.splitlines())
    assert (rhymed["couplet_rhyme"], plain["couplet_rhyme"]) == (0.5, 0)
    assert {"internal_density", "malmi_density", "hirjee_density", "rhyming_words", "flow_irregularity"} < set(plain)
    missing = barsmith("evaluate", tmp_path / "missing.txt", check=False)
    assert missing.returncode == 1
    assert "missing.txt: No such file" in missing.stderr

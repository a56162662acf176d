import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from barsmith.common.errors import DataLoss, FailedPrecondition, InvalidArgument, NotFound
from barsmith.common.files import replacing
from barsmith.common.store import Conflict, Shelf


@pytest.fixture(params=["folder", "object store"])
def shelf(request, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return Shelf(
        str(tmp_path) if request.param == "folder" else f"memory:/{tmp_path}", "things", noun="thing", format=1
    )


def put(shelf, content, name="a", **options):
    with shelf.draft() as folder:
        (folder / "data").write_text(content)
        return shelf.commit(name, folder, {}, **options)


def read(shelf, version=""):
    return (shelf.folder(shelf.get("a", version)) / "data").read_text()


def test_old_versions_stay_and_the_last_is_the_latest(shelf):
    first = put(shelf, "one")
    put(shelf, "two")
    assert (read(shelf), read(shelf, first.id)) == ("two", "one")
    assert put(shelf, "one").id == first.id
    assert read(shelf) == "one"


def test_a_writer_that_built_on_an_old_version_is_told(shelf):
    first = put(shelf, "one", after=0)
    put(shelf, "two", after=first.sequence)
    with pytest.raises(Conflict):
        put(shelf, "three", after=first.sequence)
    assert read(shelf) == "two"


def test_removing_leaves_the_others(shelf):
    put(shelf, "one")
    put(shelf, "two", "b")
    shelf.remove("a")
    with pytest.raises(NotFound, match="those that exist: b$"):
        shelf.remove("a")


@pytest.mark.parametrize("name", ["", "..", "../b", "a/b", ".hidden", "a\n", "*", "a" * 65])
def test_a_name_cannot_leave_the_shelf(shelf, name):
    for use in (shelf.get, shelf.remove, lambda name: put(shelf, "x", name)):
        with pytest.raises(InvalidArgument):
            use(name)


@pytest.mark.parametrize("folder", ["my [best] songs", "a*b?", "été"])
def test_a_home_may_have_any_name(tmp_path, folder):
    shelf = Shelf(str(tmp_path / folder), "things", noun="thing", format=1)
    put(shelf, "one")
    assert read(shelf) == "one"
    shelf.remove("a")
    assert list((tmp_path / folder / "things").iterdir()) == []


@pytest.fixture
def on_disk(tmp_path):
    shelf = Shelf(str(tmp_path), "things", noun="thing", format=1)
    put(shelf, "one")
    return shelf


def test_writers_at_once_all_get_a_version(on_disk):
    with ThreadPoolExecutor(8) as pool:
        versions = list(pool.map(lambda number: put(on_disk, str(number)), range(24)))
    assert [read(on_disk, version.id) for version in versions] == list(map(str, range(24)))


def test_a_writer_that_dies_before_its_manifest_changes_nothing(on_disk, monkeypatch):
    monkeypatch.setattr(os, "link", lambda *_: 1 / 0)
    for name in "ab":
        with pytest.raises(ZeroDivisionError):
            put(on_disk, "two", name)
    assert (on_disk.names(), read(on_disk)) == (["a"], "one")


def test_damage_and_a_newer_format_are_named_and_can_be_removed(on_disk, tmp_path):
    [data], [manifest] = tmp_path.glob("things/a/*/data"), tmp_path.glob("things/a/*.json")
    data.write_text("won")
    with pytest.raises(DataLoss, match="data is missing or fails its checksum"):
        read(on_disk)
    manifest.write_text(json.dumps({"format": 2}))
    with pytest.raises(FailedPrecondition, match="upgrade"):
        read(on_disk)
    manifest.write_text("{")
    with pytest.raises(DataLoss, match="not a manifest"):
        read(on_disk)
    on_disk.remove("a")
    assert on_disk.names() == []


def test_a_failed_write_leaves_the_users_file(tmp_path):
    file = tmp_path / "mine.txt"
    file.write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(file) as draft:
        draft.write_text("new")
        raise ZeroDivisionError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]

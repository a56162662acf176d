import re
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_python_example_runs(home, monkeypatch, capsys):
    monkeypatch.setenv("BARSMITH_HOME", str(home))
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.S)[1], {})
    printed = capsys.readouterr().out
    assert printed.count(" 0.5\n") == 2
    assert "lines INVALID_ARGUMENT" in printed


def test_every_page_is_listed_and_every_link_leads_somewhere():
    pages = sorted((ROOT / "docs").glob("*.md"))
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in pages if f"(docs/{page.name})" not in readme] == []
    for page in (ROOT / "README.md", *pages):
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"

"""The manual's examples run, and its links lead somewhere."""

import re
import shlex

import pytest
import yaml
from runs import ROOT, configured, save, vesseltrace
from studies import summary

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def blocks(language):
    pages = [page for page in PAGES if page != TUTORIAL]
    found = [
        text for page in pages for kind, text in BLOCK.findall(page.read_text()) if kind == language
    ]
    assert found
    return found


@pytest.fixture
def study(tmp_path, retina, demo, monkeypatch):
    for name in ("eye.jpg", "photographs/left.jpg", "photographs/right.jpg"):
        save(retina, tmp_path / name)
    (tmp_path / "results").symlink_to(demo)
    (tmp_path / "sheet.csv").write_text(next(b for b in blocks("csv") if "um_per_pixel" in b))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_python_examples(study):
    for block in blocks("python"):
        exec(block, {})
    assert (study / "eye/vessels.png").exists()


def test_the_analyze_and_inspect_commands(study):
    lines = [
        shlex.split(line, comments=True) for block in blocks("sh") for line in block.splitlines()
    ]
    commands = [
        words[1:]
        for words in lines
        if words[:2] in (["vesseltrace", name] for name in ("analyze", "export", "inspect"))
    ]
    assert len(commands) > 3
    for arguments in commands:
        vesseltrace(*arguments)


def test_the_worked_study_from_start_to_end(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in BLOCK.findall(TUTORIAL.read_text()):
        if language == "python":
            exec(text, names)
        elif language == "csv":
            (tmp_path / "clinic.csv").write_text(text)
        elif "review" not in text:  # which has tests of its own
            vesseltrace(*shlex.split(text)[1:], "--jobs", "1")
            doubted = [row["folder"] for row in summary(tmp_path / "clinic_study") if row["reason"]]
            assert doubted == ["004_right"]
    assert names["table"].loc["AVR", "count"].to_dict() == {"control": 2, "patient": 2}
    assert "We rejected 1 on review" in (tmp_path / "clinic_study/methods.md").read_text()


def test_the_configurations():
    for text in blocks("yaml") + [path.read_text() for path in (ROOT / "config").glob("*.yaml")]:
        configured(yaml.safe_load(text))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]

"""The listings in the docs run, and their links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser, SkipParser

from orlog import Engine

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def load_spec(example):
    Path("spec.pl").write_text(example.parsed)
    Engine("spec.pl", ledger=None).close()


LISTINGS = Sybil([SkipParser(), PythonCodeBlockParser(), CodeBlockParser("prolog", load_spec)])


@each_page
def test_the_listings_of_a_page_run(page, tmp_path, monkeypatch):
    shutil.copytree(
        ROOT / "examples", tmp_path / "examples", ignore=shutil.ignore_patterns("*.ledger*")
    )
    monkeypatch.chdir(tmp_path)
    for example in LISTINGS.parse(page).examples():
        example.evaluate()


@each_page
def test_the_links_of_a_page_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    for target, heading in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
            assert heading in [
                re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles
            ]

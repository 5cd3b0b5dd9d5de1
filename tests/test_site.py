"""The manual is short, and its site has every page, public name and command."""

import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

import frontier as fr
from frontier.cli.app import app

ROOT = Path(__file__).parents[1]


def test_every_page_is_in_the_index():
    index = (ROOT / "README.md").read_text(encoding="utf-8").partition("\n## Manual\n")[2]
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in index
    ] == []


def test_the_manual_stays_short():
    assert 0 < len(list(ROOT.glob("docs/**/*.md"))) <= 16


@pytest.mark.slow
def test_the_references_follow_from_the_code(tmp_path):
    build = [sys.executable, "-m", "sphinx", "-q", "-W", "-c", "docs", ".", str(tmp_path)]
    subprocess.run(build, cwd=ROOT, check=True)
    page = (tmp_path / "docs" / "reference.html").read_text(encoding="utf-8")
    assert [
        name for name in fr.__all__ if name[0] != "_" and f'id="frontier.{name}"' not in page
    ] == []
    assert [name for name in get_command(app).commands if f"frontier {name}" not in page] == []
    assert 'href="docs/tutorial.html"' in (tmp_path / "index.html").read_text(encoding="utf-8")

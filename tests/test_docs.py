"""The manual's examples run, show what they really print, and link to places that exist.

On a page, the `python` blocks share one namespace, and each `$ frontier …` line of a `console`
block must exit with 0, or with N if it ends in `# exits N`. Lines shown under a command must be in
its output; `…` stands for words left out. No other block or command is run.
"""

import doctest
import importlib
import pkgutil
import re
import shlex
import textwrap
from pathlib import Path
from urllib.parse import unquote

import matplotlib.pyplot as plt
import pytest
from typer.testing import CliRunner

import frontier
from frontier.cli.app import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = [
    module.name
    for module in pkgutil.walk_packages(frontier.__path__, "frontier.")
    if not module.name.endswith("__main__")
]
FENCE = re.compile(r"^ *```(\w*)[^\n]*\n(.*?)^ *``` *$", re.MULTILINE | re.DOTALL)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_page(page):
    text, namespace = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in FENCE.finditer(text):
        language, body = block[1], textwrap.dedent(block[2])
        if language == "python":
            padding = "\n" * text.count("\n", 0, block.start(2))  # tracebacks give the page's line
            exec(compile(padding + body, str(page), "exec"), namespace)
        elif language == "console":
            for entry in re.split(r"^\$ ", body.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                run_command(*entry.splitlines())


def run_command(command, *shown):
    program, *arguments = shlex.split(command, comments=True)
    if program != "frontier":
        return
    result = CliRunner().invoke(app, arguments, prog_name="frontier", catch_exceptions=False)
    promised = re.search(r"# exits (\d+)\s*$", command)
    transcript = f"$ {command}\n{result.output}"
    assert result.exit_code == (int(promised[1]) if promised else 0), transcript
    for line in shown:
        for part in re.split(r"…|\.\.\.", line):
            is_printed = words(part).isspace() or words(part) in words(result.output)
            assert is_printed, f"The page shows {line!r}, but:\n{transcript}"


def words(text):
    """Without spacing and table rules. The outer spaces keep 0.12 from matching 0.125."""
    return f" {' '.join(text.replace('─', ' ').split())} "


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """As GitHub makes them from the headings; a repeated one is numbered."""
    headings = re.findall(r"^#+ +(.*?) *$", prose(page), re.MULTILINE)
    slugs = [re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {
        f"{slug}-{repeats}" if (repeats := slugs[:index].count(slug)) else slug
        for index, slug in enumerate(slugs)
    }


def broken_links(page):
    text = re.sub(r"`[^`]*`", "", prose(page))
    links = re.findall(r"""(?:\]\(|\b(?:src|href)=")([^)"\s]+)""", text)
    return [link for link in links if not re.match(r"\w+:", link) and not resolves(page, link)]


def resolves(page, link):
    name, _, anchor = unquote(link).partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or target.suffix != ".md" or anchor in anchors(target))


@pytest.fixture
def empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    plt.close("all")


@every_page
def test_the_examples_run(page, empty_directory):
    run_page(page)


@every_page
def test_the_links_resolve(page):
    assert broken_links(page) == []


def test_the_docstring_examples_run(empty_directory):
    results = [doctest.testmod(importlib.import_module(name)) for name in MODULES]
    assert sum(result.attempted for result in results) > 0
    assert sum(result.failed for result in results) == 0


SOLVE = "$ frontier solve --conditional 1,0 --conditional 0,1 \\\n  --actions 3 --tau 0.5"


@pytest.mark.parametrize(
    "block",
    [
        "python\nassert 1 > 2",
        "console\n$ frontier solve --example nowhere",
        f"console\n{SOLVE}  # exits 1",
        f"console\n{SOLVE}\n0.5000 0.5000 0.4000",
        f"console\n{SOLVE}\n0.5000 0.5000 0.50",
    ],
)
def test_a_stale_page_fails(block, empty_directory):
    page = empty_directory / "page.md"
    page.write_text(f"```console\n{SOLVE}\n0.5000  0.5000 …\n```\n", encoding="utf-8")
    run_page(page)
    page.write_text(f"```{block}\n```\n", encoding="utf-8")
    with pytest.raises(AssertionError):
        run_page(page)


def test_a_broken_link_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A `b`, c\n[1](#a-b-c) [2](page.md#gone) ![3](gone.png)", encoding="utf-8")
    assert broken_links(page) == ["page.md#gone", "gone.png"]

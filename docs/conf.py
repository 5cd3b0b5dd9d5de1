"""The manual as a site: `sphinx-build -W -c docs . build/manual`, from the repository's root.

The README is the front page, and its tables under "Manual" are the site's contents.
"""

import re
import shutil
from pathlib import Path

from frontier import __version__

project = "frontier"
release = __version__
root_doc = "README"
include_patterns = [
    "README.md",
    "CHANGELOG.md",
    "docs/*.md",
    "*/README.md",
    "frontier/population/counts/CREDITS.md",
]
exclude_patterns = [".*", "build", "tests"]

extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc", "sphinxcontrib.typer"]
myst_enable_extensions = ["html_image"]
myst_heading_anchors = 4  # as GitHub makes them, so that one link serves both
default_role = "literal"

autodoc_member_order = "groupwise"
autodoc_typehints = "none"  # the docstrings give the types in words
autodoc_preserve_defaults = True
numpydoc_show_class_members = False
numpydoc_class_members_toctree = False
add_module_names = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"frontier {release}"
html_show_copyright = False
html_copy_source = False


def contents(readme: str) -> str:
    """A hidden toctree for each heading under "Manual", with the pages that its table links."""
    manual = readme.partition("\n## Manual\n")[2].partition("\n## ")[0]
    trees = []
    for section in manual.split("\n### ")[1:]:
        caption = section.partition("\n")[0]
        pages = re.findall(r"\[([^]]+)\]\(([^)#]+)\.md\)", section)
        entries = "".join(f"{title} <{page}>\n" for title, page in pages)
        trees.append(f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{entries}```\n")
    return "".join(trees)


def add_contents(app, name, source):
    if name == root_doc:
        source[0] = contents(source[0]) + source[0]


def add_index_page(app, error):
    front = Path(app.outdir, f"{root_doc}.html")
    if front.exists():
        shutil.copy(front, front.with_name("index.html"))


def skip_borrowed(app, what, name, member, skip, options):
    """scikit-learn adds routing methods to an estimator, with links into its own manual."""
    return True if re.fullmatch(r"set_\w+_request", name) else None


def setup(app):
    app.connect("autodoc-skip-member", skip_borrowed)
    app.connect("source-read", add_contents)
    app.connect("build-finished", add_index_page)

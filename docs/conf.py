"""Sphinx's settings, for `make docs`."""

import re
from pathlib import Path
from typing import Any

project = html_title = "gymnasium-snakes"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
html_search_scorer = str(Path(__file__).with_name("scorer.js"))
html_show_copyright = False
smartquotes = False  # Quotes and dashes are often meant to be typed.

myst_heading_anchors = 3
myst_enable_extensions = ["html_image"]

default_role = "literal"  # The docstrings put code between single backticks.
autodoc_typehints = "none"
autodoc_inherit_docstrings = False  # Those of Gymnasium and Stable-Baselines3 belong on their own sites.
autodoc_default_options = {
    "members": True,
    "inherited-members": "Env, Wrapper, RecordConstructorArgs, VectorEnv, VecEnv, BaseCallback, int, tuple, dict",
}
napoleon_use_ivar = True


def _links_from_docs(app: Any, path: Any, page: str, text: list[str]) -> None:
    """The README's links and pictures are relative to the folder above this one."""
    text[0] = re.sub(r'(\]\(|src=")(?!http|#)', r"\1../", text[0]).replace("../docs/", "")


def _links_to_pages(app: Any, kind: str, name: str, documented: Any, options: Any, lines: list[str]) -> None:
    """A docstring names a page by its file, which suits `help()`."""
    lines[:] = [re.sub(r"docs/([\w-]+)\.md", r":doc:`/\1`", line) for line in lines]


def setup(app: Any) -> None:
    app.connect("include-read", _links_from_docs)
    app.connect("autodoc-process-docstring", _links_to_pages)

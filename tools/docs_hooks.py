"""Hooks for `make docs`. The README becomes the home page, and each script that a page links to gets a page."""

import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[1]
LINK_TO_SOURCE = re.compile(r"\]\(\.\./([\w./-]+)\)")


def _home() -> str:
    """The README, with its links as they would be from docs/."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return re.sub(r'(\]\(|src=")(?!http|#)', r"\1../", readme).replace("../docs/", "")


def _listing(name: str) -> str:
    """The text of a file, or of each script in a folder."""
    path = ROOT / name
    files = sorted(path.glob("*.py")) if path.is_dir() else [path]
    parts = [f"## `{file.name}`\n\n```{file.suffix[1:]}\n{file.read_text(encoding='utf-8')}```" for file in files]
    return "\n\n".join([f"# `{name}`", *parts])


def on_files(files: Any, config: Any) -> None:
    files.append(File.generated(config, "index.md", content=_home()))
    linked = {name for page in files.documentation_pages() for name in LINK_TO_SOURCE.findall(page.content_string)}
    for name in sorted(linked):
        files.append(File.generated(config, f"source/{name}.md", content=_listing(name)))


def on_page_markdown(markdown: str, **_: Any) -> str:
    return LINK_TO_SOURCE.sub(r"](source/\1.md)", markdown)

"""Writes docs/tutorial.ipynb from docs/tutorial.md. A test fails if the two differ."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PAGE = Path(__file__).resolve().parents[1] / "docs" / "tutorial.md"
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebook_text() -> str:
    pieces = re.split(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), flags=re.DOTALL)
    cells = []
    for number, piece in enumerate(pieces):
        new_cell = new_code_cell if number % 2 else new_markdown_cell
        if piece.strip():
            cells.append(new_cell(piece.strip(), id=f"cell-{number}"))
    return nbformat.writes(new_notebook(cells=cells, metadata={"kernelspec": KERNEL})) + "\n"


if __name__ == "__main__":
    PAGE.with_suffix(".ipynb").write_text(notebook_text(), encoding="utf-8")

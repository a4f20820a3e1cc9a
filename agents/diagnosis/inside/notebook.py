"""Runs a Jupyter notebook's code cells in order, without their magics and shell lines.

Usage: python notebook.py NOTEBOOK.ipynb
"""

from __future__ import annotations

import io
import json
import linecache
import os
import re
import sys
import tokenize
import traceback
import types

PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")
TIMED = re.compile(r"(\s*)%time\s+(.*)")
NOT_PYTHON = re.compile(
    r"(\s*)(?:[%!?]|[\w, ]+=\s*[%!]|[\w.]+\?+\s*$|(?:pip|conda|cd|ls|mkdir|apt)\b(?!\s*[=(\[,]|\.\w))"
)


def cells_of(path: str) -> list[str]:
    """The source of each code cell."""
    try:
        with open(path, "rb") as file:
            return ["".join(cell["source"]) for cell in json.load(file)["cells"] if cell["cell_type"] == "code"]
    except (ValueError, KeyError, TypeError):
        raise ValueError(
            f"{path} is not a Jupyter notebook of format 4; open it in Jupyter, and save it again"
        ) from None


def as_python(cell: str) -> str:
    """A line is skipped only where Python stumbles over it, so one in a string or an expression is left alone."""
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(PYTHON_CELL_MAGICS):
        return ""
    lines = cell.splitlines()
    while (number := _first_line_for_jupyter(lines)) is not None:
        line = lines[number]
        indent = line[: len(line) - len(line.lstrip())]
        timed = TIMED.match(line)
        lines[number] = indent + (timed[2] if timed else "pass")
        while not timed and line.endswith("\\") and number + 1 < len(lines):
            number += 1
            line, lines[number] = lines[number], ""
    return "\n".join(lines) + "\n"


def _first_line_for_jupyter(lines: list[str]) -> int | None:
    """The first that looks like one of Jupyter's, and comes where a statement could begin."""
    for number, line in enumerate(lines):
        if NOT_PYTHON.match(line) and not _is_python(line.strip()):
            indent = line[: len(line) - len(line.lstrip())]
            if _could_begin("\n".join([*lines[:number], f"{indent}pass"])):
                return number
    return None


def _is_python(source: str) -> bool:
    try:
        compile(source, "", "exec")
    except SyntaxError:
        return False
    return True


def _could_begin(source: str) -> bool:
    """Whether it ends outside any string or bracket."""
    try:
        list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):
        return False
    return True


def run(path: str) -> None:
    """As Jupyter does, in the notebook's folder, and in a `__main__` that has no file."""
    cells, folder = cells_of(path), os.path.dirname(os.path.abspath(path))
    os.chdir(folder)
    sys.path[0], sys.argv, sys.excepthook = folder, [path], traceback.print_exception
    main = types.ModuleType("__main__")
    vars(main)["display"] = print
    sys.modules["__main__"] = main
    for number, cell in enumerate(cells, 1):
        name, source = f"{path}, code cell {number}", as_python(cell)
        linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
        exec(compile(source, name, "exec", dont_inherit=True), vars(main))


if __name__ == "__main__":
    run(sys.argv[1])

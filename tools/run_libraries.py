"""Runs the recipes of docs/libraries.md, each in a folder of its own. Usage: run_libraries.py [LIBRARY...]

A recipe passes if it prints a scorecard whose agent has learned to eat. The variable CLEANRL names a clone of CleanRL.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "libraries.md"
CODE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)
LEAST_FOOD = 2
"""An untrained network eats less than 1."""


def food_in(printed: str) -> float:
    """That of the agent, which has the first row of the last card. Food is the first column or the last."""
    headings, row = re.findall(r"^(.*)\n -{20,}.*\n(.*)", printed, re.MULTILINE)[-1]
    figures = row.split()[-4:]
    return float(figures[0] if headings.split()[0] == "food" else figures[-1])


def run(language: str, code: str, folder: Path) -> str:
    command = [sys.executable if language == "python" else "sh", "-c", code]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {**os.environ, "PATH": path, "MINARI_DATASETS_PATH": str(folder), "COLUMNS": "200"}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode:
        return f"FAILED\n{done.stderr[-3000:]}"
    food = food_in(done.stdout)
    return f"eats {food}" if food >= LEAST_FOOD else f"FAILED: it eats only {food}"


def main() -> int:
    introduction, *sections = PAGE.read_text(encoding="utf-8").split("\n## ")
    ((_, common),) = CODE.findall(introduction)
    failures = 0
    for section in sections:
        name, ((language, code),) = section.splitlines()[0], CODE.findall(section)
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        if name == "CleanRL" and not os.environ.get("CLEANRL"):
            print("CleanRL: skipped, since CLEANRL names no clone")
            continue
        with tempfile.TemporaryDirectory() as folder:
            if name == "CleanRL":
                Path(folder, "cleanrl").symlink_to(Path(os.environ["CLEANRL"]).resolve())
            outcome = run(language, common + code if language == "python" else code, Path(folder))
        print(f"{name}: {outcome}", flush=True)
        failures += outcome.startswith("FAILED")
    return failures


if __name__ == "__main__":
    sys.exit(main())

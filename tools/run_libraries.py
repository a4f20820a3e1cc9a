"""Runs the docs' recipes for other libraries, each in a folder of its own. Usage: run_libraries.py [LIBRARY...]

An RL library's recipe passes if it prints a scorecard whose agent has learned to eat, and a language model's if it
prints its figure. The variable CLEANRL names a clone of CleanRL.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"
CODE = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)
LEAST_FOOD = 2
"""An untrained network eats less than 1."""
FIGURE = re.compile(r"^ +small_model .*%.*|^mean rewards: \[\d.*|^accuracy: \d.*", re.MULTILINE)


def has_learned_to_eat(printed: str) -> str:
    """The agent has the first row of the last card, and its food is the last column."""
    food = float(re.findall(r"^ -{20,}.*\n(.*)", printed, re.MULTILINE)[-1].split()[-1])
    return f"eats {food}" if food >= LEAST_FOOD else f"FAILED: it eats only {food}"


def has_a_figure(printed: str) -> str:
    return printed.strip() if FIGURE.search(printed) else f"FAILED: it printed no figure\n{printed}"


def run(language: str, code: str, folder: Path, check: Callable[[str], str]) -> str:
    command = [sys.executable if language == "python" else "sh", "-c", code]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    variables = {**os.environ, "PATH": path, "MINARI_DATASETS_PATH": str(folder), "COLUMNS": "200"}
    variables["HF_HUB_DISABLE_TELEMETRY"] = "1"
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    return f"FAILED\n{done.stderr[-3000:]}" if done.returncode else check(done.stdout)


def run_page(page: str, check: Callable[[str], str]) -> int:
    """Each section under "Recipes" is one, which begins with the page's first code. Returns how many failed."""
    text = (DOCS / page).read_text(encoding="utf-8")
    (_, common), failures = CODE.findall(text)[0], 0
    for section in text.partition("\n## Recipes\n")[2].split("\n### ")[1:]:
        name, ((language, code),) = section.splitlines()[0], CODE.findall(section)
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        if name == "CleanRL" and not os.environ.get("CLEANRL"):
            print("CleanRL: skipped, since CLEANRL names no clone")
            continue
        with tempfile.TemporaryDirectory() as folder:
            if name == "CleanRL":
                Path(folder, "cleanrl").symlink_to(Path(os.environ["CLEANRL"]).resolve())
            outcome = run(language, common + code if language == "python" else code, Path(folder), check)
        print(f"{name}: {outcome}", flush=True)
        failures += outcome.startswith("FAILED")
    return failures


if __name__ == "__main__":
    sys.exit(run_page("libraries.md", has_learned_to_eat) + run_page("language-models.md", has_a_figure))

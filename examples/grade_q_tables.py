"""Grade every Q table (.npy) in a folder on the dice game, as CSV. Usage: grade_q_tables.py FOLDER > grades.csv"""

import csv
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np

import snake_agents
import snake_env  # noqa: F401


def as_text(value: object) -> str:
    """A spreadsheet would run a cell that begins like a formula."""
    text = str(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
    sys.exit(__doc__)
env = gym.make("snake_env/SnakesAndLaddersDice-v1")
grades = csv.writer(sys.stdout, lineterminator="\n")
grades.writerow(["file", "score", "optimal_share", "error"])
for path in sorted(Path(sys.argv[1]).glob("*.npy")):
    try:
        card = snake_agents.evaluate(np.load(path, allow_pickle=False), env)
        grades.writerow([as_text(path.name), f"{card.score:.4f}", f"{card.regret['optimal_share']:.4f}", ""])
    except Exception as error:  # One bad file must not cost the others their grades.
        grades.writerow([as_text(path.name), "", "", as_text(error)])

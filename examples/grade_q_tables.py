"""Mark a folder of Q tables for the dice game by a scheme of your own. Usage: grade_q_tables.py FOLDER

`snake-env evaluate` writes the figures to FOLDER/grades.csv, and this turns them into marks out of 10.
"""

import csv
import sys
from pathlib import Path

from snake_agents.cli import main as snake_env_command

SOME_NOT_SCORED = 3

if len(sys.argv) != 2 or not Path(sys.argv[1]).is_dir():
    sys.exit(__doc__)
folder = Path(sys.argv[1]).resolve()
tables, grades = sorted(folder.glob("*.npy")), folder / "grades.csv"
options = ["--game", "ladders-dice", "--discount", "1", "--csv", str(grades)]
if snake_env_command(["evaluate", *options, *map(str, tables)]) not in (0, SOME_NOT_SCORED):
    sys.exit(1)

with grades.open(encoding="utf-8-sig", newline="") as file:
    for table, row in zip(tables, csv.DictReader(file), strict=True):
        if row["error"]:
            print(f"{table.name!r}: no mark, because {row['error']}")
            continue
        # Seven marks are for playing well, and three for values within half a roll of Q*, on average.
        is_close = row["q_mean_error"] != "" and float(row["q_mean_error"]) < 0.5
        print(f"{table.name!r}: {7 * float(row['score']) + 3 * is_close:.1f}")

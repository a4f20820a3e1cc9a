"""Many table files scored on one game, with a row for each."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

from snake_agents.games.environment import Environment
from snake_agents.games.tables import Tables
from snake_agents.policies.table_files import read_table
from snake_agents.scoring.card import Scorecard, gave_up_share
from snake_agents.scoring.evaluate import checked_rows, table_card
from snake_agents.support.printable import printable
from snake_agents.support.records import Record, Tabular
from snake_env.core import real

COLUMNS = (
    *("file", "score", "win_rate", "mean_moves", "optimal_share", "mean_regret"),
    *("discount", "q_mean_error", "q_rms_error", "q_max_error", "warnings", "error", "gave_up_share"),
)


class Grade(NamedTuple):
    """A file's card, or else why it has none."""

    file: str
    card: Scorecard | None
    error: str | None


class Grades(list[Grade], Tabular):
    def records(self) -> list[Record]:
        return [dict.fromkeys(COLUMNS) | _row(each) for each in self]


def grade(files: Iterable[str], env: Any, discount: float, baselines: Iterable[str] | None) -> Grades:
    """A fault of the game or the arguments raises. A fault of one file is only that file's error."""
    environment = Environment(env)
    scorer = Tables.of(environment.spec).scorer(real("discount", discount, 0, 1))
    rows = None if baselines is None else checked_rows(environment.spec, baselines)
    grades = Grades()
    for file in files:
        try:
            card = table_card(read_table(file), environment, scorer, rows)
            grades.append(Grade(file, replace(card, agent=printable(file)), None))
        except OSError as error:
            grades.append(Grade(file, None, error.strerror or str(error)))
        except (TypeError, ValueError) as error:
            grades.append(Grade(file, None, str(error)))
    return grades


def _row(each: Grade) -> dict[str, Any]:
    card = each.card
    if card is None:
        return {"file": each.file, "error": each.error}
    row: dict[str, Any] = {"file": each.file, "warnings": " ".join(card.warnings)}
    row |= {"score": card.score, "win_rate": card.win_rate, "mean_moves": card.mean_moves}
    if card.regret:
        row |= {"optimal_share": card.regret["optimal_share"], "mean_regret": card.regret["mean_regret"]}
        row["gave_up_share"] = gave_up_share(card.regret)
    if error := card.q_error:
        row["discount"] = error["discount"]
        row |= {"q_mean_error": error["mean"], "q_rms_error": error["rms"], "q_max_error": error["max"]}
    return row

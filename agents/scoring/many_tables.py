"""Many table files scored on one game, with a row for each."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from snake_agents.games.environment import Environment
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Tables
from snake_agents.policies.kinds import TablePolicy
from snake_agents.policies.table_files import read_table
from snake_agents.scoring.card import Scorecard, gave_up_share
from snake_agents.scoring.making import Terms, card_of, checked_rows
from snake_agents.support.printable import printable
from snake_agents.support.records import Record, Tabular
from snake_env.core import real

COLUMNS = (
    *("file", "score", "win_rate", "mean_moves", "optimal_share", "mean_regret"),
    *("discount", "q_mean_error", "q_rms_error", "q_max_error", "warnings", "error", "gave_up_share"),
)


class ScoredTable(NamedTuple):
    """A file's card, or else why it has none."""

    file: str
    card: Scorecard | None
    error: str | None


class ScoredTables(list[ScoredTable], Tabular):
    def records(self) -> list[Record]:
        return [dict.fromkeys(COLUMNS) | _row(each) for each in self]


def score_tables(files: Iterable[str], spec: GameSpec, terms: Terms) -> ScoredTables:
    """A fault of the game or the terms raises. A fault of one file is only that file's error."""
    environment, scored = Environment(spec.make()), ScoredTables()
    spec.check_scorable()
    checked_rows(spec, terms.baselines)
    Tables.of(environment.spec).scorer(real("discount", terms.discount, 0, 1))
    for file in files:
        try:
            policy = TablePolicy(read_table(file), printable(file))
            policy.enter(environment)
            scored.append(ScoredTable(file, card_of(policy, terms), None))
        except OSError as error:
            scored.append(ScoredTable(file, None, error.strerror or str(error)))
        except (TypeError, ValueError) as error:
            scored.append(ScoredTable(file, None, str(error)))
    return scored


def _row(each: ScoredTable) -> dict[str, Any]:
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

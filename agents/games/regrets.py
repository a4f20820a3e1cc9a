"""`regrets`: what each action would cost in an environment's present position."""

from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import Patience, regrets_of
from snake_agents.games.environment import Environment
from snake_agents.games.spec import GameSpec
from snake_env.core import inspection


def regrets(env: Any) -> np.ndarray:
    """The regret of each of the game's own actions: the moves that it adds, on average, to perfect play.

    A best action has 0, and one that gives up a sure win has inf. A win must come within the patience. Where none
    is sure any more, as after a crash, a forfeit or a win, there is nothing to measure against, and all have nan.

    It is exact, but with dice it is that of a game with no limit on rolls. There, every action has nan once perfect
    play would on average need more rolls than are left.

    Args:
        env: Any ladders game, or Snake with random food on a board that is solved exactly. Any other raises
            ValueError. A vector environment gets a row for each of its episodes.
    """
    environment = Environment(env)
    check_is_exact(environment.spec)
    batches = environment.visit(inspection.running_batch)
    rows = [regrets_in(environment.spec, batch, np.arange(batch.count)) for batch in batches]
    return rows[0][0] if environment.is_single else np.concatenate(rows)


def regrets_in(spec: GameSpec, batch: Any, slots: np.ndarray) -> np.ndarray:
    costs, is_playing = np.full((len(slots), batch.actions), np.inf), ~batch.records["over"][slots]
    expert = spec.player(spec.expert().name, range(batch.count))
    costs[is_playing] = Patience.of(spec).costs(expert, batch, slots[is_playing])
    return regrets_of(costs, Analysis.of(spec).tolerance)


def has_regrets(spec: GameSpec) -> bool:
    """Only the meal at hand is searched for in time. With less than the usual patience, a later one could be late."""
    return spec.expert().exact and spec.kwargs["patience"] >= spec.plain.kwargs["patience"]


def check_is_exact(spec: GameSpec) -> None:
    if has_regrets(spec):
        return
    if spec.expert().exact:
        raise ValueError(f"regrets are exact only with a patience of at least {spec.plain.kwargs['patience']:,}")
    raise ValueError(
        f"the exact cost of each move is not known for {spec.describe()}. It is for every ladders game, and for Snake "
        "with random food on up to 30 cells, if a win is sure there. For 6 x 6, first build the table with: "
        "snake-env solve snake --size 6x6 --large"
    )

"""`regrets`: what each action would cost in an environment's present position."""

from typing import Any
from weakref import WeakKeyDictionary

import gymnasium as gym
import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import Patience, regrets_of
from snake_agents.games.environment import Environment, ask, layers_of
from snake_agents.games.spec import GameSpec
from snake_env.core import inspection


class Regrets:
    """Those of the positions of a game whose expert is exact. Making it takes far longer than asking it."""

    def __init__(self, spec: GameSpec) -> None:
        self._expert = spec.player(spec.expert().name, [0])  # An exact player keeps nothing for a slot.
        self._patience, self._tolerance = Patience.of(spec), Analysis.of(spec).tolerance

    def costs(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions): the exact costs, in games that are not over."""
        return self._patience.costs(self._expert, batch, slots)

    def in_play(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """(slots, actions), in games that are not over."""
        return regrets_of(self.costs(batch, slots), self._tolerance)

    def in_positions(self, batch: Any, slots: np.ndarray) -> np.ndarray:
        """`in_play`, with nan for a game that is over."""
        is_over = batch.records["over"][slots]
        if not np.count_nonzero(is_over):
            return self.in_play(batch, slots)
        found = np.full((len(slots), batch.actions), np.nan)
        found[~is_over] = self.in_play(batch, slots[~is_over])
        return found


_BY_ENVIRONMENT: WeakKeyDictionary[Any, Regrets] = WeakKeyDictionary()
"""An environment's arguments are fixed when it is made, so its entry never goes stale."""


def regrets(env: Any) -> np.ndarray:
    """The regret of each of the game's own actions: the moves that it adds, on average, to perfect play.

    A best action has 0, and one that gives up a sure win has inf. A win must come within the patience. Where none
    is sure any more, as after a crash, a forfeit or a win, there is nothing to measure against, and all have nan.

    Only the first call for an environment is slow, so it can serve as a reward at every step.

    It is exact, but with dice it is that of a game with no limit on rolls. There, every action has nan once perfect
    play would on average need more rolls than are left.

    Args:
        env: Any ladders game, or Snake with random food on a board that is solved exactly. Any other raises
            ValueError. A vector environment gets an array with a row for each sub-environment.
    """
    base = layers_of(env)[-1]
    if base not in _BY_ENVIRONMENT:
        spec = Environment(env).spec
        check_is_exact(spec)
        _BY_ENVIRONMENT[base] = Regrets(spec)
    of_game, batches = _BY_ENVIRONMENT[base], ask(base, inspection.VISIT, inspection.running_batch)
    rows = [of_game.in_positions(batch, np.arange(batch.count)) for batch in batches]
    return rows[0][0] if isinstance(env, gym.Env) else np.concatenate(rows)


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

"""How likely a dice player is to leave a game unfinished, judged by the dice that it was seen to choose."""

from collections.abc import Sequence

import numpy as np

from snake_agents.games.spec import GameSpec
from snake_env.core import Recording

NEGLIGIBLE = 1e-9
MOST_WORK = 200_000_000
"""In squares × distinct rolls × moves. Looking fewer moves ahead than the limit can only raise the chance."""


def stall_chance(spec: GameSpec, games: Sequence[Recording], limit: int) -> float:
    """The greatest chance of not finishing within `limit` rolls, for an agent whose choice depends on the square.

    It mixes its dice as it did in `games`, and takes the worst die on each square that it never stood on.
    """
    model, start = spec.sample.model, spec.sample.board().start
    choices = _choices(spec, games)
    visits = choices.sum(axis=1)
    shares = choices / np.maximum(visits, 1)[:, None]
    unfinished = np.ones(len(choices))
    unfinished[-1] = 0
    for _ in range(min(limit, MOST_WORK // model.rests.size)):
        after_each_die = model.expect(unfinished)
        unfinished = np.where(visits > 0, (shares * after_each_die).sum(axis=1), after_each_die.max(axis=1))
        if unfinished[start] < NEGLIGIBLE:
            break
    return float(unfinished[start])


def _choices(spec: GameSpec, games: Sequence[Recording]) -> np.ndarray:
    """(squares, dice): how often each die was chosen on each square."""
    batch = spec.batch(1)
    counts = np.zeros((batch.size + 1, batch.actions))
    for game in games:
        batch.begin([game.stream])
        squares = batch.trace(0, game.actions)["square"]
        np.add.at(counts, (squares[:-1], game.actions), 1)
    return counts

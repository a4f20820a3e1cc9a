"""The built-in players of each game."""

from collections.abc import Sequence

import numpy as np

from snake_agents._agent import Player, PlayerFactory
from snake_agents._baselines import ladders, snake
from snake_agents._catalogue import NAMES
from snake_env._core.compile import kernel
from snake_env._core.games import Games
from snake_env._core.loop import record
from snake_env._core.stream import draw, stream_of
from snake_env._snake.games import SnakeGames

NOISE = record([("stream", "u8")])


def noise(seeds: Sequence[int]) -> Player:
    """Uniform numbers in (0, 1), from a stream for each game that is apart from the game's own."""
    streams = np.zeros(len(seeds), NOISE)
    streams["stream"] = np.array([stream_of(2**64 + seed) for seed in seeds], np.uint64)

    def costs(games: Games, slots: np.ndarray) -> np.ndarray:
        out = np.empty((len(slots), 4 if isinstance(games, SnakeGames) else games.actions))
        _fill(streams, slots, out)
        return out

    return costs


def random(games: Games, seeds: Sequence[int], deterministic: bool) -> Player:
    """Uniform over the moves that do not lose at once."""
    uniform = noise(seeds)
    if isinstance(games, SnakeGames):
        return lambda games, slots: uniform(games, slots) + ~snake.free_directions(games, slots)
    return uniform


_CHOSEN_ROLLS = {"random": random, "furthest": ladders.furthest, "bfs": ladders.optimal, "optimal": ladders.optimal}
BASELINES: dict[str, dict] = {
    "snake": {
        "random": random,
        "bfs": snake.bfs,
        "cycle": snake.cycle,
        "planner": snake.planner,
        "optimal": snake.optimal,
    },
    "ladders": _CHOSEN_ROLLS,
    "ladders-random": _CHOSEN_ROLLS,
    "ladders-dice": {"random": random, "optimal": ladders.optimal},
}
BASELINE_NAMES = sorted({name for players in BASELINES.values() for name in players})


def baseline(name: str) -> PlayerFactory:
    def factory(games: Games, seeds: Sequence[int], deterministic: bool) -> Player:
        game = NAMES[games.env_id]
        if name not in BASELINES[game]:
            raise ValueError(f"{game} has no baseline {name!r}; it has {', '.join(BASELINES[game])}")
        return BASELINES[game][name](games, seeds, deterministic)

    return factory


def has_exact_costs(games: Games) -> bool:
    """Whether `optimal` can play these games."""
    if not isinstance(games, SnakeGames):
        return True
    solution = snake.exact_solution(games)
    return solution is not None and solution.has_policy


def oracle_player(games: Games) -> Player:
    """The best built-in player of these games."""
    return baseline("optimal" if has_exact_costs(games) else "planner")(games, (), True)


@kernel
def _fill(streams: np.ndarray, slots: np.ndarray, out: np.ndarray) -> None:
    for row, i in enumerate(slots):
        for k in range(out.shape[1]):
            out[row, k] = (draw(streams[i], 2**31) + 0.5) / 2**31

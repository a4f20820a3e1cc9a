"""`questions`: single positions as prompts, each with the exact regret of every move."""

import warnings
from collections import defaultdict
from itertools import compress
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import is_best
from snake_agents.games.environment import Environment
from snake_agents.games.prompts import Prompts
from snake_agents.games.regrets import Regrets, check_is_exact
from snake_agents.games.spec import GameSpec
from snake_env.core import whole

FORMAT = 1
MAX_COUNT = 100_000
SURPLUS = 3
"""So many times the questions that are wanted are collected, to choose from."""
GAMES_A_QUESTION = 4
"""After so many, the search goes on only for questions that are needed."""
FEWEST_GAMES, MOST_GAMES = 64, 1024
MOST_BARREN_ROUNDS, MOST_ROUNDS = 3, 200
Question = dict[str, Any]


def questions(env: Any, count: int = 200, seed: int = 0) -> list[Question]:
    """Distinct positions of a game that is solved exactly, each with a move that is best and one that is not.

    Where the game has enough, half are traps, and each move is among the best about equally often. A game that has
    fewer than `count` gives all that were found, and a warning with their number.

    Args:
        env: The game, with or without `TextEnv`. It is not played in, and need not be reset.
        count: How many questions, up to 100,000.
        seed: Another seed gives other questions.

    Returns:
        Dicts of plain JSON values, in a random order. "prompt" is as in `TextEnv`, and "moves" has the moves' names.
        "regrets" has each one's regret, or None if it gives up a sure win, and "best" lists those with 0. "greedy"
        lists the moves that head straight for the food or the furthest square, and "trap" says that none of those
        is best. "game" names the game, and "format" is the version of this layout.
    """
    spec, count = Environment(env).spec, whole("count", count, 1, MAX_COUNT)
    rng = np.random.default_rng(whole("seed", seed, 0))
    check_is_exact(spec)
    traps, others = _candidates(spec, count, rng)
    if not traps and not others:
        raise ValueError(f"{spec.describe()} has no position in which one move is better than another")
    if len(traps) + len(others) < count:
        has = "has" if Prompts.of(spec).has_few_positions else "gave"
        warnings.warn(f"{spec.describe()} {has} only {len(traps) + len(others):,} distinct questions", stacklevel=2)
    times_best = dict.fromkeys(Prompts.of(spec).moves(), 0)
    chosen = _balanced(traps, max(count // 2, count - len(others)), times_best, rng)
    chosen += _balanced(others, count - len(chosen), times_best, rng)
    return [chosen[number] for number in rng.permutation(len(chosen))]


def _candidates(spec: GameSpec, count: int, rng: np.random.Generator) -> tuple[list[Question], list[Question]]:
    """The traps and the others. Games are played to their ends, so that early positions are not favoured."""
    pool, games = Pool(spec), min(max(count // 4, FEWEST_GAMES), MOST_GAMES)
    barren_rounds = 0
    for done in range(1 if pool.prompts.has_few_positions else MOST_ROUNDS):
        # New positions come ever more seldom, so a surplus is not worth every effort.
        enough = SURPLUS * count if done * games < GAMES_A_QUESTION * count else pool.needed_of_a_kind(count)
        wanted = {is_trap for is_trap, found in pool.by_prompt.items() if len(found) < enough}
        if not wanted or barren_rounds == MOST_BARREN_ROUNDS:
            break
        before = len(pool)
        for batch, slots in pool.prompts.positions(games, rng):
            pool.add(batch, slots, wanted)
        barren_rounds += len(pool) == before
    return list(pool.by_prompt[True].values()), list(pool.by_prompt[False].values())


class Pool:
    """Distinct questions. Writing a prompt is the slow part, so a position that comes again is known by its numbers."""

    def __init__(self, spec: GameSpec) -> None:
        self.prompts, self._regrets, self._analysis = Prompts.of(spec), Regrets(spec), Analysis.of(spec)
        self.by_prompt: dict[bool, dict[str, Question]] = {True: {}, False: {}}
        """The traps, and the others."""
        self._seen: set[bytes] = set()

    def __len__(self) -> int:
        return sum(map(len, self.by_prompt.values()))

    def needed_of_a_kind(self, count: int) -> int:
        """Half of the questions, and as many more as the scarcer kind is short of its half."""
        scarcer = min(map(len, self.by_prompt.values()))
        return count - min(count // 2, scarcer)

    def add(self, batch: Any, slots: np.ndarray, wanted: set[bool]) -> None:
        """`wanted` holds True for traps, and False for the others."""
        regrets, is_greedy = self._regrets.in_positions(batch, slots), is_best(self.prompts.greed(batch, slots))
        is_right = regrets == 0
        is_trap = ~(is_right & is_greedy).any(axis=1)
        has_choice = is_right.any(axis=1) & ~is_right.all(axis=1)
        numbers = np.hstack([batch.boards()[slots], self._analysis.position_numbers(batch, slots)])
        moves, game = self.prompts.moves(), self.prompts.spec.describe()
        for row in np.flatnonzero(has_choice & np.isin(is_trap, list(wanted))):
            position = numbers[row].tobytes().rstrip(b"\0")  # Rows are padded to the longest.
            if position in self._seen:
                continue
            self._seen.add(position)
            prompt = self.prompts.prompt(batch, int(slots[row]))
            self.by_prompt[bool(is_trap[row])][prompt] = {
                "format": FORMAT,
                "game": game,
                "prompt": prompt,
                "moves": list(moves),
                "regrets": dict(zip(moves, map(_as_json, regrets[row].tolist()), strict=True)),
                "best": list(compress(moves, is_right[row])),
                "greedy": list(compress(moves, is_greedy[row])),
                "trap": bool(is_trap[row]),
            }


def _as_json(regret: float) -> float | None:
    return None if regret == np.inf else regret


def _balanced(pool: list[Question], count: int, times_best: dict[str, int], rng: np.random.Generator) -> list[Question]:
    """Each next question is one whose best moves have been best least often. `times_best` is kept up to date."""
    by_best = defaultdict(list)
    for number in rng.permutation(len(pool)):
        by_best[tuple(pool[number]["best"])].append(pool[number])
    chosen: list[Question] = []
    while by_best and len(chosen) < count:
        usual = sum(times_best.values()) / len(times_best)
        best = min(by_best, key=lambda moves: sum(times_best[move] - usual for move in moves))
        chosen.append(by_best[best].pop())
        for move in best:
            times_best[move] += 1
        if not by_best[best]:
            del by_best[best]
    return chosen

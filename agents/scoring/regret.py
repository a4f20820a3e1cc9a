"""Regret: what each move cost, beside the best one. It needs an oracle with exact action values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import KEPT, MARKED, best_actions, blunder, summary
from snake_agents.games.figures import Blunder, Regret
from snake_agents.games.history import before_move
from snake_agents.games.player import FIRST
from snake_agents.games.regrets import Regrets
from snake_agents.games.spec import GameSpec
from snake_env.core import Ending, Recording

MISTAKE = np.dtype([*((name, "i8") for name in ("game", "move", "played")), ("cost", "f8"), ("key", "u8")])
"""A move that was not optimal. Two with one `key` are the same move in the same position."""
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Judge:
    """A `Watcher` that prices each move. Moves made once no win is sure have no price, and are left out.

    An episode that stalls makes the same few moves hundreds of times. In the summary, each of those counts once.
    """

    def __init__(self, spec: GameSpec, recordings: Sequence[Recording]) -> None:
        self._spec, self._analysis, self._recordings = spec, Analysis.of(spec), recordings
        self._regrets = Regrets(spec)
        self._stalled = np.array(
            [each.final is not None and each.final["ending"] == Ending.STALLED for each in recordings]
        )
        self._judged = 0
        """The moves of the episodes that did not stall."""
        self._best_in_stalls = [np.zeros(0, MISTAKE)]
        self._found = [np.zeros(0, MISTAKE)]

    def __call__(self, batch: Any, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        regrets = self._regrets.in_play(batch, slots)
        regret = regrets[np.arange(len(slots)), actions]
        stalls = self._stalled[numbers]
        self._judged += int((~np.isnan(regret) & ~stalls).sum())
        for kept, chosen in (self._found, regret > 0), (self._best_in_stalls, stalls & (regret == 0)):
            if chosen.any():
                kept.append(self._rows(batch, slots[chosen], numbers[chosen], actions[chosen], regret[chosen]))

    def _rows(
        self, batch: Any, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray, regret: np.ndarray
    ) -> np.ndarray:
        mistakes = np.zeros(len(slots), MISTAKE)
        mistakes["game"] = numbers
        mistakes["move"] = batch.records["moves"][slots] + 1
        mistakes["played"] = batch.moves(slots)[np.arange(len(slots)), actions]
        mistakes["cost"] = regret
        mistakes["key"] = _hashes(np.column_stack([mistakes["played"], self._analysis.position_numbers(batch, slots)]))
        return mistakes

    def summary(self) -> Regret:
        mistakes = self._worst_first()
        fatal = np.isinf(mistakes["cost"])
        worst = np.concatenate([_distinct(mistakes[fatal])[:KEPT], _distinct(mistakes[~fatal])[:KEPT]])
        stalls = self._stalled[mistakes["game"]]
        in_stalls = _once_in_each_game(np.concatenate([mistakes[stalls], *self._best_in_stalls]))
        costs = np.concatenate([mistakes["cost"][~stalls], in_stalls["cost"][in_stalls["cost"] > 0]])
        return summary(self._judged + len(in_stalls), costs, np.ones(len(costs), np.int64), self._described(worst))

    def in_game(self, number: int) -> list[Blunder]:
        mistakes = self._worst_first()
        worst = _distinct(mistakes[mistakes["game"] == number])[:MARKED]
        return self._described(np.sort(worst, order="move"))

    def count_in_game(self, number: int) -> int:
        return sum(int((mistakes["game"] == number).sum()) for mistakes in self._found)

    def turning_point(self, number: int) -> list[Blunder]:
        """The move after which the game was never safe again, if there was one."""
        mistakes = self._worst_first()
        return self._described(mistakes[(mistakes["game"] == number) & np.isinf(mistakes["cost"])][-1:])

    def _worst_first(self) -> np.ndarray:
        """In order of play among equals."""
        mistakes = np.concatenate(self._found)
        return mistakes[np.lexsort((mistakes["move"], mistakes["game"], -mistakes["cost"].round(6)))]

    def _described(self, mistakes: np.ndarray) -> list[Blunder]:
        spec = self._spec
        found: list[Blunder] = []
        for number, move, played, cost, _ in mistakes.tolist():
            batch = before_move(spec, self._recordings[number], move)
            (costs,) = self._regrets.costs(batch, FIRST)
            best = batch.moves(FIRST)[0, best_actions(spec, costs)].tolist()
            board = self._analysis.board_of(self._recordings[number].stream)
            judged = blunder(spec, spec.position(batch), played, best, cost)
            found.append({"game": number, **board, "move": move, **judged})
        return found


def _hashes(rows: np.ndarray) -> np.ndarray:
    """Zeros at the end of a row make no difference, so rows may be padded to any width."""
    return rows.astype(np.uint64) @ np.cumprod(np.full(rows.shape[1], _HASH_BASE))


def _once_in_each_game(moves: np.ndarray) -> np.ndarray:
    """The first of each move in each position of a game."""
    _, firsts = np.unique(_hashes(np.column_stack([moves["key"], moves["game"].astype(np.uint64)])), return_index=True)
    return moves[firsts]


def _distinct(mistakes: np.ndarray) -> np.ndarray:
    _, firsts = np.unique(mistakes["key"], return_index=True)
    return mistakes[np.sort(firsts)]

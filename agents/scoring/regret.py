"""Regret: what each move cost, beside the best one. It needs an oracle with exact action values."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from snake_agents.games.blunders import KEPT, MARKED, best_actions, blunder, regrets_of, summary
from snake_agents.games.history import before_move
from snake_agents.games.parts import Analysis
from snake_agents.games.player import FIRST
from snake_agents.games.spec import GameSpec
from snake_agents.playing.replay import GAMES_AT_ONCE
from snake_env.core import Recording

MISTAKE = np.dtype([*((name, "i8") for name in ("game", "move", "played")), ("cost", "f8"), ("key", "u8")])
"""A move that was not optimal. Two with one `key` are the same move in the same position."""
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)


class Judge:
    """A `Watcher` that prices each move. Moves made once no win is sure have no price, and are left out."""

    def __init__(self, spec: GameSpec, recordings: Sequence[Recording]) -> None:
        self._spec, self._analysis, self._recordings = spec, Analysis.of(spec), recordings
        self._expert = spec.player(spec.expert().name, range(min(len(recordings), GAMES_AT_ONCE)))
        self._judged = 0
        self._found = [np.zeros(0, MISTAKE)]

    def __call__(self, batch: Any, slots: np.ndarray, numbers: np.ndarray, actions: np.ndarray) -> None:
        regrets = regrets_of(self._expert.costs(batch, slots), self._analysis.tolerance)
        regret = regrets[np.arange(len(slots)), actions]
        self._judged += int((~np.isnan(regret)).sum())
        wrong = regret > 0
        if not wrong.any():
            return
        slots, rows = slots[wrong], np.arange(wrong.sum())
        moves, mistakes = batch.moves(slots), np.zeros(len(slots), MISTAKE)
        mistakes["game"] = numbers[wrong]
        mistakes["move"] = batch.records["moves"][slots] + 1
        mistakes["played"] = moves[rows, actions[wrong]]
        mistakes["cost"] = regret[wrong]
        mistakes["key"] = _hashes(np.column_stack([mistakes["played"], self._analysis.position_numbers(batch, slots)]))
        self._found.append(mistakes)

    def summary(self) -> dict[str, Any]:
        mistakes = self._worst_first()
        fatal = np.isinf(mistakes["cost"])
        worst = np.concatenate([_distinct(mistakes[fatal])[:KEPT], _distinct(mistakes[~fatal])[:KEPT]])
        return summary(self._judged, mistakes["cost"], np.ones(len(mistakes), np.int64), self._described(worst))

    def in_game(self, number: int) -> list[dict[str, Any]]:
        mistakes = self._worst_first()
        worst = _distinct(mistakes[mistakes["game"] == number])[:MARKED]
        return self._described(np.sort(worst, order="move"))

    def count_in_game(self, number: int) -> int:
        return sum(int((mistakes["game"] == number).sum()) for mistakes in self._found)

    def turning_point(self, number: int) -> list[dict[str, Any]]:
        """The move after which the game was never safe again, if there was one."""
        mistakes = self._worst_first()
        return self._described(mistakes[(mistakes["game"] == number) & np.isinf(mistakes["cost"])][-1:])

    def _worst_first(self) -> np.ndarray:
        """In order of play among equals."""
        mistakes = np.concatenate(self._found)
        return mistakes[np.lexsort((mistakes["move"], mistakes["game"], -mistakes["cost"].round(6)))]

    def _described(self, mistakes: np.ndarray) -> list[dict[str, Any]]:
        spec, found = self._spec, []
        for number, move, played, cost, _ in mistakes.tolist():
            batch = before_move(spec, self._recordings[number], move)
            best = batch.moves(FIRST)[0, best_actions(spec, self._expert.costs(batch, FIRST)[0])].tolist()
            when = {"game": number, **self._analysis.board_of(self._recordings[number].stream), "move": move}
            found.append(when | blunder(spec, spec.position(batch), played, best, cost))
        return found


def _hashes(rows: np.ndarray) -> np.ndarray:
    """Zeros at the end of a row make no difference, so rows may be padded to any width."""
    return rows.astype(np.uint64) @ np.cumprod(np.full(rows.shape[1], _HASH_BASE))


def _distinct(mistakes: np.ndarray) -> np.ndarray:
    _, firsts = np.unique(mistakes["key"], return_index=True)
    return mistakes[np.sort(firsts)]

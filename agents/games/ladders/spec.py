"""What the three Snakes and Ladders games supply."""

from functools import partial
from typing import Any

import numpy as np

from snake_agents.games.analysis import Analysis
from snake_agents.games.ladders.costs import BySearch, ByTable, Furthest, costs_on
from snake_agents.games.ladders.prompts import BoardPrompts, OneBoardPrompts
from snake_agents.games.ladders.recipes import NewBoardsTraining, OneBoardTraining
from snake_agents.games.ladders.replays import BoardPictures
from snake_agents.games.ladders.solving import BoardSolver
from snake_agents.games.ladders.stalls import stall_chance
from snake_agents.games.ladders.tables import BoardTables
from snake_agents.games.oracle import Expert, Oracle, ResultsOf, Unfinished
from snake_agents.games.player import RandomPlayer
from snake_agents.games.spec import GameSpec, short_hash
from snake_agents.games.words import Words
from snake_env.ladders import EFRON, Board, DiceBatch, LaddersBatch, RandomLaddersBatch, squares_in_reach

BFS, OPTIMAL = Expert("bfs"), Expert("optimal")


class RollWords(Words):
    move = "roll"
    players = {
        **Words.players,
        "random": "It chooses at random.",
        "furthest": "It takes the roll that ends on the highest square.",
        "bfs": "It takes a shortest route, found by breadth-first search, and so plays perfectly.",
    }

    @property
    def win(self) -> str:
        rolls = self.spec.kwargs["patience"]
        return f"An episode is won by reaching the last square, {self.sample.size:,}, within {rolls:,} rolls."

    def move_name(self, move: int) -> str:
        return f"roll {move + 1}"

    def in_a_sentence(self, move_name: str) -> str:
        """It follows the roll's place in the episode, so "roll 2" would read as the second roll."""
        return move_name.replace("roll", "a")


class DiceWords(RollWords):
    counts_every_episode = True

    @property
    def score(self) -> str:
        return "The oracle's rolls divided by the agent's, over all episodes."

    def move_name(self, move: int) -> str:
        return f"die {move + 1} {self.sample.dice[move]}"


class BoardAnalysis(Analysis):
    progress = "square"


class NewBoardsAnalysis(BoardAnalysis):
    deals_boards = True


class BoardSpec(GameSpec):
    """What the three have in common."""

    sample: LaddersBatch

    def expert(self) -> Expert:
        return OPTIMAL

    def rows(self) -> list[str]:
        """Where the roll is chosen, `optimal` is another name for `bfs`."""
        return [name for name in self.baselines if name != "optimal" or "bfs" not in self.baselines]

    def describe(self) -> str:
        return f"{self.name}, {self.sample.size} squares"

    def position(self, batch: LaddersBatch) -> dict[str, Any]:
        return {"square": int(batch.records[0].square)}


class OneBoardSpec(BoardSpec):
    """The board never changes, so the square is the whole position."""

    @property
    def best_rolls(self) -> float:
        return float(costs_on(self.sample)[self.sample.board().start].min())

    def check_scorable(self) -> None:
        if self.best_rolls == np.inf:
            raise ValueError("no player is sure to finish this board, so there is nothing to score against")

    def describe(self) -> str:
        board = self.sample.board()
        own_board = "" if board == Board.classic() else f" (board {short_hash(str(board.to_dict()))})"
        return super().describe() + own_board


class LaddersSpec(OneBoardSpec):
    name = "ladders"
    batch_class = LaddersBatch
    baselines = {"random": RandomPlayer, "furthest": Furthest, "bfs": ByTable, "optimal": ByTable}
    parts = RollWords, BoardPictures, BoardAnalysis, BoardTables, BoardSolver, OneBoardTraining, OneBoardPrompts

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        return Oracle.expecting(BFS, self.best_rolls, games)


class DiceSpec(OneBoardSpec):
    name = "ladders-dice"
    batch_class = DiceBatch
    baselines = {"random": RandomPlayer, "optimal": ByTable}
    parts = DiceWords, BoardPictures, BoardAnalysis, BoardTables, BoardSolver, OneBoardTraining, OneBoardPrompts

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        unfinished = Unfinished(self.plain.kwargs["patience"], self._rolls_of_unfinished, partial(stall_chance, self))
        return Oracle.expecting(OPTIMAL, self.best_rolls, games, unfinished)

    def _rolls_of_unfinished(self, finals: Any) -> np.ndarray:
        """A game that ended before the usual patience might have gone on to stall on any square in reach."""
        patience, remaining = self.plain.kwargs["patience"], costs_on(self.sample).min(axis=1)
        worst = remaining[squares_in_reach(self.sample.model, self.sample.board().start)].max()
        return np.where(finals["moves"] < patience, patience + worst, finals["moves"] + remaining[finals["square"]])

    def describe(self) -> str:
        dice = self.sample.dice
        own_dice = "" if dice == [list(die) for die in EFRON] else f", other dice ({short_hash(str(dice))})"
        return super().describe() + own_dice


class RandomLaddersSpec(BoardSpec):
    name = "ladders-random"
    batch_class = RandomLaddersBatch
    baselines = {"random": RandomPlayer, "furthest": Furthest, "bfs": BySearch, "optimal": BySearch}
    parts = RollWords, BoardPictures, NewBoardsAnalysis, BoardSolver, NewBoardsTraining, BoardPrompts

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        return Oracle.playing(BFS, results_of)

    def describe(self) -> str:
        usual = RandomLaddersBatch(1, size=self.sample.size).kwargs
        if all(self.kwargs[kind] == usual[kind] for kind in ("snakes", "ladders")):
            return super().describe()
        return f"{super().describe()}, {self.kwargs['snakes']:,} snakes and {self.kwargs['ladders']:,} ladders"

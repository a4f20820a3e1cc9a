"""What the three Snakes and Ladders games supply."""

from collections.abc import Callable
from functools import cached_property
from importlib import resources
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np

from snake_agents.ladders import recipes, tables
from snake_agents.ladders.baselines import BySearch, ByTable, Furthest
from snake_agents.ladders.pictures import PICTURES, Painter
from snake_agents.ladders.solving import solve_board
from snake_agents.oracles.oracle import Expert, Oracle, ResultsOf, Unfinished
from snake_agents.players.controls import Controls
from snake_agents.players.player import RandomPlayer
from snake_agents.runs.recipe import Tuning
from snake_agents.spec import GameSpec, Picture, SolveOptions, TableScorer, short_hash
from snake_env.core import one_of
from snake_env.ladders import (
    D6,
    EFRON,
    FINISHES,
    Board,
    DiceBatch,
    LaddersBatch,
    RandomLaddersBatch,
    as_board,
    fewest_roll_costs,
    landing,
    layout,
    optimal_costs,
    place,
    squares_in_reach,
)

NO_ROLL = -1
BFS, OPTIMAL = Expert("bfs"), Expert("optimal")
_SOLVED: WeakValueDictionary[Any, np.ndarray] = WeakValueDictionary()
"""The cost tables that are in use, so that one board is solved once however many specs describe it."""


class RollControls(Controls):
    def advice(self) -> str:
        return "Press 1 to 6 to roll."


class DiceControls(Controls):
    def advice(self) -> str:
        return "   ".join(f"{key}: {','.join(map(str, die))}" for key, die in enumerate(self.batch.dice, 1))


class BoardSpec(GameSpec):
    """What the three have in common."""

    sample: LaddersBatch
    unit = "rolls"
    controls: ClassVar[type[Controls]] = RollControls

    def expert(self) -> Expert:
        return OPTIMAL

    def rows(self) -> list[str]:
        """Where the roll is chosen, `optimal` is another name for `bfs`."""
        return [name for name in self.baselines if name != "optimal" or "bfs" not in self.baselines]

    def progress(self, finals: np.ndarray) -> np.ndarray:
        return finals["square"]

    def describe(self) -> str:
        return f"{self.name}, {self.sample.size} squares"

    def position(self, batch: LaddersBatch) -> dict[str, Any]:
        return {"square": int(batch.records[0].square)}

    def move_name(self, move: int) -> str:
        return f"roll {move + 1}"

    def replay_script(self) -> str | None:
        if self.sample.size > tables.MAX_DRAWN_SQUARES:
            return None
        return resources.files(__package__).joinpath("replay.js").read_text("utf-8")

    def replay_data(
        self, batch: LaddersBatch, records: np.ndarray, blunders: list[dict[str, Any]], last_move: int | None
    ) -> dict[str, Any]:
        return self._drawing(batch.board(), np.column_stack([records["square"], records["roll"]]).tolist(), blunders)

    def position_data(self, batch: LaddersBatch, blunder: dict[str, Any]) -> dict[str, Any]:
        return self._drawing(batch.board(), [[blunder["position"]["square"], NO_ROLL]], [blunder])

    def _drawing(self, board: Board, frames: list[list[int]], blunders: list[dict[str, Any]]) -> dict[str, Any]:
        """A frame is (square, roll). Square 0 lies under square 1."""
        rows, columns = layout(board.size)
        return {
            "width": columns,
            "height": rows + (board.start == 0),
            "places": [(rows, 0), *(place(square, board.size) for square in range(1, board.size + 1))],
            "jumps": [*board.ladders.items(), *board.snakes.items()],
            "frames": frames,
            "marks": [{key: self._landings(board, each, key) for key in ("played", "best")} for each in blunders],
        }

    def _landings(self, board: Board, blunder: dict[str, Any], key: str) -> list[int]:
        """The squares that a move can reach, before any snake or ladder."""
        dice = {self.move_name(move): die for move, die in enumerate(self.sample.dice)}
        square, finish, squares = blunder["position"]["square"], FINISHES.index(board.finish), set()
        for roll in dice[blunder[key]]:
            target = int(landing(board.size, finish, square, roll))
            if target < 0:  # A roll of 0, or one past the end that does not bounce.
                target = board.size if roll and board.finish == "overshoot" else square
            squares.add(target)
        return sorted(squares)


class OneBoardSpec(BoardSpec):
    """The board never changes, so the square is the whole position."""

    @cached_property
    def costs(self) -> np.ndarray:
        """(squares, actions): the (expected) rolls to the end that begin with each action."""
        key = self.name, self.sample.board(), str(self.sample.dice)
        costs = _SOLVED.get(key)
        if costs is None:
            _SOLVED[key] = costs = self._solve_board()
        return costs

    def _solve_board(self) -> np.ndarray:
        return fewest_roll_costs(self.sample.model)

    @property
    def best_rolls(self) -> float:
        return float(self.costs[self.sample.board().start].min())

    def check_scorable(self) -> None:
        if self.best_rolls == np.inf:
            raise ValueError("no player is sure to finish this board, so there is nothing to score against")

    def describe(self) -> str:
        board = self.sample.board()
        own_board = "" if board == Board.classic() else f" (board {short_hash(str(board.to_dict()))})"
        return super().describe() + own_board

    takes_tables = True

    def table_scorer(self, discount: float) -> TableScorer:
        self.check_scorable()
        return tables.Scorer(self, discount).score

    def draw(self, picture: str, table: Any, discount: float) -> Any:
        return self._painter().draw(one_of("picture", picture, PICTURES), table, discount)

    def table_pictures(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        return self._painter().for_report(policy, values, discount)

    def _painter(self) -> Painter:
        return Painter(self.sample.board(), self.sample.dice, self.plain.kwargs["patience"])

    @classmethod
    def solve(cls, kwargs: dict[str, Any], options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
        cls({key: value for key, value in kwargs.items() if key != "board"})  # Checks the other arguments.
        return solve_board(as_board(kwargs.get("board")), kwargs.get("dice", cls._usual_dice), options, say)

    _usual_dice: Any = D6

    def check_same_game(self, name: str, other: GameSpec) -> None:
        super().check_same_game(name, other)
        if self.sample.size != other.sample.size:
            raise ValueError(f"{name} was made for {self.describe()}, not {other.describe()}")
        for key, words in ("board", "another board"), ("dice", "other dice"):
            if self.kwargs.get(key) != other.kwargs.get(key):
                raise ValueError(f"{name} was made for {words}")


class LaddersSpec(OneBoardSpec):
    name = "ladders"
    batch_class = LaddersBatch
    baselines = {"random": RandomPlayer, "furthest": Furthest, "bfs": ByTable, "optimal": ByTable}

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        return Oracle.expecting(BFS, self.best_rolls, games)

    def tuned(self, algorithm: str | None) -> Tuning:
        return Tuning({}, recipes.for_one_board(self.sample.size, algorithm or "dqn"))


class DiceSpec(OneBoardSpec):
    name = "ladders-dice"
    batch_class = DiceBatch
    baselines = {"random": RandomPlayer, "optimal": ByTable}
    controls = DiceControls
    score_in_words = "The oracle's rolls divided by the agent's, over all games."
    _usual_dice = EFRON

    def _solve_board(self) -> np.ndarray:
        return optimal_costs(self.sample.model)

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        unfinished = Unfinished(self.plain.kwargs["patience"], self._rolls_of_unfinished)
        return Oracle.expecting(OPTIMAL, self.best_rolls, games, unfinished)

    def _rolls_of_unfinished(self, finals: Any) -> np.ndarray:
        """A game that ended before the usual patience might have gone on to stall on any square in reach."""
        patience, remaining = self.plain.kwargs["patience"], self.costs.min(axis=1)
        worst = remaining[squares_in_reach(self.sample.model, self.sample.board().start)].max()
        return np.where(finals["moves"] < patience, patience + worst, finals["moves"] + remaining[finals["square"]])

    def describe(self) -> str:
        dice = self.sample.dice
        own_dice = "" if dice == [list(die) for die in EFRON] else f", other dice ({short_hash(str(dice))})"
        return super().describe() + own_dice

    def move_name(self, move: int) -> str:
        return f"die {move + 1} {self.sample.dice[move]}"

    def tuned(self, algorithm: str | None) -> Tuning:
        return Tuning({}, recipes.for_one_board(self.sample.size, algorithm))


class RandomLaddersSpec(BoardSpec):
    name = "ladders-random"
    batch_class = RandomLaddersBatch
    deals_boards = True
    baselines = {"random": RandomPlayer, "furthest": Furthest, "bfs": BySearch, "optimal": BySearch}
    named_recipes = {"ladders-random": Tuning({}, recipes.GRAPH)}
    networks = {"graph": "snake_agents.ladders.graph:Graph"}

    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        return Oracle.playing(BFS, results_of)

    def describe(self) -> str:
        usual = RandomLaddersBatch(1, size=self.sample.size).kwargs
        if all(self.kwargs[kind] == usual[kind] for kind in ("snakes", "ladders")):
            return super().describe()
        return f"{super().describe()}, {self.kwargs['snakes']:,} snakes and {self.kwargs['ladders']:,} ladders"

    @classmethod
    def solve(cls, kwargs: dict[str, Any], options: SolveOptions, say: Callable[[str], None]) -> dict[str, Any]:
        cls(kwargs)  # Checks the arguments.
        counts = {key: value for key, value in kwargs.items() if key != "patience"}
        return solve_board(Board.random(options.seed, **counts), D6, options, say)

    def tuned(self, algorithm: str | None) -> Tuning:
        return Tuning({}, recipes.for_new_boards(algorithm))

"""The three Snakes and Ladders games in words."""

from collections.abc import Iterator, Mapping

import numpy as np

from snake_agents.games.blunders import Patience
from snake_agents.games.player import FIRST, Player
from snake_agents.games.prompts import Prompts
from snake_env.ladders import DiceBatch, LaddersBatch, squares_with_a_move

MOST_SQUARES = 30_000
PAST_THE_END = {
    "exact": "A roll that would take you past the last square leaves you where you are.",
    "bounce": "A roll that would take you past the last square bounces back by the excess.",
    "overshoot": "A roll that takes you past the last square also wins.",
}


class BoardPrompts(Prompts, Patience):
    time_left = "Turns left in which to finish"

    def costs(self, expert: Player, batch: LaddersBatch, slots: np.ndarray) -> np.ndarray:
        """A chosen roll wins in time or it does not. The cost of a die is a mean, which knows of no limit.

        So no die has a cost once perfect play would, on average, need more turns than are left.
        """
        costs = expert.costs(batch, slots)
        needed = costs.min(axis=1, keepdims=True) if isinstance(batch, DiceBatch) else costs
        return np.where(needed <= self.moves_left(batch, slots)[:, None], costs, np.inf)

    def moves(self) -> list[str]:
        if self.sample.size > MOST_SQUARES:
            raise ValueError(f"a prompt takes boards of up to {MOST_SQUARES:,} squares, not {self.sample.size:,}")
        return [str(action + 1) for action in range(self.sample.actions)]

    def describe(self, batch: LaddersBatch, slot: int) -> str:
        board, square = batch.board(slot), int(batch.records["square"][slot])
        if isinstance(batch, DiceBatch):
            turn, aim = "choose a die, throw it, and move forward by the number that comes up", " on average"
            moves = [f"throw the die whose faces, all equally likely, are {die}" for die in batch.dice]
        else:
            turn, aim = "choose your own roll, and move forward by that many squares", ""
            moves = [f"roll a {roll}" for (roll,) in batch.dice]
        lines = [
            f"You are playing Snakes and Ladders alone, on squares 1 to {board.size}. On each turn you {turn}. If you "
            "land on the foot of a ladder or the head of a snake, you go to its other end, and stay there even if "
            f"another begins there. {PAST_THE_END[board.finish]}",
            f"Your aim is to reach square {board.size} in as few turns as possible{aim}.",
            "",
            f"Ladders (from -> to): {_listed(board.ladders)}.",
            f"Snakes (from -> to): {_listed(board.snakes)}.",
            f"You are on square {square}{'' if square else ', just before square 1'}.",
            "",
            "Your moves:",
        ]
        return "\n".join([*lines, *(f"- {name}: {move}" for name, move in zip(self.moves(), moves, strict=True))])

    def greed(self, batch: LaddersBatch, slots: np.ndarray) -> np.ndarray:
        """The furthest square, or for a die the furthest on average."""
        if isinstance(batch, DiceBatch):
            return -batch.model.rests[batch.records["square"][slots]] @ batch.model.chances.T
        return -batch.rests(slots)

    def forfeit_reward(self, batch: LaddersBatch) -> float:
        """Each roll costs 1, so it costs all the rolls that were left."""
        return float(-self.moves_left(batch, FIRST)[0])


class OneBoardPrompts(BoardPrompts):
    has_few_positions = True

    def positions(self, games: int, rng: np.random.Generator) -> Iterator[tuple[LaddersBatch, np.ndarray]]:
        """Every square on which a token can come to rest."""
        squares = squares_with_a_move(self.sample.model, self.sample.board().start)
        batch = self.spec.batch(len(squares))
        batch.read(squares)
        yield batch, np.arange(len(squares))


def _listed(jumps: Mapping[int, int]) -> str:
    return ", ".join(f"{start} -> {end}" for start, end in sorted(jumps.items())) or "none"

"""Why games of Snake were lost, and what to try next."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from snake_agents.games.analysis import AgentFacts, Analysis, Provenance
from snake_agents.games.blunders import Patience
from snake_agents.games.figures import Blunder, Findings
from snake_agents.games.player import Player
from snake_agents.games.results import CRASHES, ENDING_NAMES, NOT_JUDGED, UNCLEAR, Results
from snake_agents.games.snake.advice import Advice
from snake_agents.games.snake.exact import exact_policy
from snake_agents.games.snake.turning_points import bracket, start_of_circling
from snake_env.core import STARVED, Ending, Recording
from snake_env.snake import EMPTY, ForwardSolution, SnakeBatch, SnakeSolution


class SnakeAnalysis(Analysis, Patience):
    tolerance = 1e-4  # The exact table is in single precision.
    clock = "hunger"

    def costs(self, expert: Player, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        snakes = batch.snakes(slots)
        is_hidden = batch.world.grid[slots, snakes.foods] != EMPTY  # In a log, food may lie under the snake.
        if not np.count_nonzero(is_hidden):
            return batch.by_action(slots, self._policy.costs_within(snakes, self.moves_left(batch, slots)))
        costs = np.full((len(slots), batch.actions), np.inf)
        costs[~is_hidden] = self.costs(expert, batch, slots[~is_hidden])
        return costs

    @cached_property
    def _policy(self) -> SnakeSolution | ForwardSolution:
        policy = exact_policy(self.sample)
        assert policy is not None
        return policy

    @property
    def start_length(self) -> int:
        return self.sample.start_length

    @property
    def most_points(self) -> int:
        return self.sample.winning_length - self.start_length

    def share_filled(self, points: float) -> float:
        return (points + self.start_length) / self.sample.open_cells

    def position_numbers(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        snakes = batch.snakes(slots)
        return np.column_stack([snakes.foods, snakes.lengths, snakes.bodies])

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        """A trapped snake is allowed every action, so a mask that forbids one shows that another was safe."""
        crashed, had_safe_move = np.isin(results.endings, CRASHES), ~last_masks.all(axis=1)
        causes = {
            "avoidable": crashed & had_safe_move,
            "trapped": crashed & ~had_safe_move,
            "starved": results.endings == STARVED,
            "cut off": results.endings == Ending.PLAYING,
        }
        rare = [code for code in (Ending.INVALID_REPLIES, UNCLEAR, NOT_JUDGED) if code in results.endings]
        return causes | {ENDING_NAMES[code]: results.endings == code for code in rare}

    def turning_point(self, game: Recording, number: int, judged: list[Blunder] | None) -> list[Blunder]:
        if game.final["ending"] not in CRASHES:
            found = start_of_circling(self.spec, game)
        elif judged is None:
            found = bracket(self.spec, game)
        else:
            return judged
        return [] if found is None else [{**found, "game": number, **self.board_of(game.stream)}]

    def advice(self, found: Findings, agent: AgentFacts) -> Iterable[str]:
        """It is on training in the game itself."""
        if agent.origin in (Provenance.BASELINE, Provenance.LANGUAGE_MODEL):
            return ()
        return Advice(self.spec, found, agent).sentences()

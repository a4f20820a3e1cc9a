"""Why games of Snake were lost, and what to try next."""

from collections.abc import Iterable

import numpy as np

from snake_agents.games.analysis import AgentFacts, Analysis, Provenance
from snake_agents.games.blunders import Patience
from snake_agents.games.figures import Blunder, Findings
from snake_agents.games.player import Player
from snake_agents.games.results import Results
from snake_agents.games.snake.advice import Advice
from snake_agents.games.snake.exact import exact_policy
from snake_agents.games.snake.turning_points import bracket, start_of_circling
from snake_env.core import SELF, STARVED, WALL, Ending, Recording
from snake_env.snake import SnakeBatch


class SnakeAnalysis(Analysis, Patience):
    tolerance = 1e-4  # The exact table is in single precision.
    clock = "hunger"

    def costs(self, expert: Player, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        policy = exact_policy(batch)
        assert policy is not None
        return batch.by_action(slots, policy.costs_within(batch.snakes(slots), self.moves_left(batch, slots)))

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
        crashed, had_safe_move = np.isin(results.endings, (WALL, SELF)), ~last_masks.all(axis=1)
        starved, is_forfeit = results.endings == STARVED, results.endings == Ending.INVALID_REPLIES
        causes = {
            "avoidable": crashed & had_safe_move,
            "trapped": crashed & ~had_safe_move,
            "starved": starved,
            "cut off": ~(crashed | starved | is_forfeit | results.won),
        }
        return causes | ({"invalid replies": is_forfeit} if is_forfeit.any() else {})

    def turning_point(self, game: Recording, number: int, judged: list[Blunder] | None) -> list[Blunder]:
        if game.final["ending"] not in (WALL, SELF):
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

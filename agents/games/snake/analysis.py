"""Why games of Snake were lost, and what to try next."""

from collections.abc import Iterator

import numpy as np

from snake_agents.games.parts import AgentFacts, Analysis, Fields
from snake_agents.games.results import Results
from snake_agents.games.snake.turning_points import bracket, start_of_circling, starved_in_a_loop
from snake_agents.games.snake.walls import has_streets
from snake_env.core import SELF, STARVED, WALL, Recording
from snake_env.snake import SnakeBatch

COMMON = 0.25
"""The share of all games that a cause must end to be worth a sentence."""


class SnakeAnalysis(Analysis):
    tolerance = 1e-4  # The exact table is in single precision.

    @property
    def most_points(self) -> int:
        return self.sample.winning_length - 1

    def position_numbers(self, batch: SnakeBatch, slots: np.ndarray) -> np.ndarray:
        snakes = batch.snakes(slots)
        return np.column_stack([snakes.foods, snakes.lengths, snakes.bodies])

    def causes(self, results: Results, last_masks: np.ndarray) -> dict[str, np.ndarray]:
        """A trapped snake is allowed every action, so a mask that forbids one shows that another was safe."""
        crashed, had_safe_move = np.isin(results.endings, (WALL, SELF)), ~last_masks.all(axis=1)
        starved = results.endings == STARVED
        return {
            "avoidable": crashed & had_safe_move,
            "trapped": crashed & ~had_safe_move,
            "starved": starved,
            "cut off": ~(crashed | starved | results.won),
        }

    def turning_point(self, game: Recording, number: int, judged: list[Fields] | None) -> list[Fields]:
        if game.final["ending"] not in (WALL, SELF):
            found = start_of_circling(self.spec, game)
        elif judged is None:
            found = bracket(self.spec, game)
        else:
            return judged
        return [] if found is None else [{"game": number, **self.board_of(game.stream), **found}]

    def advice(self, card: Fields, agent: AgentFacts) -> Iterator[str]:
        """benchmarks/advice.py tries each piece on a real agent. Those that helped most come first."""
        kwargs, games, causes = card["env_kwargs"], card["episodes"], card["causes"]
        view = kwargs["observation"] if agent.sees_own_view else None
        common = {cause: f"{count:,} of {games:,} games" for cause, count in causes.items() if count >= COMMON * games}
        by_chance = card["baselines"].get("random", {}).get("mean_food", 0)

        has_less_patience = kwargs["patience"] < self.spec.plain.kwargs["patience"]
        was_stopped_early = "cut off" in common or ("starved" in common and has_less_patience)
        is_worse_than_chance = card["mean_food"] < by_chance and not was_stopped_early
        if view == "grid" and is_worse_than_chance:
            yield (
                f"It eats {card['mean_food']:.1f} a game, and random safe moves eat {by_chance:.1f}: train it with "
                'observation="window" and actions="relative", as in Snake-v1, which shows the board from the head.'
            )
        if is_worse_than_chance:
            yield (
                "It eats less than random safe moves do. If you wrote its learning algorithm, look for a bug first: "
                "snake-env diagnose, or snake_agents.diagnose(train), names the usual ones."
            )
        streets_would_help = has_streets(self.sample) and kwargs.get("food") is None and kwargs["actions"] != "streets"
        if "trapped" in common and view == "features":
            yield (
                f'In {common["trapped"]} it shut itself in, and observation="features" cannot show a trap: '
                'train it with observation="window".'
            )
        elif "trapped" in common and streets_would_help:
            yield (
                f'In {common["trapped"]} it shut itself in: train it with observation="window" and actions="streets", '
                "a rule of the road that keeps a way out open when games start as usual and the food is random."
            )
        if "starved" in common and card["deterministic"] and agent.can_sample:
            looped = sum(starved_in_a_loop(self.spec, game) for game in agent.games)
            if looped >= COMMON * games:
                yield (
                    f"In {looped:,} of {games:,} games it went round a loop until it starved: "
                    "let it sample its moves, with deterministic=False in Python."
                )
        if "avoidable" in common and not card["masks"]:
            yield (
                f"In {common['avoidable']} it crashed when it had a safe move: train it with action masks, "
                "as sb3-contrib's MaskablePPO does."
            )

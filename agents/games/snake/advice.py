"""What to try next with a Snake agent. benchmarks/advice.py tries each piece on boards of three sizes."""

from collections.abc import Iterator

from snake_agents.games.analysis import AgentFacts, Provenance
from snake_agents.games.figures import Findings
from snake_agents.games.snake.recipes import LARGE_CELLS
from snake_agents.games.snake.turning_points import starved_in_a_loop
from snake_agents.games.snake.walls import has_streets
from snake_agents.games.spec import GameSpec
from snake_env.snake import FEATURE_VIEWS

COMMON = 0.25
"""The share of all games that a cause must end to be worth a sentence."""
FAR_BELOW, LEVEL_FROM, LEVEL_UP_TO = 0.5, 0.75, 1.3
"""An agent's food, in multiples of `greedy`'s."""
CHECKPOINTS = (Provenance.CHECKPOINT, Provenance.UNTRAINED_CHECKPOINT)
MAY_BE_MISREAD = (
    "We may have misread the checkpoint: its file does not show whether each layer is used, in which order they run, "
    "or what else forward() does. To check, score a function that calls your own class, as my_agent.py:policy. "
    "If that eats more, its card is the right one."
)


class Advice:
    def __init__(self, spec: GameSpec, card: Findings, agent: AgentFacts) -> None:
        self._spec, self._card, self._agent = spec, card, agent
        self._view, self._actions = agent.interface.get("observation"), agent.interface["actions"]
        self._food, self._episodes = card["mean_food"] or 0.0, len(agent.episodes)
        self._common = {
            cause: f"{count:,} of {self._episodes:,} episodes"
            for cause, count in (card["causes"] or {}).items()
            if count >= COMMON * self._episodes
        }
        self._is_large = spec.sample.open_cells > LARGE_CELLS
        has_less_patience = spec.kwargs["patience"] < spec.plain.kwargs["patience"]
        self._was_stopped_early = "cut off" in self._common or ("starved" in self._common and has_less_patience)

    def sentences(self) -> Iterator[str]:
        """Those that helped most come first."""
        if self._is_far_below_greedy() and self._agent.origin in CHECKPOINTS:
            yield f"{self._beside_greedy()} {MAY_BE_MISREAD}"
            yield (
                "If it eats as little, the checkpoint may have been saved over, as the tutorial does in the first "
                "episode that scores after a restart. Or else it was trained with the 11 features in another order."
            )
            return
        if self._food < self._food_of("random") and self._agent.origin in CHECKPOINTS:
            yield MAY_BE_MISREAD
        is_on_plateau = self._is_on_plateau()
        if is_on_plateau:
            yield from self._about_plateau()
        yield from self._about_eating_little()
        if "trapped" in self._common:
            yield from self._about_traps("To go further," if is_on_plateau else f"{self._shut_in()}:")
        yield from self._about_loops()
        if "avoidable" in self._common and not self._agent.has_masks:
            yield (
                f"In {self._common['avoidable']} it crashed when it had a safe move: train it with action masks, "
                "as sb3-contrib's MaskablePPO does."
            )

    def _food_of(self, baseline: str) -> float:
        """0 if there is nothing fair to compare with."""
        row = self._card["baselines"].get(baseline)
        return 0 if self._was_stopped_early or row is None else row["mean_food"] or 0

    def _is_far_below_greedy(self) -> bool:
        return self._view in FEATURE_VIEWS and self._food < FAR_BELOW * self._food_of("greedy")

    def _is_on_plateau(self) -> bool:
        greedy = self._food_of("greedy")
        if self._view != "features" or self._card["win_rate"] >= COMMON:
            return False
        return greedy > 0 and LEVEL_FROM <= self._food / greedy <= LEVEL_UP_TO

    def _beside_greedy(self) -> str:
        greedy = self._food_of("greedy")
        return f"It eats {self._food:.1f} per episode, and greedy, which only heads for the food, eats {greedy:.1f}."

    def _shut_in(self) -> str:
        return f"In {self._common['trapped']} it shut itself in"

    def _about_plateau(self) -> Iterator[str]:
        yield (
            f"{self._beside_greedy()} This is the plateau where networks that see the 11 features stop, so more of "
            "the same training is unlikely to help."
        )
        if "trapped" in self._common and not self._agent.has_masks:  # One that relies on masks ignores the dangers.
            yield (
                f'{self._shut_in()}: let it play with observation="flood" (--env observation=flood), where a move '
                "into too little room counts as a danger too. That needs no retraining."
            )

    def _about_eating_little(self) -> Iterator[str]:
        by_chance = self._food_of("random")
        if self._food >= by_chance:
            return
        beside = f"It eats {self._food:.1f} per episode, and random safe moves eat {by_chance:.1f}"
        if self._view == "grid":
            actions = ' and actions="relative"' if self._actions == "absolute" else ""
            yield f'{beside}: train it with observation="window"{actions}, which shows the board from the head.'
        elif self._is_large and self._view in ("window", *FEATURE_VIEWS) and not self._agent.was_trained_elsewhere:
            yield (
                f"{beside}. On a board this large, a new learner seldom finds the food: train it on a small one "
                "first, such as 10 x 10, where its observation looks the same."
            )
        elif self._agent.origin is Provenance.CHECKPOINT:
            yield f"{beside}, so look for a bug in its learning: snake-env diagnose SCRIPT.py names the usual ones."

    def _about_traps(self, opening: str) -> Iterator[str]:
        has_window_under_wrapper = self._spec.sample.view == "window" and self._agent.may_see_observation
        has_window = self._view == "window" or (self._view is None and has_window_under_wrapper)
        changes = [] if has_window else ['observation="window"']
        if has_streets(self._spec.sample) and self._spec.kwargs.get("food") is None and self._actions != "streets":
            changes.append('actions="streets", a rule of the road that keeps a way out open')
        elif self._view not in FEATURE_VIEWS:  # Only beside those was the window alone seen to help.
            return
        advice = f"{opening} train it with {' and '.join(changes)}."
        if self._is_large and not self._agent.was_trained_elsewhere:
            # Only "begin": staying on the small board did not help agents that already found food on the large one.
            advice += " On a board this large, begin the training on a small one."
        yield advice

    def _about_loops(self) -> Iterator[str]:
        if "starved" not in self._common or not self._agent.could_sample or self._is_large:
            return  # On a large board, sampling finds no food either.
        looped = sum(starved_in_a_loop(self._spec, game) for game in self._agent.episodes)
        if looped >= COMMON * self._episodes:
            yield (
                f"In {looped:,} of {self._episodes:,} episodes it went round a loop until it starved: "
                "let it sample its moves, with deterministic=False in Python."
            )

"""What to try next, from the figures of a card. benchmarks/advice.py tries each piece on a real agent."""

from collections.abc import Iterator
from typing import Any

from snake_agents.spec import Learner

COMMON = 0.25
"""The share of all games that a cause must end to be worth a sentence."""


def advice(card: dict[str, Any], learner: Learner, has_streets: bool) -> Iterator[str]:
    """The pieces that helped most in the trials come first."""
    kwargs, games, causes = card["env_kwargs"], card["episodes"], card["causes"]
    view = kwargs["observation"] if learner.sees_own_view else None
    common = {cause: f"{count:,} of {games:,} games" for cause, count in causes.items() if count >= COMMON * games}
    by_chance = card["baselines"].get("random", {}).get("mean_food", 0)

    if view == "grid" and card["mean_food"] < by_chance and "cut off" not in common:
        yield (
            f"It eats {card['mean_food']:.1f} a game, and random safe moves eat {by_chance:.1f}: train it with "
            'observation="window" and actions="relative", as in Snake-v1, which shows the board from the head.'
        )
    if "trapped" in common and view == "features":
        yield (
            f'In {common["trapped"]} it shut itself in, and observation="features" cannot show a trap: '
            'train it with observation="window".'
        )
    elif "trapped" in common and has_streets and kwargs["actions"] != "streets":
        yield (
            f'In {common["trapped"]} it shut itself in: train it with observation="window" and actions="streets", '
            "a rule of the road that keeps a way out open."
        )
    if "starved" in common and card["deterministic"] and learner.can_sample:
        yield (
            f"In {common['starved']} it starved, as an agent does that repeats a loop: "
            "let it sample its moves, with deterministic=False."
        )
    if "avoidable" in common and not card["masks"]:
        yield (
            f"In {common['avoidable']} it crashed when it had a safe move: train it with action masks, "
            "as sb3-contrib's MaskablePPO does."
        )

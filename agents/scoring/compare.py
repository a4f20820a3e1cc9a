"""Compares groups of scorecards, such as several seeds of each algorithm."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import stats

from snake_agents.catalogue import spec_class
from snake_agents.oracles.intervals import RESAMPLES, Interval
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.rebase import on_one_oracle
from snake_env.core import brief

TIED_DIGITS = 12
"""Scores that agree to this many decimals differ only by rounding."""


def compare(groups: Mapping[str, Iterable[Any]]) -> dict[str, dict[str, Any]]:
    """Ranks groups by their interquartile mean score and then food, with 95% bootstrap intervals over their runs.

    Args:
        groups: Lists of cards by name, such as {"ppo": cards, "dqn": others}. A card is a `Scorecard` or its JSON.

    Returns:
        For each group, the best first: "rank", "runs", the score's "iqm", "interval" and "scores", and in Snake
        "food_iqm", "food_interval" and "foods". Cards of different games raise ValueError. Scores against an older
        version of the oracle are rebased on the newest, and their group has "notes" that say so.
    """
    if not isinstance(groups, Mapping) or not groups:
        raise ValueError(f'compare takes named groups of cards, as in {{"ppo": cards}}, not {brief(groups)}')
    cards = {}
    for name, group in groups.items():
        listed = [group] if isinstance(group, Scorecard | dict) else group
        cards[name] = [card if isinstance(card, Scorecard) else Scorecard.from_dict(card) for card in listed]
        if not cards[name] or any(card.score is None for card in cards[name]):
            raise ValueError(f"the group {name!r} is empty, or has a card with no score")
    check_comparable([card for group in cards.values() for card in group])
    found: dict[str, dict[str, Any]] = {}
    for name, group in on_one_oracle(cards).items():
        notes = [card.warnings[-1] for card, given in zip(group, cards[name], strict=True) if card is not given]
        found[name] = _summary(group) | ({"notes": notes} if notes else {})
    merits = {name: (round(each["iqm"], TIED_DIGITS), each.get("food_iqm", 0.0)) for name, each in found.items()}
    ranks = {name: 1 + sum(other > merit for other in merits.values()) for name, merit in merits.items()}
    return {name: {**found[name], "rank": ranks[name]} for name in sorted(found, key=ranks.__getitem__)}


def _summary(group: list[Scorecard]) -> dict[str, Any]:
    scores = np.array([card.score for card in group])
    found = {"runs": len(scores), "iqm": float(_iqm(scores)), "interval": _interval(scores), "scores": scores.tolist()}
    if any(card.mean_food is None for card in group):
        return found
    foods = np.array([card.mean_food for card in group])
    return {**found, "food_iqm": float(_iqm(foods)), "food_interval": _interval(foods), "foods": foods.tolist()}


def check_comparable(cards: list[Scorecard]) -> None:
    check_same_protocol([(card.agent, _protocol(card)) for card in cards])


def check_same_protocol(protocols: list[tuple[str, dict[str, Any]]]) -> None:
    for name, protocol in protocols[1:]:
        first_name, first = protocols[0]
        for key, value in protocol.items():
            if value != first.get(key):
                raise ValueError(
                    f"the cards of {first_name} and {name} are not comparable: "
                    f"{key} is {brief(first.get(key))} in one and {brief(value)} in the other"
                )


def game_protocol(env_id: str, kwargs: dict[str, Any]) -> dict[str, Any]:
    """What an agent sees, its wrappers and its masks are part of the agent, so they may differ. So may the version."""
    game = spec_class(env_id)
    rules = {key: value for key, value in kwargs.items() if key not in game.interface}
    return {"env_id": game.batch_class.env_id.rpartition("-v")[0], **rules}


def _protocol(card: Scorecard) -> dict[str, Any]:
    return {
        **game_protocol(card.env_id, card.env_kwargs),
        **card.step_limits,
        "episodes": card.episodes,
        "seed": card.seed,
        "deterministic": card.deterministic,
        "the oracle": card.oracle["name"],
    }


def _interval(scores: np.ndarray) -> Interval:
    if len(scores) < 2:
        return None
    found = stats.bootstrap([np.sort(scores)], _iqm, n_resamples=RESAMPLES, method="percentile", rng=0)
    return [float(end) for end in found.confidence_interval]


def _iqm(scores: np.ndarray, axis: int = -1) -> Any:
    return stats.trim_mean(scores, 0.25, axis=axis)

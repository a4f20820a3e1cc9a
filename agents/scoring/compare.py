"""Compares groups of scorecards, such as several seeds of each algorithm."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from scipy import stats

from snake_agents.oracles.intervals import RESAMPLES, Interval
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.scoring.text import has_oracle, spec_of
from snake_agents.spec import GameSpec
from snake_agents.support.records import Record, Tabular, with_interval
from snake_env.core import brief

TIED_DIGITS = 12
"""Scores that agree to this many decimals differ only by rounding."""


class Comparison(dict[str, dict[str, Any]], Tabular):
    """What `compare` returns: a dict of the groups by name, the best first."""

    _warnings: dict[str, list[str]] = {}
    """Those of each group's cards."""

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`, one for each group. The intervals are over runs, and one run has none."""
        return [
            {
                "name": name,
                "rank": group["rank"],
                "runs": group["runs"],
                **with_interval("score", group["iqm"], group["interval"]),
                **with_interval("mean_food", group.get("food_iqm"), group.get("food_interval")),
                "warnings": " ".join(dict.fromkeys(self._warnings.get(name, ()))),
            }
            for name, group in self.items()
        ]


def compare(groups: Mapping[str, Iterable[Any]]) -> Comparison:
    """Ranks groups by their interquartile mean score and then food, with 95% bootstrap intervals over their runs.

    Args:
        groups: Lists of cards by name, such as {"ppo": cards, "dqn": others}. A card is a `Scorecard` or its JSON.

    Returns:
        For each group, the best first: "rank", "runs", the score's "iqm", "interval" and "scores", and in Snake
        "food_iqm", "food_interval" and "foods". Cards of different games raise ValueError. Scores against an older
        version of the oracle are rebased on the newest, and their group has "notes" that say so. Where the game
        has no oracle, food alone ranks the groups, and "iqm", "interval" and each of "scores" are None.
    """
    if not isinstance(groups, Mapping) or not groups:
        raise ValueError(f'compare takes named groups of cards, as in {{"ppo": cards}}, not {brief(groups)}')
    cards = {}
    for name, group in groups.items():
        listed = [group] if isinstance(group, Scorecard | dict) else group
        cards[name] = [card if isinstance(card, Scorecard) else Scorecard.from_dict(card) for card in listed]
        if not cards[name] or not all(map(can_be_ranked, cards[name])):
            raise ValueError(f"the group {name!r} is empty, or has a card with no score")
    check_comparable([card for group in cards.values() for card in group])
    found: dict[str, dict[str, Any]] = {}
    rebased = on_one_oracle(cards)
    for name, group in rebased.items():
        notes = [card.warnings[-1] for card, given in zip(group, cards[name], strict=True) if card is not given]
        found[name] = _summary(group) | ({"notes": notes} if notes else {})
    merits = {name: (each["iqm"], each.get("food_iqm")) for name, each in found.items()}
    comparison = Comparison({name: {**found[name], "rank": rank} for name, rank in ranks(merits).items()})
    comparison._warnings = {name: [each for card in group for each in card.warnings] for name, group in rebased.items()}
    return comparison


def ranks(merits: Mapping[Any, tuple[float | None, float | None]]) -> dict[Any, int]:
    """From each name's score and food to its rank, the best first. Equals share a rank."""
    keys = {
        name: (round(score or 0.0, TIED_DIGITS), round(food or 0.0, TIED_DIGITS))
        for name, (score, food) in merits.items()
    }
    found = {name: 1 + sum(other > key for other in keys.values()) for name, key in keys.items()}
    return {name: found[name] for name in sorted(found, key=found.__getitem__)}


def can_be_ranked(card: Scorecard) -> bool:
    """Where there is no oracle no card has a score, so none is put behind for the lack of one."""
    return card.score is not None or not has_oracle(card)


def _summary(group: list[Scorecard]) -> dict[str, Any]:
    scores = [card.score for card in group]
    found: dict[str, Any] = {"runs": len(scores), "iqm": None, "interval": None, "scores": scores}
    if None not in scores:
        found |= {"iqm": float(_iqm(np.array(scores))), "interval": _interval(np.array(scores))}
    if any(card.mean_food is None for card in group):
        return found
    foods = np.array([card.mean_food for card in group])
    return {**found, "food_iqm": float(_iqm(foods)), "food_interval": _interval(foods), "foods": foods.tolist()}


def check_comparable(cards: list[Scorecard]) -> None:
    check_same_protocol([(card.agent, _protocol(card)) for card in cards])


def check_same_protocol(protocols: list[tuple[str, dict[str, Any]]]) -> None:
    for name, protocol in protocols[1:]:
        first_name, first = protocols[0]
        for key in {**protocol, **first}:  # Some arguments are stored only where they are used.
            if protocol.get(key) != first.get(key):
                raise ValueError(
                    f"the cards of {first_name} and {name} are not comparable: "
                    f"{key} is {brief(first.get(key))} in one and {brief(protocol.get(key))} in the other"
                )


def game_protocol(spec: GameSpec) -> dict[str, Any]:
    """What an agent sees, its wrappers and its masks are part of the agent, so they may differ. So may the version."""
    return {"env_id": spec.env_id.rpartition("-v")[0], **spec.rules_to_compare()}


def _protocol(card: Scorecard) -> dict[str, Any]:
    return {
        **game_protocol(spec_of(card)),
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

"""Compares groups of scorecards, such as several seeds of each algorithm."""

from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from scipy import stats

from snake_agents.scoring.card import Scorecard, has_oracle, spec_of
from snake_agents.scoring.intervals import RESAMPLES, Interval
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.scoring.standings import Estimate, Standing, ranked
from snake_agents.support.records import Record, Tabular, with_interval
from snake_env.core import brief

Groups = dict[str, list[Scorecard]]
"""Each agent's cards, one for each training run."""


class Comparison(dict[str, dict[str, Any]], Tabular):
    """What `compare` returns: a dict of the groups by name, the best first."""

    _groups: Groups = {}
    """The cards behind the figures."""

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`, one for each group: name, rank, runs, score, mean_food and warnings.

        The figures are interquartile means. Their intervals, such as score_low to score_high, are over runs, so one
        run has none.
        """
        return [
            {
                "name": name,
                "rank": group["rank"],
                "runs": group["runs"],
                **with_interval("score", group["iqm"], group["interval"]),
                **with_interval("mean_food", group.get("food_iqm"), group.get("food_interval")),
                "warnings": " ".join(self._warnings(name)),
            }
            for name, group in self.items()
        ]

    def _repr_html_(self) -> str:
        return import_module("snake_agents.report.side_by_side").for_notebook(self._groups)

    def _warnings(self, name: str) -> Iterable[str]:
        return dict.fromkeys(warning for card in self._groups.get(name, ()) for warning in card.warnings)


def compare(groups: Mapping[str, Iterable[Any]]) -> Comparison:
    """Ranks groups by their interquartile mean score and then food, with 95% bootstrap intervals over their runs.

    Args:
        groups: Lists of cards by name, such as {"ppo": cards, "dqn": others}. A card is a `Scorecard` or its JSON.

    Returns:
        For each group, the best first: "rank", "runs", the score's "iqm", "interval" and "scores", and in Snake
        "food_iqm", "food_interval" and "foods". Equal groups share a rank. Cards of different games raise
        ValueError. Scores against an older version of the oracle are rebased on the newest, and their group has
        "notes" that say so. Where any card has no oracle, food alone ranks the groups, and "iqm", "interval" and each
        of "scores" are None.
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
    rebased, comparison = on_one_oracle(cards), Comparison()
    for standing in ranked([standing_of(name, group) for name, group in rebased.items()]):
        name, group = standing.name, rebased[standing.name]
        notes = [card.warnings[-1] for card, given in zip(group, cards[name], strict=True) if card is not given]
        comparison[name] = _summary(standing, group) | ({"notes": notes} if notes else {}) | {"rank": standing.rank}
    comparison._groups = rebased
    return comparison


def can_be_ranked(card: Scorecard) -> bool:
    """Where there is no oracle no card has a score, so none is put behind for the lack of one."""
    return card.score is not None or not has_oracle(card)


def standing_of(name: str, group: list[Scorecard]) -> Standing:
    """Several runs have an interval over runs, and one run has its own over games."""
    figures = {}
    for key in "score", "mean_food":
        values = [getattr(card, key) for card in group]
        if None not in values:
            interval = _interval(np.array(values)) if len(group) > 1 else group[0].intervals.get(key)
            figures[key] = Estimate(float(_iqm(np.array(values))), interval)
    return Standing(name, len(group), figures)


def _summary(standing: Standing, group: list[Scorecard]) -> dict[str, Any]:
    def over_runs(key: str) -> tuple[float | None, Interval]:
        value, interval = standing.figures.get(key, (None, None))
        return value, interval if len(group) > 1 else None

    found: dict[str, Any] = {"runs": len(group)}
    found["iqm"], found["interval"] = over_runs("score")
    found["scores"] = [card.score for card in group]
    if "mean_food" in standing.figures:
        found["food_iqm"], found["food_interval"] = over_runs("mean_food")
        found["foods"] = [card.mean_food for card in group]
    return found


def check_comparable(cards: list[Scorecard]) -> None:
    check_same_protocol([(card.agent, _protocol(card)) for card in cards])
    check_same_protocol([(card.agent, {"the oracle": card.oracle["name"]}) for card in cards if has_oracle(card)])


def check_same_protocol(protocols: list[tuple[str, dict[str, Any]]]) -> None:
    for name, protocol in protocols[1:]:
        first_name, first = protocols[0]
        for key in {**protocol, **first}:  # Some arguments are stored only where they are used.
            if protocol.get(key) != first.get(key):
                raise ValueError(
                    f"the cards of {first_name} and {name} are not comparable: "
                    f"{key} is {brief(first.get(key))} in one and {brief(protocol.get(key))} in the other"
                )


def _protocol(card: Scorecard) -> dict[str, Any]:
    return {
        **spec_of(card).identity(),
        **card.step_limits,
        "episodes": card.episodes,
        "seed": card.seed,
        "deterministic": card.deterministic,
    }


def _interval(scores: np.ndarray) -> Interval:
    found = stats.bootstrap([np.sort(scores)], _iqm, n_resamples=RESAMPLES, method="percentile", rng=0)
    return [float(end) for end in found.confidence_interval]


def _iqm(scores: np.ndarray, axis: int = -1) -> Any:
    return stats.trim_mean(scores, 0.25, axis=axis)

"""Which figures a table of cards shows, and how each is written."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from snake_agents.games.analysis import Analysis
from snake_agents.games.words import Words
from snake_agents.scoring.card import Scorecard, has_oracle, spec_of
from snake_agents.scoring.standings import Estimate

HEADINGS = {"filled": "board filled", "score": "score", "win_rate": "won", "mean_food": "food"}
FORMS = {
    "filled": ".1%",
    "score": ".3f",
    "win_rate": ".1%",
    "mean_moves": ".1f",
    "counted_moves": ".1f",
    "mean_food": ".1f",
}
MOST_DECIMALS = 6
Figures = dict[str, Estimate]


def columns(cards: list[Scorecard]) -> dict[str, str]:
    """The heading of each figure, by its key. Agents that never win are told apart only by how far they get."""
    first, words = cards[0], Words.of(spec_of(cards[0]))
    headings = HEADINGS | {"mean_moves": f"{words.unit} per win", "counted_moves": f"{words.unit} counted"}
    has_food = first.mean_food is not None
    if has_food and not any(card.win_rate for card in cards):
        return {key: headings[key] for key in ("filled", "mean_food")}
    is_shown = {
        "score": has_oracle(first),
        "win_rate": True,
        "mean_moves": True,
        "counted_moves": words.counts_every_episode and any(card.win_rate < 1 for card in cards),
        "mean_food": has_food,
    }
    return {key: headings[key] for key in is_shown if is_shown[key]}


def of_agent(card: Scorecard) -> Figures:
    return of_row(card, vars(card), card.intervals if card.episodes else {})


def of_row(card: Scorecard, values: Mapping[str, Any], intervals: Mapping[str, Any]) -> Figures:
    """A row of this card's table, with the figures that follow from the stored ones."""
    figures = {key: Estimate(values[key], intervals.get(key)) for key in FORMS if values.get(key) is not None}
    spec = spec_of(card)
    if food := figures.get("mean_food"):
        filled = Analysis.of(spec).share_filled
        figures["filled"] = Estimate(filled(food.value), food.interval and [filled(end) for end in food.interval])
    if Words.of(spec).counts_every_episode and (score := values.get("score")) is not None:
        figures["counted_moves"] = Estimate((card.oracle["mean_moves"] or 0) / score if score else math.inf, None)
    return figures


def shown(key: str, value: float | None) -> str:
    if FORMS[key].endswith("%") and value and 0.9995 <= value < 1:
        return f"{math.floor(value * 1e4) / 1e4:.2%}"  # Rounding must not hide a lost episode.
    return "-" if value is None else format(value, FORMS[key])


def span(key: str, ends: list[float] | None, between: str = "-") -> str:
    """Ends that differ get the decimals that it takes to show it."""
    if not ends:
        return ""
    low, high = (shown(key, end) for end in ends)
    decimals, kind = int(FORMS[key][1:-1]), FORMS[key][-1]
    while low == high and not math.isclose(*ends) and decimals < MOST_DECIMALS:
        decimals += 1
        low, high = (f"{end:.{decimals}{kind}}" for end in ends)
    return f"{low}{between}{high}"


def telling_interval(key: str, estimate: Estimate) -> list[float] | None:
    """Runs that never won show nothing of how well a win would be played, so their score gets no interval."""
    return None if key == "score" and not estimate.value else estimate.interval


def shown_with_interval(key: str, estimate: Estimate, between: str = "-") -> str:
    value, interval = shown(key, estimate.value), telling_interval(key, estimate)
    return f"{value} ({span(key, interval, between)})" if interval else value


def value_in(figures: Figures, key: str) -> str:
    return shown(key, figures[key].value if key in figures else None)


def interval_in(figures: Figures, key: str) -> str:
    return span(key, figures[key].interval) if key in figures else ""


def telling_figures(rows: list[Figures], keys: Iterable[str]) -> list[str]:
    """A figure that is 0 in every row has no column, unless that would leave none."""
    known = [key for key in keys if any(key in row for row in rows)]
    return [key for key in known if any(row[key].value for row in rows if key in row)] or known

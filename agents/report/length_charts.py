"""The charts by the length of the snake: where games were lost, and where time was."""

import math
from statistics import median_low
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from snake_agents.games.analysis import Analysis
from snake_agents.report.chart_style import (
    ORANGE,
    ChartWords,
    about_each,
    first_card,
    label,
    legend,
    lines,
    named_cards,
    outcome_colours,
)
from snake_agents.report.figures import shown
from snake_agents.report.text import MOSTLY_WINS, quoted, reference_of
from snake_agents.report.words import NEARLY_ALL
from snake_agents.scoring.card import Scorecard, has_oracle, spec_of
from snake_agents.scoring.comparison import Groups

MOST_BARS = 25
WIDE_RANGE = 10
"""If one agent loses so many times the moves of another, the axis is logarithmic, so that both can be read."""


def losses_of(card: Scorecard) -> np.ndarray:
    """(causes, lengths): the games lost, from length 1."""
    by_cause = list(card.lost_at_length.values())
    losses = np.zeros((len(by_cause), max(map(len, by_cause), default=0)), np.int64)
    for row, counts in zip(losses, by_cause, strict=True):
        row[: len(counts)] = counts
    return losses


def shares_that_reached(card: Scorecard, longest: int) -> np.ndarray:
    """The share of the episodes in which the snake got to each length, from 1."""
    lost_before = np.pad(losses_of(card).sum(axis=0), (1, longest)).cumsum()
    return 1 - lost_before[:longest] / (card.episodes or 1)


def lost_at_length(axes: Any, groups: Groups) -> ChartWords:
    card = first_card(groups)
    losses, colours = losses_of(card), outcome_colours(list(card.causes or card.lost_at_length))
    width = math.ceil(losses.shape[1] / MOST_BARS)
    firsts = np.arange(0, losses.shape[1], width)
    binned = np.add.reduceat(losses, firsts, axis=1)
    for cause, heights, bottoms in zip(card.lost_at_length, binned, binned.cumsum(axis=0) - binned, strict=True):
        if heights.any():
            axes.bar(
                firsts + (width + 1) / 2, heights, 0.9 * width, bottoms, color=colours.get(cause), label=label(cause)
            )
    axes.set(ylabel="episodes lost", xlim=(0, losses.shape[1] + width), ylim=(0, 1.05 * binned.sum(axis=0).max()))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _by_length(axes)
    return ChartWords(_where_lost("It", [card]), "" if width == 1 else f"Each bar covers {width} lengths.")


def survival(axes: Any, groups: Groups) -> ChartWords:
    known = {name: [card for card in cards if card.causes is not None] for name, cards in groups.items()}
    longest = max(losses_of(card).shape[1] for cards in known.values() for card in cards) + 1

    for card, style in lines(known):
        axes.plot(np.arange(1, longest + 1), shares_that_reached(card, longest), drawstyle="steps-pre", **style)
    axes.set_ylabel("episodes that got this far")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _by_length(axes)
    finding = about_each([_where_lost(quoted(name), cards) for name, cards in known.items() if cards])
    return ChartWords(finding, "Each run has a line, which falls at the lengths where it loses.")


def _where_lost(name: str, cards: list[Scorecard]) -> str:
    lengths = []
    for card in cards:
        counts = losses_of(card).sum(axis=0)
        lengths += np.repeat(np.arange(1, len(counts) + 1), counts).tolist()
    if len(lengths) < 2:
        return f"{name} lost one episode, at length {lengths[0]:,}." if lengths else f"{name} lost no episode."
    games = sum(card.episodes or 0 for card in cards)
    return (
        f"{name} lost {len(lengths):,} of {games:,} episodes, half or more of them by length {median_low(lengths):,}."
    )


def lag_of(card: Scorecard, first: Scorecard) -> np.ndarray:
    """Entry k is the moves that `card` lost over its first k meals, against the reference of the `first` card.

    It is of the average episode, so a meal counts by the share of the episodes that ate it, as it does in the pace.
    """
    own, reference = card.moves_per_food.get("agent", []), first.moves_per_food.get(reference_of(first) or "", [])
    meals = min(len(own), len(reference))
    start = _start_length(card)
    shares = shares_that_reached(card, start + meals)[start:]
    return np.append(0, np.cumsum(shares * np.subtract(own[:meals], reference[:meals])))


def _start_length(card: Scorecard) -> int:
    return Analysis.of(spec_of(card)).start_length


def moves_lost(axes: Any, groups: Groups) -> ChartWords:
    first = first_card(groups)
    reference = reference_of(first)
    for card, style in lines(groups):
        lag = lag_of(card, first)
        axes.plot(_start_length(first) + np.arange(len(lag)), lag, **style)
    axes.axhline(0, color=ORANGE, linestyle="--", label=label(f"{reference} (zero)"))
    scale = _fit_all(axes, [lag_of(card, first) for card, _ in lines(groups)])
    axes.set_ylabel("extra moves so far")
    _by_length(axes)
    caption = f"The moves of the average episode up to each length, minus those of {quoted(str(reference))}."
    caption += " Each run has a line, and loses time where that rises."
    if any(card.win_rate < MOSTLY_WINS for card, _ in lines(groups)):
        caption += " An episode adds nothing once it is lost, so a line flattens where few are left."
    finding = about_each([_how_far_behind(name, card, first) for name, card in named_cards(groups)])
    return ChartWords(finding, caption + scale + _why_not_the_oracle(first))


def _how_far_behind(name: str, card: Scorecard, first: Scorecard) -> str:
    lag = lag_of(card, first)
    if len(lag) == 1 or card.pace is None:
        return f"{quoted(name)} has too few meals to draw."
    start_length, reference = _start_length(card), quoted(str(reference_of(first)))
    start, moves = f"In an average episode, {quoted(name)}", round(lag[-1], 1)
    # A card keeps each meal's mean, and its pace is from the meals themselves. Near 1, the two can fall on either side.
    pace = round(card.pace, 2)
    agrees_with_pace = pace < 1 if moves > 0 else pace > 1
    if moves == 0 or not agrees_with_pace:
        return f"{start} is about as quick as {reference}."
    if moves > 0:
        return f"{start} takes {moves:,.1f} moves more than {reference}. {_where_time_goes(lag, start_length)}"
    ahead = f"{start} takes {-moves:,.1f} moves fewer than {reference}"
    if card.win_rate == 1:
        return f"{ahead}."
    won = f"it won {shown('win_rate', card.win_rate)} of its episodes"
    return (
        f"{ahead}, and {won}." if card.win_rate >= NEARLY_ALL else f"{ahead}, but that is speed without safety: {won}."
    )


def _where_time_goes(lag: np.ndarray, start_length: int) -> str:
    """The shortest run of lengths over which the line rises by half of its final height."""
    for lengths in range(1, len(lag)):
        rises = lag[lengths:] - lag[:-lengths]
        if rises.max() >= lag[-1] / 2:
            break
    first = int(rises.argmax()) + start_length
    where = f"length {first:,}" if lengths == 1 else f"lengths {first:,} to {first + lengths - 1:,}"
    return f"At least half of those are lost at {where}."


def _why_not_the_oracle(card: Scorecard) -> str:
    reference = reference_of(card)
    if not has_oracle(card) or reference == card.oracle["name"]:
        return ""
    optimum = shown("mean_moves", card.oracle["mean_moves"])
    return (
        f" The score is against perfect play, of which only the total of {optimum} moves is known here. "
        f"So this chart uses {quoted(str(reference))}, which is a little slower."
    )


def _fit_all(axes: Any, lags: list[np.ndarray]) -> str:
    """Returns a sentence if the axis needs one."""
    heights = [height for lag in lags if (height := np.abs(lag).max()) > 0]
    if not heights or max(heights) <= WIDE_RANGE * min(heights):
        return ""
    linear_up_to = 10 ** math.floor(math.log10(max(min(heights), 1)))
    axes.set_yscale("symlog", linthresh=linear_up_to)
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
    return f" The agents differ widely, so the axis is logarithmic beyond {linear_up_to:,}."


def _by_length(axes: Any) -> None:
    axes.set_xlabel("length of the snake")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    legend(axes)

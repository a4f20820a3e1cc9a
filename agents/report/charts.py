"""The report's charts, as SVG."""

import io
import math
from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator, PercentFormatter

from snake_agents.report.side_by_side import standings_of
from snake_agents.report.text import HEADINGS
from snake_agents.scoring.card import Scorecard, has_oracle
from snake_agents.scoring.comparison import Groups
from snake_agents.support.figures import oracle_version
from snake_agents.support.printable import printable

BLUE, ORANGE, GREEN, PINK, GREY = "#0062a8", "#d55400", "#009e73", "#cc79a7", "#8792a3"
AGENT_COLOURS = (BLUE, GREEN, PINK, "#e69f00", "#56b4e9", "#162134")
LOSS_COLOURS = (ORANGE, "#7b4f9d", "#e6b800", GREY)
MOST_BARS, LONGEST_NAME = 25, 20
# Text stays text, for the browser to draw, and dollar signs in names are not mathematics.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "report", "text.parse_math": False, "font.size": 10.5}


class Chart(NamedTuple):
    title: str
    caption: str
    svg: bytes


def charts(groups: Groups) -> list[Chart]:
    """A chart that has no data is left out."""
    cards, card = [card for group in groups.values() for card in group], _first(groups)
    drawers = {
        "Side by side": (_standings, len(groups) > 1),
        "Learning curve": (_curve, any(each.learning_curve for each in cards)),
        "How games ended": (_endings, True),
        "Length at which games were lost": (
            _survival if len(cards) > 1 else _lost_at_length,
            any(_losses(each).any() for each in cards),
        ),
        f"Moves lost against {_reference(card)}": (_moves_lost, any(len(_lag(each, card)) for each in cards)),
    }
    found = []
    with matplotlib.rc_context(STYLE):
        for title, (draw, has_data) in drawers.items():
            if has_data:
                figure, buffer = Figure((4.6, 3.1), layout="constrained"), io.BytesIO()
                axes = figure.subplots()
                axes.spines[["top", "right"]].set_visible(False)
                caption = draw(axes, groups)
                figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
                found.append(Chart(title, caption, buffer.getvalue()))
    return found


def _first(groups: Groups) -> Scorecard:
    return next(iter(groups.values()))[0]


def _label(name: str) -> str:
    """The space keeps a name that starts with an underscore in the legend."""
    name = printable(name).encode("ascii", "backslashreplace").decode()
    return " " + (name if len(name) <= LONGEST_NAME else "..." + name[3 - LONGEST_NAME :])


def _colours(groups: Groups) -> dict[str, str]:
    return dict(zip(groups, cycle(AGENT_COLOURS)))


def _lines(groups: Groups) -> Iterator[tuple[Scorecard, dict[str, Any]]]:
    """Each card with the style of its line. The runs of a group share a colour and a label."""
    for name, colour in _colours(groups).items():
        for run, card in enumerate(groups[name]):
            yield card, {"color": colour, "label": None if run else _label(name)}


def _legend(axes: Any) -> None:
    axes.figure.legend(
        loc="outside upper center", ncols=3, frameon=False, fontsize=9, columnspacing=1, handlelength=1.2
    )


def _by_length(axes: Any) -> None:
    axes.set_xlabel("length of the snake")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend(axes)


def _standings(axes: Any, groups: Groups) -> str:
    standings, colours = standings_of(groups), _colours(groups)
    scores = [each.figures["score"].value for each in standings if "score" in each.figures]
    key = "score" if any(scores) or _first(groups).mean_food is None else "mean_food"
    for row, each in enumerate(standings):
        if key in each.figures:
            value, interval = each.figures[key]
            axes.barh(row, value, 0.6, color=colours[each.name], alpha=0.8)
            if interval:
                axes.plot(interval, [row, row], "|-", color="black")
    axes.set_yticks(range(len(standings)), [_label(each.name) for each in standings])
    axes.set(xlabel=HEADINGS[key], xlim=(0, None), ylim=(len(standings) - 0.4, -0.6))
    return "The best is on top. Black lines are 95% intervals."


def _curve(axes: Any, groups: Groups) -> str:
    """Until there are wins the score is 0, so food is shown: alone, or under the score if wins came later."""
    trained = [(card, style) for card, style in _lines(groups) if card.learning_curve]
    points = [point for card, _ in trained for point in card.learning_curve]
    keys = ["score"]
    if all(point.get("mean_food") is not None for point in points) and not all(point["score"] for point in points):
        keys = ["score", "mean_food"] if any(point["score"] for point in points) else ["mean_food"]
    figure = axes.figure
    axes.remove()
    panels = figure.subplots(len(keys), sharex=True, squeeze=False)[:, 0]
    for panel, key in zip(panels, keys, strict=True):
        for card, style in trained:
            steps = [point["steps"] for point in card.learning_curve]
            values = np.array([point.get(key) for point in card.learning_curve], float)
            panel.plot(steps, values, ".-", **style)
        if key == "score":
            panel.axhline(1, color=ORANGE, linestyle="--", label=" oracle")
        if panel is panels[0]:
            _legend(panel)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set(ylabel=HEADINGS[key], xlim=(0, None), ylim=(0, 1.05 * panel.get_ylim()[1]))
    panels[-1].set_xlabel("training steps")
    panels[-1].xaxis.set_major_formatter(EngFormatter(sep=""))
    caption = "Each point is a short test during training."
    versions = sorted({oracle_version(point) for point in points if point["score"]})
    if versions and versions != [_first(groups).oracle["version"]]:
        caption += f" These scores are against version {' or '.join(map(str, versions))} of the oracle."
    if keys == ["score"] or not has_oracle(_first(groups)):
        return caption
    return f"{caption} Until an agent wins, its score is 0 and food shows its progress."


def _outcomes(card: Scorecard, by_cause: bool) -> dict[str, float]:
    return {"win": card.endings.get("win", 0), **(card.causes or {})} if by_cause else card.endings


def _outcome_colours(names: list[str]) -> dict[str, str]:
    return {"win": BLUE, **dict(zip((name for name in names if name != "win"), cycle(LOSS_COLOURS)))}


def _endings(axes: Any, groups: Groups) -> str:
    by_cause = all(card.causes is not None for cards in groups.values() for card in cards)
    outcomes = {name: [_outcomes(card, by_cause) for card in cards] for name, cards in groups.items()}
    kinds = list(dict.fromkeys(kind for runs in outcomes.values() for run in runs for kind in run))
    counts = np.array([[sum(run.get(kind, 0) for run in runs) for kind in kinds] for runs in outcomes.values()])
    shares, colours = counts / counts.sum(axis=1, keepdims=True), _outcome_colours(kinds)
    if len(groups) == 1:
        bars = axes.barh([_label(kind) for kind in kinds], shares[0], 0.6, color=[colours[kind] for kind in kinds])
        axes.bar_label(bars, fmt="{:.1%}", padding=4)
        axes.set(xlim=(0, 1.2), xticks=np.linspace(0, 1, 5), ylim=(max(len(kinds), 3) - 0.4, -0.6))
    else:
        rows, starts = range(len(groups)), shares.cumsum(axis=1) - shares
        for kind, widths, lefts in zip(kinds, shares.T, starts.T, strict=True):
            if widths.any():
                axes.barh(rows, widths, 0.6, lefts, color=colours[kind], label=_label(kind))
        axes.set_yticks(rows, [_label(name) for name in groups])
        axes.invert_yaxis()
        _legend(axes)
    axes.set_xlabel("share of games")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return ""


def _losses(card: Scorecard) -> np.ndarray:
    """(causes, lengths): the games lost, from length 1."""
    by_cause = list(card.lost_at_length.values())
    losses = np.zeros((len(by_cause), max(map(len, by_cause), default=0)), np.int64)
    for row, counts in zip(losses, by_cause, strict=True):
        row[: len(counts)] = counts
    return losses


def _lost_at_length(axes: Any, groups: Groups) -> str:
    card = _first(groups)
    losses, colours = _losses(card), _outcome_colours(list(card.causes or card.lost_at_length))
    width = math.ceil(losses.shape[1] / MOST_BARS)
    firsts = np.arange(0, losses.shape[1], width)
    binned = np.add.reduceat(losses, firsts, axis=1)
    for cause, heights, bottoms in zip(card.lost_at_length, binned, binned.cumsum(axis=0) - binned, strict=True):
        if heights.any():
            axes.bar(
                firsts + (width + 1) / 2, heights, 0.9 * width, bottoms, color=colours.get(cause), label=_label(cause)
            )
    axes.set(ylabel="games lost", xlim=(0, losses.shape[1] + width), ylim=(0, 1.05 * binned.sum(axis=0).max()))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    _by_length(axes)
    return "" if width == 1 else f"Each bar covers {width} lengths."


def _survival(axes: Any, groups: Groups) -> str:
    lines = [(card, style) for card, style in _lines(groups) if card.causes is not None]
    longest = max(_losses(card).shape[1] for card, _ in lines) + 1
    for card, style in lines:
        lost = _losses(card).sum(axis=0)
        lost_before = np.pad(lost, (1, longest - 1 - len(lost))).cumsum()
        axes.plot(np.arange(1, longest + 1), 1 - lost_before / card.episodes, drawstyle="steps-pre", **style)
    axes.set(ylabel="games that got this far", ylim=(-0.02, 1.05))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    _by_length(axes)
    return "A line falls at the lengths where that agent loses."


def _reference(card: Scorecard) -> str | None:
    return next((name for name in card.moves_per_food if name != "agent"), None)


def _lag(card: Scorecard, first: Scorecard) -> np.ndarray:
    """Entry k is the moves that `card` lost over meals 1 to k + 1, against the reference of the `first` card."""
    own, reference = card.moves_per_food.get("agent", []), first.moves_per_food.get(_reference(first) or "", [])
    meals = min(len(own), len(reference))
    return np.cumsum(np.subtract(own[:meals], reference[:meals]))


def _moves_lost(axes: Any, groups: Groups) -> str:
    first = _first(groups)
    for card, style in _lines(groups):
        lag = np.append(0, _lag(card, first))
        axes.plot(np.arange(1, len(lag) + 1), lag, **style)
    axes.axhline(0, color=ORANGE, linestyle="--", label=_label(f"{_reference(first)} (zero)"))
    axes.set_ylabel("extra moves so far")
    _by_length(axes)
    return (
        f"The moves taken to reach each length, less those of {_reference(first)}. Time is lost where the line "
        "rises. Each meal is a mean over the games that got to it, and being quick is no use if the game is then lost."
    )

"""The learning curves of groups of runs: for each group a mean, and a band from its lowest run to its highest."""

import math
import warnings
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from scipy import stats

from snake_agents.games.figures import BaselineFigures
from snake_agents.report.chart_style import (
    GREY,
    ORANGE,
    STYLE,
    ChartWords,
    about_each,
    agent_colours,
    first_card,
    label,
    legend,
)
from snake_agents.report.figures import HEADINGS, shown
from snake_agents.report.text import quoted
from snake_agents.scoring.card import Scorecard, has_oracle
from snake_agents.scoring.comparison import Groups, has_several_runs
from snake_agents.scoring.intervals import ENDS

BAND = "Each line is the mean of a group's runs, and its band spans the lowest and the highest."
FEWEST_POINTS, LAST_PART, SLIGHT_CHANGE = 5, 0.25, 0.05
"""Training has levelled off if its last part changed the figure by no more than this share of its best value."""
REACH = 5
"""A line at more than so many times the curves' highest food would flatten them."""


class Curves(NamedTuple):
    """One figure of a group's runs."""

    steps: np.ndarray
    values: np.ndarray  # (runs, steps)
    is_test: np.ndarray
    """For each of the steps, whether the run with the fewest tests had one there. The points between add nothing."""


def curves_of(cards: list[Scorecard], key: str) -> Curves | None:
    """Runs may have been tested at different steps. Each is interpolated, over the steps that all of them reach."""
    runs = []
    for card in cards:
        points: list[Any] = sorted(card.learning_curve, key=lambda point: point["steps"])
        if known := [(point["steps"], point[key]) for point in points if point.get(key) is not None]:
            runs.append(np.transpose(known))
    if not runs:
        return None
    steps = np.unique(np.concatenate([own_steps for own_steps, _ in runs]))
    first, last = max(own_steps[0] for own_steps, _ in runs), min(own_steps[-1] for own_steps, _ in runs)
    steps = steps[(first <= steps) & (steps <= last)]
    if not len(steps):
        return None
    is_test = min((np.isin(steps, own_steps) for own_steps, _ in runs), key=np.count_nonzero)
    return Curves(steps, np.array([np.interp(steps, *run) for run in runs]), is_test)


def curves_figure(groups: Groups) -> Figure:
    if not has_curves(groups):
        raise ValueError(
            "no group has learning curves over the same steps: train with an OracleCallback, "
            "and score with evaluate(model, env, curve=callback.curve)"
        )
    for name, cards in groups.items():
        curves = curves_of(cards, "win_rate")
        if (drawn := len(curves.values) if curves else 0) < len(cards):
            why = "the others have no learning curve, or none over the same steps"
            warnings.warn(f"only {drawn} of the {len(cards)} runs of {quoted(name)} are drawn: {why}", stacklevel=3)
    with rc_context(STYLE):
        figure = Figure((6.4, 4.4), layout="constrained")
        learning_curves(figure.subplots(), groups)
        if has_several_runs(groups):
            figure.supxlabel(BAND, fontsize="small")
    return figure


def has_curves(groups: Groups) -> bool:
    return any(curves_of(cards, key) for cards in groups.values() for key in ("score", "mean_food"))


def learning_curves(axes: Any, groups: Groups) -> ChartWords:
    points = [point for cards in groups.values() for card in cards for point in card.learning_curve]
    keys, figure = _figures_to_draw(points), axes.figure
    axes.remove()
    panels = figure.subplots(len(keys), sharex=True, squeeze=False)[:, 0]
    baseline = _best_baseline(groups, keys, max(point.get("mean_food") or 0 for point in points))
    for panel, key in zip(panels, keys, strict=True):
        _draw(panel, groups, key, baseline)
        if panel is panels[0]:
            legend(panel)
    panels[-1].set_xlabel("training steps")
    panels[-1].xaxis.set_major_formatter(EngFormatter(sep=""))

    caption = "Each point is a short test during training."
    if baseline:
        caption += f" The dotted line is the baseline {quoted(baseline[0])}."
    if has_several_runs(groups):
        caption += f" {BAND}"
    versions = sorted({point["oracle_version"] for point in points if point["score"]})
    if versions and versions != [first_card(groups).oracle["version"]]:
        caption += f" These scores are against version {' or '.join(map(str, versions))} of the oracle."
    if keys != ["score"] and has_oracle(first_card(groups)):
        caption += " Until an agent wins, its score is 0 and food shows its progress."
    findings = []
    for name, cards in groups.items():
        key = keys[0] if any(point["score"] for card in cards for point in card.learning_curve) else keys[-1]
        if curves := curves_of(cards, key):
            findings.append(_progress(name, curves, key) + _at_the_end(cards, curves, key))
    return ChartWords(about_each(findings), caption)


def _figures_to_draw(points: list[Any]) -> list[str]:
    """Until there are wins the score is 0, so food is shown: alone, or under the score if wins came later."""
    if any(point.get("mean_food") is None for point in points) or all(point["score"] for point in points):
        return ["score"]
    return ["score", "mean_food"] if any(point["score"] for point in points) else ["mean_food"]


def _draw(panel: Any, groups: Groups, key: str, baseline: tuple[str, Any] | None) -> None:
    for name, colour in agent_colours(groups).items():
        if curves := curves_of(groups[name], key):
            steps, values, _ = curves
            panel.plot(steps, values.mean(axis=0), ".-", color=colour, label=label(name))
            if len(values) > 1:
                panel.fill_between(steps, values.min(axis=0), values.max(axis=0), color=colour, alpha=0.2, linewidth=0)
    if key == "score":
        panel.axhline(1, color=ORANGE, linestyle="--", label=" oracle")
    if baseline:
        name, figures = baseline
        panel.axhline(figures[key], color=GREY, linestyle=":", label=label(name))
    panel.set(ylabel=HEADINGS[key], xlim=(0, None), ylim=(0, 1.05 * panel.get_ylim()[1]))


def _best_baseline(groups: Groups, keys: list[str], highest_food: float) -> tuple[str, BaselineFigures] | None:
    """Its name and figures. If those that fill the board are out of reach, it is the best of the others."""
    card = first_card(groups)
    rows: dict[str, Any] = {
        name: row for name, row in card.baselines.items() if all(row.get(key) is not None for key in keys)
    }
    if "score" in keys:
        rows.pop(card.oracle["name"], None)  # It has its own line.
    else:
        too_high = REACH * highest_food
        rows = {name: row for name, row in rows.items() if row["win_rate"] < 1 or row["mean_food"] <= too_high}
    if not rows:
        return None
    best = max(reversed(rows), key=lambda name: [rows[name][key] for key in keys])
    return best, rows[best]


def _progress(name: str, curves: Curves, key: str) -> str:
    steps, means = curves.steps, curves.values.mean(axis=0)
    first, last = (f"{shown(key, means[end])} after {steps[end]:,.0f} steps" for end in (0, -1))
    change = f"went from {first} to {last}" if len(steps) > 1 else f"was {last}"
    return f"The {HEADINGS[key]} of {quoted(name)} {change}.{_trend(steps[curves.is_test], means[curves.is_test])}"


def _at_the_end(cards: list[Scorecard], curves: Curves, key: str) -> str:
    """The tests are short, so the last one can lie far from the figure in the table."""
    finals = [getattr(card, key) for card in cards]
    if None in finals or math.isclose(fmean(finals), curves.values[:, -1].mean(), rel_tol=SLIGHT_CHANGE):
        return ""
    return f" Its scorecard, which is from other episodes, has {shown(key, fmean(finals))}."


def _trend(steps: np.ndarray, means: np.ndarray) -> str:
    """Nothing is said unless the curve's own scatter leaves no doubt."""
    if len(steps) < FEWEST_POINTS or not means.any():
        return ""
    change = means[-1] - np.interp((1 - LAST_PART) * steps[-1], steps, means)
    luck, slight = _luck_in_a_change(means), SLIGHT_CHANGE * means.max()
    if abs(change) + luck <= slight:
        return " It had levelled off in the last quarter of training."
    if abs(change) <= max(luck, slight):
        return ""
    if change > 0:
        return " It was still rising in the last quarter, so longer training may help."
    return " It fell in the last quarter of training."


def _luck_in_a_change(means: np.ndarray) -> float:
    """How far two late points may lie apart by luck, judged by how far points lie off their neighbours' line.

    A second difference has six times a point's variance, and a change twice. Neighbouring second differences
    share points, so only half of them count as degrees of freedom.
    """
    bends = np.diff(means[-max(FEWEST_POINTS, len(means) // 2) :], 2)
    return float(stats.t.ppf(ENDS[1], len(bends) / 2)) * math.sqrt(np.mean(bends**2) / 3)

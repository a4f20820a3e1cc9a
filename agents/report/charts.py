"""The report's charts, as SVG."""

import io
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from snake_agents.report.chart_style import (
    MOST_NAMED,
    STYLE,
    ChartWords,
    about_each,
    agent_colours,
    first_card,
    label,
    legend,
    outcome_colours,
)
from snake_agents.report.curves import has_curves, learning_curves
from snake_agents.report.figures import HEADINGS, shown, telling_interval
from snake_agents.report.length_charts import lag_of, losses_of, lost_at_length, moves_lost, survival
from snake_agents.report.side_by_side import standings_of
from snake_agents.report.text import listing, quoted, reference_of
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups


class Chart(NamedTuple):
    title: str
    finding: str
    caption: str
    svg: bytes


def charts(groups: Groups) -> list[Chart]:
    """A chart that has no data is left out."""
    cards, card = [card for group in groups.values() for card in group], first_card(groups)
    drawers = {
        "Side by side": (_standings, len(groups) > 1),
        "Learning curve": (learning_curves, has_curves(groups)),
        "How episodes ended": (_endings, True),
        "Length at which episodes were lost": (
            survival if len(cards) > 1 else lost_at_length,
            any(losses_of(each).any() for each in cards),
        ),
        f"Moves lost against {quoted(str(reference_of(card)))}": (
            moves_lost,
            any(len(lag_of(each, card)) > 1 for each in cards),
        ),
    }
    found = []
    with matplotlib.rc_context(STYLE):
        for title, (draw, has_data) in drawers.items():
            if has_data:
                figure, buffer = Figure((4.6, 3.1), layout="constrained"), io.BytesIO()
                words = draw(figure.subplots(), groups)
                figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
                found.append(Chart(title, *words, buffer.getvalue()))
    return found


def _standings(axes: Any, groups: Groups) -> ChartWords:
    standings, colours = standings_of(groups), agent_colours(groups)
    scores = [each.figures["score"].value for each in standings if "score" in each.figures]
    key = "score" if any(scores) or first_card(groups).mean_food is None else "mean_food"
    for row, each in enumerate(standings):
        if key in each.figures:
            axes.barh(row, each.figures[key].value, 0.6, color=colours[each.name], alpha=0.8)
            if interval := telling_interval(key, each.figures[key]):
                axes.plot(interval, [row, row], "|-", color="black")
    axes.set_yticks(range(len(standings)), [label(each.name) for each in standings])
    axes.set(xlabel=HEADINGS[key], xlim=(0, None), ylim=(len(standings) - 0.4, -0.6))
    best_and_first = [each.name for each in standings[:MOST_NAMED]] + list(groups)[:1]
    named = [each for each in standings if key in each.figures and each.name in best_and_first]
    levels = [f"{quoted(each.name)} has {shown(key, each.figures[key].value)}" for each in named]
    finding = f"In {HEADINGS[key]}, {listing(levels) or 'no agent has a figure'}."
    return ChartWords(finding, "The best is on top. Black lines are 95% intervals.")


def _outcomes(card: Scorecard, by_cause: bool) -> dict[str, float]:
    return {"win": card.endings.get("win", 0), **(card.causes or {})} if by_cause else card.endings


def _endings(axes: Any, groups: Groups) -> ChartWords:
    by_cause = all(card.causes is not None for cards in groups.values() for card in cards)
    outcomes = {name: [_outcomes(card, by_cause) for card in cards] for name, cards in groups.items()}
    kinds = list(dict.fromkeys(kind for runs in outcomes.values() for run in runs for kind in run))
    counts = np.array([[sum(run.get(kind, 0) for run in runs) for kind in kinds] for runs in outcomes.values()])
    shares, colours = counts / counts.sum(axis=1, keepdims=True), outcome_colours(kinds)
    if len(groups) == 1:
        bars = axes.barh([label(kind) for kind in kinds], shares[0], 0.6, color=[colours[kind] for kind in kinds])
        axes.bar_label(bars, fmt="{:.1%}", padding=4)
        axes.set(xlim=(0, 1.2), xticks=np.linspace(0, 1, 5), ylim=(max(len(kinds), 3) - 0.4, -0.6))
    else:
        rows, starts = range(len(groups)), shares.cumsum(axis=1) - shares
        for kind, widths, lefts in zip(kinds, shares.T, starts.T, strict=True):
            if widths.any():
                axes.barh(rows, widths, 0.6, lefts, color=colours[kind], label=label(kind))
        axes.set_yticks(rows, [label(name) for name in groups])
        axes.invert_yaxis()
        legend(axes)
    axes.set_xlabel("share of episodes")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    findings = [
        _how_it_ended(name, dict(zip(kinds, row, strict=True))) for name, row in zip(groups, shares, strict=True)
    ]
    return ChartWords(about_each(findings))


def _how_it_ended(name: str, shares: dict[str, float]) -> str:
    won = f"{quoted(name)} won {shown('win_rate', shares.get('win', 0))} of its episodes"
    losses = {kind: share for kind, share in shares.items() if kind != "win" and share > 0}
    if not losses:
        return f"{won}."
    commonest = max(losses, key=lambda kind: losses[kind])
    return f'{won}, and its most common loss was "{commonest}" ({100 * losses[commonest]:.3g}%).'

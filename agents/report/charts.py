"""The report's charts, as SVG."""

import io
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, MaxNLocator

from snake_agents.scoring.card import Scorecard
from snake_agents.support.printable import printable

BLUE, ORANGE, GREY = "#0062a8", "#d55400", "#8792a3"
OTHERS = ("#009e73", "#cc79a7", "#e69f00", "#56b4e9")
# Text stays text, for the browser to draw, and dollar signs in names are not mathematics.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "report", "text.parse_math": False, "font.size": 10.5}


def charts(card: Scorecard, beside: list[Scorecard]) -> dict[str, bytes]:
    """By title. A chart that has no data is left out."""
    drawers = {"How games ended": _endings}
    if any(each.learning_curve for each in (card, *beside)):
        drawers = {"Learning curve": _curve, **drawers}
    if card.moves_per_food:
        drawers["Moves for each food"] = _meals
    found = {}
    with matplotlib.rc_context(STYLE):
        for title, draw in drawers.items():
            figure, buffer = Figure((4.6, 3.1), layout="constrained"), io.BytesIO()
            axes = figure.subplots()
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, card, beside)
            figure.savefig(buffer, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
            found[title] = buffer.getvalue()
    return found


def _label(card: Scorecard) -> str:
    name = printable(card.agent).encode("ascii", "backslashreplace").decode()
    return " " + (name if len(name) <= 24 else "..." + name[-21:])


def _curve(axes: Any, card: Scorecard, beside: list[Scorecard]) -> None:
    """An agent that has never won shows its food, since its score is 0 throughout."""
    by_food = card.mean_food is not None and not any(point["score"] for point in card.learning_curve)
    key = "mean_food" if by_food else "score"
    for k, each in enumerate(each for each in (card, *beside) if each.learning_curve):
        steps, values = zip(*((point["steps"], point.get(key)) for point in each.learning_curve), strict=True)
        colour = OTHERS[(k - 1) % len(OTHERS)] if k else BLUE
        axes.plot(steps, np.array(values, float), ".-", color=colour, label=_label(each) if k < 5 else None)
    level = list(card.baselines.values())[-1].get("mean_food") or 0 if by_food else 1
    axes.axhline(level, color=ORANGE, linestyle="--", label=f" oracle ({card.oracle['name']})")
    axes.set(xlabel="training steps", ylabel="food" if by_food else "score", xlim=(0, None), ylim=(0, None))
    axes.set_ylim(top=max(axes.get_ylim()[1], 1.06 * level))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.legend(frameon=False)


def _endings(axes: Any, card: Scorecard, beside: list[Scorecard]) -> None:
    names, counts = list(card.endings), list(card.endings.values())
    bars = axes.barh(names, counts, 0.6, color=[BLUE if name == "win" else ORANGE for name in names])
    axes.bar_label(bars, fmt="{:,.0f}" if card.episodes else "{:.1%}", padding=4)
    axes.set(
        xlabel="games" if card.episodes else "chance",
        xlim=(0, 1.18 * max(counts)),
        ylim=(max(len(names), 3) - 0.4, -0.6),
    )


def _meals(axes: Any, card: Scorecard, beside: list[Scorecard]) -> None:
    (_, own), (name, best) = card.moves_per_food.items()
    lengths = np.arange(1, max(len(own), len(best)) + 1)
    both = min(len(own), len(best))
    axes.fill_between(lengths[:both], own[:both], best[:both], color=GREY, alpha=0.25, linewidth=0)
    axes.plot(lengths[: len(own)], own, color=BLUE, label=_label(card))
    axes.plot(lengths[: len(best)], best, "--", color=ORANGE, label=f" {name}")
    axes.set(xlabel="length of the snake", ylabel="moves to the next food", ylim=(0, None))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False)

"""What the report's charts share: their colours, labels and legends."""

from collections.abc import Iterator
from itertools import cycle
from typing import Any, NamedTuple

from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups, labelled
from snake_agents.support.printable import printable

BLUE, ORANGE, GREEN, PINK, GREY = "#0062a8", "#d55400", "#009e73", "#cc79a7", "#8792a3"
AGENT_COLOURS = (BLUE, GREEN, PINK, "#e69f00", "#56b4e9", "#162134", "#7b4f9d", "#8c510a")
LOSS_COLOURS = (ORANGE, "#7b4f9d", "#e6b800", GREY, GREEN, PINK)
# Text stays text, for the browser to draw, and dollar signs in names are not mathematics.
STYLE: Any = {"svg.fonttype": "none", "svg.hashsalt": "report", "text.parse_math": False, "font.size": 10.5}
STYLE |= {"axes.spines.top": False, "axes.spines.right": False}
LONGEST_NAME = 20
MOST_NAMED = 8
"""A finding speaks of no more agents than this."""


class ChartWords(NamedTuple):
    """What is said of a chart."""

    finding: str
    """What it shows of these agents. It is the alt text too."""
    caption: str = ""
    """How to read it."""


def first_card(groups: Groups) -> Scorecard:
    return next(iter(groups.values()))[0]


def about_each(sentences: list[str]) -> str:
    """A finding, from what is to be said of each agent. A whole class of them would make it too long."""
    others = len(sentences) - MOST_NAMED
    rest = [f"The chart has {others:,} more."] if others > 0 else []
    return " ".join([*sentences[:MOST_NAMED], *rest])


def named_cards(groups: Groups) -> list[tuple[str, Scorecard]]:
    """Those that a finding speaks of: the first card of each group."""
    return [labelled({name: cards})[0] for name, cards in groups.items()]


def label(name: str) -> str:
    """The space keeps a name that starts with an underscore in the legend."""
    name = printable(name).encode("ascii", "backslashreplace").decode()
    return " " + (name if len(name) <= LONGEST_NAME else "..." + name[3 - LONGEST_NAME :])


def agent_colours(groups: Groups) -> dict[str, str]:
    return dict(zip(groups, cycle(AGENT_COLOURS)))


def outcome_colours(names: list[str]) -> dict[str, str]:
    return {"win": BLUE, **dict(zip((name for name in names if name != "win"), cycle(LOSS_COLOURS)))}


def lines(groups: Groups) -> Iterator[tuple[Scorecard, dict[str, Any]]]:
    """Each card with the style of its line. The runs of a group share a colour and a label."""
    for name, colour in agent_colours(groups).items():
        for run, card in enumerate(groups[name]):
            yield card, {"color": colour, "label": None if run else label(name)}


def legend(axes: Any) -> None:
    axes.figure.legend(
        loc="outside upper center", ncols=3, frameon=False, fontsize=9, columnspacing=1, handlelength=1.2
    )

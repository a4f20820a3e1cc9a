"""Each way in which a card or a comparison shows itself. `scoring/reported.py` looks these up."""

from typing import Any

from snake_agents.report import markdown, side_by_side, text
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Comparison, Groups
from snake_env.core import PathLike, needs


def text_of(shown: Scorecard | Comparison) -> str:
    return text.as_text(shown) if isinstance(shown, Scorecard) else side_by_side.summary_of(shown._groups).as_text()


def html_of(shown: Scorecard | Comparison) -> str:
    if isinstance(shown, Scorecard):
        return text.as_text(shown, html=True)
    return side_by_side.summary_of(shown._groups).as_html()


def markdown_of(shown: Scorecard | Comparison) -> str:
    return markdown.of_card(shown) if isinstance(shown, Scorecard) else markdown.of_groups(shown._groups)


def plot(groups: Groups) -> Any:
    return needs("snake_agents.report.curves", "report").curves_figure(groups)


def write_report(path: PathLike, groups: Groups) -> None:
    needs("snake_agents.report.page", "report").write_report(path, groups)


def write_beside(path: PathLike, cards: list[Scorecard]) -> None:
    write_report(path, side_by_side.one_group_each(cards))

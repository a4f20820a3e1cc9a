"""The suite's results as one HTML page."""

from typing import NamedTuple

from snake_agents.report.page import TEMPLATES
from snake_agents.scoring.standings import Standing
from snake_agents.suite import table
from snake_agents.suite.results import SuiteResults, standings
from snake_agents.suite.tasks import GAMES_SEED
from snake_agents.support.records import write_text
from snake_env.core import PathLike


class Bar(NamedTuple):
    """In hundredths of the width."""

    length: float
    low: float
    high: float


def write_page(path: PathLike, results: SuiteResults) -> None:
    template = TEMPLATES.get_template("suite/page.html")
    helpers = {"table": table, "deciding_figure": _deciding_figure, "bars": _bars}
    write_text(path, template.render(results=results, standings=standings(results), games_seed=GAMES_SEED, **helpers))


def _deciding_figure(ranked: list[Standing]) -> str:
    """Where nobody wins, food decides."""
    nobody_wins = all(each.figures["win_rate"].value == 0 for each in ranked)
    return "mean_food" if nobody_wins and all("mean_food" in each.figures for each in ranked) else "score"


def _bars(ranked: list[Standing], key: str) -> list[Bar]:
    """The whole width is the oracle's score, or the most food."""
    spans = []
    for each in ranked:
        value, interval = each.figures.get(key, (0.0, None))
        spans.append([value, *(interval or (value, value))])
    furthest = max(map(max, spans), default=0.0)
    whole = 1.0 if key == "score" else max(furthest, 1.0)

    def hundredths(value: float) -> float:
        return round(100 * min(value / whole, 1), 1)

    return [Bar(*map(hundredths, span)) for span in spans]

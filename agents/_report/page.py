"""The HTML report."""

import base64

import jinja2

from snake_agents._report.charts import charts
from snake_agents._report.replays import replays
from snake_agents._scoring import table
from snake_agents._scoring.card import Scorecard
from snake_agents._scoring.compare import check_comparable

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)


def page(card: Scorecard, beside: list[Scorecard]) -> str:
    check_comparable([card, *beside])
    return _TEMPLATES.get_template("page.html").render(
        card=card,
        beside=beside,
        table=table,
        keys=table.columns(card),
        charts={title: base64.b64encode(svg).decode() for title, svg in charts(card, beside).items()},
        replays=replays(card),
    )

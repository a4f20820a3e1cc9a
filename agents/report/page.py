"""The HTML report."""

import base64

import jinja2

from snake_agents.report.charts import charts
from snake_agents.report.replays import replay_data
from snake_agents.scoring import text
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.compare import check_comparable

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)


def page(card: Scorecard, beside: list[Scorecard]) -> str:
    check_comparable([card, *beside])
    spec = text.spec_of(card)
    script = spec.replay_script()
    return _TEMPLATES.get_template("page.html").render(
        card=card,
        beside=beside,
        spec=spec,
        text=text,
        keys=text.columns(card),
        charts={title: base64.b64encode(svg).decode() for title, svg in charts(card, beside).items()},
        replays=[replay_data(spec, kept) for kept in card.replays] if script else [],
        game_script=script,
    )

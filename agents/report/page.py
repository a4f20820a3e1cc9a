"""The HTML report."""

import base64
import io
from typing import Any

import jinja2

from snake_agents.report import words
from snake_agents.report.charts import charts
from snake_agents.report.replays import MOST_MOVES, fits, position_data, replay_data
from snake_agents.scoring import comparison, text
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.compare import check_comparable
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.spec import GameSpec, Picture
from snake_agents.support.records import write_text
from snake_env.core import PathLike, real

_TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True, trim_blocks=True)
_TEMPLATES.filters["base64"] = lambda data: base64.b64encode(data).decode()


def write_beside(path: PathLike, cards: list[Scorecard]) -> None:
    write_report(path, comparison.one_group_each(cards))


def write_report(path: PathLike, groups: comparison.Groups) -> None:
    """The report on the first card of the first group, with all the others beside it."""
    write_text(path, page(groups))


def _table_pictures(spec: GameSpec, card: Scorecard) -> list[Picture]:
    if card.table is None:
        return []
    discount = card.q_error["discount"] if card.q_error else 1.0
    return spec.table_pictures(card.table["policy"], card.table["values"], real("discount", discount, 0, 1))


def _png(image: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def page(groups: comparison.Groups) -> str:
    check_comparable([card for cards in groups.values() for card in cards])
    groups = on_one_oracle(groups)
    agents = comparison.labelled(groups)
    cards = [card for _, card in agents]
    card, spec = cards[0], text.spec_of(cards[0])
    script = spec.replay_script()
    blunders = card.regret["blunders"] if card.regret else []
    listed = [*blunders, *card.turning_points]
    return _TEMPLATES.get_template("page.html").render(
        card=card,
        groups=groups,
        agents=agents,
        baselines=text.baseline_rows(cards),
        keys=text.columns(max(cards, key=lambda each: each.win_rate)),
        spec=spec,
        text=text,
        words=words,
        comparison=comparison,
        charts=charts(groups),
        pictures=_table_pictures(spec, card),
        png=_png,
        blunders=blunders,
        positions=[position_data(spec, card, each) if script else None for each in listed],
        replays=[replay_data(spec, card, kept) for kept in card.replays if fits(kept)] if script else [],
        too_long=[kept["label"] for kept in card.replays if not fits(kept)],
        most_moves=MOST_MOVES,
        game_script=script,
    )

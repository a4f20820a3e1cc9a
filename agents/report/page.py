"""The HTML report."""

import base64
import io
from dataclasses import replace
from typing import Any

import jinja2

from snake_agents.games.analysis import Analysis
from snake_agents.games.pictures import Pictures
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Picture, Tables
from snake_agents.games.words import Words
from snake_agents.report import figures, side_by_side, text, words
from snake_agents.report.charts import charts
from snake_agents.report.names import breakable_html
from snake_agents.report.replays import MOST_MOVES, fits, position_data, replay_data
from snake_agents.scoring.card import Scorecard, has_oracle, spec_of
from snake_agents.scoring.comparison import Groups, check_comparable, has_several_runs, labelled
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.support.records import write_text
from snake_env.core import PathLike, real

TEMPLATES = jinja2.Environment(loader=jinja2.PackageLoader("snake_agents", ""), autoescape=True, trim_blocks=True)
TEMPLATES.filters["base64"] = lambda data: base64.b64encode(data).decode()
TEMPLATES.filters["breakable"] = breakable_html


def write_report(path: PathLike, groups: Groups) -> None:
    """The report on the first card, with all the others beside it. Groups of runs are first put in their ranks."""
    write_text(path, page(groups))


def _table_pictures(spec: GameSpec, card: Scorecard) -> list[Picture]:
    if card.table is None:
        return []
    discount = card.q_error["discount"] if card.q_error else 1.0
    return Tables.of(spec).for_report(card.table["policy"], card.table["values"], real("discount", discount, 0, 1))


def _png(image: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "PNG")
    return buffer.getvalue()


def page(groups: Groups) -> str:
    check_comparable(groups)
    groups = on_one_oracle(groups)
    is_over_runs = has_several_runs(groups)
    if is_over_runs:
        groups = {each.name: groups[each.name] for each in side_by_side.standings_of(groups)}
    agents = labelled(groups)
    cards = [replace(card, agent=name) for name, card in agents]
    card, spec = cards[0], spec_of(cards[0])
    script = Pictures.of(spec).script()
    blunders = text.other_blunders(card)
    listed = [*blunders, *card.turning_points]
    return TEMPLATES.get_template("report/page.html").render(
        card=card,
        heading=", ".join(groups) if is_over_runs else card.agent,
        is_over_runs=is_over_runs,
        played_on=text.played_line(cards),
        groups=groups,
        agents=agents,
        baselines=text.baseline_rows(cards),
        columns=figures.columns(cards),
        counted_line=text.counted_line(cards),
        figures=figures,
        game_words=Words.of(spec),
        mark_key=Pictures.of(spec).mark_key("oracle" if has_oracle(card) else "planner"),
        text=text,
        words=words,
        comparison=side_by_side,
        charts=charts(groups),
        pictures=_table_pictures(spec, card),
        png=_png,
        blunders=blunders,
        positions=[position_data(spec, each) if script else None for each in listed],
        replays=[replay_data(spec, card, kept) for kept in card.replays if fits(kept)] if script else [],
        too_long=[kept["label"] for kept in card.replays if not fits(kept)],
        deals_boards=Analysis.of(spec).deals_boards,
        most_moves=MOST_MOVES,
        game_script=script,
    )

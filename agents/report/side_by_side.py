"""Several agents side by side: which is better, by how much and how surely. The terminal and the report show this."""

from html import escape
from itertools import pairwise

from rich.console import Group, RenderableType
from rich.text import Text

from snake_agents.report import text
from snake_agents.report.tables import Row, Table, printed
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups, can_be_ranked, is_sure_lead, standing_of
from snake_agents.scoring.grades import Grades
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.scoring.standings import TIED_DIGITS, Standing, gap, ranked
from snake_agents.support.printable import printable

ENOUGH_RUNS = 3
"""With fewer, hardly any lead is more than luck explains."""


def one_group_each(cards: list[Scorecard]) -> Groups:
    """Agents that share a name, as two lambdas do, are numbered."""
    groups: Groups = {}
    for card in cards:
        name, number = card.agent, 1
        while name in groups:
            number += 1
            name = f"{card.agent} ({number})"
        groups[name] = [card]
    return groups


def labelled(groups: Groups) -> list[tuple[str, Scorecard]]:
    """Every card, with the name of its row."""
    return [(name if len(cards) == 1 else card.agent, card) for name, cards in groups.items() for card in cards]


def standings_of(groups: Groups) -> list[Standing]:
    """The best first, and last those that cannot be ranked."""
    scored = {name: cards for name, cards in groups.items() if all(map(can_be_ranked, cards))}
    unranked = [Standing(name, len(cards), {}) for name, cards in groups.items() if name not in scored]
    return ranked([standing_of(name, cards) for name, cards in scored.items()]) + unranked


def findings(groups: Groups) -> list[str]:
    """Each agent against the next best, in words."""
    standings = standings_of(groups)
    scored = [each for each in standings if each.figures]
    lines = [line for ahead, behind in pairwise(scored) for line in _between(groups, ahead, behind)]
    lines += [f"{each.name} has no score, so it is not ranked." for each in standings if each not in scored]
    if len(scored) > 1 and any(1 < each.runs < ENOUGH_RUNS for each in scored):
        lines.append(f"Fewer than {ENOUGH_RUNS} runs can seldom tell a better learner from luck: train more seeds.")
    if any(each.runs == 1 for each in scored) and any(each.runs > 1 for each in scored):
        lines.append("A single card stands for that one agent, and not for other runs of its training.")
    return lines


def _between(groups: Groups, ahead: Standing, behind: Standing) -> list[str]:
    """Food is compared too where the scores leave the matter open."""
    lines = []
    if "score" in ahead.figures and _leads(ahead, behind, "score"):
        lines.append(_finding(groups, ahead, behind, "score"))
        if is_sure_lead(groups[ahead.name], groups[behind.name], "score"):
            return lines
    if "mean_food" in ahead.figures:
        fed, hungry = sorted((ahead, behind), key=lambda each: -each.figures["mean_food"].value)
        if _leads(fed, hungry, "mean_food"):
            lines.append(_finding(groups, fed, hungry, "mean_food"))
    in_what = "" if "score" in ahead.figures else " in food"
    return lines or [f"{ahead.name} and {behind.name} are level{in_what}."]


def _leads(ahead: Standing, behind: Standing, key: str) -> bool:
    return round(ahead.figures[key].value - behind.figures[key].value, TIED_DIGITS) > 0


def _finding(groups: Groups, ahead: Standing, behind: Standing, key: str) -> str:
    difference = gap(ahead.figures[key], behind.figures[key])
    amount = f"by {text.shown(key, difference.value)} " + ("in score" if key == "score" else "food a game")
    if difference.interval is None:
        return f"{ahead.name} is ahead of {behind.name} {amount}, but one game cannot tell skill from luck."
    low, high = difference.interval
    is_judged_by_interval = 1 in (ahead.runs, behind.runs)
    if is_judged_by_interval and low < high:
        amount += f" (95% interval {text.shown(key, low)} to {text.shown(key, high)})"
    if is_sure_lead(groups[ahead.name], groups[behind.name], key):
        return f"{ahead.name} is better than {behind.name} {amount}, which is more than luck explains."
    return f"{ahead.name} is ahead of {behind.name} {amount}, which could be luck."


def training_lines(groups: Groups) -> list[str]:
    """For the agents that were trained on another game than they played."""
    games = {name: dict.fromkeys(filter(None, (card.trained_on for card in cards))) for name, cards in groups.items()}
    return [f"{name} was trained on {'; or on '.join(each)}." for name, each in games.items() if each]


def warning_lines(agents: list[tuple[str, Scorecard]]) -> list[str]:
    """A warning that every agent has is given once, and the others with their agent's name."""
    shared = [each for each in agents[0][1].warnings if all(each in card.warnings for _, card in agents)]
    return shared + [f"{name}: {each}" for name, card in agents for each in card.warnings if each not in shared]


def groups_table(groups: Groups) -> Table | None:
    """None unless some agent has several runs."""
    return _standings_table(groups) if any(len(cards) > 1 for cards in groups.values()) else None


def _standings_table(groups: Groups) -> Table:
    standings, rows = standings_of(groups), []
    keys = [key for key in ("score", "mean_food") if all(key in each.figures for each in standings)]
    for each in standings:
        cells = [each.name, str(each.runs)]
        for key in keys:
            value, interval = each.figures[key]
            cells += [text.shown(key, value), text.span(key, interval)]
        rows.append(Row(cells))
    return Table(["", "runs", *(heading for key in keys for heading in (text.HEADINGS[key], "95% interval"))], [rows])


GROUPS_NOTE = (
    "A group's figure is the mean of its runs. Its interval allows for runs unlike those seen, so a few runs give a "
    "wide one. The interval of a single run is over its games."
)


def comparison(groups: Groups) -> Group:
    """For the terminal."""
    groups = on_one_oracle(groups)
    agents = labelled(groups)
    first = agents[0][1]
    parts: list[RenderableType] = [Text(text.title(first), "bold"), text.figures_table(agents).for_terminal()]
    if table := groups_table(groups):
        parts += [table.for_terminal(), Text(GROUPS_NOTE, "dim")]
    lines = [text.id_line(first), *training_lines(groups), text.oracle_line(first), *findings(groups)]
    parts += [Text(printable(line)) for line in lines]
    parts += [Text(printable(f"Warning: {line}"), "yellow") for line in warning_lines(agents)]
    return Group(*parts)


def as_text(groups: Groups) -> str:
    """What `compare` found, for `print`."""
    title = Text(text.title(labelled(groups)[0][1]), "bold")
    notes = (Text(printable(line)) for line in _notes(groups))
    return printed(Group(title, _standings_table(groups).for_terminal(), *notes), html=False)


def for_notebook(groups: Groups) -> str:
    title = f"<p>{escape(text.title(labelled(groups)[0][1]))}</p>"
    notes = "".join(f"<p>{escape(printable(line))}</p>" for line in _notes(groups))
    return title + _standings_table(groups).as_html() + notes


def _notes(groups: Groups) -> list[str]:
    method = [GROUPS_NOTE] if groups_table(groups) else []
    return [*findings(groups), *method, *(f"Warning: {line}" for line in warning_lines(labelled(groups)))]


def grades_table(game: str, grades: Grades) -> Group:
    """For the terminal."""
    keys, rows, notes = ["score", "win_rate", "mean_moves"], [], []
    for each in grades.records():
        q_error = "-" if each["q_mean_error"] is None else f"{each['q_mean_error']:.4g}"
        rows.append(Row([each["file"], *(text.shown(key, each[key]) for key in keys), q_error]))
        if each["error"]:
            notes.append(Text(printable(f"Not scored: {each['file']}: {each['error']}"), "yellow"))
    table = Table(["", *(text.HEADINGS[key] for key in keys), "mean Q error"], [rows])
    return Group(Text(game, "bold"), table.for_terminal(), *notes)

"""Several agents side by side: which is better, by how much and how surely. The terminal and the report show this."""

from itertools import pairwise

from rich.console import Group
from rich.text import Text

from snake_agents.report import text
from snake_agents.report.figures import HEADINGS, shown, shown_with_interval, telling_figures
from snake_agents.report.tables import OWN, Row, Summary, Table
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.comparison import Groups, can_be_ranked, has_several_runs, is_sure_lead, labelled, standing_of
from snake_agents.scoring.many_tables import ScoredTables
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.scoring.standings import SHOWN_FIGURES, Estimate, Standing, gap, leads, ranked
from snake_agents.support.printable import printable

ENOUGH_RUNS = 3
"""With fewer, hardly any lead is more than luck explains."""
INTERVALS_NOTE = (
    "Each figure is the mean of its runs, with a 95% interval in brackets. "
    "The interval is wide when there are few runs, since further ones could differ from them."
)
GROUPS_NOTE = f"{INTERVALS_NOTE} The interval of a single run is over its episodes."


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
    lines += [
        f"{text.quoted(each.name)} has no score, so it is not ranked." for each in standings if each not in scored
    ]
    if len(scored) > 1 and any(1 < each.runs < ENOUGH_RUNS for each in scored):
        lines.append(f"Fewer than {ENOUGH_RUNS} runs can seldom tell a better learner from luck: train more seeds.")
    if any(each.runs == 1 for each in scored) and any(each.runs > 1 for each in scored):
        lines.append("A single card stands for that one agent, and not for other runs of its training.")
    return lines


def _between(groups: Groups, ahead: Standing, behind: Standing) -> list[str]:
    """Food is compared too where the scores leave the matter open."""
    lines = []
    if "score" in ahead.figures and leads(ahead, behind, "score"):
        lines.append(_finding(groups, ahead, behind, "score"))
        if is_sure_lead(groups[ahead.name], groups[behind.name], "score"):
            return lines
    if "mean_food" in ahead.figures:
        fed, hungry = sorted((ahead, behind), key=lambda each: -each.figures["mean_food"].value)
        if leads(fed, hungry, "mean_food"):
            lines.append(_finding(groups, fed, hungry, "mean_food"))
    in_what = "" if "score" in ahead.figures else " in food"
    return lines or [f"{text.quoted(ahead.name)} and {text.quoted(behind.name)} are level{in_what}."]


def _finding(groups: Groups, ahead: Standing, behind: Standing, key: str) -> str:
    difference = gap(ahead.figures[key], behind.figures[key])
    first, second = text.quoted(ahead.name), text.quoted(behind.name)
    amount = f"by {shown(key, difference.value)} " + ("in score" if key == "score" else "meals per episode")
    if difference.interval is None:
        return f"{first} is ahead of {second} {amount}, but one episode cannot tell skill from luck."
    low, high = difference.interval
    is_judged_by_interval = 1 in (ahead.runs, behind.runs)
    if is_judged_by_interval and low < high:
        amount += f" (95% interval {shown(key, low)} to {shown(key, high)})"
    if is_sure_lead(groups[ahead.name], groups[behind.name], key):
        return f"{first} is better than {second} {amount}, which is more than luck explains."
    return f"{first} is ahead of {second} {amount}, which could be luck."


def warning_lines(agents: list[tuple[str, Scorecard]]) -> list[str]:
    """A warning that every agent has is given once, and the others with their agent's name."""
    shared = [each for each in agents[0][1].warnings if all(each in card.warnings for _, card in agents)]
    return shared + [f"{name}: {each}" for name, card in agents for each in card.warnings if each not in shared]


def groups_table(groups: Groups) -> Table | None:
    """None unless some agent has several runs."""
    return standings_table(standings_of(groups)) if has_several_runs(groups) else None


def standings_table(standings: list[Standing], heading: str = "", own: str | None = None) -> Table:
    """The row whose name is `own` stands out."""
    keys = telling_figures([each.figures for each in standings], SHOWN_FIGURES)
    rows = []
    for each in standings:
        figures = [_cell(key, each.figures[key]) if key in each.figures else "-" for key in keys]
        rows.append(Row([each.name, str(each.rank or "-"), str(each.runs), *figures], OWN if each.name == own else ""))
    return Table([heading, "rank", "runs", *(HEADINGS[key] for key in keys)], [rows])


def _cell(key: str, estimate: Estimate) -> str:
    """The share won goes without one, which leaves room for those of the figures that rank."""
    return shown(key, estimate.value) if key == "win_rate" else shown_with_interval(key, estimate)


def comparison(groups: Groups) -> Group:
    """For the terminal."""
    groups = on_one_oracle(groups)
    agents = labelled(groups)
    first = agents[0][1]
    tables = [text.figures_table(agents)]
    notes = [text.played_line([card for _, card in agents]), *text.training_lines(groups)]
    notes += filter(None, [text.oracle_line(first), text.counted_line([card for _, card in agents]), *findings(groups)])
    if table := groups_table(groups):
        tables.append(table)
        notes.append(GROUPS_NOTE)
    return Summary(text.title(first), tables, notes, warning_lines(agents)).for_terminal()


def summary_of(groups: Groups) -> Summary:
    """What `compare` found."""
    agents, table = labelled(groups), standings_table(standings_of(groups))
    return Summary(text.title(agents[0][1]), [table], [*findings(groups), GROUPS_NOTE], warning_lines(agents))


def table_of_tables(game: str, scored: ScoredTables) -> Group:
    """For the terminal."""
    keys, rows, notes = ["score", "win_rate", "mean_moves"], [], []
    for each in scored.records():
        q_error = "-" if each["q_mean_error"] is None else f"{each['q_mean_error']:.4g}"
        rows.append(Row([each["file"], *(shown(key, each[key]) for key in keys), q_error]))
        if each["error"]:
            notes.append(Text(printable(f"Not scored: {each['file']}: {each['error']}"), "yellow"))
    table = Table(["", "score", "won", "rolls per win", "mean Q error"], [rows])
    return Group(Text(game, "bold"), table.for_terminal(), *notes)

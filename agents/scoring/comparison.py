"""Several agents side by side: which is better, by how much and how surely. The terminal and the report show this."""

import math
from itertools import pairwise
from typing import Any, NamedTuple

from rich.console import Group, RenderableType
from rich.text import Text

from snake_agents.oracles.intervals import Interval
from snake_agents.scoring import text
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.compare import TIED_DIGITS, can_be_ranked, compare
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.support.printable import printable

Groups = dict[str, list[Scorecard]]
"""Each agent's cards, one for each training run."""
ENOUGH_RUNS = 5


class Estimate(NamedTuple):
    value: float
    interval: Interval


class Standing(NamedTuple):
    name: str
    runs: int
    figures: dict[str, Estimate]
    """The score and the food, where the agent has them."""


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


def ranked(groups: Groups) -> list[Standing]:
    """The best first: by score, and then by food."""
    scored = {name: cards for name, cards in groups.items() if all(map(can_be_ranked, cards))}
    summaries = compare(scored) if scored else {}
    standings = [Standing(name, each["runs"], _figures(each, groups[name])) for name, each in summaries.items()]
    return standings + [Standing(name, len(cards), {}) for name, cards in groups.items() if name not in scored]


def _figures(summary: dict[str, Any], cards: list[Scorecard]) -> dict[str, Estimate]:
    """Several runs have an interval over runs, and one run has its own over games."""
    found = {} if summary["iqm"] is None else {"score": Estimate(summary["iqm"], summary["interval"])}
    if "food_iqm" in summary:
        found["mean_food"] = Estimate(summary["food_iqm"], summary["food_interval"])
    if len(cards) == 1:
        return {key: Estimate(each.value, cards[0].intervals.get(key)) for key, each in found.items()}
    return found


def gap(ahead: Estimate, behind: Estimate) -> Estimate:
    """The difference, with an interval from theirs by Newcombe's square-and-add, which takes them as independent."""
    value = ahead.value - behind.value
    if ahead.interval is None or behind.interval is None:
        return Estimate(value, None)
    (ahead_low, ahead_high), (behind_low, behind_high) = ahead.interval, behind.interval
    below = math.hypot(ahead.value - ahead_low, behind_high - behind.value)
    above = math.hypot(ahead_high - ahead.value, behind.value - behind_low)
    return Estimate(value, [value - below, value + above])


def findings(groups: Groups) -> list[str]:
    """Each agent against the next best, in words."""
    standings = ranked(groups)
    scored = [each for each in standings if each.figures]
    lines = [line for ahead, behind in pairwise(scored) for line in _between(ahead, behind)]
    lines += [f"{each.name} has no score, so it is not ranked." for each in standings if each not in scored]
    fewest_runs = min(each.runs for each in standings)
    if lines and max(each.runs for each in standings) > 1 and fewest_runs < ENOUGH_RUNS:
        lines.append(
            f"With fewer than {ENOUGH_RUNS} runs each, the luck of training is larger than the intervals show."
        )
    return lines


def _between(ahead: Standing, behind: Standing) -> list[str]:
    """Food is compared too where the scores leave the matter open."""
    by_score = gap(ahead.figures["score"], behind.figures["score"]) if "score" in ahead.figures else Estimate(0, None)
    lines = [_finding(ahead, behind, "score")] if round(by_score.value, TIED_DIGITS) else []
    if "mean_food" in ahead.figures and not _is_sure(by_score):
        fed, hungry = sorted((ahead, behind), key=lambda each: -each.figures["mean_food"].value)
        if fed.figures["mean_food"].value > hungry.figures["mean_food"].value:
            lines.append(_finding(fed, hungry, "mean_food"))
    in_what = "" if "score" in ahead.figures else " in food"
    return lines or [f"{ahead.name} and {behind.name} are level{in_what}."]


def _is_sure(difference: Estimate) -> bool:
    return difference.interval is not None and difference.interval[0] > 0


def _finding(ahead: Standing, behind: Standing, key: str) -> str:
    difference = gap(ahead.figures[key], behind.figures[key])
    amount = f"by {text.shown(key, difference.value)} " + ("in score" if key == "score" else "food a game")
    if difference.interval is None:
        return f"{ahead.name} is ahead of {behind.name} {amount}, but one game cannot tell skill from luck."
    low, high = difference.interval
    if low < high:
        amount += f" (95% interval {text.shown(key, low)} to {text.shown(key, high)})"
    if _is_sure(difference):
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


def group_rows(groups: Groups) -> tuple[list[str], list[list[str]]]:
    """The headings and rows of the groups' table. It has no rows unless some agent has several runs."""
    standings = ranked(groups) if any(len(cards) > 1 for cards in groups.values()) else []
    keys = [key for key in ("score", "mean_food") if all(key in each.figures for each in standings)]
    headings = [heading for key in keys for heading in (text.HEADINGS[key], "95% interval")]
    rows = []
    for each in standings:
        row = [each.name, str(each.runs)]
        for key in keys:
            value, interval = each.figures[key]
            row += [text.shown(key, value), text.span(key, interval)]
        rows.append(row)
    return ["runs", *headings], rows


GROUPS_NOTE = (
    "A group's figure is the interquartile mean of its runs: their mean without the best and the worst quarter. "
    "Its interval is over runs, or over games if there is one run."
)


def comparison(groups: Groups) -> Group:
    """For the terminal."""
    groups = on_one_oracle(groups)
    agents = labelled(groups)
    first = agents[0][1]
    parts: list[RenderableType] = [Text(text.title(first), "bold"), text.figures_table(agents)]
    headings, rows = group_rows(groups)
    if rows:
        table = text.new_table(headings)
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        parts += [table, Text(GROUPS_NOTE, "dim")]
    lines = [*training_lines(groups), text.oracle_line(first), *findings(groups)]
    parts += [Text(printable(line)) for line in lines]
    parts += [Text(printable(f"Warning: {line}"), "yellow") for line in warning_lines(agents)]
    return Group(*parts)

"""What the report says about a card, for a reader who has met none of its terms."""

from typing import Any

from snake_agents.games.analysis import Analysis
from snake_agents.games.words import Words
from snake_agents.report.figures import columns, of_agent, shown, value_in
from snake_agents.report.text import FEW_WINS, filled_line, quoted
from snake_agents.scoring.card import Scorecard, has_oracle
from snake_agents.scoring.standings import exceeds

NEARLY_ALL, MOST = 0.95, 0.5
CLOSE = 0.9
"""A score and a win rate from which an agent counts as close to the oracle."""


def headline(card: Scorecard) -> str:
    if filled := filled_line(card):
        return filled
    if not card.win_rate:
        return "It never won." if card.episodes else "It never wins."
    if not has_oracle(card):
        return f"It wins {shown('win_rate', card.win_rate)} of its episodes, but is not scored against an oracle."
    if card.score is None:
        return "It won only episodes that the oracle lost, so it has no score."
    if min(card.score, card.win_rate) >= CLOSE:
        best = "perfect play" if card.oracle["exact"] else "the best known player"
        return f"It is {'close to' if exceeds(1, card.score) else 'at least level with'} {best}{_here(card)}."
    if card.win_rate >= NEARLY_ALL and "counted_moves" in columns([card]):
        return "It wins nearly every episode, but the others cost it many rolls."
    if card.win_rate >= NEARLY_ALL:
        return f"It wins {'every' if card.win_rate == 1 else 'nearly every'} episode, but slowly."
    if card.win_rate > MOST:
        return "It wins most episodes."
    return "It wins some episodes, but not most." if card.win_rate > FEW_WINS else "It hardly ever wins."


def _here(card: Scorecard) -> str:
    return " in these episodes" if card.episodes else ""


def verdict(card: Scorecard, words: Words) -> list[str]:
    """The sentences under the headline."""
    lines = []
    if card.win_rate and card.score is not None:
        wins = f"It wins {shown('win_rate', card.win_rate)} of its episodes"
        wins += f", in {shown('mean_moves', card.mean_moves)} {words.unit} on average"
        if card.oracle["mean_moves"] is not None:
            wins += f", where the oracle needs {shown('mean_moves', card.oracle['mean_moves'])}"
        lines.append(f"{wins}.")
        if "counted_moves" in columns([card]):
            counted = value_in(of_agent(card), "counted_moves")
            lines.append(f"With the episodes that it did not finish, it is counted as taking {counted}.")
        lines.append(f"Its score is {shown('score', card.score)}, on a scale where the oracle has 1.")
    elif card.mean_food is not None:
        meals = f"{shown('mean_food', card.mean_food)} of the {Analysis.of(words.spec).most_points:,} meals"
        lines.append(f"In an average episode it ate {meals} that a win takes.")
    return [*lines, *_among_baselines(card, words)]


def _among_baselines(card: Scorecard, words: Words) -> list[str]:
    """Names the nearest baseline on each side of its interval, and one within it."""
    key = "score" if (card.win_rate and has_oracle(card)) or card.mean_food is None else "mean_food"
    if not (interval := card.intervals.get(key)):
        return []
    levels = []
    for name, row in card.baselines.items():
        level: Any = row.get(key)
        is_as_sure = "games" not in row or (card.oracle.get("is_level") and name == card.oracle["name"])
        is_the_agent = name == card.agent and level == getattr(card, key)
        if is_as_sure and level is not None and not is_the_agent:
            levels.append((level, words.row_name(name, dict(row))))
    levels.sort()
    named = [(level, f"{quoted(name)} ({shown(key, level)})") for level, name in levels]
    below = [f"better than {player}" for level, player in named if exceeds(interval[0], level)]
    above = [f"worse than {player}" for level, player in named if exceeds(level, interval[1])]
    same = [f"about the same as {player}" for level, player in named if level and interval[0] <= level <= interval[1]]
    nearest = below[-1:] + same[:1] + above[:1]
    return [f"Among the baselines, that is {' and '.join(nearest)}."] if nearest else []


def glossary(card: Scorecard, words: Words) -> dict[str, str]:
    """The terms that this card's report uses."""
    kind = "It is exact: no player that always wins is faster on average."
    if not card.oracle["exact"]:
        kind = "It is strong but not perfect, so a score can pass 1."
    terms = {
        "oracle": f"The best known player of this game, here {quoted(card.oracle['name'])}. {kind}",
        "win": words.win,
        "score": f"{words.score} 1 is the oracle's level, and both losing and being slow lower it.",
        "baseline": "A built-in player that needs no training, to measure your agent against.",
    }
    terms |= {name: f"A baseline. {how}" for name, how in words.players.items() if _is_shown(name, card)}
    if not has_oracle(card):
        terms["oracle"] = "A player that is sure to win, to measure others against. These figures do without one."
        del terms["score"]
    if card.episodes:
        terms["95% interval"] = (
            "Other episodes would give other figures. The true figure lies in such a range 95 times in 100, "
            "and more episodes narrow it."
        )
    if card.pace is not None:
        terms["pace"] = (
            "The moves that the best baseline needs to eat as much as the agent ate, divided by the agent's moves up "
            "to its last meal. 1 is as quick, and 0.5 takes twice as long."
        )
    if card.regret:
        terms["regret"] = (
            f"The extra {words.unit} that a choice costs on average, beside the best choice. A {words.move} that gives "
            "up a sure win has no such price and is left out of the mean, so read the mean beside the share of those."
        )
        terms["blunder"] = f"A {words.move} with regret, or one that gives up a win that was sure."
    if card.q_error:
        terms["Q*"] = (
            "The true value of an action: the discounted reward to expect from taking it, and then playing "
            "optimally. V* is the greatest Q* of a position."
        )
    return terms


def _is_shown(baseline: str, card: Scorecard) -> bool:
    return baseline in (*card.baselines, *card.moves_per_food, card.oracle["name"])

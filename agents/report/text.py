"""A scorecard in words and as a table. The terminal, notebooks and the report all show these."""

import math
from itertools import product

from rich.console import Group

from snake_agents.games.catalogue import spec_for
from snake_agents.games.environment import WATCHING_WRAPPERS
from snake_agents.games.figures import Blunder
from snake_agents.games.words import Words
from snake_agents.report.figures import Figures, columns, interval_in, of_agent, of_row, shown, value_in
from snake_agents.report.tables import ASIDE, OWN, Row, Summary, Table, printed
from snake_agents.scoring.card import FIGURES, Scorecard, gave_up_share, has_oracle, spec_of, typed_id

PACKAGE = "gymnasium-snakes"
MOSTLY_WINS = 0.5
"""Below this win rate, an agent's speed says little."""
FEW_WINS = 0.05
"""Up to this win rate, how far an agent gets says more than its score."""


def episodes(count: int) -> str:
    return "1 episode" if count == 1 else f"{count:,} episodes"


def quoted(name: str) -> str:
    """A player's name in a sentence, where "random" or "window" would read as a word."""
    return f'"{name}"'


def listing(parts: list[str]) -> str:
    return ", and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def baseline_rows(cards: list[Scorecard]) -> dict[str, Figures]:
    """The baselines' figures by the name of their row, leaving out one that is among the agents already.

    They are the first card's, but for those that play with each agent's own actions.
    """
    rows: dict[str, Figures] = {}
    words, names = Words.of(spec_of(cards[0])), cards[0].baselines
    for name, card in product(names, cards):
        row = card.baselines.get(name)
        if row is None or (card is not cards[0] and row.get("actions") == names[name].get("actions")):
            continue
        label, namesakes = words.row_name(name, dict(row)), [each for each in cards if each.agent == name]
        if "games" in row:
            label += f" ({episodes(row['games'])})"
        elif any(all(getattr(each, key) == row.get(key) for key in FIGURES) for each in namesakes):
            continue
        rows.setdefault(f"{name} (baseline)" if namesakes and label == name else label, of_row(card, row, {}))
    return rows


def title(card: Scorecard) -> str:
    how = f"{episodes(card.episodes)}, seed {card.seed}" if card.episodes else "scored exactly"
    if card.is_of_a_log:
        without_start = spec_for(card.env_id, {**card.env_kwargs, "start": None})  # The notes give the game's own.
        return f"{without_start.describe()}: {episodes(card.episodes or 0)} from a log"
    return f"{spec_of(card).describe()}: {how}"


def fault_lines(card: Scorecard) -> list[str]:
    return [f"Bug in the game ({fault['kind']}): {fault['sentence']}" for fault in card.game_faults]


def played_line(cards: list[Scorecard]) -> str:
    """Where cards differ, each value is named once. Only some games have a choice of observation and actions."""
    if cards[0].is_of_a_log:
        return " ".join(cards[0].log_notes)
    named = {
        "Observation": list(map(_observation, cards)),
        "Actions": [card.env_kwargs.get("actions") for card in cards],
        f"Version of {PACKAGE}": [card.versions.get(PACKAGE) for card in cards],
    }
    choices = [f"{label}: {', '.join(map(str, dict.fromkeys(each)))}." for label, each in named.items() if all(each)]
    return " ".join([f"Played on {typed_id(cards[0])}.", *choices])


def _observation(card: Scorecard) -> str | None:
    """A wrapper may replace the game's own."""
    if card.invalid_replies is not None:
        return "text"
    own = card.env_kwargs.get("observation")
    changing = [each for each in card.wrappers if each not in WATCHING_WRAPPERS]
    return f"{own} through {' and '.join(changing)}" if own and changing else own


def training_lines(groups: dict[str, list[Scorecard]]) -> list[str]:
    """For the agents that were trained on another game than they played, and for those read from bare weights."""
    lines = []
    for name, cards in groups.items():
        if trained_on := dict.fromkeys(card.trained_on for card in cards if card.trained_on):
            lines.append(f"{quoted(name)} was trained on {'; or on '.join(trained_on)}.")
        if networks := dict.fromkeys(card.network for card in cards if card.network):
            lines.append(f"{quoted(name)} was read as {'; or as '.join(networks)}.")
    return lines


def oracle_line(card: Scorecard) -> str:
    if not has_oracle(card):
        line = "With no oracle, there is no score."
        if card.food_share is None:
            return line
        share = f"{card.food_share:.0%} as much as the {_pace_setter(card)}{_in_which_games(card)}"
        return f"{line} {quoted(card.agent)} ate {share}."
    oracle = card.oracle
    kind = "exact" if oracle["exact"] else f"version {oracle['version']}, not exact"
    level = f"It lost {episodes(oracle['games_lost'])}." if oracle.get("games_lost") else "It scores 1."
    unit = Words.of(spec_of(card)).unit
    moves = "" if oracle["mean_moves"] is None else f", {shown('mean_moves', oracle['mean_moves'])} {unit}"
    if moves and not oracle["exact"] and not oracle.get("is_level") and 0 < card.win_rate < 1:
        moves += " in the episodes that this agent won"
    return f"Oracle: {oracle['name']} ({kind}){moves}. {level}{_luck(card)}{_how_far(card)}"


def _in_which_games(card: Scorecard) -> str:
    """Said where the share of the food is not what the table's two rows would give."""
    row = card.baselines.get(_pace_setter(card))
    if row is None or "games" not in row:
        return ""
    is_as_in_table = math.isclose((card.food_share or 0) * (row.get("mean_food") or 0), card.mean_food or 0)
    return "" if is_as_in_table else f", in the {episodes(row['games'])} that both played"


def _how_far(card: Scorecard) -> str:
    played = card.oracle.get("games")
    if played is None:
        return ""
    if card.oracle.get("is_level"):
        about_error = ", whose error is in the score's interval" if "score" in columns([card]) else ""
        return f" Its moves are the mean of {episodes(played)} of this board{about_error}."
    which = "each episode" if played == card.episodes else f"the first {episodes(played)}"
    if card.oracle.get("as_far_as_agent"):
        return f" The agent never won, so the oracle played {which} only as far as the agent got, for the pace."
    return f" It played {which}, which give the pace. Its mean stands for the others, and the interval allows for that."


def _luck(card: Scorecard) -> str:
    """An exact oracle counts with its mean over all possible games, but its row comes from the games played."""
    row = card.baselines.get(card.oracle["name"])
    sampled = row["score"] if row else None
    is_in_table = card.episodes and "score" in columns([card])
    if not is_in_table or not card.oracle["exact"] or sampled is None or shown("score", sampled) == shown("score", 1):
        return ""
    luck = "luckier" if sampled > 1 else "less lucky"
    return f" Its row has {shown('score', sampled)} because these episodes were {luck} than average."


def filled_line(card: Scorecard) -> str | None:
    """For a snake that hardly ever wins."""
    if card.mean_food is None or card.win_rate > FEW_WINS:
        return None
    wins = "hardly ever wins" if card.win_rate else "never won"
    return f"It fills {value_in(of_agent(card), 'filled')} of the board on average, and {wins}."


def counted_line(cards: list[Scorecard]) -> str | None:
    if "counted_moves" not in columns(cards):
        return None
    return (
        "The score is the oracle's rolls divided by the rolls counted. Those are the mean of all episodes, in which "
        "one that was not finished counts as a stall."
    )


def causes_line(card: Scorecard) -> str | None:
    counts = [f"{cause} {count:,}" for cause, count in (card.causes or {}).items() if count]
    return f"Why episodes were lost: {', '.join(counts)}." if counts else None


def replies_line(card: Scorecard) -> str | None:
    return None if card.invalid_replies is None else f"Invalid replies: {card.invalid_replies:.1%} of all."


def reference_of(card: Scorecard) -> str | None:
    """The baseline whose meals the card sets beside the agent's."""
    return next((name for name in card.moves_per_food if name != "agent"), None)


def _pace_setter(card: Scorecard) -> str:
    return reference_of(card) or card.oracle["name"]


def pace_line(card: Scorecard) -> str | None:
    if card.pace is None:
        return None
    reference = quoted(_pace_setter(card))
    caveat = "" if card.win_rate >= MOSTLY_WINS else " The pace takes no account of lost episodes."
    return (
        f"Pace: {card.pace:.2f}. For the same meals, {reference} takes {card.pace:.0%} of this agent's moves.{caveat}"
    )


def regret_line(card: Scorecard) -> str | None:
    regret = card.regret
    if not regret:
        return None
    share = gave_up_share(regret)
    if share is None:
        return None
    words = Words.of(spec_of(card))
    move, moves = words.move, words.unit
    line = f"Optimal {moves}: {regret['optimal_share']:.1%}"
    if "stalled" in card.endings:
        line += f", where a {move} that a stall repeats counts once" if card.episodes else ", stalls included"
    line += "."
    if share or card.win_rate == 1:
        line += f" {moves.title()} that gave up a sure win: {100 * share:.3g}% ({regret['sure_wins_given_up']:,.6g})."
    elif "stalled" in card.endings:
        line += f" No single {move} gave up the win, but episodes ran out of {moves}."
    if card.episodes and regret["sure_wins_given_up"] > card.episodes - card.endings.get("win", 0):
        line += " That is more than the episodes lost, since luck can make a win sure again."
    if regret["mean_regret"] is not None:
        line += f" Mean regret of the {moves} that kept the win: {regret['mean_regret']:.3f} {moves}."
    return line


def q_error_line(card: Scorecard) -> str | None:
    error = card.q_error
    if error is None:
        return None
    line = f"Error against Q* at discount {error['discount']:g}, over {error['entries']:,} entries: "
    if error["max"] is None:
        line += "infinite, because the table has an infinite entry where Q* is finite."
    else:
        line += f"mean {error['mean']:.4g}, root mean square {error['rms']:.4g}, largest {error['max']:.4g}."
    return line + (f" Entries left out because Q* is infinite: {error['left_out']:,}." if error["left_out"] else "")


def other_blunders(card: Scorecard) -> list[Blunder]:
    """The worst blunders, but for those that are listed as the move at which a game was lost."""
    listed = [(each["position"], each["played"]) for each in card.turning_points]
    blunders = card.regret["blunders"] if card.regret else []
    return [each for each in blunders if (each["position"], each["played"]) not in listed]


def blunder_line(words: Words, blunder: Blunder) -> str:
    where = words.place(blunder["position"])
    if blunder["move"]:
        where = f"episode {blunder['game']}, {words.move} {blunder['move']}, {where}"
    return f"{where}: {words.verdict(dict(blunder))}"


def figures_table(agents: list[tuple[str, Scorecard]]) -> Table:
    """Each named card with its intervals, and then the baselines."""
    cards = [card for _, card in agents]
    keys, own = columns(cards), []
    for name, card in agents:
        figures = of_agent(card)
        own.append(Row([name, *(value_in(figures, key) for key in keys)], OWN))
        if card.episodes:
            own.append(Row(["  95% interval", *(interval_in(figures, key) for key in keys)], ASIDE))
    others = [Row([name, *(value_in(row, key) for key in keys)]) for name, row in baseline_rows(cards).items()]
    return Table(["", *keys.values()], [own, others])


def renderable(card: Scorecard) -> Group:
    words, table = Words.of(spec_of(card)), figures_table([(card.agent, card)])
    endings = ", ".join(f"{name} {n:,}" if card.episodes else f"{name} {n:.2%}" for name, n in card.endings.items())
    lines = [played_line([card]), *training_lines({card.agent: [card]}), oracle_line(card)]
    lines += filter(None, [counted_line([card]), f"Endings: {endings}."])
    lines += filter(
        None, [causes_line(card), replies_line(card), pace_line(card), regret_line(card), q_error_line(card)]
    )
    blunders = other_blunders(card)
    worst = [each for each in blunders if each["cost"] is None][:2] + [each for each in blunders if each["cost"]][:2]
    for heading, listed in ("Worst blunders:", worst), ("Where lost episodes went wrong:", card.turning_points[:2]):
        lines += [heading, *("  " + blunder_line(words, each) for each in listed)] if listed else []
    lines += ["What to try:", *("- " + sentence for sentence in card.advice)] if card.advice else []
    heading = ". ".join(filter(None, [title(card), filled_line(card)]))
    return Summary(heading, [table], lines, card.warnings, fault_lines(card)).for_terminal()


def as_text(card: Scorecard, html: bool = False) -> str:
    return printed(renderable(card), html)

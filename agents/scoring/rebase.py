"""Puts cards of the same games on one scale, when they were scored against different versions of an oracle."""

from dataclasses import replace

from snake_agents.scoring.card import Scorecard, has_oracle
from snake_agents.scoring.stored import LIFTED


def on_one_oracle(groups: dict[str, list[Scorecard]]) -> dict[str, list[Scorecard]]:
    """Cards of an older oracle are rebased on the newest whose moves are known, and get a warning that says so."""
    every_card = [card for cards in groups.values() for card in cards]
    for name, cards in groups.items():
        if len(every_card) > 1 and any(LIFTED in card.warnings for card in cards):
            raise ValueError(f"the card of {name} is not comparable. {LIFTED}")
    if unscored := [card for card in every_card if not has_oracle(card)]:
        return {name: [_by_food(card, unscored[0]) for card in cards] for name, cards in groups.items()}
    measured = [card for card in every_card if _oracle_moves(card)]
    if not measured:
        return groups
    newest = max(measured, key=lambda card: (*_age(card), card.oracle["name"] in card.baselines))
    return {name: [_rebased(card, newest) for card in cards] for name, cards in groups.items()}


def _age(card: Scorecard) -> tuple[int, bool]:
    """Greater is newer. A stored card may be against the planner's play of its own games, and not a reference mean."""
    return card.oracle["version"], card.oracle.get("is_level", False)


def _by_food(card: Scorecard, unscored: Scorecard) -> Scorecard:
    """Many maps that have an oracle had none in earlier releases."""
    if not has_oracle(card):
        return card
    note = f"Its score is left out, and food is compared, since the card of {unscored.agent} was made with no oracle."
    intervals = {**card.intervals, "score": None}
    return replace(card, score=None, intervals=intervals, oracle=unscored.oracle, warnings=[*card.warnings, note])


def _oracle_moves(card: Scorecard) -> float:
    """The oracle's mean over all its games, where `card.oracle` has only those that the agent won. 0 if unknown."""
    oracle = card.oracle
    if oracle.get("is_level"):
        return oracle["mean_moves"] or 0.0
    if row := card.baselines.get(oracle["name"]):
        return row["mean_moves"] or 0.0
    won_all_its_games = not oracle.get("as_far_as_agent") and not oracle.get("games_lost")
    if won_all_its_games and card.win_rate < 1 and oracle["name"] in card.moves_per_food:
        return sum(card.moves_per_food[oracle["name"]])
    return oracle["mean_moves"] or 0.0


def _rebased(card: Scorecard, newest: Scorecard) -> Scorecard:
    """The score is proportional to the oracle's moves, so the card's wins and moves need not be played again."""
    old, new = card.oracle["version"], newest.oracle["version"]
    old_moves, new_moves = card.oracle["mean_moves"], _oracle_moves(newest)
    if _age(card) >= _age(newest) or card.score is None or not old_moves or (old == new and not card.score):
        return card
    factor = new_moves / old_moves if card.score else 1.0
    interval = card.intervals.get("score")
    note = (
        f"Its score of {card.score:.3f} was against {card.oracle['name']} version {old}, and is rebased here on the "
        f"mean moves of version {new}. Any pace or learning curve is still against version {old}."
    )
    if old == new:
        note = f"Its score of {card.score:.3f} is rebased here on the planner's reference mean, as the others are."
    return replace(
        card,
        score=card.score * factor,
        intervals={**card.intervals, "score": interval and [end * factor for end in interval]},
        oracle={**newest.oracle, "mean_moves": new_moves},
        baselines=newest.baselines,
        warnings=[*card.warnings, note],
    )

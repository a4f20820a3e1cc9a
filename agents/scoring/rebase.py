"""Puts cards of the same games on one scale, when they were scored against different versions of an oracle."""

from dataclasses import replace

import numpy as np

from snake_agents.games.catalogue import spec_for
from snake_agents.games.oracle import score_of
from snake_agents.games.parts import Words
from snake_agents.playing.baselines import oracle_for
from snake_agents.scoring.card import Scorecard, has_oracle

ROUNDING = 1e-6


def on_one_oracle(groups: dict[str, list[Scorecard]]) -> dict[str, list[Scorecard]]:
    """Cards of an older oracle are rebased on the newest whose moves are known, and get a warning that says so."""
    groups = {name: [_with_limit_counted(card) for card in cards] for name, cards in groups.items()}
    if unscored := [card for cards in groups.values() for card in cards if not has_oracle(card)]:
        return {name: [_by_food(card, unscored[0]) for card in cards] for name, cards in groups.items()}
    measured = [card for cards in groups.values() for card in cards if _oracle_moves(card)]
    if not measured:
        return groups
    newest = max(measured, key=lambda card: (card.oracle["version"], card.oracle["name"] in card.baselines))
    return {name: [_rebased(card, newest) for card in cards] for name, cards in groups.items()}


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
    if old >= new or card.score is None or not old_moves:
        return card
    factor = new_moves / old_moves if card.score else 1.0
    interval = card.intervals.get("score")
    note = (
        f"Its score of {card.score:.3f} was against {card.oracle['name']} version {old}, and is rebased here on the "
        f"mean moves of version {new}. Any pace or learning curve is still against version {old}."
    )
    return replace(
        card,
        score=card.score * factor,
        intervals={**card.intervals, "score": interval and [end * factor for end in interval]},
        oracle={**newest.oracle, "mean_moves": new_moves},
        baselines=newest.baselines,
        warnings=[*card.warnings, note],
    )


def _with_limit_counted(card: Scorecard) -> Scorecard:
    """Cards of version 0.1.0 let a limit lift a score that is over all games. The right one follows from the wins."""
    if card.win_rate == 1 or card.score is None or card.mean_food is not None:
        return card
    spec, limits = spec_for(card.env_id, card.env_kwargs), card.step_limits
    limit = min(limits["patience"], limits["max_episode_steps"] or limits["patience"])
    if limit >= spec.plain.kwargs["patience"]:
        return card
    oracle = oracle_for(spec, [0])
    if oracle.unfinished is None:
        return card
    (cut_off,) = oracle.unfinished.moves(np.zeros_like(spec.sample.records))

    def score(win_rate: float) -> float:
        moves = win_rate * (card.mean_moves or limit) + (1 - win_rate) * cut_off
        return float(score_of(1, oracle.moves[0], moves))

    if card.score <= score(card.win_rate) * (1 + ROUNDING):
        return card
    wins = card.intervals.get("win_rate")
    note = (
        f"Its stored score of {card.score:.3f} was lifted by its limit on {Words.of(spec).unit}. Here each "
        "unfinished game counts as one that stalled at the usual patience, and the interval comes from that "
        "of the wins."
    )
    return replace(
        card,
        score=score(card.win_rate),
        intervals={**card.intervals, "score": wins and [score(end) for end in wins]},
        warnings=[*card.warnings, note],
    )

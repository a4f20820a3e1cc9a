"""The warnings on a scorecard: each names something that makes a figure mean less than it seems to."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from snake_agents.games.figures import Findings
from snake_agents.games.oracle import Oracle
from snake_agents.games.results import Results
from snake_agents.games.spec import GameSpec
from snake_agents.scoring.score import is_surely_above


def about_endings(spec: GameSpec, endings: Mapping[str, float]) -> Iterator[str]:
    usual = spec.plain.kwargs["patience"]
    if "cut off" in endings:
        yield (
            f"A step limit or a wrapper cut off {100 * endings['cut off'] / sum(endings.values()):.3g}% of the "
            "episodes, so the score may differ from that of whole episodes. The baselines have no such limit."
        )
    if spec.kwargs["patience"] < usual and endings.keys() & {"starved", "stalled"}:
        yield f"A patience of {spec.kwargs['patience']} ended episodes. The baselines have the usual {usual}."


def about_seeds(other_games: str | None) -> Iterator[str]:
    if other_games:
        yield "env did not start its episodes from the seeds given to reset(), so they are not those of other cards."


def about_oracle(spec: GameSpec, results: Results, oracle: Oracle, card: Findings) -> Iterator[str]:
    if why := spec.why_no_oracle():
        yield f"No player is known that is sure to win this game, so there is no score: {why}."
    yield from oracle.cautions(not results.won.all(), card["score"])
    if lost := card["oracle"].get("games_lost"):
        games = card["oracle"].get("games", len(results.moves))
        outcome = "The score compares moves only in the episodes that both won."
        if card["score"] is None:
            outcome = "It lost every episode that the agent won, so there is no score."
        yield f"The oracle lost {lost:,} of the {games:,} episodes: no sure win is known here. {outcome}"
    if oracle.expert.exact and is_surely_above(results, oracle):
        yield (
            "The score is above the exact oracle's, with 99.9% confidence. Check that the agent cannot see the food "
            "or dice to come, as it can by replaying the episode's seed. In Snake, taking risks can also do it."
        )


def about_curve(curve: Sequence[Any]) -> Iterator[str]:
    """A score of 0 is the same against any oracle."""
    for before, after in pairwise(point for point in curve if point["score"]):
        old, new = before["oracle_version"], after["oracle_version"]
        if old != new:
            yield (
                f"The learning curve is scored against version {old} of the oracle up to step "
                f"{before['steps']:,}, and then against version {new}. Across that step, compare "
                "wins and moves, not scores."
            )

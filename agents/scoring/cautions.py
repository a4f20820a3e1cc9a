"""The warnings on a scorecard: each names something that makes a figure mean less than it seems to."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from snake_agents.oracles.oracle import NOBODY, Oracle
from snake_agents.oracles.replay import Results
from snake_agents.oracles.score import is_surely_above
from snake_agents.scoring.actors import is_model
from snake_agents.spec import GameSpec
from snake_agents.support.figures import oracle_version
from snake_env.core import stream_of


def about_endings(spec: GameSpec, endings: dict[str, float]) -> Iterator[str]:
    usual = spec.plain.kwargs["patience"]
    if "cut off" in endings:
        yield (
            f"A step limit or a wrapper cut off {100 * endings['cut off'] / sum(endings.values()):.3g}% of the games, "
            "so the score may differ from that of whole games. The baselines have no such limit."
        )
    if spec.kwargs["patience"] < usual and endings.keys() & {"starved", "stalled"}:
        yield f"A patience of {spec.kwargs['patience']} ended games. The baselines have the usual {usual}."


def about_unfinished(oracle: Oracle, are_any: bool, score: float | None) -> Iterator[str]:
    if oracle.unfinished and are_any:
        rolls = oracle.unfinished.patience
        yield f"Each unfinished game counts as at least {rolls:,} rolls, as one that stalled at the usual patience."
        if score == 0:
            yield (
                "The score is 0 because an unfinished game counts as endless: it stalled, or might have gone on to "
                "stall, on a square from which no player is sure to finish."
            )


def about_seeds(seeds: Sequence[int], streams: Sequence[int]) -> Iterator[str]:
    distinct = len(set(streams))
    if distinct < len(streams):
        yield (
            f"The {len(streams):,} games repeat: only {distinct:,} started differently, as when a wrapper fixes the "
            "seed of reset(). The figures hold for those alone, and the intervals are too narrow."
        )
    elif any(stream_of(seed) != stream for seed, stream in zip(seeds, streams, strict=True)):
        yield "env did not start its games from the seeds given to reset(), so they are not the games of other cards."


def about_oracle(spec: GameSpec, results: Results, oracle: Oracle, card: dict[str, Any]) -> Iterator[str]:
    if oracle.expert == NOBODY:
        yield f"No sure oracle is known for this game, so there is no score and no pace: {spec.plain.why_no_expert()}."
    yield from about_unfinished(oracle, not results.won.all(), card["score"])
    if lost := card["oracle"].get("games_lost"):
        games = oracle.played or len(results.moves)
        outcome = "The score compares moves only in the games that both won."
        if card["score"] is None:
            outcome = "It lost every game that the agent won, so there is no score."
        yield f"The oracle lost {lost:,} of the {games:,} games: no sure win is known here. {outcome}"
    if oracle.expert.exact and is_surely_above(results, oracle):
        yield (
            "The score is above the exact oracle's, with 99.9% confidence. Check that the agent cannot see the food "
            "or dice to come, as it can by replaying the game's seed. In Snake, taking risks can also do it."
        )


def about_curve(curve: Sequence[Any]) -> Iterator[str]:
    """A score of 0 is the same against any oracle."""
    for before, after in pairwise(point for point in curve if point["score"]):
        if oracle_version(before) != oracle_version(after):
            yield (
                f"The learning curve is scored against version {oracle_version(before)} of the oracle up to step "
                f"{before['steps']:,}, and then against version {oracle_version(after)}. Across that step, compare "
                "wins and moves, not scores."
            )


def about_agent(agent: Any, wrappers: list[str]) -> Iterator[str]:
    normalised = is_model(agent) and getattr(agent, "_vec_normalize_env", None)
    if normalised and normalised.norm_obs and "VecNormalize" not in wrappers:
        yield "The model was trained under VecNormalize, but was scored without it."

"""The one way to a scorecard: episodes, then their analysis, then the card. A table needs no episodes."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from snake_agents.games.analysis import AgentFacts, Analysis
from snake_agents.games.figures import CurvePoint, Findings
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Tables
from snake_agents.games.workload import Workload
from snake_agents.playing.recording import record_episodes
from snake_agents.playing.seeds import game_seeds, other_games
from snake_agents.policies.kinds import Policy
from snake_agents.runs.run import Run
from snake_agents.scoring import cautions
from snake_agents.scoring.analysis import analyse
from snake_agents.scoring.card import Scorecard
from snake_agents.support.progress import progress_bars
from snake_agents.support.versions import versions
from snake_env.core import items, one_of, real

MOST_ADVICE = 3


class Terms(NamedTuple):
    """How an agent is to be scored. `evaluate` describes each."""

    episodes: int | None = None
    seed: int = 0
    deterministic: bool = True
    baselines: Iterable[str] | None = None
    discount: float | None = None
    curve: list[CurvePoint] | None = None
    progress: bool | None = None


class Source(NamedTuple):
    """What a card says of where its episodes came from. `Scorecard` describes each."""

    agent: str
    warnings: list[str]
    episodes: int | None = None
    seed: int | None = None
    other_games: str | None = None
    wrappers: Sequence[str] = ()
    step_limit: int | None = None
    masks: bool | None = None
    deterministic: bool = True
    network: str | None = None
    trained_on: str | None = None
    curve: Sequence[CurvePoint] = ()
    invalid_replies: float | None = None


def card_of(policy: Policy, terms: Terms) -> Scorecard:
    """In the environment that `policy` has entered."""
    environment, spec = policy.environment, policy.environment.spec
    spec.check_scorable()
    rows = checked_rows(spec, terms.baselines)
    trained_on, own_curve = _about_training(policy.run, spec)
    source = Source(
        agent=policy.name,
        warnings=[],
        wrappers=environment.wrappers,
        step_limit=environment.step_limit,
        deterministic=terms.deterministic,
        network=policy.network,
        trained_on=trained_on,
        curve=own_curve if terms.curve is None else terms.curve,
    )
    if policy.is_table:
        discount = 1.0 if terms.discount is None else real("discount", terms.discount, 0, 1)
        found, warnings = Tables.of(spec).scorer(discount)(policy.agent, environment.step_limit)
        shown = {name: row for name, row in found["baselines"].items() if rows is None or name in rows}
        return scorecard(spec, {**found, "baselines": shown}, source._replace(warnings=warnings, masks=False))
    if terms.discount is not None:
        raise ValueError("discount is for a Q table's error against Q*, and this agent is not a table")

    interface = (policy.run or environment).spec.own_interface
    if policy.run is None and not environment.shows_own_observations:
        interface.pop("observation", None)
    with progress_bars(terms.progress) as bar, Workload.of(spec).getting_ready():
        played = record_episodes(policy, terms.seed, terms.episodes, terms.deterministic, bar)
        found, warnings = analyse(spec, played.episodes, rows, bar, environment.step_limit, interface.get("actions"))
    others = other_games(played.episodes, game_seeds(terms.seed, len(played.episodes)))
    source = source._replace(
        warnings=[*warnings, *played.warnings, *cautions.about_seeds(others)],
        episodes=len(played.episodes),
        seed=int(terms.seed),
        other_games=others,
        masks=played.masks,
        invalid_replies=played.invalid_replies,
    )
    could_sample = policy.can_sample and terms.deterministic
    facts = AgentFacts(
        origin=played.origin,
        interface=interface,
        may_see_observation=environment.keeps_observation_size,
        was_trained_elsewhere=trained_on is not None,
        could_sample=could_sample,
        has_masks=played.masks,
        episodes=played.episodes,
    )
    return scorecard(spec, found, source, Analysis.of(spec).advice(found, facts))


def scorecard(spec: GameSpec, found: Findings, source: Source, advice: Iterable[str] = ()) -> Scorecard:
    return Scorecard(
        **found,
        agent=source.agent,
        trained_on=source.trained_on,
        network=source.network,
        env_id=spec.env_id,
        env_kwargs=json.loads(json.dumps(spec.kwargs)),  # So that the card equals itself once it is saved.
        episodes=source.episodes,
        seed=source.seed,
        other_games=source.other_games,
        warnings=[
            *cautions.about_endings(spec, found["endings"]),
            *source.warnings,
            *cautions.about_curve(source.curve),
        ],
        versions=versions(),
        wrappers=list(source.wrappers),
        step_limits={"max_episode_steps": source.step_limit, "patience": spec.kwargs["patience"]},
        masks=source.masks,
        deterministic=source.deterministic,
        invalid_replies=source.invalid_replies,
        advice=list(islice(advice, MOST_ADVICE)),
        learning_curve=list(source.curve),
    )


def checked_rows(spec: GameSpec, baselines: Iterable[str] | None) -> list[str] | None:
    if baselines is None:
        return None
    names = [baselines] if isinstance(baselines, str) else items("baselines", baselines)
    return [one_of(f"a baseline of {spec.describe()}", name, spec.rows()) for name in names]


def _about_training(run: Run | None, played: GameSpec) -> tuple[str | None, list[CurvePoint]]:
    """What else it was trained on, and its curve. That was taken on its own game, and says nothing of another."""
    if run is None:
        return None, []
    is_played = [game.identity() | {"patience": None} == played.identity() | {"patience": None} for game in run.games()]
    return None if all(is_played) else run.trained_on, run.curve if is_played[0] else []

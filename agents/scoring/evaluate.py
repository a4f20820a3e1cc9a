"""`evaluate`: plays an agent, and sets it beside the oracle and the baselines on the same episodes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import TypeAdapter

from snake_agents.games.analysis import AgentFacts, Analysis
from snake_agents.games.environment import Environment
from snake_agents.games.figures import CurvePoint
from snake_agents.games.part import Fields
from snake_agents.games.spec import GameSpec
from snake_agents.games.tables import Tables, TableScorer
from snake_agents.games.workload import Workload
from snake_agents.playing.conversations import is_in_words, record_conversations
from snake_agents.playing.recording import record_episodes
from snake_agents.playing.seeds import game_seeds, other_games
from snake_agents.policies.kinds import Policy
from snake_agents.policies.loading import actor_for
from snake_agents.scoring import cautions
from snake_agents.scoring.analysis import analyse
from snake_agents.scoring.card import Scorecard
from snake_agents.support.formats import explained
from snake_agents.support.progress import progress_bars
from snake_agents.support.versions import versions
from snake_env.core import Recording, brief, flag, items, one_of, real

MOST_ADVICE = 3
USUAL_EPISODES, EPISODES_IN_WORDS = 1000, 10


def evaluate(
    agent: Any,
    env: Any,
    episodes: int | None = None,
    seed: int = 0,
    *,
    deterministic: bool = True,
    progress: bool | None = None,
    batched: bool = False,
    baselines: Iterable[str] | None = None,
    discount: float | None = None,
    curve: Sequence[Mapping[str, Any]] | None = None,
) -> Scorecard:
    """Score `agent` against the oracle of `env`.

    Args:
        agent: Anything that `load` takes or returns, an SB3 model, a function from one observation
            to an action, or a policy table or Q table, which is scored exactly. In a `TextEnv`, a function from a
            prompt to a reply.
        env: An Env, a VectorEnv or an SB3 VecEnv, with any wrappers that the agent needs. Where the game has luck,
            one that makes episodes repeat, as by fixing the seed, is refused.
        episodes: How many to play: 1,000 unless given, or 10 in a `TextEnv`. There, an error or Ctrl-C gives the card
            of the episodes before the first unfinished one, with a warning. If there are none, it is raised.
        seed: Which episodes. The same seed gives every agent the same ones.
        deterministic: False lets a model sample its actions.
        progress: True shows progress bars at once, and False never. Otherwise a terminal or a notebook shows them
            after two seconds.
        batched: True gives a function a row for each episode, for which it returns a NumPy, PyTorch or JAX array of
            actions. Those of finished episodes do not count. A single `env` is replaced by a vector
            environment of up to 1,024, so the function must not read it. One with your own wrappers is played a
            row at a time.
            A vector environment is played as it is: pass one to use wrappers at full speed, or to read its masks.
            In a `TextEnv` it gets a list of up to 64 prompts, and returns a list of replies.
        baselines: The names of the rows to show, in place of the usual ones. [] shows none. The oracle still plays
            what the score and the pace need.
        discount: For a Q table: the discount of the Q* that its error is against, or else 1. The score stays.
        curve: The `curve` of the `OracleCallback` that watched this agent's training, for the card to carry.

    Returns:
        A `Scorecard`. If no right one can be given, ValueError says why.
    """
    environment = Environment(env)
    usual_episodes = EPISODES_IN_WORDS if is_in_words(environment) else USUAL_EPISODES
    seeds = game_seeds(seed, usual_episodes if episodes is None else episodes)
    spec = environment.spec
    spec.check_scorable()
    rows = None if baselines is None else checked_rows(spec, baselines)
    deterministic = flag("deterministic", deterministic)
    given_curve: Fields = {} if curve is None else {"learning_curve": _checked_curve(curve)}
    with progress_bars(progress) as bar:
        policy = actor_for(agent, environment, flag("batched", batched))
        if policy.is_table:
            discount = 1.0 if discount is None else real("discount", discount, 0, 1)
            card = table_card(policy.agent, environment, Tables.of(spec).scorer(discount), rows, deterministic)
            return replace(card, **given_curve)
        if discount is not None:
            raise ValueError("discount is for a Q table's error against Q*, and this agent is not a table")
        with Workload.of(spec).getting_ready():
            recordings, about_play = _play(policy, environment, seeds, deterministic, bar("agent", len(seeds)))
            actions = {key: value for key, value in (policy.run or environment).spec.kwargs.items() if key == "actions"}
            found = analyse(spec, recordings, rows, bar, environment.step_limit, actions)

        found["other_games"] = other_games(recordings, seeds[: len(recordings)])
        found["warnings"] += [*about_play.pop("warnings"), *cautions.about_seeds(found["other_games"])]
        found |= about_play | _protocol(environment, deterministic) | _about_training(policy, spec) | given_curve
        found |= {"agent": policy.name, "network": policy.network, "episodes": len(recordings), "seed": int(seed)}
        if not policy.is_baseline and not is_in_words(environment):  # The advice is on training in the game itself.
            facts = _facts_about(policy, environment, recordings, found)
            found["advice"] = list(islice(Analysis.of(spec).advice(found, facts), MOST_ADVICE))
    return _card(spec, found)


def _play(
    policy: Policy, environment: Environment, seeds: list[int], deterministic: bool, tick: Callable[..., None]
) -> tuple[list[Recording], Fields]:
    """The recordings, and what the card says of how they were played."""
    if is_in_words(environment):
        recordings, invalid_share, warnings = record_conversations(policy, seeds, tick)
        return recordings, {"masks": None, "invalid_replies": invalid_share, "warnings": warnings}
    recordings, masks = record_episodes(policy, environment, seeds, deterministic, tick)
    return recordings, {"masks": masks, "warnings": list(policy.cautions())}


def _checked_curve(curve: Any) -> list[CurvePoint]:
    if not isinstance(curve, Sequence):
        raise TypeError(f"curve is a list of points, as in curve=callback.curve, not {brief(curve)}")
    with explained("curve"):
        return TypeAdapter(list[CurvePoint]).validate_python(curve)


def _facts_about(policy: Policy, environment: Environment, recordings: list[Recording], card: Fields) -> AgentFacts:
    interface = (policy.run or environment).spec.own_interface
    if policy.run is None and not environment.shows_own_observations:
        interface.pop("observation", None)
    return AgentFacts(policy.origin, interface, bool(card.get("trained_on")), policy.can_sample, recordings)


def table_card(
    table: Any, environment: Environment, scorer: TableScorer, rows: list[str] | None, deterministic: bool = True
) -> Scorecard:
    found = scorer(table, environment.step_limit)
    found["baselines"] = {name: row for name, row in found["baselines"].items() if rows is None or name in rows}
    found |= {"agent": "table", "episodes": None, "seed": None, "masks": False}
    return _card(environment.spec, {**_protocol(environment, deterministic), **found})


def _protocol(environment: Environment, deterministic: bool) -> dict[str, Any]:
    spec = environment.spec
    return {
        "env_id": spec.env_id,
        "env_kwargs": spec.kwargs,
        "versions": versions(),
        "wrappers": environment.wrappers,
        "step_limits": {"max_episode_steps": environment.step_limit, "patience": spec.kwargs["patience"]},
        "deterministic": deterministic,
    }


def _card(spec: GameSpec, found: dict[str, Any]) -> Scorecard:
    warnings = [
        *cautions.about_endings(spec, found["endings"]),
        *found["warnings"],
        *cautions.about_curve(found.get("learning_curve", [])),
    ]
    return Scorecard.from_dict({**found, "warnings": warnings})


def checked_rows(spec: GameSpec, baselines: Iterable[str]) -> list[str]:
    names = [baselines] if isinstance(baselines, str) else items("baselines", baselines)
    return [one_of(f"a baseline of {spec.describe()}", name, spec.rows()) for name in names]


def _about_training(policy: Policy, played: GameSpec) -> dict[str, Any]:
    """A run's curve was taken on its own game, and says nothing of another."""
    run = policy.run
    if run is None:
        return {}
    is_played = [_but_for_patience(game) == _but_for_patience(played) for game in run.games()]
    return {
        "trained_on": None if all(is_played) else run.trained_on,
        "learning_curve": run.curve if is_played[0] else [],
    }


def _but_for_patience(spec: GameSpec) -> dict[str, Any]:
    return {**spec.identity(), "patience": None}

"""Turns the names on a command line into agents, each with the environment that it plays in."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import gymnasium as gym

from snake_agents.cli.options import env_kwargs
from snake_agents.cli.unused import refuse_given, warn_of_idle_arguments
from snake_agents.games import catalogue
from snake_agents.games.environment import Environment
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.replay import EPISODES_AT_ONCE
from snake_agents.policies.checkpoints import is_checkpoint_file
from snake_agents.policies.fitting import Misfit
from snake_agents.policies.kinds import Policy
from snake_agents.policies.loading import actor_in_code, actor_named
from snake_agents.policies.models import SB3_FILES, is_model_file
from snake_agents.policies.user_code import is_code
from snake_agents.scoring.comparison import check_same_protocol
from snake_env.core import blaming, needs


def entrants(
    names: list[str], game: str | None, normalize: Sequence[str], options: dict[str, Any], games: int
) -> dict[str, Policy]:
    """Each has entered its environment before any plays. Baselines play the game of the agents beside them."""
    trust, own = options["trust"], [name for name in names if is_code(name) or is_model_file(name)]
    policies = {name: actor_in_code(name) if is_code(name) else _named(name, options) for name in names}
    if not own:
        refuse_given(["trust"], "none of these agents has code of its own")
    if not any(map(is_checkpoint_file, names)):
        refuse_given(["activation"], "none of these agents is a PyTorch checkpoint")
    specs = {name: _spec_of(name, policy, game, options) for name, policy in policies.items() if not policy.is_baseline}
    check_same_protocol([(name, spec.identity()) for name, spec in specs.items()])
    files = _files_given_to({name: policies[name] for name in own}, normalize)
    for name, policy in policies.items():
        spec = specs.get(name) or _spec_of_baselines(list(specs.values()), game, options)
        environment = Environment(spec.make())
        try:
            policy.check_fits(environment)
        except Misfit as misfit:
            raise ValueError(f"{name}: {misfit.explained('--env {}={}', ' ', '--game {}')}") from None
        if name in files:
            environment = Environment(_under_statistics(files[name], policy, spec, games, trust))
        with blaming(name) if name in own else nullcontext():  # Ours name themselves.
            policy.enter(environment)
    observed = [policy.environment.spec for policy in policies.values() if policy.sees_observation]
    warn_of_idle_arguments(options, observed)
    return policies


def plain_spec(game: str, options: dict[str, Any]) -> GameSpec:
    """The game that the options describe, as baselines and people play it."""
    return catalogue.spec_for(game, {**catalogue.spec_class(game).plain_interface, **env_kwargs(game, options)})


def _named(name: str, options: dict[str, Any]) -> Policy:
    """Where the name is that of a game, a folder of tables or some other file, the error says so."""
    path = Path(name)
    if name and not (path / "run.json").exists() and any(path.glob("*.npy")):
        raise ValueError(f"{name} is not a run folder; to score its tables, use evaluate {path / '*.npy'} --game GAME")
    try:
        return actor_named(name, options["trust"], options["activation"])
    except ValueError as error:
        if path.is_dir() or is_model_file(name) or is_checkpoint_file(name):
            raise
        if Path(f"{name}.zip").is_file():
            raise ValueError(f"there is no {name}; for the model, write {name}.zip") from None
        if name in catalogue.GAMES:
            raise ValueError(f"{name} is a game, not an agent; name both, as in: random --game {name}") from None
        if path.suffix == ".py":
            raise ValueError(f"name the agent in that file too, as in {name}:policy") from None
        if path.is_file():
            kinds = "a .zip of Stable-Baselines3, a .pth or .pt of PyTorch, or FILE.py:NAME"
            raise ValueError(f"{error}. Your own agent is {kinds}") from None
        raise


def _spec_of_baselines(others: list[GameSpec], game: str | None, options: dict[str, Any]) -> GameSpec:
    if game is not None and game not in catalogue.GAMES:
        return _spec_named(game, options)
    if others:
        first = others[0]
        given = {key: value for key, value in env_kwargs(first.name, options).items() if key in first.interface}
        return type(first)({**first.rules, **first.plain_interface, **given})
    first_that_fits = (catalogue.games_taking("board") if options["board"] else list(catalogue.GAMES))[0]
    return plain_spec(game or first_that_fits, options)


def _spec_named(game: str, options: dict[str, Any]) -> GameSpec:
    """What `gym.make` gives for this game and these options."""
    return catalogue.spec_for(game, env_kwargs(game, options))


def _spec_of(name: str, policy: Policy, game: str | None, options: dict[str, Any]) -> GameSpec:
    """The game that a run was trained on, changed as the options say. An id names the whole game, size included."""
    if policy.run is None:
        if game is None:
            example = policy.likely_game or "Snake-6x6-v1"
            raise ValueError(f"{name} does not say what it was trained on: give --game, as in --game {example}")
        return _spec_named(game, options)
    trained_on = policy.run.spec
    training = Training.of(trained_on)
    kin = (trained_on.name, *training.kin)
    if game is None:
        walled = [each for each in catalogue.games_taking("walls") if each in kin]
        game = walled[0] if options["walls"] and walled else trained_on.name
    if catalogue.spec_class(game).name not in kin:
        raise ValueError(f"{name} was made for {trained_on.name}, not {game}")
    if game not in catalogue.GAMES:
        return _spec_named(game, options)
    kwargs = env_kwargs(game, options)
    if game == trained_on.name:
        game, kwargs = trained_on.env_id, training.rules_with(kwargs)
    rules = {key: value for key, value in kwargs.items() if key not in trained_on.interface}
    training.check_fits(name, catalogue.spec_for(game, rules))
    return catalogue.spec_for(game, {**trained_on.own_interface, **kwargs})


def _files_given_to(own: dict[str, Policy], files: Sequence[str]) -> dict[str, str]:
    """Of several agents, the models that were trained under VecNormalize take a file: all, or all that lack one."""
    if not files:
        return {}
    takers = list(own)
    if len(own) > 1:
        takers = [name for name in own if own[name].saw_normalised_observations]
    if not takers:
        raise ValueError("--normalize is for your own model that was trained under VecNormalize, and there is none")
    if len(files) != len(takers):
        takers = [name for name in takers if not own[name].brings_statistics()] or takers
    if len(files) != len(takers):
        raise ValueError(f"give --normalize once for each of these, in order: {', '.join(takers)}")
    return dict(zip(takers, files, strict=True))


def _under_statistics(file: str, policy: Policy, spec: GameSpec, games: int, trust: bool) -> Any:
    """A batch of the game under the `VecNormalize` that --normalize names."""
    statistics = needs(SB3_FILES, "train").load_statistics(file, trust)
    shape, shown = statistics.observation_space.shape, spec.sample.observation_space.shape
    with blaming(file):
        if not statistics.norm_obs and getattr(policy.agent, "_last_original_obs", None) is None:
            raise ValueError("it scales no observations, and the agent was not trained under it; leave out --normalize")
        if shape != shown:
            raise ValueError(f"the statistics are for observations of the shape {shape}, but the game shows {shown}")
        batch = needs("snake_agents.training.vec_env", "train").BatchVecEnv
        statistics.set_venv(batch(gym.spec(spec.env_id), min(games, EPISODES_AT_ONCE), **spec.kwargs))
    return statistics

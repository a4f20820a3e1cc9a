"""Turns the names on a command line into agents, each with the environment that it plays in."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym

from snake_agents.cli.options import env_kwargs
from snake_agents.games import catalogue
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.playing.actors import checked_scaling, is_model
from snake_agents.playing.environment import Environment
from snake_agents.playing.fitting import Misfit, check_fits
from snake_agents.playing.loading import Source, statistics_left_for
from snake_agents.playing.model_files import is_model_file, load_model, load_statistics, statistics_beside
from snake_agents.playing.normalising import NormalisedModel, saw_normalised_observations
from snake_agents.playing.own import is_own, load_own
from snake_agents.playing.replay import GAMES_AT_ONCE
from snake_agents.scoring.comparison import check_same_protocol
from snake_env.core import blaming, needs


class Entrant(NamedTuple):
    agent: Any
    env: Any


def entrants(
    names: list[str], game: str | None, normalize: Sequence[str], options: dict[str, Any], games: int
) -> dict[str, Entrant]:
    """All are loaded and checked before any plays. Baselines play the game of the agents that they stand beside."""
    trust = options["trust"]
    own_names = [name for name in names if is_own(name)]
    sources = {name: _source_of(name) for name in names if name not in own_names}
    specs = {name: _spec_of_run(source, game, options) for name, source in sources.items() if source.run}
    specs |= {name: _spec_of_own(name, game, options) for name in own_names}
    check_same_protocol([(name, spec.identity()) for name, spec in specs.items()])

    own = {name: _own_agent(name, specs[name], trust) for name in own_names}
    files, found = _files_given_to(own, normalize), {}
    for name, agent in own.items():
        statistics = _statistics_of(name, agent, files.get(name), trust)
        with blaming(files.get(name, name)):
            env = _env_of_own(specs[name], statistics, games)
        with blaming(name):
            checked_scaling(agent, Environment(env))
        found[name] = Entrant(agent, env)
    for name, source in sources.items():
        env = (specs.get(name) or _spec_of_baselines(list(specs.values()), game, options)).make()
        found[name] = Entrant(source.bound_to(Environment(env)), env)
    return {name: found[name] for name in names}


def plain_spec(game: str, options: dict[str, Any]) -> GameSpec:
    """The game that the options describe, as baselines and people play it."""
    kind = catalogue.spec_class(game)
    return kind({**kind.plain_interface, **catalogue.rules_named_by(game), **env_kwargs(game, **options)})


def _source_of(name: str) -> Source:
    """Where the name is that of a game, a folder of tables or some other file, the error says so."""
    path = Path(name)
    if name and not (path / "run.json").exists() and any(path.glob("*.npy")):
        raise ValueError(f"{name} is not a run folder; to score its tables, use evaluate {path / '*.npy'} --game GAME")
    try:
        return Source(name)
    except ValueError as error:
        if path.is_dir():
            raise
        if Path(f"{name}.zip").is_file():
            raise ValueError(f"there is no {name}; for the model, write {name}.zip") from None
        if name in catalogue.GAMES:
            raise ValueError(f"{name} is a game, not an agent; name both, as in: random --game {name}") from None
        if path.suffix == ".py":
            raise ValueError(f"name the agent in that file too, as in {name}:policy") from None
        if path.is_file():
            raise ValueError(f"{error}. Your own agent is a .zip of Stable-Baselines3, or FILE.py:NAME") from None
        raise


def _spec_of_baselines(others: list[GameSpec], game: str | None, options: dict[str, Any]) -> GameSpec:
    if game is not None and game not in catalogue.GAMES:
        return _spec_named(game, options)
    if others:
        return type(others[0])({**others[0].rules, **others[0].plain_interface})
    first_that_fits = (catalogue.games_taking("board") if options["board"] else list(catalogue.GAMES))[0]
    return plain_spec(game or first_that_fits, options)


def _spec_named(env_id: str, options: dict[str, Any]) -> GameSpec:
    """What `gym.make` gives for this id and these options."""
    return catalogue.spec_for(env_id, env_kwargs(env_id, **options))


def _spec_of_run(source: Source, game: str | None, options: dict[str, Any]) -> GameSpec:
    """The game that a run was trained on, changed as the options say. An id names the whole game, size included."""
    assert source.run is not None
    trained_on = source.run.spec
    training = Training.of(trained_on)
    kin = (trained_on.name, *training.kin)
    if game is None:
        walled = [name for name in catalogue.games_taking("walls") if name in kin]
        game = walled[0] if options["walls"] and walled else trained_on.name
    if catalogue.spec_class(game).name not in kin:
        raise ValueError(f"{source.name} was made for {trained_on.name}, not {game}")
    if game not in catalogue.GAMES:
        return _spec_named(game, options)
    kwargs = env_kwargs(game, **options)
    if game == trained_on.name:
        game, kwargs = trained_on.env_id, training.rules_with(kwargs)
    rules = {key: value for key, value in kwargs.items() if key not in trained_on.interface}
    training.check_fits(source.name, catalogue.spec_for(game, rules))
    return catalogue.spec_for(game, {**trained_on.own_interface, **kwargs})


def _spec_of_own(name: str, game: str | None, options: dict[str, Any]) -> GameSpec:
    if game is None:
        raise ValueError(f"{name} does not say what it was trained on: give --game, as in --game Snake-6x6-v1")
    return _spec_named(catalogue.newest_id(game), options)


def _own_agent(name: str, spec: GameSpec, trust: bool) -> Any:
    agent = load_model(name, trust) if is_model_file(name) else load_own(name)
    if isinstance(agent, type):
        raise ValueError(f"{name} is a class; make an instance of it in that file, and give the instance's name")
    if is_model(agent):
        with _in_the_shells_words(name):
            check_fits(agent.model if isinstance(agent, NormalisedModel) else agent, Environment(spec.make()))
    return agent


@contextmanager
def _in_the_shells_words(name: str) -> Iterator[None]:
    def spelt(changes: dict[str, Any]) -> str:
        return " ".join(f"--env {key}={value}" for key, value in changes.items())

    try:
        yield
    except Misfit as misfit:
        raise ValueError(f"{name}: {misfit.explained(spelt, '--game {}')}") from None


def _files_given_to(own: dict[str, Any], files: Sequence[str]) -> dict[str, str]:
    """Of several agents, the models that were trained under VecNormalize take a file: all, or all that lack one."""
    if not files:
        return {}
    takers = list(own)
    if len(own) > 1:
        takers = [name for name in own if saw_normalised_observations(own[name])]
    if not takers:
        raise ValueError("--normalize is for your own model that was trained under VecNormalize, and there is none")
    if len(files) != len(takers):
        takers = [name for name in takers if not _brings_statistics(name, own[name])] or takers
    if len(files) != len(takers):
        raise ValueError(f"give --normalize once for each of these, in order: {', '.join(takers)}")
    return dict(zip(takers, files, strict=True))


def _brings_statistics(name: str, model: Any) -> bool:
    if is_model_file(name):
        return statistics_beside(name) is not None
    return getattr(model, "_vec_normalize_env", None) is not None


def _statistics_of(name: str, agent: Any, file: str | None, trust: bool) -> Any:
    if file is None:
        return statistics_left_for(name, agent, trust) if is_model_file(name) else None
    statistics = load_statistics(file, trust)
    if not statistics.norm_obs and getattr(agent, "_last_original_obs", None) is None:
        raise ValueError(f"{file} scales no observations, and {name} was not trained under it; leave out --normalize")
    return statistics


def _env_of_own(spec: GameSpec, statistics: Any, games: int) -> Any:
    if statistics is None:
        return spec.make()
    shape, shown = statistics.observation_space.shape, spec.sample.observation_space.shape
    if shape != shown:
        raise ValueError(f"the statistics are for observations of the shape {shape}, but the game shows {shown}")
    batch = needs("snake_agents.training.vec_env", "train").BatchVecEnv
    statistics.set_venv(batch(gym.spec(spec.env_id), min(games, GAMES_AT_ONCE), **spec.kwargs))
    return statistics

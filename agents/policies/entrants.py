"""Several named agents, each in the environment that it must play in for their cards to be comparable."""

from collections.abc import Callable, Collection, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import gymnasium as gym

from snake_agents.games import catalogue
from snake_agents.games.analysis import Provenance
from snake_agents.games.environment import Environment
from snake_agents.games.spec import GameSpec, check_same_protocol
from snake_agents.games.training import Training
from snake_agents.policies.fitting import Misfit
from snake_agents.policies.kinds import Policy
from snake_agents.policies.models import SB3_FILES
from snake_env.core import blaming, needs


class GameChoice(NamedTuple):
    """What the user said of the game. A run knows its own, so its name may be left out."""

    game: str | None
    kwargs_for: Callable[[str], dict[str, Any]]
    """The arguments that were given, for a game of this name."""
    files: Collection[str]
    """Which of "walls" and "board" were given."""

    def spec(self, game: str) -> GameSpec:
        """What `gym.make` gives."""
        return catalogue.spec_for(game, self.kwargs_for(game))

    def plain_spec(self, game: str) -> GameSpec:
        """As baselines and people play it."""
        return catalogue.spec_for(game, {**catalogue.spec_class(game).plain_interface, **self.kwargs_for(game)})


def enter_all(
    policies: dict[str, Policy], choice: GameChoice, statistics: Sequence[str], trust: bool, slots: int
) -> None:
    """Each is refused before any plays. `statistics` are files of VecNormalize, and get a batch of so many slots."""
    learners = {name: policy for name, policy in policies.items() if policy.origin is not Provenance.BASELINE}
    specs = {name: _spec_of(name, policy, choice) for name, policy in learners.items()}
    check_same_protocol([(name, spec.identity()) for name, spec in specs.items()])
    files = _files_given_to({name: policy for name, policy in policies.items() if policy.may_run_code}, statistics)
    for name, policy in policies.items():
        spec = specs.get(name) or _spec_of_baselines(list(specs.values()), choice)
        env = _under_statistics(files[name], policy, spec, slots, trust) if name in files else spec.make()
        is_built_in = policy.run is not None or name not in learners  # Those name themselves.
        with nullcontext() if is_built_in else blaming(name):
            try:
                policy.enter(Environment(env))
            except Misfit as misfit:
                raise ValueError(misfit.explained("--env {}={}", " ", "--game {}")) from None


def _spec_of_baselines(others: list[GameSpec], choice: GameChoice) -> GameSpec:
    """They play the game of the agents beside them."""
    if choice.game is not None and choice.game not in catalogue.GAMES:
        return choice.spec(choice.game)
    if others:
        first = others[0]
        given = {key: value for key, value in choice.kwargs_for(first.name).items() if key in first.interface}
        return type(first)({**first.rules, **first.plain_interface, **given})
    first_that_fits = (catalogue.games_taking("board") if "board" in choice.files else list(catalogue.GAMES))[0]
    return choice.plain_spec(choice.game or first_that_fits)


def _spec_of(name: str, policy: Policy, choice: GameChoice) -> GameSpec:
    """The game that a run was trained on, changed as the user says. An id names the whole game, size included."""
    game = choice.game
    if policy.run is None:
        if game is None:
            example = policy.likely_game or "Snake-6x6-v1"
            raise ValueError(f"{name} does not say what it was trained on: give --game, as in --game {example}")
        return choice.spec(game)
    trained_on = policy.run.spec
    training = Training.of(trained_on)
    kin = (trained_on.name, *training.kin)
    if game is None:
        walled = [each for each in catalogue.games_taking("walls") if each in kin]
        game = walled[0] if "walls" in choice.files and walled else trained_on.name
    if catalogue.spec_class(game).name not in kin:
        raise ValueError(f"{name} was made for {trained_on.name}, not {game}")
    if game not in catalogue.GAMES:
        return choice.spec(game)
    kwargs = choice.kwargs_for(game)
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


def _under_statistics(file: str, policy: Policy, spec: GameSpec, slots: int, trust: bool) -> Any:
    """A batch of the game under the `VecNormalize` that --normalize names."""
    statistics = needs(SB3_FILES, "train").load_statistics(file, trust)
    shape, shown = statistics.observation_space.shape, spec.sample.observation_space.shape
    with blaming(file):
        if not statistics.norm_obs and getattr(policy.agent, "_last_original_obs", None) is None:
            raise ValueError("it scales no observations, and the agent was not trained under it; leave out --normalize")
        if shape != shown:
            raise ValueError(f"the statistics are for observations of the shape {shape}, but the game shows {shown}")
        batch = needs("snake_agents.training.vec_env", "train").BatchVecEnv
        statistics.set_venv(batch(gym.spec(spec.env_id), slots, **spec.kwargs))
    return statistics

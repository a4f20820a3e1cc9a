"""The agents that a command line names."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from snake_agents.cli.options import env_kwargs
from snake_agents.cli.unused import refuse_given, warn_of_idle_arguments
from snake_agents.playing.replay import EPISODES_AT_ONCE
from snake_agents.policies.entrants import GameChoice, enter_all
from snake_agents.policies.kinds import Policy
from snake_agents.policies.loading import policy_for


def game_choice(game: str | None, options: dict[str, Any]) -> GameChoice:
    return GameChoice(game, partial(env_kwargs, options=options), [key for key in ("walls", "board") if options[key]])


def entrants(
    names: list[str], game: str | None, normalize: Sequence[str], options: dict[str, Any], episodes: int
) -> list[Policy]:
    """Each has entered its environment."""
    policies = {name: policy_for(name, trust=options["trust"], activation=options["activation"]) for name in names}
    if not any(policy.may_run_code for policy in policies.values()):
        refuse_given(["trust"], "none of these agents has code of its own")
    if not any(policy.network for policy in policies.values()):
        refuse_given(["activation"], "none of these agents is a PyTorch checkpoint")
    enter_all(policies, game_choice(game, options), normalize, options["trust"], min(episodes, EPISODES_AT_ONCE))
    warn_of_idle_arguments(options, [each.environment.spec for each in policies.values() if each.sees_observation])
    for name, policy in policies.items():
        policy.name = name
    return list(policies.values())

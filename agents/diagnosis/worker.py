"""Runs a `train` function on puzzles, and writes down what its agents do.

Usage: python -m snake_agents.diagnosis.worker FUNCTION.pkl
Each line of its input asks for a training, as JSON: [env_id, steps, seed, the file for the answers].
"""

import io
import json
import pickle
import sys
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

from snake_agents.playing.actors import is_model, keywords_of
from snake_agents.playing.own import call_named, named_object
from snake_agents.support.blame import call_users, users_traceback
from snake_env.puzzles import ORDERS

ASKINGS = 15
"""An agent may draw its actions at random, so it is asked this often."""


def answers_of(agent: Any, env_id: str) -> dict[str, Any]:
    """For each observation, the action that the agent takes most often, and its critic's value if it has one."""
    puzzle: Any = gym.make(env_id).unwrapped
    observations = [puzzle.observation_of(view) for view in range(gym.spaces.flatdim(puzzle.observation_space))]
    scaling = agent.get_vec_normalize_env() if hasattr(agent, "get_vec_normalize_env") else None
    if scaling is not None:
        observations = [scaling.normalize_obs(each) for each in observations]
    actions = [int(np.bincount([_action(agent, each) for _ in range(ASKINGS)]).argmax()) for each in observations]
    if not set(actions) <= set(ORDERS[0]):
        raise ValueError(f"it chose the action {max(actions)}, and there are only {len(ORDERS[0])}")
    critic = None if scaling is not None and scaling.norm_reward else _critic_of(agent)
    try:
        return {"actions": actions, "values": critic and [_greatest(critic(each)) for each in observations]}
    except Exception as error:
        return {"actions": actions, "note": f"Its critic {_not_asked(error)}, so that was not checked."}


def _not_asked(error: Exception) -> str:
    return f"could not be asked about one observation ({type(error).__name__}: {error})"


def _action(agent: Any, observation: Any) -> int:
    if isinstance(agent, np.ndarray | list | tuple):
        row = np.asarray(agent)[observation]
        return int(row.argmax() if row.ndim else row)
    if not hasattr(agent, "predict"):
        return int(agent(observation))
    offered = {"deterministic": True, "action_masks": np.ones(len(ORDERS[0]), np.bool_), "state": None}
    offered["episode_start"] = np.ones(1, np.bool_)
    takes = keywords_of(agent.predict)
    answer = agent.predict(observation, **{key: value for key, value in offered.items() if key in takes})
    return int(answer[0] if isinstance(answer, tuple) else answer)


def _critic_of(agent: Any) -> Any:
    if callable(getattr(agent, "value", None)):
        return agent.value
    policy = getattr(agent, "policy", agent)
    if not is_model(policy) or hasattr(policy, "lstm_actor"):
        return None
    for name in "predict_values", "q_net":
        if hasattr(policy, name):
            return lambda observation, name=name: getattr(policy, name)(policy.obs_to_tensor(observation)[0])
    return None


def _greatest(values: Any) -> float:
    """A critic may give one value, or one for each action."""
    return float(np.max(np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)))


def _train(function: str, env_id: str, steps: int, seed: int) -> dict[str, Any]:
    train = pickle.loads(Path(function).read_bytes())  # Afresh, so that a closure remembers no earlier puzzle.
    try:
        agent = call_users(train, env_id, steps, seed)
    except Exception as error:
        sys.exit(users_traceback(error))
    try:
        return {} if agent is None else answers_of(agent, env_id)
    except Exception as error:
        return {"note": f"What train returned {_not_asked(error)}, so its play was judged."}
    finally:
        _forget_module_of(train)


def _forget_module_of(train: Any) -> None:
    """It is then imported afresh, so that a table or a buffer at its top level remembers no earlier puzzle."""
    while isinstance(train, partial):
        train = named_object(train.args[0]) if train.func is call_named else train.func
    name = getattr(train, "__module__", None) or "__main__"
    if name.partition(".")[0] not in ("__main__", "snake_agents"):
        sys.modules.pop(name, None)


def main(function: str) -> None:
    requests, sys.stdin = sys.stdin, io.StringIO()
    del sys.argv[1:]  # The user's code may read input and arguments of its own.
    for request in requests:
        env_id, steps, seed, answers = json.loads(request)
        unfinished = Path(answers).with_suffix(".part")
        unfinished.write_text(json.dumps(_train(function, env_id, steps, seed)))
        unfinished.replace(answers)


if __name__ == "__main__":
    main(*sys.argv[1:])

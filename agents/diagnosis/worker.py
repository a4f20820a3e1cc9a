"""Runs a `train` function on puzzles, and writes down what its agents do.

Usage: python -m snake_agents.diagnosis.worker FUNCTION.pkl
Each line of its input asks for a training, as the JSON of a `Request`.
It asks an agent by itself, and not through an `Actor`, which would load Numba.
"""

import inspect
import io
import json
import operator
import os
import pickle
import reprlib
import sys
from pathlib import Path
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np

from snake_agents.diagnosis.inside.startup import PUZZLES_COPY
from snake_agents.policies.predicting import Predictor
from snake_agents.policies.user_code import named_object
from snake_agents.support.blame import call_users, users_error, users_traceback
from snake_agents.support.libraries import file_of, is_library_file
from snake_env.puzzles import CHOICE, as_array

ASKINGS = 15
"""An agent may draw its actions at random, so it is asked this often."""


class Request(NamedTuple):
    """One training."""

    env_id: str
    steps: int
    seed: int
    variables: dict[str, str]
    answers: str
    """The file to write them in."""


def check_is_train_function(learner: Any) -> None:
    if not callable(learner):
        kinds = "a script, a notebook, a command, a function train(env_id, steps, seed) or an algorithm"
        raise TypeError(f"a learner is {kinds}, not {reprlib.repr(learner)}")
    try:
        inspect.signature(learner).bind("env_id", "steps", "seed")
    except TypeError as error:
        raise TypeError(f"the function must be callable as train(env_id, steps, seed): {error}") from None


def answers_of(agent: Any, env_id: str) -> dict[str, Any]:
    """How the agent chooses in each copy of the choice, and its critic's value of each observation if it has one."""
    env: Any = gym.make(env_id).unwrapped
    observations, space = env.observations, env.action_space
    if isinstance(agent, np.ndarray | list | tuple):
        agent = _policy_of_table(agent, len(observations), space)
    scaling = agent.get_vec_normalize_env() if hasattr(agent, "get_vec_normalize_env") else None
    if scaling is not None:
        observations = [scaling.normalize_obs(each) for each in observations]
    shares = []
    for copy in range(env.puzzle.copies):
        observation = observations[env.puzzle.view(CHOICE, copy)]
        chances = [env.actions.chance_of_first(_action(agent, observation, space), copy) for _ in range(ASKINGS)]
        shares.append(float(np.median(chances)))
    critic = None if scaling is not None and scaling.norm_reward else _critic_of(agent)
    try:
        return {"agent": shares, "values": critic and [_greatest(critic(each)) for each in observations]}
    except Exception as error:
        return {"agent": shares, "agent_note": f"Its critic {_not_asked(error)}, so that was not checked."}


def _not_asked(error: Exception) -> str:
    return f"could not be asked about one observation ({type(error).__name__}: {error})"


def _policy_of_table(rows: Any, views: int, space: Any) -> Any:
    """Only the exact shape makes it a table. A list of returns, or of states' values, is no agent."""
    table = np.asarray(rows)
    if table.shape == (views, space.n):
        return table.argmax(axis=1).__getitem__
    if table.shape == (views,) and np.issubdtype(table.dtype, np.integer):
        return table.__getitem__
    raise ValueError(f"a table has a row for each of the {views} states, and this has the shape {table.shape}")


def _action(agent: Any, observation: Any, space: Any) -> Any:
    is_discrete = isinstance(space, gym.spaces.Discrete)
    if hasattr(agent, "predict"):
        offered = {"deterministic": True, "state": None, "episode_start": np.ones(1, np.bool_)}
        if is_discrete:
            offered["action_masks"] = np.ones(space.n, np.bool_)
        answer, _ = Predictor(agent.predict)(observation, **offered)
    else:
        answer = agent(observation)
    action = as_array(answer)
    # A value or a probability must not be taken for an action.
    return operator.index(action.item()) if is_discrete else action.reshape(space.shape)


def _critic_of(agent: Any) -> Any:
    if callable(getattr(agent, "value", None)):
        return agent.value
    policy = getattr(agent, "policy", agent)
    if not hasattr(policy, "obs_to_tensor") or hasattr(policy, "lstm_actor"):
        return None
    for name in "predict_values", "q_net":
        if hasattr(policy, name):
            return lambda observation, name=name: getattr(policy, name)(policy.obs_to_tensor(observation)[0])
    return None


def _greatest(values: Any) -> float:
    """A critic may give one value, or one for each action."""
    return float(as_array(values).max())


def _train(function: str, request: Request) -> dict[str, Any]:
    try:
        train = _load(function)
    except Exception as error:
        cause = users_error(error)
        return {"bad_input": str(error)} if cause is None else sys.exit(users_traceback(cause))
    try:
        agent = call_users(train, request.env_id, request.steps, request.seed)
    except Exception as error:
        sys.exit(users_traceback(error))
    try:
        return {} if agent is None else answers_of(agent, request.env_id)
    except Exception as error:
        return {"agent_note": f"What train returned {_not_asked(error)}, so its play was judged."}


def _load(function: str) -> Any:
    """Afresh for each training, so that a closure remembers no earlier puzzle."""
    train = call_users(pickle.loads, Path(function).read_bytes())
    if isinstance(train, str):
        train = named_object(train)
        check_is_train_function(train)
    return train


def _forget_users_modules(kept: set[str]) -> None:
    """They are then imported afresh, so that a table or a buffer at their top level remembers no earlier puzzle."""
    packages = {name: file_of(module) for name, module in list(sys.modules.items()) if "." not in name}
    own = {name for name, file in packages.items() if name not in kept and file and not is_library_file(file)}
    for name in [name for name in sys.modules if name.partition(".")[0] in own]:
        del sys.modules[name]


def main(function: str) -> None:
    lines, sys.stdin = sys.stdin, io.StringIO()
    del sys.argv[1:]  # The user's code may read input and arguments of its own.
    working_folder, import_path = os.getcwd(), list(sys.path)
    kept = {*sys.modules, PUZZLES_COPY, "__mp_main__"}
    for line in lines:
        request = Request(**json.loads(line))
        os.environ.update(request.variables)
        os.chdir(working_folder)
        sys.path[:] = import_path
        answers = _train(function, request)
        _forget_users_modules(kept)
        unfinished = Path(request.answers).with_suffix(".part")
        unfinished.write_text(json.dumps(answers))
        unfinished.replace(request.answers)


if __name__ == "__main__":
    main(*sys.argv[1:])

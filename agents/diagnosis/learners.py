"""Turns any learner into a command, so that it trains in other processes, and a crash loses no other puzzle."""

import inspect
import os
import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import gymnasium as gym

from snake_env.core import brief, needs

WORKER = "snake_agents.diagnosis.worker"


class Command(NamedTuple):
    words: list[str]
    """With {env_id}, {steps} and {seed} yet to be filled in."""
    is_function: bool

    @property
    def can_play(self) -> bool:
        """A command that is not told the puzzle would only run its own usual training."""
        return self.is_function or any("{env_id}" in word for word in self.words)

    def filled(self, env_id: str, steps: int, seed: int) -> list[str]:
        values = {"{env_id}": env_id, "{steps}": steps, "{seed}": seed}
        words = self.words
        for gap, value in values.items():  # Not `format`, since a command may have braces of its own.
            words = [word.replace(gap, str(value)) for word in words]
        return words

    def variables(self) -> dict[str, str]:
        """There is a training for each core. A function must find the modules that it found here."""
        found = {"OMP_NUM_THREADS": "1", **os.environ}
        if self.is_function:
            found["PYTHONPATH"] = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        return found


def command_for(learner: Any, folder: Path) -> Command:
    if isinstance(learner, str):
        words = shlex.split(learner)
        is_name = len(words) == 1 and learner.replace("-", "").isalnum()
        learner = needs("snake_agents.training.algorithms", "train").Algorithm(learner, {}) if is_name else words
    elif hasattr(learner, "policy_aliases"):
        if not isinstance(learner, type):
            raise TypeError("diagnose trains afresh on each puzzle, so give it a train function, and not a model")
        learner = partial(_train_with_defaults, learner)
    if isinstance(learner, list | tuple) and learner:
        return _checked([os.fspath(word) if isinstance(word, os.PathLike) else str(word) for word in learner])
    check_is_train_function(learner)
    try:
        (folder / "train.pkl").write_bytes(cloudpickle.dumps(learner))
    except Exception as error:
        raise ValueError(
            f"train cannot be sent to another process: {error}. Make that object inside the function"
        ) from error
    return Command([sys.executable, "-P", "-m", WORKER, str(folder / "train.pkl")], is_function=True)


def check_is_train_function(learner: Any) -> None:
    if not callable(learner):
        raise TypeError(
            f"a learner is a function train(env_id, steps, seed), an algorithm or a command, not {brief(learner)}"
        )
    try:
        inspect.signature(learner).bind("env_id", "steps", "seed")
    except TypeError as error:
        raise TypeError(f"the function must be callable as train(env_id, steps, seed): {error}") from None


def _checked(words: list[str]) -> Command:
    if shutil.which(words[0]) is None:
        raise ValueError(f"there is no program {words[0]}, so nothing played. For a script, begin with python")
    return Command(words, is_function=False)


def _train_with_defaults(algorithm: Any, env_id: str, steps: int, seed: int) -> Any:
    usual_policy = next(iter(algorithm.policy_aliases))
    return algorithm(usual_policy, gym.make(env_id), seed=seed, device="cpu").learn(steps)

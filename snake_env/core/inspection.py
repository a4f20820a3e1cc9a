"""All that `snake_agents` may ask of an environment underneath its wrappers.

Each is a plain function of the environment, so that it can be sent to one in another process: see `VISIT`.
"""

import numpy as np

from snake_env.core.base import EnvBase
from snake_env.core.batch import Batch
from snake_env.core.tape import Recording, Tape

VISIT = EnvBase._visit.__name__
"""The name of the method that calls one of these."""


def batch_of(env: EnvBase) -> Batch:
    return env._batch


def running_batch(env: EnvBase) -> Batch:
    """Raises ResetNeeded before the first reset."""
    return env._running()


def class_name(env: EnvBase) -> str:
    return type(env).__name__


def present_observations(env: EnvBase) -> np.ndarray | None:
    return env._batch.look()[0] if env._started else None


def start_tape(env: EnvBase) -> None:
    env._batch.tape = Tape(env._batch.world.games)


def lock_tape(env: EnvBase) -> None:
    _tape(env).lock()


def tape_has_jumped(env: EnvBase) -> bool:
    return _tape(env).has_jumped()


def tape_states(env: EnvBase) -> tuple[np.ndarray, np.ndarray]:
    return _tape(env).states()


def stop_tape(env: EnvBase) -> list[Recording]:
    tape, env._batch.tape = env._batch.tape, None
    return [] if tape is None else tape.recordings()


def forfeit(env: EnvBase) -> None:
    """End its episodes for a reason of which the game knows nothing."""
    env._batch.world.games["over"] = True


def _tape(env: EnvBase) -> Tape:
    assert env._batch.tape is not None
    return env._batch.tape

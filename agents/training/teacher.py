"""The oracle as a teacher."""

import numpy as np

from snake_agents.games.player import HOPELESS
from snake_agents.games.spec import GameSpec
from snake_env.core import Batch


class Teacher:
    """Called with no arguments, it gives the regret of each action in each game of `batch` as it then stands."""

    def __init__(self, spec: GameSpec, batch: Batch) -> None:
        self._batch, self._slots = batch, np.arange(batch.count)
        self._expert = spec.player(spec.expert().name, range(batch.count))

    def __call__(self) -> np.ndarray:
        costs = np.minimum(self._expert.costs(self._batch, self._slots), HOPELESS)
        return costs - costs.min(axis=1, keepdims=True)

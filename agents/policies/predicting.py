"""Calls a `predict` in the manner of Stable-Baselines3. A diagnosis needs this too, so it loads no Numba."""

import inspect
from collections.abc import Callable
from typing import Any


class Predictor:
    """Passes on whichever of SB3's arguments the method names."""

    def __init__(self, predict: Callable[..., Any]) -> None:
        self._predict = predict
        self.takes = list(inspect.signature(predict).parameters)[1:]  # The observation may be called `state`.

    def __call__(self, observation: Any, **offered: Any) -> tuple[Any, Any]:
        """The action and the state."""
        answer = self._predict(observation, **{key: value for key, value in offered.items() if key in self.takes})
        return answer if isinstance(answer, tuple) else (answer, None)

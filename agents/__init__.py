"""Baselines, training and scoring for the snake_env environments.

Names are imported on first use, so that the command line starts at once and torch stays optional.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snake_agents._load import load
    from snake_agents._scoring.card import Scorecard
    from snake_agents._scoring.compare import compare
    from snake_agents._scoring.evaluate import evaluate
    from snake_agents._scoring.seeds import game_seeds
    from snake_agents._training.callback import OracleCallback
    from snake_agents._training.many import train_seeds
    from snake_agents._training.train import train
    from snake_agents._vec_env import BatchVecEnv

__all__ = [
    "BatchVecEnv",
    "OracleCallback",
    "Scorecard",
    "compare",
    "evaluate",
    "game_seeds",
    "load",
    "train",
    "train_seeds",
]

_HOMES = {
    "BatchVecEnv": "_vec_env",
    "OracleCallback": "_training.callback",
    "Scorecard": "_scoring.card",
    "compare": "_scoring.compare",
    "evaluate": "_scoring.evaluate",
    "game_seeds": "_scoring.seeds",
    "load": "_load",
    "train": "_training.train",
    "train_seeds": "_training.many",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    checks = importlib.import_module("snake_env._core.checks")
    return getattr(checks.needs(f"{__name__}.{_HOMES[name]}", "train"), name)


def __dir__() -> list[str]:
    return __all__

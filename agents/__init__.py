"""Scoring, training, diagnosis and language-model play for the environments of `snake_env`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from snake_agents.diagnosis.diagnose import diagnose
    from snake_agents.games.regrets import regrets
    from snake_agents.language.questions import questions
    from snake_agents.language.replies import grade
    from snake_agents.logs.game_log import GameLog
    from snake_agents.playing.seeds import game_seeds
    from snake_agents.playing.text_env import TextEnv
    from snake_agents.policies.loading import load
    from snake_agents.report.drawing import draw
    from snake_agents.report.film import watch
    from snake_agents.report.quiz import quiz
    from snake_agents.scoring.card import Scorecard
    from snake_agents.scoring.comparison import compare
    from snake_agents.scoring.evaluate import evaluate
    from snake_agents.suite.results import SuiteResults
    from snake_agents.suite.run import run_suite
    from snake_agents.training.callback import OracleCallback
    from snake_agents.training.many import train_seeds
    from snake_agents.training.train import train
    from snake_agents.training.vec_env import BatchVecEnv

# Names are imported on first use, so that the command line starts at once and torch stays optional.
_HOMES = {
    "BatchVecEnv": "training.vec_env",
    "GameLog": "logs.game_log",
    "OracleCallback": "training.callback",
    "Scorecard": "scoring.card",
    "SuiteResults": "suite.results",
    "TextEnv": "playing.text_env",
    "compare": "scoring.comparison",
    "diagnose": "diagnosis.diagnose",
    "draw": "report.drawing",
    "evaluate": "scoring.evaluate",
    "game_seeds": "playing.seeds",
    "grade": "language.replies",
    "load": "policies.loading",
    "questions": "language.questions",
    "quiz": "report.quiz",
    "regrets": "games.regrets",
    "run_suite": "suite.run",
    "train": "training.train",
    "train_seeds": "training.many",
    "watch": "report.film",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from snake_env.core import needs

    return getattr(needs(f"{__name__}.{_HOMES[name]}", "render" if name == "watch" else "train"), name)


def __dir__() -> list[str]:
    return __all__

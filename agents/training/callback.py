"""The score against the oracle, taken while an agent trains."""

from typing import Any

from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.vec_env import unwrap_vec_normalize

from snake_agents.games.environment import Environment, is_sb3, layers_of
from snake_agents.playing.recording import record_episodes
from snake_agents.playing.replay import replay
from snake_agents.playing.seeds import game_seeds
from snake_agents.policies.kinds import Policy
from snake_agents.policies.loading import policy_for
from snake_agents.scoring.baselines import checkpoint_oracle
from snake_agents.scoring.score import figures
from snake_env.core import whole

CHECK_SEED = 2**31
"""Apart from the seeds that people type, so that a final scorecard is on fresh episodes."""


def curve_point(policy: Policy, environment: Environment, episodes: int, seed: int, steps: int) -> dict[str, Any]:
    """The headline figures of a scorecard, without the baselines and the analysis."""
    spec = environment.spec
    policy.enter(environment)
    recordings = record_episodes(policy, seed, episodes).episodes
    results = replay(spec, recordings)
    oracle = checkpoint_oracle(spec, [recording.stream for recording in recordings], results)
    return {"steps": steps, **figures(spec, results, oracle), "oracle_version": oracle.expert.version}


def scalars_of(point: dict[str, Any]) -> dict[str, float]:
    """A point's figures, by their names in a log."""
    return {f"oracle/{key}": value for key, value in point.items() if key != "steps" and value is not None}


class OracleCallback(BaseCallback):
    """Scores the model on `env` every so many steps and at the end, into `curve` and SB3's logger.

    `curve` is of one training. It begins anew with another model, or when `learn` counts its steps from 0 again.

    Args:
        env: An environment kept for this, with the same wrappers as the training environment.
        every: Steps between two scores.
        episodes: Episodes for each score.
        seed: Which episodes. The default is apart from those of a final scorecard.
    """

    def __init__(self, env: Any, every: int = 50_000, episodes: int = 100, seed: int = CHECK_SEED) -> None:
        super().__init__()
        self._environment = Environment(env)
        self._environment.spec.check_scorable()
        game_seeds(seed, episodes)  # Checks both.
        self._env, self._every, self._episodes, self._seed = env, whole("every", every, 1), episodes, seed
        self.curve: list[dict[str, Any]] = []
        self._watched: Any = None

    def _on_training_start(self) -> None:
        self._last = self.model.num_timesteps
        if self.model is not self._watched or not self._last:
            self._watched, self.curve = self.model, []
        training = layers_of(self.training_env)
        training += [layer for inner in getattr(training[-1], "envs", ()) for layer in layers_of(inner)]
        if any(layer is self._environment.base for layer in training):
            raise ValueError(
                "OracleCallback needs an environment of its own: scoring would reset the training episodes"
            )
        self._source = self.model.get_vec_normalize_env()
        self._target = unwrap_vec_normalize(self._env) if is_sb3(self._env) else None
        if self._source is not None and self._source.norm_obs and self._target is None:
            raise ValueError("the model trains under VecNormalize, so OracleCallback's env needs it too")

    def _on_step(self) -> bool:
        if self.num_timesteps - self._last >= self._every:
            self._score()
        return True

    def _on_training_end(self) -> None:
        self._score()

    def _score(self) -> None:
        self._last = self.num_timesteps
        if self._source is not None and self._source.norm_obs and self._target is not None:
            self._target.obs_rms = self._source.obs_rms
        point = curve_point(policy_for(self.model), self._environment, self._episodes, self._seed, self.num_timesteps)
        self.curve = [*(each for each in self.curve if each["steps"] != point["steps"]), point]
        for name, value in scalars_of(point).items():
            self.logger.record(name, value)
        self.logger.dump(self.num_timesteps)

"""Plays an agent's games, through any wrappers, and keeps what the game underneath recorded."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.vector import AutoresetMode

from snake_agents._agent import Agent
from snake_agents._envs import ask, games_under, is_bare, is_sb3, layers, step_limit
from snake_agents._scoring.actors import Actor, actor_for, is_model
from snake_agents._scoring.frozen import frozen_statistics
from snake_agents._scoring.seeded import seeded
from snake_env._core.tape import Recording

BATCH = 1024
CHECK_EVERY = 4096
"""Steps between two looks underneath, for a game whose end a wrapper has kept to itself."""


def record_games(
    agent: Any, env: Any, seeds: list[int], deterministic: bool, tick: Callable[[int], None]
) -> tuple[list[Recording], bool]:
    """A recording of each game, and whether the agent had masks.

    A function plays in `env` itself, even a bare one: it may well be reading `env.unwrapped.position`.
    """
    if is_bare(env) and (isinstance(agent, Agent) or is_model(agent)):
        games = games_under(env)[0]
        env = gym.make_vec(games.env_id, min(len(seeds), BATCH), max_episode_steps=step_limit(env), **games.kwargs)
    actor, slots = actor_for(agent, env, deterministic), getattr(env, "num_envs", 1)
    recordings: list[Recording] = []
    with frozen_statistics(env), seeded(seeds[0], agent, *layers(env)):
        for first in range(0, len(seeds), slots):
            # Spare slots in the last round play a game again, and are dropped.
            batch = [seeds[min(k, len(seeds) - 1)] for k in range(first, first + slots)]
            ask(env, "_start_tape")
            try:
                finals = _play_round(actor, env, batch, lambda ended: tick(min(len(recordings) + ended, len(seeds))))
            finally:
                taped = [recording for part in ask(env, "_stop_tape") for recording in part]
            for recording, final in zip(taped, finals, strict=True):
                recordings.append(Recording(recording.stream, recording.actions[: final["moves"]], final))
    return recordings[: len(seeds)], actor.masks


def _play_round(actor: Actor, env: Any, seeds: list[int], tick: Callable[[int], None]) -> np.ndarray:
    """Play a game in each slot. Returns each game's record as it stood when `env` said that it was done."""
    actor.begin(seeds)
    observation = _reset(env, seeds)
    ask(env, "_ask_tape", "lock")
    finals, _ = _look_underneath(env)
    playing, left, steps = np.ones(len(seeds), np.bool_), len(seeds), 0
    while left:
        observation, done = _step(env, actor.act(observation, playing))
        steps += 1
        is_check = steps % CHECK_EVERY == 0
        if not is_check and (done is False or not np.any(playing & np.asarray(done, np.bool_))):
            continue
        states, ended = _look_underneath(env)
        finished = playing & (np.asarray(done, np.bool_) | ended)
        if (states["moves"][playing if is_check else finished] == 0).any():
            raise ValueError("env.step() made no move in the game underneath, so there is no game to score")
        finals[finished] = states[finished]
        playing &= ~finished
        left = int(playing.sum())
        tick(len(seeds) - left)
    return finals


def _look_underneath(env: Any) -> tuple[np.ndarray, np.ndarray]:
    states, ended = zip(*ask(env, "_ask_tape", "states"), strict=True)
    return np.concatenate(states), np.concatenate(ended)


def _reset(env: Any, seeds: list[int]) -> Any:
    if isinstance(env, gym.Env):
        return env.reset(seed=seeds[0])[0]
    if not is_sb3(env):
        return env.reset(seed=seeds)[0]
    env.unwrapped._seeds = list(seeds)  # `VecEnv.seed` offers only seed + i.
    return env.reset()


def _step(env: Any, actions: Any) -> tuple[Any, Any]:
    result = env.step(actions)
    if len(result) == 4:
        return result[0], result[2]
    observation, done = result[0], result[2] | result[3]
    if isinstance(env, gym.Env) or not done.any():
        return observation, done
    if getattr(layers(env)[-1], "autoreset_mode", None) == AutoresetMode.DISABLED:
        observation = env.reset(options={"reset_mask": done.copy()})[0]
    return observation, done

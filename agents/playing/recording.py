"""Plays an agent's episodes, through any wrappers, and keeps what the game underneath recorded."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import numpy as np
from gymnasium.vector import AutoresetMode

from snake_agents.games.analysis import Provenance
from snake_agents.games.environment import Environment, is_sb3
from snake_agents.playing.conversations import is_in_words, record_conversations
from snake_agents.playing.replay import EPISODES_AT_ONCE
from snake_agents.playing.seeds import game_seeds, seeded, with_luck_checked
from snake_agents.policies.kinds import Policy
from snake_agents.support.progress import TICK_SECONDS
from snake_env.core import Recording, inspection

USUAL_EPISODES, EPISODES_IN_WORDS = 1000, 10
CHECK_EVERY = 4096
"""Steps between two looks underneath, for a game whose end a wrapper has kept to itself."""
UPDATES = "update_running_mean"


class Played(NamedTuple):
    """An agent's episodes, and what is known of how it played them."""

    episodes: list[Recording]
    origin: Provenance
    masks: bool | None
    warnings: list[str]
    invalid_replies: float | None = None


def record_episodes(
    policy: Policy,
    seed: int,
    episodes: int | None,
    deterministic: bool = True,
    bar: Callable[..., Callable[..., None]] = lambda label, total: lambda done, **fields: None,
) -> Played:
    """In the environment that `policy` has entered. Without a number of episodes, the usual one is played."""
    if is_in_words(policy.environment):
        seeds = game_seeds(seed, EPISODES_IN_WORDS if episodes is None else episodes)
        recordings, invalid_share, warnings = record_conversations(policy, seeds, bar("agent", len(seeds)))
        return Played(recordings, Provenance.LANGUAGE_MODEL, None, warnings, invalid_share)
    seeds = game_seeds(seed, USUAL_EPISODES if episodes is None else episodes)
    recordings = _record_moves(policy, seeds, deterministic, bar("agent", len(seeds)))
    return Played(recordings, policy.origin, policy.uses_masks, list(policy.cautions()))


def _record_moves(policy: Policy, seeds: list[int], deterministic: bool, tick: Callable[..., None]) -> list[Recording]:
    environment, given_layers = policy.environment, policy.environment.local_layers()
    if environment.is_bare and policy.needs_batch(environment):
        count = min(len(seeds), EPISODES_AT_ONCE)
        environment = Environment(environment.spec.make(count, max_episode_steps=environment.step_limit))
    slots = environment.slots
    recordings: list[Recording] = []

    def show(ended: int, steps: int) -> None:
        tick(min(len(recordings) + ended, len(seeds)), note=f"move {steps:,}")

    with _frozen_statistics(environment), seeded(seeds[0], policy.agent, *given_layers):
        for first in range(0, len(seeds), slots):
            # Spare slots in the last round play an episode again, and are dropped.
            some = [seeds[min(k, len(seeds) - 1)] for k in range(first, first + slots)]
            policy.begin(environment, some, deterministic)
            environment.visit(inspection.start_tape)
            try:
                finals = _play_round(policy, environment, some, show)
            finally:
                taped = [recording for part in environment.visit(inspection.stop_tape) for recording in part]
            for recording, final in zip(taped, finals, strict=True):
                recordings.append(Recording(recording.stream, recording.actions[: final["moves"]], final))
    return with_luck_checked(environment.spec, recordings[: len(seeds)], seeds)


@contextmanager
def _frozen_statistics(environment: Environment) -> Iterator[None]:
    """Holds wrappers' running statistics still."""
    with ExitStack() as undo:
        for layer in environment.local_layers():
            flag = "training" if is_sb3(layer) else UPDATES
            if flag in vars(layer) or hasattr(type(layer), flag):
                undo.callback(setattr, layer, flag, getattr(layer, flag))
                setattr(layer, flag, False)
        in_other_processes = environment.inner_wrappers and not hasattr(environment.base, "envs")
        if in_other_processes and any(environment.ask("has_wrapper_attr", UPDATES)):
            if sum(name.startswith("Normalize") for name in environment.inner_wrappers) > 1:
                raise ValueError(
                    "only the outer of two normalising wrappers can be frozen in another process; "
                    "score on a SyncVectorEnv or a DummyVecEnv"
                )
            were_updating = all(environment.ask("get_wrapper_attr", UPDATES))
            undo.callback(environment.ask, "set_wrapper_attr", UPDATES, were_updating)
            environment.ask("set_wrapper_attr", UPDATES, False)
        yield


def _play_round(
    policy: Policy, environment: Environment, seeds: list[int], show: Callable[[int, int], None]
) -> np.ndarray:
    """Play an episode in each slot. Returns the record of each as it stood when `env` said that it was done."""
    observation = _reset(environment, seeds)
    environment.visit(inspection.lock_tape)
    finals, _ = _look_underneath(environment)
    playing, left, steps = np.ones(len(seeds), np.bool_), len(seeds), 0
    shown_at = time.monotonic()
    while left:
        observation, done = _step(environment, policy.act(observation, playing))
        steps += 1
        if time.monotonic() > shown_at + TICK_SECONDS:
            show(len(seeds) - left, steps)
            shown_at = time.monotonic()
        is_check = steps % CHECK_EVERY == 0
        if not is_check and (done is False or not np.any(playing & np.asarray(done, np.bool_))):
            continue
        states, ended = _look_underneath(environment)
        finished = playing & (np.asarray(done, np.bool_) | ended)
        if (states["moves"][playing if is_check else finished] == 0).any():
            raise ValueError("env.step() made no move in the game underneath, so there is no episode to score")
        finals[finished] = states[finished]
        playing &= ~finished
        left = int(playing.sum())
        show(len(seeds) - left, steps)
    return finals


def _look_underneath(environment: Environment) -> tuple[np.ndarray, np.ndarray]:
    if any(environment.visit(inspection.tape_has_jumped)):
        raise ValueError(
            "an episode was put in a position or a state while it was being scored, and the oracle is for whole "
            "episodes from the usual start: score without the wrapper that does it, or search in a second environment"
        )
    states, ended = zip(*environment.visit(inspection.tape_states), strict=True)
    return np.concatenate(states), np.concatenate(ended)


def _reset(environment: Environment, seeds: list[int]) -> Any:
    env = environment.env
    if environment.is_single:
        return env.reset(seed=seeds[0])[0]
    if not is_sb3(env):
        return env.reset(seed=seeds)[0]
    env.unwrapped._seeds = list(seeds)  # `VecEnv.seed` offers only seed + i.
    return env.reset()


def _step(environment: Environment, actions: Any) -> tuple[Any, Any]:
    """The next observation, and which games are done."""
    result = environment.env.step(actions)
    if len(result) == 4:  # SB3's form
        observation, _, done, _ = result
        return observation, done
    observation, _, terminated, truncated, _ = result
    done = terminated | truncated
    if getattr(environment.base, "autoreset_mode", None) == AutoresetMode.DISABLED and np.any(done):
        observation, _ = environment.env.reset(options={"reset_mask": np.array(done)})
    return observation, done

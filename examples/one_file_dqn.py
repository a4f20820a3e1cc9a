"""DQN in one file, on the native batch. Usage: one_file_dqn.py [STEPS]

Its `train` is what `snake_agents.diagnose` and `snake_agents.run_suite` take.
"""

import copy
import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import snake_agents
import snake_env  # noqa: F401

GAMES, BATCH, MEMORY, WARM_UP, TARGET_EVERY = 16, 128, 20_000, 512, 512
LEARNING_RATE, GAMMA, LAST_EPSILON, EXPLORING_SHARE = 1e-3, 0.99, 0.05, 0.5


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs))


def train(env_id: str, steps: int, seed: int) -> Callable[[Any], int]:
    torch.manual_seed(seed)
    rng, envs = np.random.default_rng(seed), gym.make_vec(env_id, GAMES)
    space, actions = envs.single_observation_space, envs.single_action_space.n
    inputs = gym.spaces.flatdim(space)
    online = network(inputs, actions)
    target = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters(), LEARNING_RATE)

    def as_input(observation: Any) -> torch.Tensor:
        """A Discrete observation becomes a one-hot row."""
        given = torch.as_tensor(observation)
        return nn.functional.one_hot(given, inputs).float() if isinstance(space, gym.spaces.Discrete) else given

    observation, _ = envs.reset(seed=seed * GAMES)
    # A column for each part of a move: the observation, the action, the reward, the next observation, the ending.
    shapes = [observation.shape[1:], (), (), observation.shape[1:], ()]
    kinds = [observation.dtype, np.int64, np.float32, observation.dtype, bool]
    memory = [np.zeros((MEMORY, *shape), kind) for shape, kind in zip(shapes, kinds, strict=True)]
    stored, ended = 0, np.zeros(GAMES, bool)

    for step in range(0, steps, GAMES):
        epsilon = max(LAST_EPSILON, 1 - step / (EXPLORING_SHARE * steps))
        with torch.no_grad():
            greedy = online(as_input(observation)).argmax(dim=1).numpy()
        action = np.where(rng.random(GAMES) < epsilon, rng.integers(actions, size=GAMES), greedy)
        after, reward, terminated, truncated, _ = envs.step(action)
        # The step after a game ends only resets it. Its action did nothing, so it must not be learned from.
        real, ended = ~ended, terminated | truncated
        rows = (stored + np.arange(real.sum())) % MEMORY
        for column, part in zip(memory, (observation, action, reward, after, terminated), strict=True):
            column[rows] = part[real]
        stored, observation = stored + len(rows), after
        if step < WARM_UP:
            continue

        chosen = rng.integers(min(stored, MEMORY), size=BATCH)
        seen, played, paid, following, is_terminal = (torch.as_tensor(column[chosen]) for column in memory)
        with torch.no_grad():
            ahead = target(as_input(following)).amax(dim=1)
        wanted = paid + GAMMA * ahead * ~is_terminal
        expected = online(as_input(seen)).gather(1, played[:, None])[:, 0]
        optimizer.zero_grad()
        (expected - wanted).square().mean().backward()
        optimizer.step()
        if step % TARGET_EVERY == 0:
            target.load_state_dict(online.state_dict())

    @torch.no_grad()
    def dqn(observation: Any) -> int:
        return int(online(as_input(observation)).argmax())

    dqn.value = lambda observation: online(as_input(observation)).max()  # With this, `diagnose` checks the values too.
    return dqn


if __name__ == "__main__":
    torch.set_num_threads(1)
    env_id, steps = "snake_env/Snake-4x4-v1", int(sys.argv[1]) if len(sys.argv) > 1 else 200_000
    print(snake_agents.evaluate(train(env_id, steps, seed=0), gym.make(env_id), episodes=100))

"""DDPG in one file: the learner with continuous actions in which bugs.py plants its bugs."""

import copy
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

GAMES, BATCH, MEMORY, WARM_UP = 8, 128, 20_000, 512
LEARNING_RATE, GAMMA, TAU, NOISE = 1e-3, 0.99, 0.02, 0.3


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs))


def train(env_id: str, steps: int, seed: int) -> Callable[[Any], np.ndarray]:
    """For actions from -1 to 1."""
    torch.manual_seed(seed)
    rng, envs = np.random.default_rng(seed), gym.make_vec(env_id, GAMES)
    inputs, outputs = gym.spaces.flatdim(envs.single_observation_space), gym.spaces.flatdim(envs.single_action_space)
    actor, critic = network(inputs, outputs), network(inputs + outputs, 1)
    target_critic = copy.deepcopy(critic)
    actor_optimizer = torch.optim.Adam(actor.parameters(), LEARNING_RATE)
    critic_optimizer = torch.optim.Adam(critic.parameters(), LEARNING_RATE)

    def value(net: nn.Module, observations: torch.Tensor, actions: torch.Tensor) -> torch.Tensor:
        return net(torch.cat([observations, actions], dim=1))

    @torch.no_grad()
    def ddpg(observation: Any) -> np.ndarray:
        return actor(torch.as_tensor(observation)).tanh().numpy()

    # A column for each part of a step: the observation, the action, the reward, the next observation, the ending.
    memory = [np.zeros((MEMORY, *shape), np.float32) for shape in [(inputs,), (outputs,), (), (inputs,), ()]]
    observation, _ = envs.reset(seed=seed * GAMES)
    stored, ended = 0, np.zeros(GAMES, bool)
    for step in range(0, steps, GAMES):
        action = (ddpg(observation) + rng.normal(0, NOISE, (GAMES, outputs))).clip(-1, 1)
        after, reward, terminated, truncated, _ = envs.step(action)
        # The step after an episode ends only resets it. Its action did nothing, so it must not be learned from.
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
            ahead = value(target_critic, following, actor(following).tanh())[:, 0]
        wanted = paid + GAMMA * ahead * (1 - is_terminal)
        critic_optimizer.zero_grad()
        (value(critic, seen, played)[:, 0] - wanted).square().mean().backward()
        critic_optimizer.step()

        unsquashed = actor(seen)
        saturation = 0.01 * unsquashed.square().mean()  # Far out, tanh has no gradient with which to come back.
        actor_optimizer.zero_grad()
        (saturation - value(critic, seen, unsquashed.tanh()).mean()).backward()
        actor_optimizer.step()
        for old, new in zip(target_critic.parameters(), critic.parameters(), strict=True):
            old.data.lerp_(new.data, TAU)
    return ddpg

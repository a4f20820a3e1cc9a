"""A DQN of another build than the example's: one environment, a Huber loss, a soft target, and no `value`."""

import copy
import random
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

MEMORY, BATCH, WARM_UP, LEARN_EVERY = 10_000, 64, 500, 8
LEARNING_RATE, GAMMA, TAU, LAST_EPSILON, EXPLORING_STEPS = 2e-3, 0.98, 0.05, 0.1, 3_000


def train(env_id: str, steps: int, seed: int) -> Callable[[Any], int]:
    torch.manual_seed(seed)
    env, rng = gym.make(env_id), random.Random(seed)
    inputs, actions = gym.spaces.flatdim(env.observation_space), int(env.action_space.n)
    online = nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, actions))
    target = copy.deepcopy(online)
    optimizer = torch.optim.Adam(online.parameters(), LEARNING_RATE)

    @torch.no_grad()
    def greedy(observation: Any) -> int:
        values = online(torch.as_tensor(observation))
        return int(values.argmax())

    memory = []
    observation, _ = env.reset(seed=seed)
    for step in range(steps):
        epsilon = max(LAST_EPSILON, 1 - step / EXPLORING_STEPS)
        action = rng.randrange(actions) if rng.random() < epsilon else greedy(observation)
        after, reward, terminated, truncated, _ = env.step(action)
        following = env.reset()[0] if terminated or truncated else after
        memory.append((observation, action, np.float32(reward), after, terminated))
        observation = following
        if step < WARM_UP or step % LEARN_EVERY:
            continue

        del memory[:-MEMORY]
        columns = zip(*rng.choices(memory, k=BATCH), strict=True)
        states, played, rewards, successors, terminations = (torch.as_tensor(np.array(each)) for each in columns)
        best_next = target(successors).max(dim=1).values.detach()
        wanted = rewards + GAMMA * best_next * ~terminations
        loss = nn.functional.smooth_l1_loss(online(states)[range(BATCH), played], wanted)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        for old, new in zip(target.parameters(), online.parameters(), strict=True):
            old.data.lerp_(new.data, TAU)
    return greedy

"""A sound learner that is very slow: REINFORCE with no baseline, and one small update an episode.

Its settings are those of Gymnasium's REINFORCE tutorial. Usage: slow_reinforce.py SEED
"""

import sys

import gymnasium as gym
import torch
from torch import nn

EPISODES, LEARNING_RATE, GAMMA = 5_000, 1e-4, 0.99

seed = int(sys.argv[1])
torch.manual_seed(seed)
env = gym.make("Pendulum-v1")
policy = nn.Sequential(nn.Linear(3, 16), nn.Tanh(), nn.Linear(16, 32), nn.Tanh(), nn.Linear(32, 2))
optimizer = torch.optim.AdamW(policy.parameters(), LEARNING_RATE)

env.reset(seed=seed)
for _ in range(EPISODES):
    observation, _ = env.reset()
    observations, actions, returns, is_over = [], [], [], False
    while not is_over:
        observations.append(torch.as_tensor(observation))
        with torch.no_grad():
            mean, spread = policy(observations[-1])
            actions.append(torch.normal(mean, nn.functional.softplus(spread)))
        observation, reward, terminated, truncated, _ = env.step(actions[-1].numpy()[None])
        returns.append(float(reward))
        is_over = terminated or truncated
    for step in reversed(range(len(returns) - 1)):
        returns[step] += GAMMA * returns[step + 1]

    means, spreads = policy(torch.stack(observations)).T
    log_probs = torch.distributions.Normal(means, nn.functional.softplus(spreads)).log_prob(torch.stack(actions))
    optimizer.zero_grad()
    (-log_probs @ torch.tensor(returns)).backward()
    optimizer.step()

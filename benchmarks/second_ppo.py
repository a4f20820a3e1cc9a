"""A PPO of another build than the example's: same-step resets, longer rollouts, and an agent with no `value`."""

from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

ENVS, ROLLOUT, EPOCHS, MINIBATCH = 8, 64, 4, 128
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 1e-3, 0.99, 0.95, 0.2, 0.01


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 32), nn.Tanh(), nn.Linear(32, 32), nn.Tanh(), nn.Linear(32, outputs))


def train(env_id: str, steps: int, seed: int) -> Callable[[Any], int]:
    torch.manual_seed(seed)
    envs = gym.make_vec(env_id, ENVS, "sync", vector_kwargs={"autoreset_mode": "SameStep"})
    inputs = gym.spaces.flatdim(envs.single_observation_space)
    actor, critic = network(inputs, envs.single_action_space.n), network(inputs, 1)
    optimizer = torch.optim.Adam([*actor.parameters(), *critic.parameters()], LEARNING_RATE)

    observation, _ = envs.reset(seed=seed)
    for _ in range(steps // (ENVS * ROLLOUT)):
        rollout = []
        for _ in range(ROLLOUT):
            with torch.no_grad():
                action = actor(torch.as_tensor(observation)).softmax(-1).multinomial(1)[:, 0].numpy()
            after, reward, terminated, truncated, info = envs.step(action)
            successor = after.copy()
            for env in np.flatnonzero(terminated | truncated):
                successor[env] = info["final_obs"][env]
            rollout.append((observation, action, reward.astype(np.float32), successor, terminated, truncated))
            observation = after
        columns = (torch.as_tensor(np.stack(column)) for column in zip(*rollout, strict=True))
        states, actions, rewards, successors, terminations, truncations = columns

        with torch.no_grad():
            old_log_probs = actor(states).log_softmax(-1).gather(-1, actions[..., None])[..., 0]
            values = critic(states)[..., 0]
            deltas = rewards + GAMMA * critic(successors)[..., 0] * ~terminations - values
        goes_on = ~(terminations | truncations)
        advantages, running = torch.zeros_like(deltas), torch.zeros(ENVS)
        for t in reversed(range(ROLLOUT)):
            running = deltas[t] + GAMMA * LAMBDA * goes_on[t] * running
            advantages[t] = running
        returns = advantages + values

        batch = [column.flatten(0, 1) for column in (states, actions, old_log_probs, advantages, returns)]
        for _ in range(EPOCHS):
            for rows in torch.randperm(ENVS * ROLLOUT).split(MINIBATCH):
                state, played, old_log_prob, advantage, target = (column[rows] for column in batch)
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                log_probs = actor(state).log_softmax(-1)
                ratio = (log_probs.gather(1, played[:, None])[:, 0] - old_log_prob).exp()
                policy_loss = -torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
                value_loss = (critic(state)[:, 0] - target).square().mean()
                entropy = -(log_probs.exp() * log_probs).sum(1).mean()
                optimizer.zero_grad()
                (policy_loss + 0.5 * value_loss - ENTROPY * entropy).backward()
                optimizer.step()
    return lambda observation: int(actor(torch.as_tensor(observation)).argmax())

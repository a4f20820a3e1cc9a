"""PPO in one file, in the manner of CleanRL, on the native batch. Usage: cleanrl_style_ppo.py [STEPS]

Its `train` is what `snake_agents.diagnose` and `snake_agents.run_suite` take.
"""

import sys
from collections.abc import Callable
from typing import Any

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import snake_agents
import snake_env  # noqa: F401

GAMES, ROLLOUT, EPOCHS, BATCH = 16, 32, 4, 128
LEARNING_RATE, GAMMA, LAMBDA, CLIP, ENTROPY = 1e-3, 0.99, 0.95, 0.2, 0.01


def network(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, outputs))


def train(env_id: str, steps: int, seed: int) -> Callable[[Any], int]:
    torch.manual_seed(seed)
    envs = gym.make_vec(env_id, GAMES)
    space = envs.single_observation_space
    inputs = gym.spaces.flatdim(space)
    actor, critic = network(inputs, envs.single_action_space.n), network(inputs, 1)
    weights = [*actor.parameters(), *critic.parameters()]
    optimizer = torch.optim.Adam(weights, LEARNING_RATE, eps=1e-5)

    def as_input(observation: Any) -> torch.Tensor:
        """A square of the ladders games becomes a one-hot row."""
        given = torch.as_tensor(observation)
        return nn.functional.one_hot(given, inputs).float() if isinstance(space, gym.spaces.Discrete) else given

    observation, _ = envs.reset(seed=seed * GAMES)
    ended = np.zeros(GAMES, bool)
    for _ in range(max(steps // (GAMES * ROLLOUT), 1)):
        rows = []
        with torch.no_grad():
            for _ in range(ROLLOUT):
                seen = as_input(observation)
                policy = torch.distributions.Categorical(logits=actor(seen))
                action = policy.sample()
                observation, reward, terminated, truncated, _ = envs.step(action.numpy())
                # The step after a game ends only resets it. Its action did nothing, so it must not be learned from.
                real, ended = ~ended, terminated | truncated
                outcome = map(torch.as_tensor, (reward.astype(np.float32), terminated, ended, real))
                rows.append((seen, action, policy.log_prob(action), *outcome))
            columns = map(torch.stack, zip(*rows, strict=True))
            observations, actions, old_log_probs, rewards, is_terminal, is_last, is_real = columns

            # That same step sees the final observation, so its value is the one that a truncated game needs.
            values, next_value = critic(observations)[..., 0], critic(as_input(observation))[..., 0]
            advantages, running = torch.zeros_like(values), 0
            for t in reversed(range(ROLLOUT)):
                error = rewards[t] + GAMMA * next_value * ~is_terminal[t] - values[t]
                advantages[t] = running = error + GAMMA * LAMBDA * running * ~is_last[t]
                next_value = values[t]
            returns = advantages + values

        data = [column[is_real] for column in (observations, actions, old_log_probs, advantages, returns)]
        for _ in range(EPOCHS):
            for chosen in torch.randperm(len(data[0])).tensor_split(GAMES * ROLLOUT // BATCH):
                seen, action, old_log_prob, advantage, target = (column[chosen] for column in data)
                policy = torch.distributions.Categorical(logits=actor(seen))
                ratio = (policy.log_prob(action) - old_log_prob).exp()
                advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
                gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
                value_error = (critic(seen)[..., 0] - target).square()
                optimizer.zero_grad()
                (0.5 * value_error - gain - ENTROPY * policy.entropy()).mean().backward()
                nn.utils.clip_grad_norm_(weights, 0.5)
                optimizer.step()

    @torch.no_grad()
    def ppo(observation: Any) -> int:
        return int(actor(as_input(observation)).argmax())

    ppo.value = lambda observation: critic(as_input(observation))  # With this, `diagnose` checks the critic too.
    return ppo


if __name__ == "__main__":
    torch.set_num_threads(1)
    env_id, steps = "snake_env/Snake-4x4-v1", int(sys.argv[1]) if len(sys.argv) > 1 else 300_000
    print(snake_agents.evaluate(train(env_id, steps, seed=0), gym.make(env_id), episodes=100))

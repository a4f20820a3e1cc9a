"""PPO in one file, in the manner of CleanRL, on the native batch. Usage: cleanrl_style_ppo.py [STEPS]"""

import sys

import gymnasium as gym
import numpy as np
import torch
from torch import nn

import snake_agents
import snake_env  # noqa: F401

STEPS = int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000
GAMES, ROLLOUT, BATCH, GAMMA, LAMBDA, CLIP = 128, 32, 512, 0.99, 0.9, 0.2
GAME = {"window": 7, "actions": "streets", "food_reward": 0.15}

torch.manual_seed(0)
torch.set_num_threads(1)
envs = gym.make_vec("snake_env/Snake-6x6-v1", GAMES, **GAME)
inputs, outputs = envs.single_observation_space.shape[0], envs.single_action_space.n + 1
network = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, outputs))
optimizer = torch.optim.Adam(network.parameters())


def forward(observation: torch.Tensor, mask: torch.Tensor) -> tuple[torch.distributions.Categorical, torch.Tensor]:
    out = network(observation)
    return torch.distributions.Categorical(logits=out[..., :-1].masked_fill(mask == 0, -1e8)), out[..., -1]


observation, info = envs.reset(seed=0)
ended = np.zeros(GAMES, bool)
updates = max(STEPS // (GAMES * ROLLOUT), 1)
for update in range(updates):
    optimizer.param_groups[0]["lr"] = 2e-3 * (1 - update / updates)
    rows = []
    with torch.no_grad():
        for _ in range(ROLLOUT):
            seen = torch.as_tensor(observation), torch.as_tensor(info["action_mask"])
            policy, value = forward(*seen)
            action = policy.sample()
            observation, reward, terminated, truncated, info = envs.step(action.numpy())
            # The step after a game ends only resets it. Its action did nothing, so it must not be learned from.
            real, ended = ~ended, terminated | truncated
            outcome = map(torch.as_tensor, (reward.astype(np.float32), terminated, ended, real))
            rows.append((*seen, action, policy.log_prob(action), value, *outcome))
        observations, masks, actions, old, values, rewards, lost_or_won, over, real = map(
            torch.stack, zip(*rows, strict=True)
        )

        # That same step sees the final observation, so its value is the one that a truncated game needs.
        next_value = forward(torch.as_tensor(observation), torch.as_tensor(info["action_mask"]))[1]
        advantages, running = torch.zeros_like(values), 0
        for t in reversed(range(ROLLOUT)):
            error = rewards[t] + GAMMA * next_value * ~lost_or_won[t] - values[t]
            advantages[t] = running = error + GAMMA * LAMBDA * running * ~over[t]
            next_value = values[t]

    data = [column[real] for column in (observations, masks, actions, old, advantages, advantages + values)]
    for chosen in torch.randperm(len(data[0])).tensor_split(GAMES * ROLLOUT // BATCH):
        seen, mask, action, old_log_prob, advantage, target = (column[chosen] for column in data)
        policy, value = forward(seen, mask)
        ratio = (policy.log_prob(action) - old_log_prob).exp()
        advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
        gain = torch.minimum(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
        optimizer.zero_grad()
        ((value - target).square() - gain - 0.005 * policy.entropy()).mean().backward()
        nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        optimizer.step()

env = gym.make("snake_env/Snake-6x6-v1", **GAME)


@torch.no_grad()
def ppo(observation: np.ndarray) -> int:
    logits = network(torch.as_tensor(observation))[:-1].numpy()
    return int(np.where(env.unwrapped.action_masks(), logits, -np.inf).argmax())


print(snake_agents.evaluate(ppo, env, episodes=100))

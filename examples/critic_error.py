"""A critic learns 3 × 3 Snake by Q-learning, and we watch how it overrates its own play.

python examples/critic_error.py [updates] [picture.png]
"""

import sys

import gymnasium as gym
import numpy as np
import torch
from matplotlib.figure import Figure

import snake_env  # noqa: F401

UPDATES = int(sys.argv[1]) if len(sys.argv) > 1 else 8000
PICTURE = sys.argv[2] if len(sys.argv) > 2 else "critic.png"
DISCOUNT, GAMES, EXPLORATION, CHECKS = 0.99, 128, 0.1, 20

env = gym.make_vec("snake_env/Snake-v1", GAMES, width=3, height=3, observation="planes", actions="absolute")
model = env.unwrapped.exact_model()
v_star, _ = model.optimal_values(DISCOUNT)
every_state = torch.as_tensor(model.observations(np.arange(len(v_star))))

torch.manual_seed(0)
torch.set_num_threads(1)
rng = np.random.default_rng(0)
nn = torch.nn
critic = nn.Sequential(nn.Flatten(), nn.Linear(36, 128), nn.ReLU(), nn.Linear(128, 128), nn.ReLU(), nn.Linear(128, 4))
optimizer = torch.optim.Adam(critic.parameters(), lr=2e-3)


def check(update: int, times_met: np.ndarray) -> tuple[float, ...]:
    """The critic's error against V*; and by how much it overrates what its greedy play really earns."""
    q = critic(every_state).detach().numpy()
    promised, greedy = q.max(axis=1), np.eye(4)[q.argmax(axis=1)]
    earned, _ = model.policy_values(greedy, DISCOUNT)
    visits = model.visits((1 - EXPLORATION) * greedy + EXPLORATION / 4)
    error = np.sqrt(np.mean((promised - v_star) ** 2))
    expected, met = (np.average(promised - earned, weights=weights) for weights in (visits, times_met))
    print(f"{update:6} updates: error {error:.2f}, overrates by {expected:+.3f} as expected, {met:+.3f} as met")
    return update, error, expected, met


history, times_met = [], np.zeros(len(v_star))
observations, _ = env.reset(seed=0)
ended = np.zeros(GAMES, bool)
for update in range(1, UPDATES + 1):
    q = critic(torch.as_tensor(observations))
    np.add.at(times_met, model.numbers(env)[~ended], 1)
    actions = np.where(rng.random(GAMES) < EXPLORATION, rng.integers(4, size=GAMES), q.argmax(dim=1).numpy())
    observations, rewards, terminated, truncated, _ = env.step(actions)
    with torch.no_grad():
        ahead = critic(torch.as_tensor(observations)).amax(dim=1).numpy()
    targets = torch.as_tensor(rewards + DISCOUNT * ahead * ~terminated, dtype=torch.float32)
    errors = q[np.arange(GAMES), actions] - targets
    optimizer.zero_grad()
    errors[~ended].square().mean().backward()  # The step after an ending only starts the next game.
    optimizer.step()
    ended = terminated | truncated
    if update % max(UPDATES // CHECKS, 1) == 0:
        history.append(check(update, times_met))
        times_met[:] = 0

updates, over_all, expected, met = np.transpose(history)
figure = Figure((9, 3.2), layout="constrained")
left, right = figure.subplots(1, 2)
left.plot(updates, over_all)
left.set(title="Error against V*, over all states", xlabel="updates", ylabel="root mean square", ylim=(0, None))
right.axhline(0, color="grey", linestyle="--")
right.plot(updates, met, label="in the states that training met")
right.plot(updates, expected, label="weighted by expected visits")
right.set(title="What it promises, less what its play earns", xlabel="updates")
right.legend()
figure.savefig(PICTURE)

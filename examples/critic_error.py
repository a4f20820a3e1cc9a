"""A critic learns 3 × 3 Snake by Q-learning, and we watch its error against the exact V*.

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
DISCOUNT, GAMES, EXPLORATION, CHECKS = 0.9, 128, 0.1, 20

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


def check(update: int) -> tuple[float, ...]:
    """The error over all states; and at the start, what the critic expects and what its policy really earns."""
    q = critic(every_state).detach().numpy()
    error = np.sqrt(np.mean((q.max(axis=1) - v_star) ** 2))
    v_greedy, _ = model.policy_values(np.eye(4)[q.argmax(axis=1)], DISCOUNT)
    expects, earns = model.start @ q.max(axis=1), model.start @ v_greedy
    print(f"{update:6} updates: error {error:.2f}, expects {expects:.2f}, earns {earns:.2f}")
    return update, error, expects, earns


history = [check(0)]
observations, _ = env.reset(seed=0)
ended = np.zeros(GAMES, bool)
for update in range(1, UPDATES + 1):
    q = critic(torch.as_tensor(observations))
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
        history.append(check(update))
print(f"V* at the start is {model.start @ v_star:.2f}")

updates, error, expects, earns = np.transpose(history)
figure = Figure((9, 3.2), layout="constrained")
left, right = figure.subplots(1, 2)
left.plot(updates, error)
left.set(title="Error against V*, over all states", xlabel="updates", ylabel="root mean square", ylim=(0, None))
right.axhline(model.start @ v_star, color="grey", linestyle="--", label="V*")
right.plot(updates, expects, label="the critic expects")
right.plot(updates, earns, label="its greedy policy earns")
right.set(title="Value at the start", xlabel="updates")
right.legend()
figure.savefig(PICTURE)

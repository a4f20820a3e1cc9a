"""Fits the planner's outlook network by policy iteration, and writes outlook.json.

Each round plays games with the present weights, then regresses the TD(λ) return of each position
after a meal: the moves that the rest of the game took, less the usual moves at each length.
New weights change how the planner plays, so raise its VERSION with them.
"""

import argparse
import json
from pathlib import Path

import gymnasium as gym
import numba
import numpy as np
import torch

from snake_agents.snake.planner import planner
from snake_agents.snake.planner.cover import Ground
from snake_agents.snake.planner.outlook import FEATURES, describe
from snake_agents.snake.planner.play import lay_trail

# (width, height, wrap): games in a round
BOARDS = {
    (10, 10, False): 1200,
    (6, 6, False): 600,
    (8, 8, False): 150,
    (5, 5, False): 400,
    (7, 7, False): 150,
    (4, 4, False): 300,
    (8, 8, True): 100,
    (14, 12, False): 20,
    (9, 9, False): 100,
    (9, 6, False): 100,
}
HIDDEN, DISCOUNT, LAMBDA, ROUNDS_KEPT, SEARCH_WIDTH = 96, 0.99, 0.5, 5, 8


@numba.njit
def describe_all(ground: Ground, bodies: np.ndarray, lengths: np.ndarray, trail: np.ndarray, out: np.ndarray) -> None:
    for i in range(len(out)):
        lay_trail(trail, bodies[i, : lengths[i]])
        describe(ground, trail, np.int64(bodies[i, 0]), 1 - lengths[i], out[i])


def play(board: tuple[int, int, bool], count: int, seed: int) -> tuple[torch.Tensor, torch.Tensor, float]:
    """Features (games, lengths, FEATURES), the excess moves to the next meal, and the mean game."""
    env = gym.make_vec("snake_env/Snake-v0", count, width=board[0], height=board[1], wrap=board[2])
    env.reset(seed=seed)
    games = env._batch
    player = planner.Planner(games, count, SEARCH_WIDTH)
    features = np.zeros((count, games.cells - 1, FEATURES), np.float32)
    moves = np.zeros((count, games.cells - 1), np.float32)
    live, actions = np.arange(count), np.zeros(count, np.int64)
    while len(live):
        fed = live[games.world.games["hunger"][live] == 0]
        bodies, lengths, *_ = games.snakes(fed)
        described = np.zeros((len(fed), FEATURES), np.float32)
        describe_all(player.ground, bodies, lengths, np.zeros(games.cells + 1, np.int16), described)
        features[fed, lengths - 1] = described
        snakes = games.snakes(live)
        moves[live, snakes.lengths - 1] += 1
        actions[live] = player.costs(live, snakes).argmin(axis=1)
        live = live[~env.step(actions)[2][live]]
    excess = (moves - moves.mean(axis=0)) / np.sqrt(games.cells)
    return torch.tensor(features), torch.tensor(excess), float(moves.sum(axis=1).mean())


def returns(values: torch.Tensor, excess: torch.Tensor) -> torch.Tensor:
    found = excess.clone()
    for k in range(excess.shape[1] - 2, -1, -1):
        found[:, k] += DISCOUNT * ((1 - LAMBDA) * values[:, k + 1] + LAMBDA * found[:, k + 1])
    return found


def fit(net: torch.nn.Module, inputs: list[torch.Tensor], excesses: list[torch.Tensor], epochs: int) -> None:
    rows = torch.cat([each.flatten(0, 1) for each in inputs])
    optimizer = torch.optim.AdamW(net.parameters(), weight_decay=0.02, fused=True)
    for epoch in range(epochs):
        optimizer.param_groups[0]["lr"] = 3e-3 * (1 - epoch / epochs) ** 2
        with torch.no_grad():
            targets = torch.cat([returns(net(x)[..., 0], y).flatten() for x, y in zip(inputs, excesses, strict=True)])
        for batch in torch.randperm(len(rows)).split(1024):
            optimizer.zero_grad()
            (net(rows[batch])[:, 0] - targets[batch]).square().mean().backward()
            optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=8)
    rounds = parser.parse_args().rounds
    torch.manual_seed(0)
    torch.set_num_threads(1)
    net = torch.nn.Sequential(torch.nn.Linear(FEATURES, HIDDEN), torch.nn.ReLU(), torch.nn.Linear(HIDDEN, 1))
    played = []
    for number in range(rounds):
        fresh = [play(board, count, seed=10**6 * (number + 1)) for board, count in BOARDS.items()]
        print(number, [round(mean, 1) for _, _, mean in fresh], flush=True)
        played = (played + fresh)[-ROUNDS_KEPT * len(BOARDS) :]
        if number == 0:
            centre, spread = fresh[0][0].mean((0, 1)), fresh[0][0].std((0, 1)) + 0.05
        fit(net, [(x - centre) / spread for x, _, _ in played], [y for _, y, _ in played], epochs=12)

        scaled = net[0].weight.detach() / spread
        first = torch.vstack([scaled.T, net[0].bias.detach() - scaled @ centre])
        arrays = {"first": first, "second": net[2].weight.detach()[0]}
        found = {name: array.double().round(decimals=4).tolist() for name, array in arrays.items()}
        Path(planner.__file__).with_name("outlook.json").write_text(json.dumps(found) + "\n")
        planner.weights.cache_clear()


if __name__ == "__main__":
    main()

"""Fits one of the planner's networks, and writes its outlook-NAME.json.

This is policy iteration. Each round plays games with the present weights, and then teaches the network
what each position after a meal went on to cost, beside the other games' positions of the same length.
New weights change how the planner plays, so raise its VERSION with them.

    python tools/fit_planner.py small --rounds 12
    python tools/fit_planner.py small --go-on 12 --rounds 18
    python tools/fit_planner.py middle --rounds 10
    python tools/fit_planner.py large --rounds 5
    python tools/fit_planner.py streetless --rounds 8
    python tools/fit_planner.py maps --go-on 1 --rounds 13    # from a copy of outlook-middle.json
    python tools/fit_planner.py fatal-tail --go-on 1 --rounds 13    # likewise
"""

import argparse
import json
import runpy
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import torch

from snake_agents.games.snake.planner import effort
from snake_agents.games.snake.planner.features import (
    FEATURES,
    FREE_EDGES,
    FREE_KINDS,
    POCKET_WAIT,
    REACH,
    STREET_REACH,
    STRETCHES,
    YOUNG_OFF_STREET,
    describe,
    find_arrivals,
)
from snake_agents.games.snake.planner.planner import Planner
from snake_agents.games.snake.planner.proof import lay_body
from snake_agents.games.snake.walls import has_loose_walls, why_no_sure_win
from snake_env.core import stream_of
from snake_env.snake import SnakeBatch

WRAPPED = True
# (width, height, wrap): games in a round. Each count is a multiple of GROUP.
BOARDS: dict[str, dict[tuple, int]] = {
    "small": {
        (3, 3): 200,
        (4, 4): 600,
        (4, 5): 600,
        (5, 5): 1600,
        (5, 6): 1000,
        (6, 6): 2000,
        (3, 9): 200,
        (2, 12): 100,
        (4, 9): 100,
        (7, 5): 200,
        (4, 4, WRAPPED): 300,
        (6, 6, WRAPPED): 200,
    },
    "middle": {
        (7, 7): 160,
        (8, 8): 100,
        (9, 6): 60,
        (9, 9): 60,
        (10, 10): 300,
        (11, 11): 28,
        (12, 9): 20,
        (14, 14): 12,
        (3, 20): 20,
        (10, 10, WRAPPED): 20,
    },
    "streetless": {
        (3, 3, WRAPPED): 100,
        (5, 5, WRAPPED): 500,
        (7, 5, WRAPPED): 100,
        (7, 7, WRAPPED): 120,
        (9, 9, WRAPPED): 40,
        (11, 11, WRAPPED): 20,
        (13, 13, WRAPPED): 20,
        (17, 17, WRAPPED): 4,
    },
    "fatal-tail": {(4, 4): 200, (6, 5): 200, (6, 6): 400, (8, 8): 80, (10, 7): 20, (10, 10): 120, (12, 12): 16},
    "large": {(15, 15): 12, (16, 16): 12, (20, 20): 16, (21, 16): 8, (6, 40): 8, (30, 30): 8, (16, 16, WRAPPED): 8},
}
# The least and the greatest side: the random maps in a round.
MAPS = {(6, 10): 70, (9, 14): 30, (14, 20): 4}
GAMES_A_MAP, SHARE_WRAPPED, CELLS_A_BAR = 8, 0.1, 24
WIDTH, GROUP, GROUPS_A_STEP = 64, 4, 256
DISCOUNT, LAMBDA = 0.98, 0.5
ROUNDS_KEPT, EPOCHS, FIRST_RATE = 6, 5, 2e-3
ROUNDS_TO_GO_ON = 3
"""Stored weights are fitted again only once there are games enough not to spoil them."""
SEEDS_A_ROUND = 10**6
ROUNDS_AT_FIRST_RATE, WEIGHT_DECAY = 4, 0.05
LEAST_SPREAD = 0.05
"""Keeps a division by a standard deviation finite."""


class Games(NamedTuple):
    """One round's games on one board. Arrays are (lengths, games, ...)."""

    features: torch.Tensor
    excess: np.ndarray
    """The moves to the next meal, less the mean of all games at that length, in sides of the board."""
    mean_moves: float


class Outlook(torch.nn.Module):
    def __init__(self, features: torch.Tensor) -> None:
        super().__init__()
        self.centre, self.spread = features.mean(0), features.std(0) + LEAST_SPREAD
        self.first, self.second = torch.nn.Linear(FEATURES, WIDTH), torch.nn.Linear(WIDTH, WIDTH)
        self.last, self.direct = torch.nn.Linear(WIDTH, 1, bias=False), torch.nn.Linear(FEATURES, 1, bias=False)
        self.last.weight.data /= 10
        self.direct.weight.data[0] = torch.tensor(first_guess()["direct"]) * self.spread

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        inputs = (features - self.centre) / self.spread
        return (self.last(self.second(self.first(inputs).relu()).relu()) + self.direct(inputs))[..., 0]

    @torch.no_grad()
    def take(self, weights: dict[str, Any]) -> None:
        """The reverse of `weights`."""
        first, second, last, direct = (torch.tensor(weights[name]) for name in ("first", "second", "last", "direct"))
        self.first.weight.copy_(first[:-1].T * self.spread)
        self.first.bias.copy_(first[-1] + first[:-1].T @ self.centre)
        self.second.weight.copy_(second[:-1].T)
        self.second.bias.copy_(second[-1])
        self.last.weight.copy_(last)
        self.direct.weight.copy_(direct * self.spread)

    @torch.no_grad()
    def weights(self) -> dict[str, Any]:
        """For raw features, as the planner has them."""
        first = self.first.weight / self.spread
        arrays = {
            "first": torch.vstack([first.T, self.first.bias - first @ self.centre]),
            "second": torch.vstack([self.second.weight.T, self.second.bias]),
            "last": self.last.weight[0],
            "direct": self.direct.weight[0] / self.spread,
        }
        return {name: array.double().round(decimals=4).tolist() for name, array in arrays.items()}


def first_guess() -> dict[str, Any]:
    """Free cells should be near, not in pockets, and beside the older parts of the body."""
    direct = np.zeros(FEATURES, np.float32)
    direct[[REACH, STREET_REACH, POCKET_WAIT, YOUNG_OFF_STREET]] = 1.5, 1.5, 1, 0.5
    direct[FREE_EDGES:FREE_KINDS] = np.linspace(0.05, 0.3, STRETCHES)
    return {"first": np.zeros((FEATURES + 1, 1)), "second": np.zeros((2, 1)), "last": np.zeros(1), "direct": direct}


@numba.njit
def describe_all(
    layout: Any, tools: Any, ways: np.ndarray, snakes: Any, features: np.ndarray, luck: np.ndarray
) -> None:
    """`luck` is how much further off the food lies than the mean free cell. It is most of the noise."""
    entered, arrivals = tools.trial.entered, tools.scratch.marks
    for game in range(len(features)):
        length = snakes.lengths[game]
        body = tools.trial.body[:length]
        lay_body(entered, snakes.bodies[game, :length])
        describe(layout, tools.scratch, entered, 1 - length, body, features[game])
        find_arrivals(ways, tools.scratch.queue, entered, 1 - length, body, arrivals)
        luck[game] = arrivals[snakes.foods[game]] - arrivals[entered < 1 - length].mean()


def batches_of(name: str, seed: int) -> Iterator[SnakeBatch]:
    """The boards of one round. Maps are new in each."""
    if name in BOARDS:
        for board, count in BOARDS[name].items():
            shape = dict(zip(("width", "height", "wrap"), board, strict=False))
            yield SnakeBatch(count, **shape, tail="fatal" if name == "fatal-tail" else "safe")
        return
    random_map = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "maps.py"))["random_map"]
    rng = np.random.default_rng(seed)
    for (least, greatest), wanted in MAPS.items():
        while wanted:
            width, height = rng.integers(least, greatest + 1, 2)
            walls = random_map(rng, width, height, rng.integers(1, 2 + width * height // CELLS_A_BAR))
            batch = SnakeBatch(GAMES_A_MAP, walls=walls, wrap=rng.random() < SHARE_WRAPPED)
            if has_loose_walls(batch) and not why_no_sure_win(batch):
                wanted -= 1
                yield batch


def play(batch: SnakeBatch, weights: dict[str, Any], first_seed: int) -> Games:
    count, cells = batch.count, batch.open_cells
    batch.begin([stream_of(first_seed + game) for game in range(count)])
    planner, slots = Planner(batch, count, weights), np.arange(count)
    floor = planner.floors[0]
    layout = floor.layout
    ways = layout.streets if effort.network_name(cells, layout) == "large" else layout.exits
    features = np.zeros((cells - 1, count, FEATURES), np.float32)
    moves, luck = np.zeros((2, cells - 1, count))
    for meal in range(cells - 1):
        snakes = batch.snakes(slots)
        describe_all(layout, planner.tools, ways, floor.renumbered(snakes), features[meal], luck[meal])
        routes, counts = planner.routes(slots, snakes)
        batch.advance_along(slots, routes, counts)
        moves[meal] = counts
    excess = centred(moves - luck) / np.sqrt(cells)
    return Games(torch.tensor(features), excess.astype(np.float32), (moves - luck).sum(axis=0).mean())


def centred(values: Any) -> Any:
    return values - values.mean(1)[:, None]


def targets_of(outlook: Outlook, games: Games) -> tuple[np.ndarray, float]:
    """TD(λ) returns, and the size of the network's present errors."""
    with torch.no_grad():
        values = centred(outlook(games.features).numpy())
    returns = games.excess.copy()
    for meal in range(len(returns) - 2, -1, -1):
        returns[meal] += DISCOUNT * ((1 - LAMBDA) * values[meal + 1] + LAMBDA * returns[meal + 1])
    return returns, max((returns - values).std(), LEAST_SPREAD)


def fit(outlook: Outlook, played: list[Games], rate: float) -> None:
    """Only differences within a group of games at one length count. Noisy boards count for less."""
    features = torch.cat([games.features.flatten(0, 1) for games in played])
    optimizer = torch.optim.AdamW(outlook.parameters(), weight_decay=WEIGHT_DECAY, fused=True)
    for epoch in range(EPOCHS):
        targets, importance, groups, first_row = [], [], [], 0
        for games in played:
            returns, error = targets_of(outlook, games)
            rows = first_row + np.arange(returns.size).reshape(returns.shape)
            groups.append(np.random.default_rng(epoch).permuted(rows, axis=1).reshape(-1, GROUP))
            targets.append(returns.ravel())
            importance.append(np.full(returns.size, 1 / error, np.float32))
            first_row += returns.size
        target, weight, group = (torch.tensor(np.concatenate(each)) for each in (targets, importance, groups))
        weight /= weight.mean()
        steps = group[torch.randperm(len(group))].split(GROUPS_A_STEP)
        for step, rows in enumerate(steps):
            optimizer.param_groups[0]["lr"] = rate * (1 - (epoch + step / len(steps)) / EPOCHS)
            optimizer.zero_grad()
            (centred(outlook(features[rows]) - target[rows]).square() * weight[rows]).mean().backward()
            optimizer.step()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=[*BOARDS, "maps"])
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--go-on", type=int, default=0, metavar="ROUND", help="from the stored weights, at this round")
    arguments = parser.parse_args()
    path = Path(effort.__file__).with_name(f"outlook-{arguments.name}.json")
    torch.manual_seed(0)
    torch.set_num_threads(1)
    weights = effort.stored_weights(arguments.name) if arguments.go_on else first_guess()
    outlook, played = None, []
    for number in range(arguments.go_on, arguments.rounds):
        seed = SEEDS_A_ROUND * (number + 1)
        fresh = [play(batch, weights, seed) for batch in batches_of(arguments.name, seed)]
        print(f"Round {number}, moves on each board:", *(f"{games.mean_moves:.1f}" for games in fresh), flush=True)
        played = [*played, *fresh][-ROUNDS_KEPT * len(fresh) :]
        if arguments.go_on and number + 1 < arguments.go_on + ROUNDS_TO_GO_ON:
            continue
        if outlook is None:
            outlook = Outlook(torch.cat([games.features.flatten(0, 1) for games in played]))
            if arguments.go_on:
                outlook.take(weights)
        fit(outlook, played, FIRST_RATE * min(1, ROUNDS_AT_FIRST_RATE / (number + 1)))
        weights = outlook.weights()
        path.write_text(json.dumps(weights, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    main()

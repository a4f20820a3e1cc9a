"""How the costs grow with the batch, the board and the snake."""

import tracemalloc

import gymnasium as gym
import numpy as np
from timing import GRID, SNAKE, Trial, alternate, random_batch

from snake_env import Board, SnakeGame, fewest_rolls
from snake_env.snake import DOWN, LEFT, RIGHT, UP

SIDES, COUNTS = (6, 12, 32, 128), (1, 64, 1024, 16_384, 65_536)


def nanoseconds(trial: Trial) -> str:
    return f"{1e9 / np.median(alternate({'': trial}, rounds=3)['']):,.0f}"


def bytes_per_game(side: int, count: int = 4096) -> str:
    tracemalloc.start()
    env = gym.make_vec(SNAKE, count, width=side, height=side, **GRID)
    env.reset(seed=0)
    env.step(np.ones(count, int))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / count:,.0f}"


def lap(side: int) -> list[int]:
    """The directions round a Hamiltonian cycle of an even board."""
    lanes = ([RIGHT] * (side - 2) + [DOWN] + [LEFT] * (side - 2) + [DOWN]) * (side // 2)
    return [RIGHT, *lanes[:-1], LEFT, *[UP] * (side - 1)]


def at_length(side: int, length: int, count: int = 256) -> Trial:
    """Snakes that circle the board unfed, with the constant-size `features` observation."""
    ways = lap(side)
    cells = np.cumsum(np.array([(-1, 0), (0, 1), (1, 0), (0, -1)])[ways], axis=0)[: length - 1].tolist()
    # One row more than the lap covers holds the last food, which is never reached.
    game = {"width": side, "height": side + 1, "food": [*cells, (side, 0)], "patience": 2**30}
    game |= {"observation": "features", "actions": "absolute"}
    env, actions = gym.make_vec(SNAKE, count, **game), [np.full(count, way) for way in ways]
    env.reset(seed=0)

    def trial() -> int:
        for each in actions:
            env.step(each)
        return len(actions) * count

    return trial


def plain_game(length: int) -> Trial:
    game = SnakeGame(10**9, 1, [(0, col) for col in range(1, length)])
    for _ in range(length):
        game.move("R")
    return lambda: len([game.move("R") for _ in range(10_000)])


def search(size: int) -> Trial:
    board = Board(size, {square: square - 5 for square in range(10, size, 10)})
    return lambda: size if fewest_rolls(board) > 0 else 0


def main() -> None:
    print("ns a step, by games:", *COUNTS, "and bytes a game")
    for side in SIDES:
        cells = [nanoseconds(random_batch(SNAKE, count, 5, width=side, height=side, **GRID)) for count in COUNTS]
        print(f"| {side} × {side} |", " | ".join([*cells, bytes_per_game(side)]), "|", flush=True)
    for side, length in (6, 2), (6, 30), (128, 2), (128, 16_000):
        print(f"step, side {side}, length {length:,}: {nanoseconds(at_length(side, length))} ns")
    for size in 1000, 100_000, 1_000_000:
        print(
            f"{size:,}: SnakeGame.move {nanoseconds(plain_game(size))} ns, BFS {nanoseconds(search(size))} ns a square"
        )


if __name__ == "__main__":
    main()

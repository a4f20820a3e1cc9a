"""Slow and obvious models of both games, written apart from the product, and the checks against them."""

import functools
import itertools
import math

import gymnasium as gym
import numpy as np

from snake_env import Ending, SnakeGame

SNAKE, LADDERS, RANDOM, DICE = IDS = [
    f"snake_env/{name}-v1" for name in ("Snake", "SnakesAndLadders", "SnakesAndLaddersRandom", "SnakesAndLaddersDice")
]
V1_IDS = [SNAKE, "snake_env/Snake-6x6-v1", "snake_env/Snake-4x4-v1", *IDS[1:]]
PLAIN = {"observation": "grid", "actions": "absolute"}
"""Snake's whole board, and all four moves."""
MAZE = "snake_env/SnakeMaze-v0"
STEPS = [(-1, 0), (0, 1), (1, 0), (0, -1)]


def snake_move(body, food, way, width, height, wrap, walls=(), tail="safe"):
    """The body after a move, or "wall" or "self"."""
    row, col = body[0][0] + STEPS[way][0], body[0][1] + STEPS[way][1]
    head = (row % height, col % width)
    if head in walls or (head != (row, col) and not wrap):
        return "wall"
    rest = body if head == food else body[:-1]
    return "self" if head in (body if tail == "fatal" else rest) else (head, *rest)


def reached(walls, width, height, wrap):
    """The cells to which a lone head can go from the start."""
    seen, waiting = {(0, 0)}, [(0, 0)]
    while waiting:
        cell = waiting.pop()
        moved = {snake_move((cell,), None, way, width, height, wrap, walls) for way in range(4)} - {"wall"}
        new = {head for (head,) in moved} - seen
        seen |= new
        waiting += new
    return seen


def snake_window(position, hunger, blocked=(), *, width, height, wrap, window, actions, **_):
    """The window observation, by asking of each cell in sight what it holds."""
    body, food, heading = position
    (row, col), reach, limit = body[0], window // 2, window - 2
    clockwise = [[1, 2], [0, 3]][row % 2][col % 2]
    ahead = {"absolute": 0, "arrows": 0, "relative": heading}.get(actions, clockwise)
    shown = {food: (-1, 0)} | {cell: (1, (len(body) - k) / len(body)) for k, cell in enumerate(body)}

    shown |= dict.fromkeys(blocked, (1, -0.5))
    room = width * height - len(blocked)

    def holds(r, c):
        cell = (r % height, c % width)
        return shown.get(cell, (0, 0)) if wrap or cell == (r, c) else (1, -0.5)

    sight = range(-reach, reach + 1)
    square = np.rot90(np.array([[holds(row + down, col + right) for right in sight] for down in sight]), ahead)
    down, right = (food[0] - row, food[1] - col) if food else (0, 0)
    if wrap:
        down, right = (down + height // 2) % height - height // 2, (right + width // 2) % width - width // 2
    for _turn in range(ahead):
        down, right = -right, down
    pointers = [np.arange(-limit, limit + 1) == min(max(each, -limit), limit) for each in (down, right)]
    numbers = [len(body) / room, min(hunger / room, 1), (row + col) % 2, 1 / len(body)]
    return np.concatenate([square[..., 0].ravel(), square[..., 1].ravel(), *pointers, numbers]).astype(np.float32)


def snake_optimum(width, height, wrap, tail="safe"):
    """The value of a body, by plain search over every way to the food."""
    cells = list(itertools.product(range(height), range(width)))

    def cost(body, food):
        best, seen, frontier, moves = math.inf, {body}, [body], 0
        while frontier:
            moves += 1
            reached = {
                snake_move(each, food, way, width, height, wrap, (), tail) for each in frontier for way in range(4)
            }
            reached -= seen | {"wall", "self"}
            best = min([best, *(moves + value(each) for each in reached if each[0] == food)])
            frontier = [each for each in reached if each[0] != food]
            seen |= reached
        return best

    @functools.cache
    def value(body):
        free = [cell for cell in cells if cell not in body]
        return sum(cost(body, food) for food in free) / len(free) if free else 0.0

    return value, cost


def ladders_move(board, square, roll):
    target = square + roll
    if roll == 0 or (target > board.size and board.finish == "exact"):
        return square
    if target > board.size and board.finish == "overshoot":
        return board.size
    if target > board.size:
        target = max(board.size - (target - board.size), 1)
    return board.snakes.get(target) or board.ladders.get(target) or target


def fewest_rolls(board):
    reached = {board.start}
    for rolls in range(board.size + 1):
        if board.size in reached:
            return rolls
        reached = {ladders_move(board, square, roll) for square in reached for roll in range(1, 7)}
    return -1


def expected_rolls(board, dice):
    """The best of all policies, each solved densely."""
    best = math.inf
    for policy in itertools.product(dice, repeat=board.size):
        chain = np.zeros((board.size + 1, board.size + 1))
        for square, die in enumerate(policy):
            for roll in die:
                chain[square, ladders_move(board, square, roll)] += 1 / len(die)
        reach = np.linalg.matrix_power(np.eye(board.size + 1) + chain, board.size + 1) > 0
        if reach[reach[board.start], -1].all():
            kept = np.flatnonzero(reach[board.start, :-1])
            values = np.linalg.solve(np.eye(len(kept)) - chain[np.ix_(kept, kept)], np.ones(len(kept)))
            best = min(best, dict(zip(kept, values, strict=True)).get(board.start, 0.0))
    return best


def check_snake_episode(env, choose, seed):
    """Play one game beside the naive model and SnakeGame. Returns the moves made."""
    game = env.unwrapped
    shape = [game._batch.width, game._batch.height, env.spec.kwargs.get("wrap", False)]
    observation, info = env.reset(seed=seed)
    walls = set(game.walls)
    foods, log, over = [game.position.food], [], False
    tail, start_length = env.spec.kwargs.get("tail", "safe"), env.spec.kwargs.get("start_length", 1)
    has_arrows = env.spec.kwargs["actions"] == "arrows"
    row, col = game.position.body[0]
    assert game.position.body == tuple((row, (col - k) % shape[0]) for k in range(start_length))
    while not over:
        body, food, heading = game.position
        ways = [heading if has_arrows and way == (heading + 2) % 4 else way for way in range(4)]
        outcomes = [snake_move(body, food, way, *shape, walls, tail) for way in ways]
        alive = [not isinstance(each, str) for each in outcomes]
        assert info["action_mask"].tolist() == (alive if any(alive) else [True] * 4)
        way = choose(observation, info)
        observation, _, terminated, truncated, info = env.step(way)
        over = terminated or truncated
        ending = Ending(info["ending"]).name.lower()
        assert game.position.body == outcomes[way] if alive[way] else ending == outcomes[way]
        assert game.position.food not in walls
        assert info["food_eaten"] == len(game.position.body) - start_length
        assert env.observation_space.contains(observation)
        if len(game.position.body) > len(body) and not over:
            foods.append(game.position.food)
            assert env.spec.kwargs.get("food") or foods[-1] not in game.position.body
        log.append(("URDL"[way], info["food_eaten"] if alive[way] else -1))
    if (tail, start_length, has_arrows, (row, col)) != ("safe", 1, False, (0, 0)):
        return len(log)  # SnakeGame has only the default rules.
    judge = SnakeGame(*shape[:2], foods, shape[2])
    judged = log[:-1] if walls and ending == "wall" else log  # SnakeGame has no walls inside.
    assert [(move, judge.move(move)) for move, _ in judged] == judged
    return len(log)


def check_ladders_episode(env, choose, seed):
    observation, info = env.reset(seed=seed)
    board, moves, over = env.unwrapped.board, 0, False
    dice = env.unwrapped._batch.dice
    square = board.start
    while not over:
        action = choose(observation, info)
        observation, reward, terminated, truncated, info = env.step(action)
        before, square = square, int(np.ravel(observation)[0])
        assert square in {ladders_move(board, before, roll) for roll in dice[action]}
        assert (reward, terminated, info["is_success"]) == (-1, square == board.size, square == board.size)
        assert env.observation_space.contains(observation)
        moves, over = moves + 1, terminated or truncated
    return moves


def snake(width, height, **kwargs):
    return gym.make(SNAKE, width=width, height=height, **PLAIN | kwargs)


def play(env, act, seed):
    """A hand-written loop. Returns the moves made and the last info."""
    observation, _ = env.reset(seed=seed)
    for moves in itertools.count(1):
        observation, _, terminated, truncated, info = env.step(act(observation))
        if terminated or truncated:
            return moves, info

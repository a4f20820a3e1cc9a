"""The exact solver and the exact model on boards with walls, beside a plain search."""

import functools
import itertools
import math

import naive
import numpy as np
import pytest

from snake_agents.games.snake.exact import exact_policy, exact_solution
from snake_env import solve_snake
from snake_env.snake import Floor, MazeBatch, SnakeBatch, Snakes, is_solved, solve_on_streets
from snake_env.snake.solver.geometry import geometry_of

UP, RIGHT, DOWN, LEFT = range(4)
RING = "..../.##./.##./...."
CORNER = "..../..../..##/..##"
# A map, whether it wraps, and how many symmetries it has.
BOARDS = [
    (".../.#./...", False, 8),
    (".../.../..#", False, 2),
    ("..../..../..##", False, 1),
    ("..##/..../##..", False, 2),
    ("..#/..#/..#/###", False, 4),
    (".#/../.#", False, 2),
    (".#../..../##..", False, 1),
    (".../.#./..#", True, 4),
    ("..#./..../####", True, 2),
    (".#./...", True, 2),
    ("..#./####/..#.", True, 4),
    ("..../####", True, 8),
    ("..#.", True, 2),
]


def floor_of(board):
    return Floor.at(SnakeBatch(1, **board).site)


def board_of(text, wrap=False, **kwargs):
    rows = text.split("/")
    return {"width": len(rows[0]), "height": len(rows), "wrap": wrap, "walls": rows, **kwargs}


def room(side, width, height):
    """A map whose top left `width` × `height` cells are open."""
    return "/".join(["." * width + "#" * (side - width)] * height + ["#" * side] * (side - height))


class Search:
    """Tries every way to the food. A snake is its body and its heading."""

    def __init__(self, width, height, wrap, walls, actions="absolute"):
        self.board, self.actions = (width, height, wrap), actions
        self.open = [(row, col) for row, col in np.ndindex(height, width) if walls[row][col] == "."]
        self.value, self.cost = functools.cache(self._value), functools.cache(self._cost)

    def move(self, body, heading, food, way):
        row, col = body[0]
        if self.actions == "relative" and way == (heading + 2) % 4:
            return None
        if self.actions == "streets" and way not in ((RIGHT, LEFT)[row % 2], (UP, DOWN)[col % 2]):
            return None
        moved = naive.snake_move(body, food, way, *self.board)
        return None if isinstance(moved, str) or moved[0] not in self.open else (moved, way)

    def _cost(self, body, heading, food):
        best, seen, frontier, moves = math.inf, {None}, [(body, heading)], 0
        while frontier:
            moves += 1
            reached = {self.move(*snake, food, way) for snake in frontier for way in range(4)} - seen
            best = min([best, *(moves + self.value(*snake) for snake in reached if snake[0][0] == food)])
            frontier = [snake for snake in reached if snake[0][0] != food]
            seen |= reached
        return best

    def _value(self, body, heading):
        free = [cell for cell in self.open if cell not in body]
        return sum(self.cost(body, heading, food) for food in free) / len(free) if free else 0.0

    def price(self, body, heading, food, way):
        snake = self.move(body, heading, food, way)
        if snake is None:
            return math.inf
        return 1 + (self.value(*snake) if snake[0][0] == food else self.cost(*snake, food))

    def positions(self):
        """Every (body, heading, food). Each is then met under each symmetry."""
        snakes = {((cell,), way) for cell in self.open for way in range(4)}
        while snakes:
            found = [(*snake, food) for snake in sorted(snakes) for food in self.open if food not in snake[0]]
            yield from found
            snakes = {
                ((food, *body), way)
                for (body, _, food), way in itertools.product(found, range(4))
                if naive.snake_move(body, food, way, *self.board) == (food, *body)
            }


def assert_right_prices(solution, search):
    assert solution.expected_moves == pytest.approx(search.value(((0, 0),), RIGHT))
    positions, width = list(search.positions()), search.board[0]
    bodies = np.zeros((len(positions), len(search.open)), np.int32)
    for cells, (body, _, _) in zip(bodies, positions, strict=True):
        cells[: len(body)] = [row * width + col for row, col in body]
    columns = [(len(body), row * width + col, heading) for body, heading, (row, col) in positions]
    prices = solution.costs_of(Snakes(bodies, *np.array(columns).T.copy()))
    expected = [[search.price(*position, way) for way in range(4)] for position in positions]
    np.testing.assert_allclose(prices, expected, atol=1e-4)


@pytest.mark.parametrize(("text", "expected"), [(RING, 33.772727), (CORNER, 29.596950), (room(12, 4, 4), 41.860645)])
def test_reference_values(text, expected):
    assert solve_snake(**board_of(text)).expected_moves == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("text", "wrap", "symmetries"), BOARDS)
def test_every_move_has_the_price_that_a_plain_search_finds(text, wrap, symmetries):
    board = board_of(text, wrap)
    assert_right_prices(solve_snake(**board), Search(**board))
    assert len(geometry_of(floor_of(board)).images) == symmetries


@pytest.mark.parametrize(
    ("text", "wrap", "actions"),
    [
        ("..##/..../##..", False, "relative"),
        (".#./...", True, "relative"),
        ("..../####", True, "relative"),
        ("..##/..##/..##/..##", False, "streets"),
        (CORNER, False, "streets"),
        (".##./.##./.##./.##.", True, "streets"),
        (".##./....", True, "streets"),
    ],
)
def test_a_snake_with_fewer_moves_has_its_own_prices(text, wrap, actions):
    board = board_of(text, wrap, actions=actions)
    search, policy = Search(**board), exact_policy(SnakeBatch(1, **board))
    if search.value(((0, 0),), RIGHT) == math.inf:
        assert policy is None
    else:
        assert_right_prices(policy, search)


def test_a_board_with_no_sure_win_has_no_exact_oracle():
    fork = board_of(".#/../.#")
    assert solve_snake(**fork).expected_moves == math.inf
    assert exact_solution(SnakeBatch(1, **fork)) is None

    ring = board_of(RING)
    assert solve_on_streets(floor_of(ring)).expected_moves < math.inf
    ring_against_the_streets = board_of("...#/.#.#/...#/####", actions="streets")
    assert exact_solution(SnakeBatch(1, **ring_against_the_streets)) is not None
    assert exact_policy(SnakeBatch(1, **ring_against_the_streets)) is None


def test_each_set_of_walls_has_its_own_table_in_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SNAKE_ENV_CACHE", str(tmp_path))
    every = [None, [(1, 1)], [(2, 2)]]
    solved = [solve_snake(3, 3, walls=walls) for walls in every]
    assert len({solution.expected_moves for solution in solved}) == len(list(tmp_path.iterdir())) == 3
    assert (tmp_path / "snake-3x3-v1.npz").exists()

    for solution, walls in zip(solved, [[], ["...", ".#.", "..."], [(2, 2)]], strict=True):
        kept = solve_snake(3, 3, walls=walls, progress=lambda *done: pytest.fail("solved again"))
        assert kept.action_values([(1, 2)], (2, 0)).tolist() == solution.action_values([(1, 2)], (2, 0)).tolist()
        assert exact_solution(SnakeBatch(1, width=3, height=3, walls=walls)).expected_moves == solution.expected_moves


def test_walls_on_six_by_six_never_get_the_shipped_optimum():
    assert not is_solved(floor_of({"width": 6, "height": 6, "walls": [(5, 5)]}))
    assert exact_solution(SnakeBatch(1, width=6, height=6, walls=[(5, 5)])) is None
    with pytest.raises(ValueError, match="35 open cells is too large"):
        solve_snake(6, 6, walls=[(5, 5)])
    assert solve_snake(**board_of(room(6, 2, 2))).expected_moves == pytest.approx(3.833333, abs=1e-6)


def test_the_limits_count_open_cells():
    assert is_solved(floor_of(board_of(room(12, 6, 5)))) and not is_solved(floor_of(board_of(room(12, 8, 4))))
    assert is_solved(floor_of(board_of(room(12, 11, 2), True))) and not is_solved(
        floor_of(board_of(room(12, 8, 3), True))
    )
    with pytest.raises(ValueError, match="21 open cells is too large for an exact model"):
        SnakeBatch(1, **board_of(room(12, 7, 3))).exact_model()
    with pytest.raises(ValueError, match="cells"):
        solve_snake(60_000, 60_000, walls=[(1, 1)])


def test_a_position_on_a_wall_is_refused():
    board = board_of(".../.#./...")
    solution, model = solve_snake(**board), SnakeBatch(1, **board).exact_model()
    for name, body, food in ("body", [(0, 1), (1, 1)], (0, 0)), ("food", [(0, 0)], (1, 1)):
        with pytest.raises(ValueError, match=rf"{name} lies on a wall at \(1, 1\)"):
            solution.action_values(body, food)
        with pytest.raises(ValueError, match=rf"{name} lies on a wall at \(1, 1\)"):
            model.number({"body": body, "food": food})


@pytest.mark.parametrize(
    ("text", "wrap", "actions"),
    [
        (CORNER, False, "absolute"),
        (RING, False, "streets"),
        (room(40, 2, 3), False, "relative"),
        ("..###./######/######/..###.", True, "absolute"),
        (".####./.####./.####./.####.", True, "streets"),
    ],
)
def test_the_models_fewest_moves_are_the_solvers(text, wrap, actions):
    rewards = {"food_reward": 0, "win_reward": 0, "step_reward": -1, "death_reward": -1e9}
    batch = SnakeBatch(1, **board_of(text, wrap, actions=actions), **rewards)
    model = batch.exact_model()
    assert model.start @ model.optimal_values(1)[0] == pytest.approx(-exact_policy(batch).expected_moves)


@pytest.mark.parametrize(
    ("observation", "actions", "wrap", "food"),
    [
        ("grid", "absolute", False, None),
        ("grid", "streets", True, [(1, 1), (0, 0), (0, 19), (1, 1)]),
        ("planes", "two-way", True, None),
        ("features", "relative", False, None),
        ("window", "relative", True, None),
        ("pixels", "absolute", False, [(2, 1), (0, 0)]),
    ],
)
def test_the_model_follows_the_environment(observation, actions, wrap, food):
    opened = {(0, 0), (0, 1), (1, 0), (1, 1)} | ({(0, 19), (19, 0), (19, 19)} if wrap else {(2, 1), (1, 2), (2, 2)})
    walls = sorted(set(itertools.product(range(20), repeat=2)) - opened)
    kwargs = {"observation": observation, "actions": actions, "wrap": wrap, "food": food, "walls": walls}
    env, generator = naive.snake(20, 20, **kwargs).unwrapped, np.random.default_rng(0)
    model = env.exact_model()
    for seed in range(20):
        shown, _ = env.reset(seed=seed)
        chances, over, fed = model.start, False, True
        while not over:
            state = model.number(env.position)
            assert chances[state] > 0
            assert model.position(state)[:2] == env.position[:2]
            if fed or observation != "window":  # The model's window shows no hunger.
                assert np.array_equal(model.observations(state), shown)
            action = generator.choice(np.flatnonzero(env.action_masks()))
            shown, reward, over, _, _ = env.step(action)
            chances, fed = model.transitions[state * env.action_space.n + action].toarray()[0], reward > 0
            assert reward == model.rewards[state, action]
            assert chances.sum() == pytest.approx(0 if over else 1)


@pytest.mark.parametrize("side", [4, 6])
def test_a_maze_has_no_exact_table_or_model(side):
    batch = MazeBatch(1, width=side, height=side)
    assert exact_solution(batch) is None and exact_policy(batch) is None
    with pytest.raises(ValueError, match="new maze each game"):
        batch.exact_model()

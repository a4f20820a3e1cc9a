"""SnakeMaze-v0: its mazes, its levels, and that it is Snake among those walls."""

import hashlib

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from hypothesis import given
from hypothesis import strategies as st
from naive import MAZE

from snake_env.core import states
from snake_env.core.stream import stream_of
from snake_env.snake import BLOCK, MazeBatch, SnakeBatch, bare_batch, trail

sides = st.integers(1, 8).map(lambda blocks: 2 * blocks)
shares = st.sampled_from([0, 0.1, 0.25, 0.4, 0.5])
seeds = st.integers(0, 2**32)


def make(**kwargs):
    return gym.make(MAZE, **kwargs).unwrapped


def dealt(count, **kwargs):
    games = MazeBatch(count, **kwargs)
    games.begin([stream_of(seed) for seed in range(count)])
    return games


def wander(envs, moves, seed=0):
    """Safe moves more often than not, so that there are both meals and new mazes. Yields each step's results."""
    rng = np.random.default_rng(seed)
    for _ in range(moves):
        masks = envs.action_masks()
        yield envs.step((masks + 2 * rng.random(masks.shape)).argmax(axis=1))


def check_maze(walls, width, height, share):
    blocks = {(row // 2, col // 2) for row, col in walls}
    assert len(walls) == 4 * len(blocks) == 4 * round(share * (width * height // 4))
    assert (0, 0) not in blocks
    assert len(naive.reached(blocks, width // 2, height // 2, False)) + len(blocks) == width * height // 4


@given(sides, sides, shares, seeds)
def test_a_maze_is_connected_blocks_with_its_share_of_wall(width, height, share, seed):
    game = make(width=width, height=height, wall_share=share)
    game.reset(seed=seed)
    check_maze(game.walls, width, height, share)
    assert game._batch.open_cells == width * height - len(game.walls)


@pytest.mark.parametrize(("width", "height"), [(64, 64), (2, 64), (64, 2), (6, 6), (2, 2)])
def test_the_most_wall_fits_on_the_extreme_boards(width, height):
    games = dealt(5, width=width, height=height, wall_share=0.5)
    for i in range(games.count):
        check_maze(games.walls(i), width, height, 0.5)


def test_mazes_are_varied_and_favour_no_side():
    walls = dealt(4000).walls_of(range(4000))
    assert len({each.tobytes() for each in walls}) > 3980
    shares = walls.mean(axis=0).reshape(12, 12)[::2, ::2]
    assert shares.ravel()[1:].min() > 0.19
    assert shares.max() < 0.35
    inner = shares[1:-1]
    assert abs(inner - inner[::-1, ::-1]).max() < 0.04


@pytest.mark.parametrize(
    ("kwargs", "digest"),
    [({}, "8c448f4b5d9e16f1"), ({"width": 20, "height": 8, "wall_share": 0.5}, "4eba38bea329ff94")],
)
def test_the_levels_are_those_that_were_released(kwargs, digest):
    walls = MazeBatch(1, **kwargs)._walls_at(np.array([*range(1000), 2**63 - 1]))
    assert hashlib.sha256(walls.tobytes()).hexdigest()[:16] == digest


def test_a_level_alone_fixes_the_maze_and_the_range_fixes_the_levels():
    envs, mazes = gym.make_vec(MAZE, 8, levels=(2**40, 5)), {}
    envs.reset(seed=0)
    for _ in wander(envs, 60):
        for level, walls in zip(envs.get_attr("level"), envs.get_attr("walls"), strict=True):
            assert mazes.setdefault(level, walls) == walls
    assert sorted(mazes) == list(range(2**40, 2**40 + 5))
    game = make(actions="streets", window=5)
    for level, walls in mazes.items():
        game.reset(options={"level": level})
        assert (game.level, game.walls, game.position.body) == (level, walls, ((0, 0),))
    game.reset()
    assert game.level < 2**31


def test_one_level_has_new_food_in_each_episode():
    game = make(levels=(7, 1))
    assert len({(game.reset(seed=seed), game.position.food)[1] for seed in range(10)}) > 5


def test_there_is_no_level_before_the_first_reset():
    with pytest.raises(ResetNeeded):
        _ = make().level


@pytest.mark.parametrize(
    ("kwargs", "message"),
    [
        ({"width": 7}, "even sides, not 7 × 12"),
        ({"height": 66}, "height must be from 2 to 64"),
        ({"wall_share": 0.6}, "wall_share must be from 0 to 0.5"),
        ({"wall_share": float("nan")}, "wall_share must be finite"),
        ({"levels": 100}, r"must be \(first, count\)"),
        ({"levels": range(5, 7)}, r"must be \(first, count\)"),
        ({"levels": (1, 2, 3)}, "must have 2 entries"),
        ({"levels": (0, 0)}, "count of levels"),
        ({"levels": (-1, 5)}, "first of the levels"),
        ({"levels": (2**63 - 1, 2)}, "first of the levels"),
        ({"wrap": True}, "wrap"),
    ],
)
def test_bad_arguments_are_refused_with_the_cause(kwargs, message):
    with pytest.raises((ValueError, TypeError), match=message):
        make(**kwargs)


@given(sides, sides, shares, st.sampled_from([3, 11]), st.sampled_from(["absolute", "relative", "streets"]), seeds)
def test_the_window_is_that_of_the_naive_model_from_maze_to_maze(width, height, share, window, actions, seed):
    envs = gym.make_vec(MAZE, 2, width=width, height=height, wall_share=share, window=window, actions=actions)
    games = envs._batch
    games.world.clocks[:] = trail.latest(games.world) - 8
    envs.reset(seed=seed)
    for observations, *_ in wander(envs, 20, seed):
        for i, seen in enumerate(observations):
            hunger = int(games.records[i].hunger)
            expected = naive.snake_window(games.position(i), hunger, games.walls(i), wrap=False, **games.kwargs)
            assert seen.tobytes() == expected.tobytes()


@given(sides, sides, seeds)
@pytest.mark.slow
def test_play_is_that_of_the_naive_model(width, height, seed):
    env, rng = gym.make(MAZE, width=width, height=height, actions="absolute"), np.random.default_rng(seed)
    for episode in seed, seed + 1:
        naive.check_snake_episode(env, lambda _, info: (info["action_mask"] + 1.2 * rng.random(4)).argmax(), episode)


@pytest.mark.parametrize("view", ["grid", "planes", "features", "pixels"])
def test_a_maze_looks_like_snake_among_the_same_walls(view):
    games = dealt(1)
    maze = MazeBatch(1, observation=view)
    maze.follow(games)
    plain = SnakeBatch(1, width=12, height=12, walls=games.walls(0), observation=view)
    plain.place(0, [0], games.records[0].food, 1)
    assert maze.observation_space == plain.observation_space
    assert maze.observation_space == MazeBatch(1, observation=view, wall_share=0).observation_space
    assert (maze.look()[0] == plain.look()[0]).all()


@pytest.mark.skipif(np.dtype(int) != np.int64, reason="Gymnasium then gives the counts in info 32 bits")
def test_a_batch_equals_the_single_games_with_or_without_a_trail(monkeypatch):
    def log(**kwargs):
        envs = gym.make_vec(MAZE, 3, **kwargs)
        return [envs.reset(seed=4), *(envs.step([k % 3, 0, k // 2 % 3]) for k in range(60)), envs.get_attr("level")]

    expected = log(vectorization_mode="sync")
    assert data_equivalence(log(), expected, exact=True)
    monkeypatch.setattr(bare_batch, "MAX_TRAIL_BYTES", 0)
    assert data_equivalence(log(), expected, exact=True)


def test_a_grid_is_read_back_with_its_maze():
    games, reader = dealt(3), MazeBatch(3, observation="grid")
    viewer = MazeBatch(3, observation="grid")
    viewer.follow(games)
    seen = viewer.look()[0]
    reader.read(seen)
    assert (reader.look()[0] == seen).all()
    seen[0, (seen[0] == BLOCK).argmax()] = 0
    assert not reader.is_observation(seen)


def test_a_start_at_a_length_lies_on_a_cycle_of_the_new_maze():
    game, levels = make(width=8, height=6, actions="absolute"), set()
    for seed in range(10):
        game.reset(seed=seed, options={"length": 35})
        body, food, _ = game.position
        assert len({food, *body, *game.walls}) == 48
        way = naive.STEPS.index((food[0] - body[0][0], food[1] - body[0][1]))
        assert game.step(way)[4]["is_success"]
        levels.add(game.level)
    assert len(levels) == 10


def test_a_position_needs_its_level_or_its_stream():
    game, other = make(), make()
    seen, _ = game.reset(seed=5)
    with pytest.raises(ValueError, match='give "level"'):
        other.reset(options={"position": game.position})
    blunder = {"kind": "any", "position": game.position._asdict(), "stream": f"{stream_of(5):016x}"}
    for options in {"position": game.position, "level": game.level}, blunder:
        other.reset()
        assert (other.reset(options=options)[0] == seen).all()
        assert other.level == game.level
    with pytest.raises(ValueError, match="lies on the wall"):
        other.reset(options={"body": [game.walls[0]], "level": game.level})


def test_a_state_carries_its_maze_and_its_future():
    envs, others = gym.make_vec(MAZE, 4), gym.make_vec(MAZE, 4)
    envs.reset(seed=0), others.reset(seed=9)
    *_, (seen, *_) = wander(envs, 15)
    assert (others.set_state(envs.get_state()) == seen).all()
    assert (others.level, others.walls) == (envs.level, envs.walls)
    assert data_equivalence(list(wander(envs, 30)), list(wander(others, 30)), exact=True)
    narrow = make(levels=(0, 1))
    narrow.set_state(envs.get_state()[2])
    assert narrow.level == envs.level[2]
    with pytest.raises(ValueError, match="another game or board"):
        make(wall_share=0.1).set_state(narrow.get_state())


def test_a_state_with_any_byte_of_its_maze_changed_is_refused_whatever_its_checksum():
    game = make()
    game.reset(seed=0)
    sound, first_cell = game.get_state(), states.HEADER_WORDS * states.WORD + game._batch.records.itemsize
    for place in range(first_cell, first_cell + game._batch.boards().shape[1]):
        for flip in BLOCK, 128:
            state = sound.copy()
            state[place] ^= flip
            states._seal(state.view(np.uint64)[None], game._states._header)
            with pytest.raises(ValueError, match="is damaged"):
                game.set_state(state)
    assert (game.get_state() == sound).all()

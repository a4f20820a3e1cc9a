"""Walls inside the board: how they are given, the rules, the views, the starts and the states."""

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from hypothesis import given
from hypothesis import strategies as st
from naive import PLAIN, SNAKE
from strategies import walls_on

from snake_env import Ending
from snake_env.core import states
from snake_env.snake import BLOCK, DOWN, LEFT, RIGHT, UP, SnakeBatch, site_of, street_exits

MAP = ["....", ".#..", "...#"]
CELLS = ((1, 1), (2, 3))
RING = ["...", ".#.", "..."]
BLOCKS = ["....##", "....##", "##....", "##....", "....##", "....##"]


def make(walls=MAP, **kwargs):
    return gym.make(SNAKE, walls=walls, **PLAIN | kwargs).unwrapped


@pytest.mark.parametrize(
    "typed",
    [
        MAP,
        tuple(MAP),
        "....\n.#..\n...#",
        "....\r\n.#..\r\n...#\r\n\r\n",
        "\n    ....\n    .#..\n    ...#\n    ",
        "....\n\t.#..\n\t...#",
        ["", "....  \n", ".#..\n", "...# \n", " "],
        ["    ", " #  ", "   #"],
        "\n    \n #  \n   #\n\n",
        ["....", ".# .", "...#"],
    ],
)
def test_a_map_as_people_type_it_is_the_clean_map(typed):
    game = make(typed)
    assert game.walls == CELLS
    assert game._batch.kwargs == make(CELLS, width=4, height=3)._batch.kwargs
    assert game._batch.kwargs["walls"] == MAP


@pytest.mark.parametrize(
    ("walls", "kwargs", "message"),
    [
        (["...", ".#", "..."], {}, "ragged: row 0 has 3 cells, and row 1 has 2"),
        (["...", "", "..."], {}, "ragged"),
        ("\n #\n   #", {}, "ragged.*editors add and strip spaces"),
        ("\n   #\n   #", {}, "ragged.*editors add and strip spaces"),
        ([". . .", ". # .", ". . ."], {}, "a space between its cells"),
        (["...", ".X."], {}, "'X' in line 2"),
        ("maze.txt", {}, "give a pathlib.Path"),
        ("", {}, "blank"),
        ([".#.", ".#."], {}, r"cut off the open cell \(0, 2\) and 1 more"),
        ([".#.#", ".#.#"], {"wrap": True}, "cut off"),
        (["..#", "##."], {}, r"cut off the open cell \(1, 2\) from"),
        ([".#"], {}, "only one open cell"),
        (MAP, {"width": 5}, "is 4 × 3, but the width is 5"),
        (MAP, {"height": 10}, "is 4 × 3, but the height is 10"),
        (["." * 70_000], {}, "width must be from 1 to 65,536"),
        ([(3, 10)], {}, "col of walls"),
        (MAP, {"food": [(0, 1), (1, 1)]}, r"food at \(1, 1\) lies on a wall"),
    ],
)
def test_bad_walls_are_refused_with_the_cause(walls, kwargs, message):
    with pytest.raises(ValueError, match=message):
        make(walls, **kwargs)


@pytest.mark.parametrize("walls", [3, (1, 2), ["..", (1, 1)], b"..\n.#"])
def test_walls_of_another_type_are_refused(walls):
    with pytest.raises(TypeError, match="walls"):
        make(walls)


def test_joined_edges_connect_the_open_cells():
    assert site_of([".#.", ".#."], None, None, True).mask.sum() == 2


@pytest.mark.parametrize("walls", [None, [], ["." * 10] * 10])
def test_no_walls_is_the_plain_game(walls):
    game, plain = make(walls), gym.make(SNAKE, **PLAIN).unwrapped
    assert "walls" not in game._batch.kwargs
    assert game.observation_space == plain.observation_space
    game.reset(seed=1), plain.reset(seed=1)
    assert (game.get_state() == plain.get_state()).all()


def test_a_spec_with_walls_goes_through_json():
    spec = EnvSpec.from_json(gym.make(SNAKE, walls=CELLS).spec.to_json())
    assert gym.make_vec(spec, 2).get_attr("walls") == (CELLS, CELLS)


@given(st.data(), st.integers(2, 6), st.integers(1, 6), st.booleans(), st.integers(0, 2**32))
def test_play_among_walls_is_that_of_the_naive_model(data, width, height, wrap, seed):
    walls, rng = data.draw(walls_on(width, height, wrap)), np.random.default_rng(seed)
    env = naive.snake(width, height, wrap=wrap, walls=walls)
    assert env.unwrapped.walls == tuple(walls)
    naive.check_snake_episode(env, lambda seen, info: (info["action_mask"] + 1.2 * rng.random(4)).argmax(), seed)


def test_filling_the_open_cells_wins():
    env = gym.make(SNAKE, walls=RING, **PLAIN)
    clockwise = iter([RIGHT, RIGHT, DOWN, DOWN, LEFT, LEFT, UP, UP] * 8)
    _, info = naive.play(env, lambda seen: next(clockwise), seed=0)
    assert (info["ending"], info["food_eaten"]) == (Ending.WIN, 7)


def test_patience_and_the_winning_length_count_open_cells():
    batch = SnakeBatch(1, walls=[(5, col) for col in range(9)])
    assert (batch.kwargs["patience"], batch.winning_length, batch.open_cells, batch.cells) == (364, 91, 91, 100)


def view(observation, **kwargs):
    game = make(observation=observation, **kwargs)
    seen, _ = game.reset(options={"body": [(1, 0), (0, 0)], "food": (0, 3)})
    assert game.observation_space.contains(seen)
    return seen


def test_every_view_shows_the_walls():
    mask = site_of(MAP, None, None, False).mask
    assert view("grid").reshape(3, 4).tolist() == [[3, 0, 0, 9], [7, BLOCK, 0, 0], [0, 0, 0, BLOCK]]
    assert view("features")[:3].tolist() == [0, 1, 1]
    plain = {"walls": None, "width": 4, "height": 3}
    assert (view("planes") == [*view("planes", **plain), mask]).all()
    pixels = view("pixels", **plain)
    pixels[12:24, 10:26][mask.repeat(4, axis=0).repeat(4, axis=1)] = pixels[0, 0]
    assert (view("pixels") == pixels).all()


def test_text_and_pictures_show_the_walls():
    game = make(render_mode="ansi", food=[(0, 2)])
    game.reset()
    assert game.render().splitlines()[1:-1] == ["│ ▶ · ● · │", "│ · ██· · │", "│ · · · ██│"]
    game.render_mode = "rgb_array"
    picture = game.render()
    left, top, unit = (picture.shape[1] - 4 * 88) // 2, 12, 88
    middles = picture[top + unit // 2 :: unit, left + unit // 2 :: unit][:3, :4]
    frame = picture[top - 3, left + unit]
    assert ((middles == frame).all(axis=2) == site_of(MAP, None, None, False).mask).all()


@pytest.mark.parametrize("observation", ["grid", "planes"])
def test_an_observation_is_read_back_only_among_its_own_walls(observation):
    seen = view(observation)[None]
    batch = SnakeBatch(1, walls=MAP, observation=observation)
    batch.read(seen)
    assert (batch.look()[0] == seen).all()
    assert batch.is_observation(seen)
    assert not SnakeBatch(1, walls=["....", "..#.", "...#"], observation=observation).is_observation(seen)


def test_a_batch_shows_the_walls_of_the_games_that_it_follows():
    leader = SnakeBatch(1, walls=MAP, observation="window")
    leader.begin([1])
    follower = SnakeBatch(1, width=4, height=3, observation="window")
    follower.follow(leader)
    assert (follower.look()[0] == leader.look()[0]).all()
    with pytest.raises(ValueError, match="its own width"):
        SnakeBatch(1).follow(leader)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"body": [(1, 1), (1, 0)]}, r"body lies on the wall at \(1, 1\)"),
        ({"body": [(1, 0)], "food": (2, 3)}, r"food lies on the wall at \(2, 3\)"),
        ({"length": 10}, "from 1 to 9"),
    ],
)
def test_a_start_that_does_not_fit_the_walls_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        make().reset(options=options)


@pytest.mark.parametrize(
    ("walls", "wrap", "actions"),
    [
        (BLOCKS, False, "absolute"),
        (BLOCKS, False, "streets"),
        (["..##..", "..##.."], True, "streets"),
        (["..#", "..#"], True, "absolute"),
    ],
)
def test_a_start_at_a_length_lies_on_a_cycle_of_the_open_cells(walls, wrap, actions):
    game = make(walls, wrap=wrap, actions=actions)
    batch, bodies = game._batch, set()
    exits = batch.world.neighbours.astype(int)
    if actions == "streets":
        exits[~street_exits(batch.width, batch.height)] = -1
    for seed in range(10):
        game.reset(seed=seed, options={"length": batch.open_cells - 1})
        body, food, _ = game.position
        assert len({food, *body} - set(game.walls)) == batch.open_cells
        cycle = [row * batch.width + col for row, col in (food, *body)]
        assert all(cycle[k - 1] in exits[cell] for k, cell in enumerate(cycle))
        bodies.add(body)
    assert len(bodies) > 2


def test_a_state_goes_back_among_the_same_walls_only():
    game = make(observation="window")
    first, _ = game.reset(seed=0)
    state = game.get_state()
    game.step(DOWN)
    assert (game.set_state(state) == first).all()
    for other in make(["....", "..#.", "...#"]), make(None, width=4, height=3):
        with pytest.raises(ValueError, match="another game or board"):
            other.set_state(state)


@pytest.mark.parametrize("changes", [{5: 0}, {6: BLOCK}, {5: 0, 6: BLOCK}, {5: 1}])
def test_a_state_cannot_change_the_walls(changes):
    game = make(food=[(0, 3)])
    game.reset(seed=0)
    state = game.get_state()
    first_cell = states.HEADER_WORDS * states.WORD + game._batch.records.itemsize
    for cell, code in changes.items():
        state[first_cell + cell] = code
    states._seal(state.view(np.uint64)[None], game._states._header)
    with pytest.raises(ValueError, match="is damaged"):
        game.set_state(state)
    assert game.walls == CELLS

"""Maps as people draw them, the start, and the planner on any map."""

import html
import json
import math
from dataclasses import replace

import gymnasium as gym
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from strategies import walls_on

import snake_agents
from snake_agents.games.catalogue import spec_for
from snake_agents.games.snake.exact import exact_policy
from snake_agents.games.snake.planner.planner import SURE, Planner
from snake_agents.playing.baselines import play_baseline
from snake_env import solve_snake
from snake_env.core import stream_of
from snake_env.snake import LEFT, NO_SPARE, RIGHT, Floor, SnakeBatch, cycle_among, site_of, solve_on_streets

CLEAN = [".....", ".##..", "....."]
ZERO_ONE = [[0, 0, 0, 0, 0], [0, 1, 1, 0, 0], [0, 0, 0, 0, 0]]
BARS = ["#.......", "........", "...##...", "........", "........", "..##....", "........", "#......."]
ONE_OVER = [".......", ".......", "..###..", ".......", ".......", "......."]
TWO_OVER = ["........", "........", "..#.#...", "........", "........", "........"]
STREAMS = [stream_of(seed) for seed in range(12)]


def make(walls=None, **kwargs):
    return gym.make("snake_env/Snake-v1", walls=walls, **kwargs)


def stored(walls, **kwargs):
    return SnakeBatch(1, walls=walls, **kwargs).kwargs


@pytest.mark.parametrize(
    "drawn",
    [
        "-----\n-##--\n-----",
        "#######\n#.....#\n#.##..#\n#.....#\n#######",
        "\n  #######\n  #     # \n  # ##  #\n  #     #\n  #######\n\n",
        ["#" * 9] * 2 + [f"##{row}##" for row in CLEAN] + ["#" * 9] * 2,
        "00000\n01100\n00000",
        "0 0 0 0 0\n0 1 1 0 0\n0 0 0 0 0\n",
        "\ufeff0,0,0,0,0,\r\n0,1,1,0,0,\r\n0,0,0,0,0,\r\n,,,,,\r\n",
        '"0";"0";"0";"0";"0"\n"0";"1";"1";"0";"0"\n"0";"0";"0";"0";"0"',
        "S\t0\t0\t0\t0\n0\t1.0\t1.0\t0\t0\n0\t0\t0\t0\t0",
        ZERO_ONE,
        np.array(ZERO_ONE, bool),
        np.array(ZERO_ONE, float),
        np.pad(ZERO_ONE, 1, constant_values=1),
        np.array(ZERO_ONE, bool).tolist(),
        np.array([(1, 1), (1, 2)]),
    ],
)
def test_every_form_is_the_clean_map(drawn):
    assert stored(drawn, width=5, height=3) == stored(CLEAN)
    assert "start" not in stored(CLEAN)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_path_is_read_and_named_in_a_complaint(encoding, tmp_path):
    path = tmp_path / "map.csv"
    path.write_bytes(b"0,0,0,0,0\r\n0,1,1,0,0\r\n0,0,0,0,0\r\n".decode().encode(encoding))
    assert stored(path) == stored(CLEAN)
    path.write_text("0,0\n0,2")
    with pytest.raises(ValueError, match=r"map\.csv: the map of walls has '2' in line 2"):
        make(path)


@pytest.mark.parametrize(
    ("walls", "kwargs", "message"),
    [
        ([(0, 0), (1, 1)], {}, r"could be the \(row, col\) of each wall, or a map of two columns"),
        ([[0, 0, 2], [0, 0, 0]], {}, r"has 2 at \(0, 2\)"),
        ([[0, 0, 1], [0, 0]], {}, "ragged"),
        ("1,,0\n0,0,0", {}, "an empty cell in line 1"),
        ("3 4\n####\n#  #\n####", {}, r"'3' in line 1, '3 4'.*'\.#S\.'"),
        ('{"field": ["..", ".#"]}', {}, r"in JSON.*'\.#S\.'"),
        ("S.\n.@", {}, r"a start at \(0, 0\) and another at \(1, 1\)"),
        ("..\n.&", {"start": (0, 1)}, r"marks the start at \(1, 1\), but start is \(0, 1\)"),
        (CLEAN, {"start": (1, 1)}, "lies on a wall"),
        (CLEAN, {"start": (3, 0)}, "row of start"),
        ("####\n#..#\n####", {"width": 4}, "2 × 1 inside its frame"),
        ("##\n##", {}, "no open cell"),
    ],
)
def test_a_doubtful_map_is_refused_with_the_cause(walls, kwargs, message):
    with pytest.raises(ValueError, match=message):
        make(walls, **kwargs)


def test_blank_lines_between_rows_of_numbers_mean_nothing():
    mask = site_of("0,0,0\r\r\n0,1E+00,0\r\r\n \n0,0,0", None, None, False).mask
    assert mask.tolist() == [[0, 0, 0], [0, 1, 0], [0, 0, 0]]


@pytest.mark.parametrize("rows", [["   #   ", " #   # ", "   #   "], ["  ####      ", "       #  # ", "  ####      "]])
def test_walls_among_spaces_are_no_frame(rows):
    assert stored(rows)["walls"] == [row.replace(" ", ".") for row in rows]


def test_the_shell_counts_a_framed_maps_cells_from_inside(cli, tmp_path):
    (tmp_path / "map.txt").write_text("######\n#..#.#\n#..###\n######")
    assert "(0, 3)" in cli("solve", "snake", "--walls", "map.txt", fails=True)


def test_two_columns_are_cells_unless_they_are_booleans():
    assert stored([(0, 1), (1, 1)], width=2, height=2)["walls"] == [".#", ".#"]
    assert stored([(False, False), (False, True)])["walls"] == ["..", ".#"]


def test_a_frame_stays_where_edges_join_or_it_was_given_as_cells():
    framed = ["####", "#..#", "#..#", "####"]
    assert stored(framed, wrap=True)["walls"] == framed
    kwargs = stored(np.argwhere([[sign == "#" for sign in row] for row in framed]), width=4, height=4)
    assert (kwargs["width"], SnakeBatch(1, **kwargs).kwargs) == (4, kwargs)
    assert snake_agents.evaluate("optimal", make(**kwargs), 4).win_rate == 1
    assert len(SnakeBatch(1, **kwargs).exact_model().start) > 0


@pytest.mark.parametrize(
    ("walls", "kwargs", "start", "heading"),
    [
        (["#..", "..."], {}, (0, 1), RIGHT),
        (["#####", "#...#", "#.@.#", "#####"], {}, (1, 1), RIGHT),
        (["..S", "..#"], {}, (0, 2), LEFT),
        (None, {"start": (9, 9)}, (9, 9), RIGHT),
        ([".#.", "##."], {"wrap": True}, (0, 0), RIGHT),
    ],
)
@pytest.mark.parametrize("observation", ["grid", "window"])
def test_every_game_of_a_batch_begins_on_the_start(walls, kwargs, start, heading, observation):
    envs = gym.make_vec("snake_env/Snake-v1", 2, walls=walls, observation=observation, max_episode_steps=1, **kwargs)
    first_walls = envs.unwrapped.walls
    envs.reset(seed=0)
    for _ in range(2):
        assert [(each.body, each.heading) for each in envs.unwrapped.position] == [((start,), heading)] * 2
        envs.step([0, 1]), envs.step([0, 0])
    assert envs.unwrapped.walls == first_walls


def test_games_from_another_start_are_other_games():
    here, there = make(width=4, height=4), make(width=4, height=4, start=(1, 1))
    there.reset(seed=0)
    there.unwrapped.set_state(there.unwrapped.get_state())
    with pytest.raises(ValueError, match="another game or board"):
        here.unwrapped.set_state(there.unwrapped.get_state())
    with pytest.raises(ValueError, match="start is"):
        snake_agents.compare({"a": snake_agents.evaluate("bfs", here, 2), "b": snake_agents.evaluate("bfs", there, 2)})


@pytest.mark.parametrize("actions", ["absolute", "relative", "streets"])
@pytest.mark.parametrize(
    "walls", [["...S", "...."], ["##..", "##.S", "....", "...."], ["####", "####", "..S.", "...."]]
)
def test_the_solver_and_the_exact_model_agree_from_any_start(walls, actions):
    rewards = {"step_reward": -1, "food_reward": 0, "win_reward": 0, "death_reward": -1e9}
    model = SnakeBatch(1, walls=walls, actions=actions, **rewards).exact_model()
    starts = model.start > 0
    by_model = -model.start[starts] @ model.optimal_values()[0][starts]
    spec = spec_for("snake", {"walls": walls, "actions": actions})
    solution = {
        "absolute": lambda: solve_snake(walls=walls),
        "relative": lambda: exact_policy(spec.sample),
        "streets": lambda: solve_on_streets(Floor.at(spec.sample.site)),
    }[actions]()
    assert solution.expected_moves == pytest.approx(by_model)


def test_the_optimum_follows_the_start(cli):
    corner, side, middle = (solve_snake(3, 3, start=start).expected_moves for start in [(2, 2), (0, 1), (1, 1)])
    assert corner == solve_snake(3, 3).expected_moves
    assert len({corner, side, middle}) == 3
    assert json.loads(cli("solve", "snake", "--size", 3, "--env", "start=[1,1]", "--json"))["expected_moves"] == middle
    assert solve_snake(6, 6, start=(5, 0)).expected_moves == solve_snake(6, 6).expected_moves
    assert spec_for("snake", {"width": 6, "height": 6, "start": (2, 2)}).expert().name == "planner"


@given(st.data(), st.integers(2, 7), st.integers(2, 7), st.booleans())
def test_a_cycle_that_is_found_is_one(data, width, height, wrap):
    batch = SnakeBatch(1, width=width, height=height, wrap=wrap, walls=data.draw(walls_on(width, height, wrap)))
    order, spare, twin = cycle_among(batch.site.mask, wrap)
    if not len(order):
        return
    assert sorted({*order, spare} - {NO_SPARE}) == np.flatnonzero(~batch.site.mask).tolist()
    assert len(order) == batch.open_cells - (spare != NO_SPARE)
    for cells in [order] if spare == NO_SPARE else [order, np.where(order == twin, spare, order)]:
        assert (batch.world.neighbours[cells] == np.roll(cells, 1)[:, None]).any(axis=1).all()


def test_a_cycle_is_found_wherever_the_solver_finds_a_small_even_map_sure():
    rng, sure = np.random.default_rng(0), 0
    for _ in range(150):
        try:
            site = site_of(rng.random((4, 4)) < 0.15, None, None, False)
        except ValueError:
            continue
        if np.count_nonzero(~site.mask) % 2 == 0:
            has_cycle = len(cycle_among(site.mask, False).order) > 0
            assert has_cycle == (solve_snake(walls=site.mask).expected_moves < math.inf)
            sure += has_cycle
    assert sure > 10


@pytest.mark.parametrize("player", ["planner", "cycle"])
@pytest.mark.parametrize(
    "board",
    [
        {"walls": ["#....#", "......", "......", "#....#"]},
        {"walls": [".....", ".....", "..#..", ".....", "....."]},
        {"walls": [".....", "..#..", ".....", "....."], "wrap": True},
        {"walls": [".....", ".....", "..#..", ".....", ".....", "....."]},
        {"width": 3, "height": 3},
        {"width": 4, "height": 2},
    ],
)
def test_with_a_cycle_no_game_is_lost_from_any_start(board, player):
    for start in np.argwhere(~SnakeBatch(1, **board).site.mask).tolist():
        envs = gym.make_vec("snake_env/Snake-v1", 3, start=start, **board)
        agent, is_over = snake_agents.load(player, envs), np.zeros(3, bool)
        envs.reset(seed=0)
        while not is_over.all():
            _, _, terminated, truncated, info = envs.step(agent.predict(None)[0])
            assert info["is_success"][terminated | truncated].all(), start
            is_over |= terminated


@pytest.mark.parametrize(("walls", "most"), [(BARS, 0.75), (ONE_OVER, 0.8)])
def test_a_map_with_a_cycle_has_a_score(walls, most):
    card = snake_agents.evaluate("cycle", make(walls), 12)
    assert (card.win_rate, card.baselines["planner"]["win_rate"], card.food_share) == (1, 1, None)
    assert 0 < card.score < most


def test_round_a_long_bar_the_planner_takes_far_fewer_moves_than_the_cycle():
    walls = np.zeros((11, 9), bool)
    walls[5, 1:7] = walls[3, 3] = True
    spec = spec_for("snake", {"walls": walls})
    planner, cycle = (play_baseline(spec, player, STREAMS) for player in ("planner", "cycle"))
    assert planner.won.all()
    assert planner.moves.mean() < 0.6 * cycle.moves.mean()


def test_a_game_can_start_at_a_length_on_any_map_with_a_cycle():
    env = make(ONE_OVER)
    env.reset(seed=0, options={"length": 30})
    assert len(env.unwrapped.position.body) == 30


@pytest.mark.parametrize("actions", ["absolute", "relative"])
def test_with_no_cycle_the_planner_nearly_fills_the_map_and_claims_nothing(actions):
    batch = SnakeBatch(12, walls=TWO_OVER, actions=actions)
    batch.begin(STREAMS)
    planner = Planner(batch, 12)
    while len(slots := batch.playing()):
        costs = planner.costs(slots, batch.snakes(slots))
        assert (costs > SURE).all()
        batch.advance(slots, batch.by_action(slots, costs).argmin(axis=1))
    assert batch.records["points"].mean() > 0.92 * (batch.open_cells - 1)
    if actions == "absolute":
        row = play_baseline(spec_for("snake", {"walls": TWO_OVER}), "planner", STREAMS)
        assert (row.food == batch.records["points"]).all()


def test_a_card_from_before_a_map_had_an_oracle_compares_by_food(tmp_path):
    new, weaker = (snake_agents.evaluate(name, make(BARS), 6) for name in ("cycle", "bfs"))
    no_oracle = {"name": "none", "version": 1, "exact": False, "mean_moves": None}
    old = replace(weaker, score=None, pace=None, oracle=no_oracle, intervals={**weaker.intervals, "score": None})
    comparison = snake_agents.compare({"old": old, "new": new})
    assert [(name, group["mean"]) for name, group in comparison.items()] == [("new", None), ("old", None)]
    assert "food is compared" in comparison["new"]["notes"][0]
    new.write_html(tmp_path / "report.html", [old])
    assert '"cycle" is better than "bfs"' in html.unescape((tmp_path / "report.html").read_text())

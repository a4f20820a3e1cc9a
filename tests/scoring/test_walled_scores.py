"""Oracles, baselines and scorecards among walls and in mazes."""

import json

import gymnasium as gym
import numpy as np
import pytest

import snake_agents
from snake_agents.games.catalogue import spec_for
from snake_agents.games.snake.doom import is_proved_lost
from snake_agents.games.snake.planner.planner import SURE, Planner
from snake_agents.playing.baselines import play_baseline
from snake_agents.report.by_hand import HandGame
from snake_env import solve_snake
from snake_env.core import WIN, stream_of
from snake_env.snake import DOWN, RIGHT, MazeBatch, SnakeBatch

CORNER_BLOCK = ["....", "....", "..##", "..##"]
RING = ["....", ".##.", ".##.", "...."]
DEAD_END = ["....", "....", "###."]
PILLARS = ["........", "........", "..#.#...", "........", "........", "...#.#..", "........", "........"]
"""All four are of one colour."""
JOINED_ACROSS_THE_EDGE = ["..##..", "..##..", "..##..", "..##.."]
STREAMS = [stream_of(seed) for seed in range(12)]


def walled(walls, **kwargs):
    return gym.make("snake_env/Snake-v1", walls=walls, **kwargs)


def mazes(**kwargs):
    return gym.make("snake_env/SnakeMaze-v0", **{"width": 6, "height": 6, **kwargs})


def replayed_in(path):
    (line,) = (line for line in path.read_text().splitlines() if line.startswith("const REPLAYS"))
    return json.loads(line.partition("=")[2].rstrip(";"))


@pytest.mark.parametrize("player", ["planner", "cycle"])
@pytest.mark.parametrize(
    ("game", "kwargs"),
    [
        ("snake-maze", {"width": 2, "height": 2}),
        ("snake-maze", {"width": 2, "height": 10, "wall_share": 0.4}),
        ("snake-maze", {"width": 10, "height": 6, "wall_share": 0.4}),
        ("snake-maze", {"width": 4, "height": 4, "wall_share": 0}),
        ("snake", {"walls": JOINED_ACROSS_THE_EDGE, "wrap": True}),
        ("snake", {"walls": CORNER_BLOCK, "food": [[3, 0], [3, 0], [0, 3], [1, 3], [1, 3], [0, 0], [2, 1]]}),
    ],
)
def test_the_planner_and_the_cycle_win_between_whole_blocks(player, game, kwargs):
    assert play_baseline(spec_for(game, kwargs), player, STREAMS).won.all()


def test_the_planner_takes_under_half_the_moves_of_the_cycle_in_the_usual_maze():
    planner, cycle = (play_baseline(spec_for("snake-maze", {}), name, STREAMS[:4]) for name in ("planner", "cycle"))
    assert planner.moves.mean() < cycle.moves.mean() / 2


@pytest.mark.parametrize("player", ["planner", "cycle"])
@pytest.mark.parametrize("actions", ["relative", "streets"])
def test_a_player_follows_each_slot_into_its_next_maze(player, actions):
    env = gym.make_vec("snake_env/SnakeMaze-v0", 8, width=4, height=4, actions=actions)
    agent, endings = snake_agents.load(player, env), []
    env.reset(seed=0)
    while len(endings) < 40:
        _, _, terminated, truncated, info = env.step(agent.predict(None)[0])
        endings += info["ending"][terminated | truncated].tolist()
    assert set(endings) == {WIN}


def test_a_plan_is_not_kept_when_only_the_walls_change():
    planner = Planner(MazeBatch(1, width=4, height=4, actions="absolute"), 1)
    for walls, way in (["..##", "..##", "....", "...."], DOWN), (["....", "....", "##..", "##.."], RIGHT):
        batch = SnakeBatch(1, walls=walls)
        batch.place(0, [5], 10, RIGHT)
        slots = batch.playing()
        assert planner.costs(slots, batch.snakes(slots), batch.walls_of(slots))[0, way] == SURE


@pytest.mark.parametrize(("walls", "has_traps"), [(CORNER_BLOCK, True), (RING, False)])
def test_what_is_proved_among_walls_agrees_with_the_exact_solver(walls, has_traps):
    count, solution, generator = 60, solve_snake(4, 4, walls=walls), np.random.default_rng(0)
    batch = SnakeBatch(count, walls=walls)
    batch.begin([stream_of(seed) for seed in range(count)])
    planner, losses = Planner(batch, count) if walls == CORNER_BLOCK else None, 0
    while len(slots := batch.playing()):
        snakes = batch.snakes(slots)
        exact = solution.costs_of(snakes)
        if planner:
            assert np.isfinite(exact[planner.costs(slots, snakes, batch.walls_of(slots)) == SURE]).all()
        for row in range(len(slots)):
            if is_proved_lost(batch, snakes.rows(slice(row, row + 1))):
                assert np.isinf(exact[row]).all()
                losses += 1
        at_random = generator.random(exact.shape) + ~batch.masks()[slots]
        batch.advance(slots, np.where(generator.random((len(slots), 1)) < 0.3, at_random, exact).argmin(axis=1))
    assert (losses > 0) == has_traps


def test_a_walled_board_has_its_own_optimum():
    card = snake_agents.evaluate("cycle", walled(CORNER_BLOCK), 20)
    assert card.oracle["mean_moves"] == pytest.approx(29.596950)
    card = snake_agents.evaluate("optimal", walled(RING, actions="absolute"), 20)
    assert card.oracle["mean_moves"] == pytest.approx(33.772727)
    assert list(card.baselines) == ["random", "bfs", "cycle", "planner", "optimal"]


def test_a_move_into_a_wall_is_called_a_crash():
    moves = iter([RIGHT, DOWN])
    card = snake_agents.evaluate(lambda observation: next(moves), walled(RING, actions="absolute"), 1)
    assert "going down was a crash" in str(card)


def test_the_oracle_plays_the_mazes_that_the_agent_did():
    card = snake_agents.evaluate("planner", mazes(actions="absolute"), 20)
    assert (card.score, card.pace, card.oracle["name"]) == (1, 1, "planner")


def test_baselines_are_not_recalled_from_other_walls():
    games = [mazes(), mazes(wall_share=0.1), mazes(levels=(0, 1)), mazes(levels=(5, 5))]
    cards = [snake_agents.evaluate("cycle", env, 10) for env in games]
    assert len({card.baselines["planner"]["mean_moves"] for card in cards}) == len(games)
    assert len({str(card).splitlines()[0] for card in cards}) == len(games)
    with pytest.raises(ValueError, match="levels is"):
        snake_agents.compare({"seen": cards[2], "unseen": cards[3]})


def test_cards_with_and_without_walls_are_not_compared_in_either_order():
    cards = [snake_agents.evaluate("bfs", walled(walls, width=4, height=4), 2) for walls in (CORNER_BLOCK, None)]
    for first, second in cards, cards[::-1]:
        with pytest.raises(ValueError, match="walls is"):
            snake_agents.compare({"a": first, "b": second})


@pytest.mark.parametrize(
    ("walls", "why"), [(PILLARS, "4 more cells of one colour"), (DEAD_END, "(2, 3) is a dead end")]
)
def test_a_board_with_no_sure_oracle_has_a_pace_and_a_share_of_the_food_but_no_score(walls, why):
    card = snake_agents.evaluate("bfs", walled(walls), 30)
    assert (card.score, card.regret, card.intervals["score"]) == (None,) * 3
    assert (card.oracle["name"], card.oracle["mean_moves"]) == ("none", None)
    assert list(card.baselines) == ["random", "bfs", "planner"]
    assert card.food_share == pytest.approx(card.mean_food / card.baselines["planner"]["mean_food"])
    assert card.pace > 0
    assert sum(card.causes.values()) == 30 - card.endings.get("win", 0)
    assert all("safe" not in point.get("proved", ()) for point in card.turning_points)
    assert why in card.warnings[0]
    assert f'there is no score. "bfs" ate {card.food_share:.0%} as much as the planner' in str(card)
    assert snake_agents.Scorecard.from_dict(card.to_dict()) == card


def test_food_ranks_agents_where_there_is_no_oracle(cli, tmp_path):
    (tmp_path / "map.txt").write_text("\n".join(PILLARS))
    said = cli("evaluate", "random", "bfs", "--walls", "map.txt", "--episodes", 20, "--html", "report.html")
    assert '"bfs" is better than "random"' in said
    assert said.count("No player is known") == 1
    assert "do without one" in (tmp_path / "report.html").read_text()
    assert replayed_in(tmp_path / "report.html")[0]["walls"] == [18, 20, 43, 45]


def test_with_no_cycle_the_planner_still_hints_and_teaches(tmp_path):
    with pytest.raises(ValueError, match="no cycle to follow: coloured as a chessboard"):
        snake_agents.load("cycle", walled(PILLARS))
    snake_agents.train("snake", tmp_path / "run", env_kwargs={"walls": PILLARS}, algorithm="imitate", steps=100)
    said = []
    game = HandGame(walled(PILLARS, actions="absolute"), 0, said.append)
    game.press("h")
    game.picture()
    game.press("up")
    game.tick()
    assert "The planner eats" in said[0]


def test_the_report_draws_each_game_in_its_own_maze(tmp_path):
    env = mazes()
    card = snake_agents.evaluate("bfs", env, 10)
    card.write_html(tmp_path / "report.html")
    seeds = snake_agents.game_seeds(0, 10)
    for replay in replayed_in(tmp_path / "report.html"):
        env.reset(seed=seeds[replay["game"]])
        assert replay["walls"] == [6 * row + col for row, col in env.unwrapped.walls]
    assert all(point["proved"] == ["safe", "lost"] and "stream" in point for point in card.turning_points)


@pytest.mark.parametrize(
    "saved",
    [
        b"\xef\xbb\xbf....\r\n....\r\n..##\r\n..##\r\n\r\n",
        "....\n....\n..##\n..##".encode("utf-16"),
        b"\n....  \n....\n..##\n..##\n \n",
    ],
)
def test_a_map_is_read_as_people_save_it(saved, cli, tmp_path):
    (tmp_path / "map.txt").write_bytes(saved)
    found = json.loads(cli("solve", "snake", "--walls", "map.txt", "--json"))
    assert (found["walls"], found["expected_moves"]) == (CORNER_BLOCK, pytest.approx(29.596950))


def test_a_bad_map_is_refused_by_name(cli, tmp_path):
    (tmp_path / "map.txt").write_text("....\n..#\n")
    assert "map.txt: the map of walls is ragged" in cli("watch", "bfs", "--walls", "map.txt", fails=True)
    assert "--walls is for snake, not snake-maze" in cli("play", "snake-maze", "--walls", "map.txt", fails=True)
    with (tmp_path / "map.txt").open("wb") as file:
        file.truncate(2**30)
    assert "map.txt: the file is larger" in cli("solve", "snake", "--walls", "map.txt", fails=True)

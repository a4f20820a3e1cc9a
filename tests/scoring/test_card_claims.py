"""What a card says in words is true of the games that were played."""

import json
import shutil
from pathlib import Path

import gymnasium as gym
import naive
import numpy as np
import pytest
from places import RELEASED

import snake_agents
from snake_agents import compare, evaluate
from snake_env import Board

MAZE, SNAKE = "snake_env/SnakeMaze-v0", "snake_env/Snake-v1"


def test_an_unfinished_run_has_a_warning_wherever_its_figures_go(cli):
    for seed in "01":
        shutil.copytree(RELEASED / "run-v1", f"runs/seed-{seed}")
    snake_agents.train("snake", "runs/seed-0", resume=True)
    stored = json.loads(Path("runs/seed-1/run.json").read_text())
    warning = f"seed-1 is unfinished: it has trained for 61,440 of its {stored['recipe']['steps']:,} steps"
    printed = cli("evaluate", "runs/seed-0", "runs/seed-1", "--episodes", 5, "--csv", "all.csv", "--html", "all.html")
    for text in " ".join(printed.split()), Path("all.csv").read_text("utf-8"), Path("all.html").read_text("utf-8"):
        assert warning in text
        assert "seed-0 is unfinished" not in text


def test_a_turning_point_starts_its_own_maze_under_any_levels():
    env, other = (gym.make(MAZE, width=6, height=6, levels=levels) for levels in ((100, 50), None))
    card, seeds = evaluate("bfs", env, 5, baselines=[]), snake_agents.game_seeds(0, 5)
    assert card.turning_points
    for point in card.turning_points:
        env.reset(seed=seeds[point["game"]])
        other.reset(options=point)
        assert (other.unwrapped.level, other.unwrapped.walls) == (env.unwrapped.level, env.unwrapped.walls)
        other.reset(options={"position": point, "level": point["level"]})


class GoesRound:
    def predict(self, observation, deterministic):
        return 1, None


class CannotSample:
    def predict(self, observation):
        return 1, None


def test_sampling_is_advised_only_where_games_looped_and_the_agent_can_sample():
    impatient = evaluate("snake-10x10", gym.make(SNAKE, patience=12), 10, baselines=[])
    assert (impatient.causes["starved"], impatient.advice) == (10, [])
    circling = evaluate(GoesRound(), gym.make(SNAKE, width=4, height=4, wrap=True), 10, baselines=[])
    assert f"In {circling.causes['starved']} of 10 episodes it went round a loop" in " ".join(circling.advice)
    assert evaluate(CannotSample(), gym.make(SNAKE, width=4, height=4, wrap=True), 10, baselines=[]).advice == []


@pytest.mark.parametrize("has_list", [False, True])
def test_the_streets_are_advised_only_with_random_food(has_list):
    food = np.random.default_rng(1).integers(6, size=(35, 2)).tolist() if has_list else None
    env = naive.snake(6, 6, food=food)
    player = snake_agents.load("bfs", env)
    card = evaluate(lambda seen: player.predict(None)[0], env, 10, baselines=[])
    assert card.causes["trapped"] >= 5
    assert ("streets" in " ".join(card.advice)) != has_list


def test_the_mean_regret_never_stands_without_the_rate_of_wins_given_up(tmp_path):
    card = evaluate("bfs", naive.snake(4, 4), 20, baselines=[])
    share = 100 * card.regret["sure_wins_given_up"] / card.regret["moves_judged"]
    card.write_html(tmp_path / "report.html")
    for text in " ".join(str(card).split()), (tmp_path / "report.html").read_text("utf-8"):
        assert f"Moves that gave up a sure win: {share:.3g}%" in text
        assert "Mean regret of the moves that kept the win" in text


@pytest.mark.parametrize("agent", ["bfs", "random", GoesRound()])
@pytest.mark.parametrize("actions", ["relative", "streets"])
def test_a_turning_point_never_calls_the_move_played_the_best(agent, actions):
    for seed in range(4):
        card = evaluate(agent, gym.make(SNAKE, width=8, height=6, actions=actions), 5, seed, baselines=[])
        assert all(point["played"] != point["best"] for point in card.turning_points)


def test_two_ways_to_ask_for_the_same_mazes_compare():
    usual = evaluate("bfs", gym.make(MAZE, width=4, height=4), 2, baselines=[]).to_dict()
    spelt_out = {**usual, "env_kwargs": {**usual["env_kwargs"], "levels": [0, 2**31], "wall_share": 0.26}}
    assert [each["rank"] for each in compare({"a": usual, "b": spelt_out}).values()] == [1, 1]


def test_other_games_have_other_titles():
    games = [
        *(naive.snake(4, 4, food=food) for food in (None, [(1, 1)], [(2, 2)])),
        *(gym.make(naive.LADDERS, board=board) for board in (None, Board(100))),
        *(gym.make(naive.DICE, **kwargs) for kwargs in ({}, {"dice": [[1, 2]]})),
        *(gym.make("snake_env/SnakesAndLaddersRandom-v1", snakes=snakes) for snakes in (None, 2)),
    ]
    assert len({evaluate("random", env, 1, baselines=[]).records()[0]["game"] for env in games}) == len(games)


def test_an_unknown_option_is_answered_with_all_the_known_ones():
    with pytest.warns(UserWarning, match="postion.*'position', 'length', 'body', 'food', 'heading', 'reset_mask'"):
        gym.make(SNAKE).reset(options={"postion": {}})

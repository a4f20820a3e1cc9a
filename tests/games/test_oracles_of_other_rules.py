"""A longer start, a fatal tail and arrow keys, for the planner, on cards and in training."""

import itertools

import gymnasium as gym
import naive
import pytest

from snake_agents import evaluate, load
from snake_agents.games.catalogue import spec_for
from snake_agents.games.recipe import Recipe
from snake_agents.games.snake.walls import starting_cycle, why_no_sure_win
from snake_agents.games.training import Training
from snake_agents.report.replays import replay_data
from snake_agents.runs.run import Run
from snake_agents.scoring.card import spec_of

THEIRS = {"start": "centre", "start_length": 3, "tail": "fatal"}


def sure_boards():
    for width, height, wrap, tail in itertools.product(range(3, 8), range(2, 8), (False, True), ("safe", "fatal")):
        if tail == "safe" or wrap or width * height % 2 == 0:
            yield {"width": width, "height": height, "wrap": wrap, "tail": tail}


def test_every_start_of_three_cells_that_is_claimed_has_a_cycle_along_it():
    claimed = unclaimed = 0
    for board in sure_boards():
        for start in itertools.product(range(board["height"]), range(0 if board["wrap"] else 2, board["width"], 2)):
            batch = spec_for("snake", {**board, "start": start, "start_length": 3}).sample
            cycle = starting_cycle(batch)
            if why_no_sure_win(batch):
                unclaimed += 1
                continue
            claimed += 1
            order = cycle.order.tolist()
            assert cycle.runs_along(batch.site.body) and len(set(order)) == len(order) >= batch.cells - 1
            assert all(ahead in batch.world.neighbours[cell] for cell, ahead in itertools.pairwise(order + order[:1]))
    assert unclaimed < claimed / 20


@pytest.mark.parametrize("actions", ["absolute", "arrows", "relative"])
def test_the_planner_never_loses_where_it_claims_a_win(actions):
    boards = [board | {"start": "centre"} for board in sure_boards() if board["width"] in (4, 5)]
    boards += [{"walls": ["......", "......", "..##..", "..##.."], "tail": "fatal"}]
    boards += [{"width": 4, "height": 4, "tail": "fatal", "food": [(0, 0), (0, 1), (3, 3)] * 5}]
    for seed, (board, length) in enumerate(itertools.product(boards, (1, 2, 3))):
        env = gym.make(naive.SNAKE, **board, start_length=length, actions=actions, observation="grid")
        if why_no_sure_win(env.unwrapped._batch):
            assert (board["height"], board["wrap"]) == (3, False)  # There the start can cut off two corners.
            continue
        planner = load("planner", env)
        assert naive.play(env, lambda seen, planner=planner: planner.predict(seen)[0], seed)[1]["is_success"]


def test_a_maze_with_a_fatal_tail_is_always_won():
    card = evaluate("planner", gym.make(naive.MAZE, width=8, height=6, tail="fatal"), 20, baselines=["cycle"])
    assert card.win_rate == card.baselines["cycle"]["win_rate"] == 1


@pytest.mark.parametrize("size", [(3, 3), (5, 3), (7, 7)])
def test_two_odd_sides_and_a_fatal_tail_have_no_oracle(size):
    card = evaluate("bfs", naive.snake(*size, tail="fatal"), 10, baselines=["planner"])
    assert card.oracle["name"] == "none" and card.score is None and card.regret is None
    assert card.baselines["planner"]["mean_food"] >= size[0] * size[1] - 3
    assert all("safe" not in point.get("proved", ()) for point in card.turning_points)


def test_a_card_counts_meals_and_real_lengths_and_a_careful_player_is_only_ever_trapped():
    card = evaluate("bfs", naive.snake(8, 8, **THEIRS, actions="arrows"), 30, baselines=["cycle"])
    assert card.causes["avoidable"] == 0 < card.causes["trapped"]
    assert card.baselines["cycle"]["mean_food"] == 61
    lengths = [k + 1 for counts in card.lost_at_length.values() for k, n in enumerate(counts) for _ in range(n)]
    assert sum(lengths) / 30 == pytest.approx(card.mean_food + 3)
    assert all(point["proved"] == ["safe", "lost"] for point in card.turning_points)
    drawn = replay_data(spec_of(card), card, card.replays[0])
    assert (drawn["frames"][0][:2], drawn["behind"]) == ([36, 3], [35, 34])


def test_neither_advice_nor_recipe_leans_on_the_streets_under_a_fatal_tail():
    for tail, has_streets in ("safe", True), ("fatal", False):
        env = naive.snake(8, 8, tail=tail, observation="features")
        greedy = load("greedy", env)
        card = evaluate(lambda seen, greedy=greedy: greedy.predict(seen)[0], env, 30, baselines=["greedy"])
        assert ("streets" in " ".join(card.advice)) == has_streets
        tuning = Training.of(spec_for("snake", {"tail": tail})).tuned(None, {})
        assert (tuning.env_kwargs["actions"] == "streets") == has_streets


def test_the_games_of_a_mix_have_the_runs_tail():
    recipe = Recipe().changed({"algorithm": "lean-ppo", "mix": [{"game": "snake-maze"}]})
    assert [game.kwargs["tail"] for game in Run(spec_for("snake", THEIRS), recipe, 0).games()] == ["fatal"] * 2

"""Why episodes were lost, how fast the agent ate, the move that lost a game, and what to try next."""

import itertools
from collections import Counter

import gymnasium as gym
import naive
import numpy as np
import pytest
from recorded import recorded

from snake_agents import Scorecard, compare, evaluate, game_seeds, load
from snake_agents.games.analysis import Analysis
from snake_agents.games.catalogue import spec_for
from snake_agents.games.environment import Environment
from snake_agents.games.history import before_move, frames
from snake_agents.games.player import FIRST
from snake_agents.games.snake import turning_points
from snake_agents.games.snake.doom import is_proved_lost
from snake_agents.games.snake.exact import exact_policy
from snake_agents.games.words import Words
from snake_agents.training.train import _standing
from snake_env import Ending

CAUSES = ("avoidable", "trapped", "starved", "cut off")
MODES = ("absolute", "relative", "streets", "two-way")
WAYS = ["up", "right", "down", "left"]
LISTED = [(0, 2), (0, 1), (2, 2), (2, 1), (3, 0), (1, 1), (1, 1), (0, 3), (3, 3)]
TRAP_ON_THE_STREETS = [(2, 2), (3, 1), (3, 0), (2, 1), (0, 2), (1, 0), (1, 3), (0, 3), (3, 0), (0, 3), (0, 0), (3, 2)]


def careless(env):
    """Mostly the shortest path, but any action at all in some positions."""
    greedy = load("bfs", env)

    def act(seen):
        body, food, _ = env.unwrapped.position
        whim = hash((body, food))
        return whim // 23 % env.action_space.n if whim % 23 == 0 else greedy.predict(None)[0]

    return act


def own_ways(mode, head, heading):
    if mode == "streets":
        return [3 if head[0] % 2 else 1, 2 if head[1] % 2 else 0]
    return [way for way in range(4) if mode != "relative" or way != (heading + 2) % 4]


def by_hand(env, act, seed, mode="absolute"):
    """The cause of the loss or None, and the count of moves at each meal."""
    seen, _ = env.reset(seed=seed)
    meals = []
    for moves in itertools.count(1):
        body, food, heading = env.unwrapped.position
        seen, _, terminated, truncated, info = env.step(act(seen))
        meals += [moves] * (info["food_eaten"] - len(meals))
        if info["ending"] in (Ending.WALL, Ending.SELF):
            ends = [naive.snake_move(body, food, way, 4, 4, False) for way in own_ways(mode, body[0], heading)]
            return "trapped" if set(ends) <= {"wall", "self"} else "avoidable", meals
        if terminated or truncated:
            return {Ending.WIN: None, Ending.STARVED: "starved", Ending.PLAYING: "cut off"}[info["ending"]], meals


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("extra", [{}, {"max_episode_steps": 25, "patience": 7}, {"food": LISTED}], ids=str)
def test_causes_and_pace_match_a_hand_written_loop(mode, extra):
    env, plain = naive.snake(4, 4, actions=mode, **extra), naive.snake(4, 4, food=extra.get("food"))
    name = "planner" if "food" in extra else "optimal"
    act, reference, seeds = careless(env), load(name, plain), game_seeds(1, 25)
    games = [by_hand(env, act, seed, mode) for seed in seeds]
    best = [by_hand(plain, lambda seen: reference.predict(seen)[0], seed)[1] for seed in seeds]
    card = evaluate(act, env, 25, 1)

    lost = Counter((cause, len(meals) + 1) for cause, meals in games if cause)
    assert card.causes == {cause: sum(each == cause for each, _ in games) for cause in CAUSES}
    listed = {(cause, k + 1): n for cause in CAUSES for k, n in enumerate(card.lost_at_length[cause]) if n}
    assert listed == lost
    fed = [(theirs[len(meals) - 1], meals[-1]) for (_, meals), theirs in zip(games, best, strict=True) if meals]
    if card.mean_food < 2 and not card.win_rate:
        assert card.pace is None
    else:
        assert card.pace == pytest.approx(sum(theirs for theirs, _ in fed) / sum(own for _, own in fed))
        assert f'For the same meals, "{name}" takes' in str(card)
    assert Scorecard.from_dict(card.to_dict()) == card


def test_an_agent_that_eats_nothing_has_no_pace_and_other_games_have_no_causes():
    card = evaluate(lambda seen: 0, naive.snake(4, 4), 5)
    assert (card.pace, card.causes["avoidable"], card.lost_at_length["avoidable"]) == (None, 5, [5])
    assert "Why episodes were lost: avoidable 5." in str(card)
    winner = evaluate("optimal", naive.snake(4, 4), 5)
    assert (winner.pace, winner.causes, winner.advice) == (1, dict.fromkeys(CAUSES, 0), [])
    ladders = evaluate("random", gym.make(naive.LADDERS), 5)
    assert (ladders.pace, ladders.causes, ladders.lost_at_length, ladders.advice) == (None, None, {}, [])


def careless_games(env, count):
    environment = Environment(env)
    recordings = recorded(careless(env), env, count)
    return environment.spec, [each for each in recordings if each.final["hunger"] < 30]


def can_win(body, food, heading, shape, mode, listed):
    """Whether any moves win under any food, by plain search."""
    cells = set(itertools.product(range(shape[1]), range(shape[0])))
    waiting, seen = [(body, food, heading)], set()
    while waiting:
        body, food, heading = waiting.pop()
        for way in own_ways(mode, body[0], heading):
            after = naive.snake_move(body, food, way, *shape)
            if isinstance(after, str):
                continue
            if len(after) == (len(listed) + 1 if listed else len(cells)):
                return True
            foods = [food] if len(after) == len(body) else [listed[len(body)]] if listed else cells - set(after)
            fresh = {(after, each, way) for each in foods} - seen
            seen |= fresh
            waiting += fresh
    return False


@pytest.mark.parametrize(
    ("shape", "mode", "listed"),
    [
        ((4, 4, False), "absolute", None),
        ((4, 4, False), "relative", LISTED),
        ((4, 4, False), "streets", TRAP_ON_THE_STREETS),
        ((3, 3, False), "relative", None),
        ((4, 3, True), "absolute", None),
        ((5, 1, False), "relative", None),
    ],
)
def test_no_food_could_save_a_position_that_is_proved_lost(shape, mode, listed):
    spec, recordings = careless_games(naive.snake(*shape[:2], wrap=shape[2], actions=mode, food=listed), 60)
    proved = 0
    for batch in itertools.chain.from_iterable(frames(spec, recording) for recording in recordings):
        if len(batch.playing()) and is_proved_lost(batch, batch.snakes(FIRST)):
            proved += 1
            assert not can_win(*batch.position(0), shape, mode, listed)
    assert proved


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("near", [1, turning_points.NEAR])
def test_the_bracket_holds_the_move_that_the_exact_solver_blames(mode, near, monkeypatch):
    monkeypatch.setattr(turning_points, "NEAR", near)
    spec, recordings = careless_games(naive.snake(4, 4, actions=mode), 30)
    points = [
        (each, point)
        for each in recordings
        if each.final["ending"] != Ending.WIN
        for point in Analysis.of(spec).turning_point(each, 0, None)
    ]
    assert len(points) >= 3
    for recording, point in points:
        assert point["proved"] == ["safe", "lost"]
        assert point["move"] <= point["lost_by"] <= len(recording.actions)
        safe, lost = (before_move(spec, recording, point[key]).snakes(FIRST) for key in ("move", "lost_by"))
        policy = exact_policy(spec.sample)
        assert policy.costs_of(safe)[0, WAYS.index(point["best"])] < np.inf
        way = before_move(spec, recording, point["lost_by"]).moves(FIRST)[0, recording.actions[point["lost_by"] - 1]]
        assert policy.costs_of(lost)[0, way] == np.inf


def test_a_search_that_runs_out_of_work_proves_nothing():
    spec, recordings = careless_games(naive.snake(6, 6), 30)
    positions = [batch.snakes(FIRST) for each in recordings for batch in frames(spec, each) if len(batch.playing())]
    proved = [sum(is_proved_lost(spec.sample, each, work) for each in positions[::3]) for work in (0, 10**6)]
    assert proved[0] < proved[1]


def test_the_words_say_what_is_proved():
    words, point = (
        Words.of(spec_for("snake", {})),
        {"move": 7, "played": "up", "best": "left", "kind": "", "exact": False},
    )
    assert "not exact" in words.verdict({**point, "lost_by": None, "proved": []})
    assert "going up lost the episode" in words.verdict({**point, "lost_by": 7, "proved": ["safe", "lost"]})
    assert "after move 9 no win" in words.verdict({**point, "lost_by": 9, "proved": ["safe", "lost"]})
    assert "sure win" not in words.verdict({**point, "lost_by": 7, "proved": ["lost"]})


def test_advice_rests_on_the_cards_figures_and_suits_the_agent():
    view, masks = evaluate(lambda seen: 0, naive.snake(4, 4), 8).advice
    assert "It eats 0.0" in view and '"window" and actions="relative"' in view
    assert "8 of 8 episodes" in masks and "masks" in masks
    assert "relative" not in evaluate(lambda seen: 0, naive.snake(4, 4, actions="relative"), 8).advice[0]
    wrapped = gym.wrappers.DtypeObservation(naive.snake(4, 4), np.float32)
    assert evaluate(lambda seen: 0, wrapped, 8).advice == [masks]
    assert "a small one first" in evaluate(lambda seen: 0, naive.snake(20, 20, observation="window"), 8).advice[0]
    assert evaluate("bfs", naive.snake(4, 4), 8).advice == []


def test_compare_ranks_by_score_and_then_by_food():
    card = evaluate("cycle", naive.snake(2, 4), 5).to_dict()

    def runs(score, *foods):
        return [{**card, "score": score, "mean_food": food} for food in foods]

    found = compare({"a": runs(0.0, 1.0, 2.0), "b": runs(0.0, 4.0, 6.0), "c": runs(0.1, 1.0), "d": runs(0.0, 1.5)})
    assert [(name, each["rank"]) for name, each in found.items()] == [("c", 1), ("b", 2), ("a", 3), ("d", 3)]
    assert (found["b"]["food_mean"], found["b"]["food_interval"]) == (5, [0, 7])


def test_a_training_bar_shows_food_until_there_are_wins():
    assert _standing([{"score": 0.0, "win_rate": 0.0, "mean_food": 3.21}]) == "food 3.2, no wins yet"
    assert _standing([{"score": 0.25, "win_rate": 0.5, "mean_food": 9.0}]) == "score 0.250, won 50%"
    assert _standing([{"score": 0.0, "win_rate": 0.0}]) == "score 0.000, won 0%"


def test_a_fatal_move_is_called_a_crash():
    assert "going up was a crash" in str(evaluate(lambda seen: 0, naive.snake(4, 4), 2))


@pytest.mark.parametrize("actions", ["absolute", "relative", "streets"])
def test_a_lone_heads_crash_is_judged_without_the_planner(actions, monkeypatch):
    monkeypatch.setattr("snake_agents.games.snake.turning_points.Planner", None)
    env = naive.snake(10, 10, actions=actions)
    card = evaluate(lambda seen: 1 if actions == "streets" else 0, env, 20, baselines=[])
    assert len(card.turning_points) == 5
    for point in card.turning_points:
        (head,) = map(tuple, point["position"]["body"])
        assert point["proved"] == ["safe", "lost"]
        assert naive.snake_move((head,), None, WAYS.index(point["best"]), 10, 10, False) != "wall"

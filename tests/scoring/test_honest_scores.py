"""Each way in which a score could mislead: it gives the right number, or a warning, or a refusal."""

import copy
import random
from functools import cache, reduce

import gymnasium as gym
import naive
import numpy as np
import pytest
import torch
from stable_baselines3 import DQN
from stable_baselines3.common.vec_env import DummyVecEnv

from snake_agents import evaluate, load
from snake_agents.games.catalogue import spec_for
from snake_agents.games.oracle import Expert, Oracle
from snake_agents.games.results import Results
from snake_agents.games.snake.spec import SnakeSpec
from snake_agents.games.snake.turning_points import find_loop
from snake_agents.playing import baselines
from snake_agents.playing.replay import Playthrough
from snake_agents.scoring import intervals
from snake_agents.scoring.score import _score_interval
from snake_agents.training.imitation import Teacher
from snake_env import Ending
from snake_env.snake.env import SnakeEnv
from snake_env.snake.rules import GAME

UP, RIGHT, DOWN, LEFT = range(4)


def warned(card, words):
    return any(words in warning for warning in card.warnings)


@pytest.mark.parametrize("agent", ["random", "optimal", [1] * 101, [3] * 101], ids=str)
def test_a_limit_never_lifts_a_dice_score(agent):
    usual = evaluate(agent, gym.make(naive.DICE), 100).score
    for moves in 1, 40, 999:
        for limit in "max_episode_steps", "patience":
            card = evaluate(agent, gym.make(naive.DICE, **{limit: moves}), 100)
            assert card.score <= usual + 1e-12
    for limit in "max_episode_steps", "patience":
        card = evaluate(agent, gym.make(naive.DICE, **{limit: 1}), 100)
        assert card.score < 0.02
        assert warned(card, "at least 1,000 rolls")


def fewest_moves(width, height, wrap, actions):
    """Value iteration over every position, with the moves that `actions` allows."""
    cells = [(row, col) for row in range(height) for col in range(width)]
    steps = [(-1, 0), (0, 1), (1, 0), (0, -1)]

    def moves(body, heading):
        row, col = body[0]
        ways = [way for way in range(4) if way != heading ^ 2]
        if actions == "streets":
            ways = [LEFT if row % 2 else RIGHT, DOWN if col % 2 else UP]
        for way in ways:
            target = (row + steps[way][0], col + steps[way][1])
            target = (target[0] % height, target[1] % width) if wrap else target
            if target in cells and target not in body[:-1]:
                yield way, target

    @cache
    def value(body, heading):
        free = [cell for cell in cells if cell not in body]
        return np.mean([to_win(body, heading, food) for food in free]) if free else 0

    def to_win(body, heading, food):
        best, seen, layer, used = np.inf, {(body, heading)}, [(body, heading)], 0
        while layer:
            used, following = used + 1, []
            for each in layer:
                for way, target in moves(*each):
                    if target == food:
                        best = min(best, used + value((target, *each[0]), way))
                    elif (state := ((target, *each[0][:-1]), way)) not in seen:
                        seen.add(state)
                        following.append(state)
            layer = following
        return best

    return [to_win(((0, 0),), RIGHT, food) for food in cells[1:]]


@pytest.mark.parametrize(
    ("width", "height", "wrap", "actions"),
    [(4, 4, False, "streets"), (4, 2, True, "streets"), (3, 3, False, "relative"), (3, 2, True, "relative")],
)
def test_optimal_is_optimal_for_the_actions_that_it_has(width, height, wrap, actions):
    env = naive.snake(width, height, wrap=wrap, actions=actions)
    agent, expected = load("optimal", env), fewest_moves(width, height, wrap, actions)
    for seed in range(30):
        env.reset(seed=seed)
        row, col = env.unwrapped.position.food
        assert agent._players.costs(np.ones(1, bool), True).min() == pytest.approx(
            expected[row * width + col - 1], abs=1e-4
        )
    card = evaluate(agent, env, 100)
    assert (card.win_rate, card.regret["optimal_share"]) == (1, 1)


def test_the_teacher_and_a_blunders_best_move_keep_to_the_streets():
    card = evaluate("random", naive.snake(4, 4, actions="streets"), 50)
    assert card.regret["blunders"]
    for each in card.regret["blunders"]:
        row, col = each["position"]["body"][0]
        assert each["best"] in ("left" if row % 2 else "right", "down" if col % 2 else "up")
    env = gym.make_vec(naive.SNAKE, 50, width=4, height=4, actions="streets")
    env.reset(seed=0)
    regrets, endings = Teacher(spec_for("snake", env.unwrapped._batch.kwargs), env.unwrapped._batch), set()
    for _ in range(200):
        endings |= set(env.step(regrets().argmin(axis=1))[4]["ending"])
    assert endings == {Ending.PLAYING, Ending.WIN}


class AlwaysUp(SnakeEnv):
    def step(self, action):
        return super().step(UP)


class EndsEarly(gym.vector.VectorWrapper):
    def step(self, actions):
        observation, reward, terminated, truncated, info = self.env.step(actions)
        return observation, reward, terminated | (info["food_eaten"] >= 3), truncated, info


def test_a_subclass_or_a_patched_step_is_played_as_it_is():
    assert evaluate("cycle", AlwaysUp(width=4, height=4), 5).endings == {"wall": 5}
    env = naive.snake(4, 4)
    step = env.unwrapped.step
    env.unwrapped.step = lambda action: step(UP)
    assert evaluate("cycle", env, 5).endings == {"wall": 5}


def test_a_wrapper_is_not_taken_for_a_plain_one_by_its_name():
    class TimeLimit(gym.Wrapper):
        def step(self, action):
            return self.env.step(UP)

    assert evaluate("cycle", TimeLimit(naive.snake(4, 4)), 5).endings == {"wall": 5}


def test_a_game_that_a_wrapper_ends_early_ends_there():
    card = evaluate("cycle", EndsEarly(gym.make_vec(naive.SNAKE, 20, width=4, height=4)), 20)
    assert (card.endings, card.mean_food) == ({"cut off": 20}, 3)
    assert warned(card, "cut off 100%")


def test_a_game_whose_end_a_wrapper_hides_is_still_scored():
    class Endless(gym.Wrapper):
        def step(self, action):
            observation, reward, terminated, _, info = self.env.step(action)
            return self.env.reset()[0] if terminated else observation, reward, False, False, info

    assert evaluate("cycle", Endless(naive.snake(2, 2)), 2).score == evaluate("cycle", naive.snake(2, 2), 2).score


def test_a_game_that_is_not_really_played_or_is_tampered_with_is_refused():
    class Idle(SnakeEnv):
        def step(self, action):
            return self.observation_space.sample(), 0.0, True, False, {}

    class Fed(SnakeEnv):
        def step(self, action):
            self._batch.world.games["hunger"] = -5
            return super().step(action)

    with pytest.raises(ValueError, match="no move"):
        evaluate("cycle", Idle(width=4, height=4), 2)
    with pytest.raises(ValueError, match="end differently"):
        evaluate(lambda seen: UP, Fed(width=4, height=4), 2)


def test_an_agent_that_sees_the_future_gets_a_warning():
    env = gym.make(naive.DICE)
    values = env.unwrapped.optimal_values()[0]
    twin = gym.make(naive.DICE).unwrapped

    def peek(square):
        """Plays the scored game's seed in a second environment."""
        if twin.np_random_seed != env.np_random_seed:
            twin.reset(seed=env.np_random_seed)
        best = max(range(4), key=lambda die: values[copy.deepcopy(twin).step(die)[0]])
        twin.step(best)
        return best

    assert warned(evaluate(peek, env, 25), "99.9%")
    assert not any(warned(evaluate("optimal", env, 25, seed), "99.9%") for seed in range(10))


@pytest.mark.parametrize(("games", "chance"), [(10, 0.9), (20, 0.95), (20, 0.05), (100, 0.99), (100, 0.5)])
def test_the_interval_of_the_score_covers_the_truth(games, chance, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 500)
    generator, oracle, covered = np.random.default_rng(0), Oracle.expecting(Expert("optimal"), 40.0, games), []
    for _ in range(400):
        finals = np.zeros(games, GAME)
        finals["moves"], finals["ending"] = generator.poisson(50, games), generator.random(games) < chance
        low, high = _score_interval(Results(finals, np.zeros(1)), oracle, stall_chance=1.0)
        covered.append(low <= chance * 40 / 50 <= high)
    assert np.mean(covered) >= 0.93


def test_ten_wins_of_ten_leave_room_for_losses():
    low, high = evaluate("bfs", gym.make(naive.LADDERS), 10).intervals["score"]
    assert (low, high) == (pytest.approx(0.025**0.1, abs=0.02), pytest.approx(1))


def test_a_wrapper_that_fixes_the_seed_is_refused_and_one_that_drops_it_gets_a_warning():
    class Seeded(gym.Wrapper):
        def reset(self, seed=None, options=None):
            return self.env.reset(seed=self.fixed)

    env = Seeded(naive.snake(4, 4))
    env.fixed = 7
    with pytest.raises(ValueError, match="the episodes repeat"):
        evaluate("cycle", env, 20)
    env.fixed = None
    assert warned(evaluate("cycle", env, 20), "seeds given")
    assert evaluate("cycle", env.env, 20).warnings == []


def test_the_planner_claims_no_win_that_it_cannot_prove():
    outcomes = set()
    for seed in range(30):
        env = naive.snake(3, 3, food=np.random.default_rng(seed).integers(3, size=(8, 2)).tolist())
        agent, (_, info), claimed = load("planner", env), env.reset(), False
        while not info["ending"]:
            claimed |= agent._players.costs(np.ones(1, bool), True).min() == 0
            *_, info = env.step(agent.predict(None)[0])
        outcomes.add(("won" if info["is_success"] else "lost", "claimed" if claimed else "unclaimed"))
        assert warned(evaluate("planner", env, 1, baselines=[]), "oracle lost") != info["is_success"]
    assert outcomes - {("won", "unclaimed")} == {("won", "claimed"), ("lost", "unclaimed")}


def test_the_card_says_why_a_winner_on_a_strip_has_no_score():
    card = evaluate("planner", naive.snake(8, 1, food=[(0, 3), (0, 5), (0, 1)]), 5)
    assert (card.oracle["games_lost"], card.oracle["mean_moves"]) == (5, None)
    assert warned(card, "oracle lost 5 of the 5")
    assert "It scores 1" not in str(card)


@pytest.mark.parametrize("size", [4, 8])
def test_a_starved_game_names_the_move_at_which_its_loop_began(size):
    env = naive.snake(size, size, food=[(3, 3)] if size == 8 else None)
    ways = {(0, 0): RIGHT, (0, 1): DOWN, (1, 1): DOWN, (2, 1): LEFT, (2, 0): UP, (1, 0): RIGHT}
    card = evaluate(lambda seen: ways[env.unwrapped.position.body[0]], env, 10)
    first = card.turning_points[0]
    assert (first["move"], first["loop_moves"], first["position"]["body"]) == (3, 4, [[1, 1]])
    assert "move 3, length 1: began a loop of 4 moves" in str(card)


def test_wandering_is_no_loop():
    assert find_loop(np.array([0, 1, 2, 3, 7, 6, 5, 4, 8, 9, 8, 9, 8])) is None
    assert find_loop(np.array([0, 1, 2, 3, 2, 3, 2, 3, 2])) == (2, 2)


@pytest.mark.parametrize("env_id", naive.IDS)
def test_random_equals_its_own_row(env_id):
    card = evaluate("random", naive.snake(3, 2) if env_id == naive.SNAKE else gym.make(env_id), 50)
    assert card.baselines["random"] == {key: getattr(card, key) for key in card.baselines["random"]}


def test_chance_in_an_agent_repeats_and_the_generators_are_left_as_found(monkeypatch):
    env = naive.snake(3, 2, patience=8)
    model = DQN("MlpPolicy", DummyVecEnv([lambda: naive.snake(3, 2)]), buffer_size=1)
    model.exploration_rate = 0.5
    monkeypatch.delattr(torch, "manual_seed")  # It would reseed the GPU too.

    def states():
        spaces = [each.action_space.np_random.bit_generator.state for each in (model, env)]
        return random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist(), spaces

    for agent in (
        model,
        lambda seen: env.action_space.sample(),
        lambda seen: random.randrange(4),
        lambda seen: int(torch.randint(4, ())),
    ):
        before, card = states(), evaluate(agent, env, 30, deterministic=False)
        assert states() == before
        random.random(), np.random.random(), torch.rand(1), model.action_space.sample(), env.action_space.sample()
        assert evaluate(agent, env, 30, deterministic=False) == card


@pytest.mark.parametrize("env_id", [naive.DICE, naive.LADDERS])
def test_the_worst_blunders_are_the_five_worst_that_differ(env_id):
    env = gym.make(env_id)
    listed = evaluate("random", env, 300).regret["blunders"]
    values, q = env.unwrapped.optimal_values()
    resting = np.setdiff1d(range(1, 100), [*env.unwrapped.board.snakes, *env.unwrapped.board.ladders])
    assert len({(each["position"]["square"], each["played"]) for each in listed}) == 5
    assert [each["cost"] for each in listed] == pytest.approx(np.sort((values[:, None] - q)[resting], None)[:-6:-1])


def test_cached_baselines_do_not_outlive_a_change_to_the_code(monkeypatch):
    env = naive.snake(4, 3)
    before = evaluate("random", env, 5).baselines
    monkeypatch.setitem(SnakeSpec.baselines, "bfs", SnakeSpec.baselines["cycle"])
    assert evaluate("random", env, 5).baselines == before
    monkeypatch.setattr(baselines, "fingerprint", lambda: "changed")
    assert evaluate("random", env, 5).baselines["bfs"] == before["cycle"] != before["bfs"]


def test_an_interrupt_stops_the_baselines_that_are_still_playing(monkeypatch):
    steps, step = [], Playthrough.play_on
    monkeypatch.setattr(Playthrough, "play_on", lambda *args: steps.append(1) or step(*args))

    def interrupt(parts, seconds):
        steps.clear()
        raise KeyboardInterrupt

    monkeypatch.setattr(baselines, "wait", interrupt)
    with pytest.raises(KeyboardInterrupt):
        baselines.play_baseline(spec_for("snake", {"width": 6, "height": 7}), "planner", range(2000))
    assert len(steps) < 200


def test_a_card_prints_in_any_encoding():
    assert str(evaluate("bfs", naive.snake(4, 4), 5)).isascii()


def test_a_new_generator_in_the_middle_of_a_scored_game_is_refused():
    env = gym.make(naive.DICE)

    def meddle(square):
        env.np_random = np.random.default_rng(square)
        return 2

    with pytest.raises(ValueError, match="end differently"):
        evaluate(meddle, env, 2)


def test_the_action_space_of_an_env_that_a_batch_replaces_is_seeded_too():
    env = gym.make(naive.DICE)

    def guess(squares):
        return np.array([env.action_space.sample() for _ in squares])

    assert evaluate(guess, env, 10, batched=True) == evaluate(guess, env, 10, batched=True)


def test_the_action_spaces_of_sub_environments_are_seeded_apart():
    envs, guesses = gym.make_vec(naive.DICE, 2, vectorization_mode="sync"), []

    def guess(squares):
        guesses.append([env.action_space.sample() for env in envs.envs])
        return guesses[-1]

    assert evaluate(guess, envs, 10, batched=True) == evaluate(guess, envs, 10, batched=True)
    assert any(first != second for first, second in guesses)


def test_a_dice_interval_leaves_room_for_wins_not_yet_seen():
    env = gym.make(naive.DICE, max_episode_steps=15)
    exact, sampled = evaluate([3] * 101, env), evaluate(lambda square: 3, env, 3)
    assert sampled.win_rate == 0 < exact.win_rate
    low, high = sampled.intervals["score"]
    assert low < exact.score < high


@pytest.mark.parametrize("limits", [[(5, 9), (5, 9)], [(5,), ()], [(), (5,)]], ids=str)
def test_the_card_has_the_tightest_limit_of_any_sub_environment(limits):
    def maker(nested):
        return lambda: reduce(gym.wrappers.TimeLimit, nested, gym.make(naive.DICE))

    card = evaluate("random", gym.vector.SyncVectorEnv(list(map(maker, limits))), 2)
    assert card.step_limits["max_episode_steps"] == 5


@pytest.mark.parametrize("agent", ["random", [1] * 21], ids=["played", "table"])
def test_a_dice_card_says_why_a_winner_scores_nothing_on_a_board_with_a_trap(agent):
    board = {"size": 20, "start": 1, "ladders": {2: 16}, "snakes": dict.fromkeys(range(10, 15), 8)}
    card = evaluate(agent, gym.make(naive.DICE, board=board, dice=[[1], [1, 2, 3]], max_episode_steps=20), 20)
    assert card.score == 0 < card.win_rate
    assert warned(card, "counts as endless")
    assert not warned(evaluate("random", gym.make(naive.DICE, max_episode_steps=1), 2), "counts as endless")

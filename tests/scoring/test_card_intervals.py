"""A card's intervals are neither wider than its games need, nor ever without width."""

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import evaluate, game_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.ladders.costs import costs_on
from snake_agents.games.ladders.stalls import stall_chance
from snake_agents.games.oracle import nobody_plays
from snake_agents.games.results import Results
from snake_agents.report.figures import interval_in, of_agent
from snake_agents.scoring import intervals
from snake_agents.scoring.analysis import _stall_chance
from snake_agents.scoring.score import _food_interval, _score_interval
from snake_agents.scoring.standings import Estimate, gap
from snake_env.core import WIN, Recording, stream_of

UP, ALL_THREES = 0, 1


def optimal_table(spec):
    return costs_on(spec.sample).argmin(axis=1)


def played(spec, table, count):
    """The recordings and the results of a table's games."""
    streams, batch = list(map(stream_of, game_seeds(0, count))), spec.batch(count)
    batch.begin(streams)
    actions = np.zeros((count, spec.kwargs["patience"]), np.uint8)
    for move in range(actions.shape[1]):
        slots = np.flatnonzero(batch.records["ending"] == 0)
        actions[slots, move] = table[batch.records["square"][slots]]
        batch.advance(slots, actions[slots, move])
    finals = np.array(batch.records)
    return [Recording(streams[k], actions[k, : finals["moves"][k]]) for k in range(count)], finals


def coverage(spec, recordings, finals, truth, games, chances=None, trials=200):
    """How often the interval of so many games, drawn from these, holds the truth."""
    generator, oracle, covered = np.random.default_rng(0), spec.oracle(games, nobody_plays), 0
    for _ in range(trials):
        drawn = generator.choice(len(finals), games, p=chances)
        results = Results(finals[drawn], np.zeros(0))
        chance = _stall_chance(spec, oracle, [recordings[k] for k in drawn], results, None)
        low, high = _score_interval(results, oracle, chance)
        covered += low <= truth <= high
    return covered / trials


def test_perfect_dice_play_has_an_interval_about_as_wide_as_that_of_its_rolls():
    card = evaluate("optimal", gym.make(naive.DICE), 1000)
    (low, high), (fewest, most) = card.intervals["score"], card.intervals["mean_moves"]
    assert low < 1 < high
    assert (high - low) / card.score == pytest.approx((most - fewest) / card.mean_moves, rel=0.2)


@pytest.mark.parametrize("trap", [None, 10], ids=["never stalls", "stalls on a rare square"])
def test_the_dice_interval_covers_a_table_whose_stalls_may_not_have_shown(trap, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 500)
    board = {"size": 11, "start": 1}
    dice = [[10] * 499 + [9], [3], [1]]
    spec = spec_for("ladders-dice", {"board": board, "dice": dice} if trap else {})
    table = optimal_table(spec)
    if trap:
        table[trap] = ALL_THREES
    exact = evaluate(table, spec.make())
    assert exact.win_rate == pytest.approx(0.998 if trap else 1)
    assert coverage(spec, *played(spec, table, 10_000), exact.score, 300) >= 0.92


@pytest.mark.parametrize(("games", "chance"), [(20, 0.05), (100, 0.01), (300, 0.01), (1000, 0.005), (1000, 0.05)])
def test_the_dice_interval_covers_an_agent_that_stalls_on_a_whim(games, chance, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 500)
    spec, pool = spec_for("ladders-dice", {}), 5000
    recordings, finals = played(spec, optimal_table(spec), pool)
    finals[0]["ending"], finals[0]["moves"] = WIN + 1, spec.kwargs["patience"]
    chances = np.append(chance, np.full(pool - 1, (1 - chance) / (pool - 1)))
    truth = spec.best_rolls / (chances @ finals["moves"])
    assert coverage(spec, recordings, finals, truth, games, chances) >= 0.92


def test_the_chance_of_a_stall_is_that_of_passing_the_limit():
    spec, limit = spec_for("ladders-dice", {}), 20
    table = optimal_table(spec)
    exact = evaluate(table, gym.make(naive.DICE, max_episode_steps=limit))
    assert stall_chance(spec, played(spec, table, 1000)[0], limit) == pytest.approx(1 - exact.win_rate)
    assert exact.win_rate < 1


def test_an_agent_that_never_ate_is_not_surely_behind_one_that_ate_twice():
    env = naive.snake(4, 4)
    never = evaluate(lambda seen: UP, env, 5)
    assert never.mean_food == 0 < never.intervals["mean_food"][1]
    for food in [1, 1, 0, 0, 0], [2, 0, 0, 0, 0]:
        twice = Estimate(0.4, _food_interval(np.array(food), 15))
        assert gap(twice, Estimate(0, never.intervals["mean_food"])).interval[0] < 0


@pytest.mark.parametrize("games", [1, 2, 1000])
@pytest.mark.parametrize(
    ("agent", "env_id", "kwargs"),
    [
        (lambda seen: UP, naive.SNAKE, {"width": 4, "height": 4}),
        ("cycle", naive.SNAKE, {"width": 2, "height": 1}),
        ("bfs", naive.LADDERS, {}),
        ("random", naive.LADDERS, {"patience": 1}),
        ("optimal", naive.DICE, {"board": {"size": 4}, "dice": [[1]]}),
        ("random", naive.DICE, {"patience": 1}),
    ],
    ids=["never eats", "always full", "always seven", "never arrives", "no luck", "never finishes"],
)
def test_games_that_are_all_alike_give_an_interval_some_width_or_none_at_all(agent, env_id, kwargs, games):
    card = evaluate(agent, gym.make(env_id, **kwargs), games, baselines=[])
    for key, ends in card.intervals.items():
        if ends is None:
            assert games == 1 or getattr(card, key) is None
            continue
        low, high = interval_in(of_agent(card), key).split("-")
        assert low != high, key
        assert ends[0] - 1e-12 <= getattr(card, key) <= ends[1] + 1e-12

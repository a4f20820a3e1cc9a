"""Scoring under wrappers that do not pass on the seed."""

from dataclasses import replace
from itertools import cycle

import gymnasium as gym
import numpy as np
import pytest

from snake_agents import Scorecard, compare, evaluate

SNAKE, MAZE = "snake_env/Snake-4x4-v1", "snake_env/SnakeMaze-v0"
LADDERS, DICE = "snake_env/SnakesAndLadders-v1", "snake_env/SnakesAndLaddersDice-v1"
NEW_BOARDS = "snake_env/SnakesAndLaddersRandom-v1"


class Reseeded(gym.Wrapper):
    def __init__(self, env, new_seed):
        super().__init__(env)
        self.new_seed = new_seed

    def reset(self, *, seed=None, options=None):
        return self.env.reset(seed=self.new_seed(seed), options=options)


def card_of(env, episodes=12, agent="random"):
    return evaluate(agent, env, episodes, baselines=["random"])


@pytest.mark.parametrize("game", [SNAKE, MAZE, DICE, NEW_BOARDS])
@pytest.mark.parametrize("seeds", [[7], [1, 2, 3, 4, 5]])
def test_games_that_repeat_their_luck_are_refused(game, seeds):
    turns = cycle(seeds)
    with pytest.raises(ValueError, match=f"the episodes repeat: {12 - len(seeds)} of the 12"):
        card_of(Reseeded(gym.make(game), lambda _: next(turns)))


def test_a_fixed_seed_in_each_part_of_a_vector_is_refused():
    env = gym.vector.SyncVectorEnv([lambda: Reseeded(gym.make(SNAKE), lambda _: 7)] * 3)
    with pytest.raises(ValueError, match="the episodes repeat"):
        card_of(env)


def test_spare_slots_of_a_vector_are_no_repeats():
    assert card_of(gym.vector.SyncVectorEnv([lambda: gym.make(SNAKE)] * 5)).other_games is None


def test_luck_that_is_fixed_after_the_start_is_refused():
    class FixedLuck(gym.Wrapper):
        def reset(self, **arguments):
            start = self.env.reset(**arguments)
            self.unwrapped.np_random = np.random.default_rng(0)
            return start

    with pytest.raises(ValueError, match="changed an episode"):
        card_of(FixedLuck(gym.make(DICE)))


@pytest.mark.parametrize(
    ("game", "arguments"),
    [
        (LADDERS, {}),
        (DICE, {"dice": [[1, 1], [2, 2]]}),
        (SNAKE, {"width": 2, "height": 2, "start": (0, 0), "food": [(0, 1), (1, 1), (1, 0)]}),
    ],
)
def test_a_fixed_seed_changes_nothing_in_a_game_without_luck(game, arguments):
    usual = card_of(gym.make(game, **arguments))
    fixed = card_of(Reseeded(gym.make(game, **arguments), lambda _: 7))
    assert replace(fixed, wrappers=[]) == usual
    assert [group["rank"] for group in compare({"usual": usual, "fixed": fixed}).values()] == [1, 1]


@pytest.mark.parametrize("new_seed", [lambda seed: seed, lambda seed: seed + 1])
def test_games_of_a_tiny_board_may_coincide(new_seed):
    assert card_of(Reseeded(gym.make(SNAKE, width=2, height=2), new_seed), 200, "cycle").win_rate == 1


@pytest.mark.parametrize("new_seed", [lambda seed: seed + 1, lambda seed: None])
def test_a_card_of_other_seeds_does_not_compare_even_once_saved(new_seed, tmp_path):
    usual = card_of(gym.make(SNAKE))
    card_of(Reseeded(gym.make(SNAKE), new_seed)).save(tmp_path / "card.json")
    other = Scorecard.load(tmp_path / "card.json")
    assert "not those of other cards" in other.warnings[0]
    for groups in {"usual": usual, "other": other}, {"both": [other, usual]}:
        with pytest.raises(ValueError, match="replaced the seeds"):
            compare(groups)
    with pytest.raises(ValueError, match="replaced the seeds"):
        usual.write_html(tmp_path / "report.html", [other])


def test_cards_under_the_same_shift_are_of_the_same_games():
    def shifted(by, agent):
        return card_of(Reseeded(gym.make(SNAKE), lambda seed: seed + by), agent=agent)

    assert list(compare({"random": shifted(1, "random"), "cycle": shifted(1, "cycle")})) == ["cycle", "random"]
    with pytest.raises(ValueError, match="replaced the seeds"):
        compare({"random": shifted(1, "random"), "cycle": shifted(2, "cycle")})


@pytest.mark.parametrize(
    "warning",
    [
        "The 12 games repeat: only 1 started differently, as when a wrapper fixes the seed of reset().",
        "env did not start its games from the seeds given to reset(), so they are not those of other cards.",
    ],
)
def test_a_stored_card_that_only_warns_of_its_seeds_opens_but_does_not_compare(warning):
    usual = card_of(gym.make(SNAKE)).to_dict()
    stored = {key: value for key, value in usual.items() if key != "other_games"}
    stored |= {"format": 1, "warnings": [warning]}
    assert compare({"stored": stored})["stored"]["mean"] == usual["score"]
    with pytest.raises(ValueError, match="replaced the seeds"):
        compare({"stored": stored, "usual": usual})

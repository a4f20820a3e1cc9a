"""Training without the streets: the cost of a loss, rewinding, and the best checkpoint."""

import numpy as np
import pytest
import torch

from snake_agents import train
from snake_agents.games.catalogue import spec_for
from snake_agents.games.recipe import Recipe
from snake_agents.runs.run import Run
from snake_agents.training.lean.games import STEPS_A_SAVE, Games
from snake_agents.training.lean.learner import LeanLearner
from snake_agents.training.plan import new_run

STRAIGHT = 0


def games_of(share_done, recipe, **kwargs):
    games = Games([spec_for("snake", {"death_reward": -4, **kwargs})], Recipe(games=1, **recipe), seed=0)
    games.reach(share_done)
    return games


def play(games, actions):
    rewards = []
    for action in actions:
        games.rewind_if_due()
        rewards += games.step(np.array([action])).tolist()
    return rewards


@pytest.mark.parametrize(("share_done", "loss"), [(0.1, -4), (0.45, -8), (0.9, -12)])
def test_starving_costs_what_a_crash_does_and_both_grow(share_done, loss):
    board = {"width": 5, "height": 5, "food": [(4, 4)]}
    assert play(games_of(share_done, {"loss_growth": 3}, **board), [STRAIGHT] * 5) == pytest.approx([0] * 4 + [loss])
    starving = games_of(share_done, {"loss_growth": 3}, **board, patience=3)
    assert play(starving, [STRAIGHT] * 3) == pytest.approx([0, 0, loss])


def test_on_the_streets_starving_stays_free():
    assert play(games_of(1, {}, actions="streets", food=[(9, 9)], patience=3), [STRAIGHT] * 3) == [0] * 3


def test_a_crashed_snake_waits_and_then_goes_on_from_before_its_crash():
    games = games_of(0.5, {"rewind": 1}, width=70, height=2, food=[(1, 0)])
    rewards = play(games, [STRAIGHT] * 5 * STEPS_A_SAVE)
    assert rewards == [0] * 69 + [-4] + [0] * 10 and games.ended.all()
    games.rewind_if_due()
    (((_, column),), _, _) = games._envs[0].unwrapped.position[0]
    assert column in (32, 48) and not games.ended.any()


@pytest.mark.parametrize(
    ("kwargs", "is_plain"),
    [({}, False), ({"actions": "relative"}, True), ({"width": 9}, True), ({"tail": "fatal"}, True)],
)
def test_the_plain_recipe_is_for_every_snake_that_has_no_streets(kwargs, is_plain):
    run = new_run("snake", 0, kwargs, None, None, {})
    assert (run.spec.kwargs["actions"] == "relative") == (run.recipe.rewind > 0) == run.recipe.keeps_best == is_plain


def test_a_run_ends_with_its_best_weights_also_after_resuming(tmp_path, monkeypatch):
    win_rates, weights = iter([0.5, 0.9, None, 0.7, 0.8]), []

    def curve_point(policy, environment, episodes, seed, steps):
        if (win_rate := next(win_rates)) is None:
            raise KeyboardInterrupt
        return {"steps": steps, "win_rate": win_rate, "score": 0.5, "mean_moves": 9.0, "oracle_version": 1}

    def save(run, folder, save=Run.save):
        save(run, folder)
        weights.append(run.tensors["weights"])

    monkeypatch.setattr("snake_agents.training.train.curve_point", curve_point)
    monkeypatch.setattr(Run, "save", save)
    recipe = {"steps": 1024, "games": 16, "rollout": 16, "batch": 64, "checkpoints": 4, "layers": [8]}
    settings = {"env_kwargs": {"width": 5, "height": 4}, "progress": False, **recipe}
    with pytest.raises(KeyboardInterrupt):
        train("snake", tmp_path / "run", **settings)
    best = weights[-1]
    run = Run.load(train("snake", tmp_path / "run", resume=True, **settings))
    assert run.finished and run.tensors == {"weights": best} != {"weights": weights[-2]}
    assert sorted(path.name for path in (tmp_path / "run").glob("*.safetensors")) == ["weights-1024.safetensors"]


def test_long_hunger_is_paid_for_move_by_move():
    games = games_of(0.1, {"hunger_cost": 2, "gamma": 0.9}, width=9, height=2, food=[(0, 4), (1, 0)], patience=12)
    assert play(games, [STRAIGHT] * 7) == pytest.approx([0, 0, -0.8, 1, 0, 0, -0.8])


def test_a_share_of_the_steps_is_learned_from_and_the_surprises_are_among_them():
    recipe = Recipe(algorithm="lean-ppo", games=2, rollout=2, layers=(8,), sample_share=0.25)
    advantages = torch.full((400,), 1e-4)
    advantages[:20], advantages[20:40] = 5, -5
    sample = LeanLearner([spec_for("snake", {})], recipe, seed=0)._sample(advantages).tolist()
    assert len(set(sample)) == len(sample) == 100 and set(range(40)) <= set(sample)


def test_a_share_of_nothing_is_refused():
    with pytest.raises(ValueError, match="sample_share must be above 0"):
        new_run("snake", 0, {}, None, None, {"sample_share": 0})


@pytest.mark.parametrize(
    ("side", "changes", "share"),
    [(3, {}, 1), (9, {}, 0.25), (9, {"steps": 40_000_000}, 0.5), (9, {"steps": 1000, "sample_share": 0.1}, 0.1)],
)
def test_a_short_run_samples_more_unless_it_is_told_otherwise(side, changes, share):
    assert new_run("snake", 0, {"width": side, "height": side}, None, None, changes).recipe.sample_share == share


def test_only_the_sample_is_learned_from(monkeypatch):
    recipe = Recipe(algorithm="lean-ppo", games=16, rollout=16, batch=1000, layers=(8,), sample_share=0.25)
    learner, sizes = LeanLearner([spec_for("snake", {})], recipe, seed=0), []
    loss = learner._loss
    monkeypatch.setattr(learner, "_loss", lambda rows, weight: sizes.append(len(rows.actions)) or loss(rows, weight))
    learner.learn(0)
    assert len(sizes) == 1 and 32 < sizes[0] <= 64


@pytest.mark.slow
def test_the_plain_recipe_learns_the_smallest_odd_board(tmp_path):
    run = Run.load(train("snake", tmp_path / "run", env_kwargs={"width": 3, "height": 3}, progress=False))
    assert max(point["win_rate"] for point in run.curve) > 0.9

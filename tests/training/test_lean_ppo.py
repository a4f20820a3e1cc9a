from concurrent.futures import ThreadPoolExecutor

import gymnasium as gym
import numpy as np
import pytest
import torch
from places import ROOT
from safetensors.numpy import load_file
from tiny_runs import SMALL, TINY, about, edit, train_halfway

from snake_agents import evaluate, load, train, train_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.recipe import Recipe
from snake_agents.runs import trained
from snake_agents.runs.run import Run
from snake_agents.training.lean.games import Games
from snake_agents.training.lean.learner import LeanLearner
from snake_agents.training.lean.muon import nearly_orthogonal
from snake_agents.training.lean.rollout import Steps, returns_of
from snake_agents.training.plan import new_run

UNSCORED = {**TINY, "check_games": 0}
MIX = [{"game": "snake", "width": 6, "height": 4}, {"game": "snake-maze", "width": 6, "height": 6}]


def one_game(**columns):
    return Steps(**{name: np.array(column)[:, None] for name, column in columns.items()})


def test_a_forced_move_passes_on_the_return_and_a_choice_blends_in_its_value():
    steps = one_game(is_choice=[True, False, True], values=[0, 99, 10], rewards=[1.0, 2, 4], is_last=[False] * 3)
    returns = returns_of(steps, np.array([8.0]), gamma=0.5, gae_lambda=0.75)
    last = 4 + 0.5 * 8
    forced = 2 + 0.5 * (0.75 * last + 0.25 * 10)
    assert returns[:, 0].tolist() == [1 + 0.5 * forced, forced, last]


def test_no_return_reaches_back_into_the_game_before():
    steps = one_game(
        is_choice=[True, False, True], values=[5, 0, 7], rewards=[-2.0, 0, 1], is_last=[True, False, False]
    )
    assert returns_of(steps, np.array([8.0]), gamma=0.5, gae_lambda=0.75)[0, 0] == -2


@pytest.mark.parametrize("shape", [(8, 20), (20, 8)])
def test_an_update_keeps_its_directions_and_evens_out_their_sizes(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    inner = left.T @ nearly_orthogonal(1000 * matrix) @ right.T
    torch.testing.assert_close(inner, inner.diag().diag(), atol=1e-3, rtol=0)
    assert ((inner.diag() - 1).abs() < 0.35).all()


def test_each_board_of_a_mix_gets_its_share_of_the_games():
    specs = [spec_for("snake", {"width": side, "height": 4, "observation": "window"}) for side in (4, 5, 8)]
    fills = Games(specs, Recipe(games=7), seed=0).observations(np.ones(7, bool))[:, -4]
    assert (1 / fills).round().tolist() == [16, 16, 16, 20, 20, 32, 32]


def test_a_run_on_a_mix_says_so_on_every_card(tmp_path):
    folder = train("snake", tmp_path, env_kwargs=SMALL, mix=MIX, **UNSCORED)
    assert about(folder)["recipe"]["mix"] == MIX
    agent = load(folder)
    words = "snake 4x4; snake 6x4; snake-maze 6x6, 25% wall, any level"
    assert evaluate(agent, agent.env, 2, baselines=[]).trained_on == words


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"mix": ["snake"]}, "lists games such as"),
        ({"mix": [{"game": "ladders"}]}, "cannot be mixed with ladders"),
        ({"mix": [{"game": "snake", "width": 5}]}, "even sides"),
        ({"mix": [{"game": "snake", "window": 5}]}, "other observations"),
        ({"mix": MIX, "algorithm": "ppo"}, "only lean-ppo"),
        ({"careful_steps": 5}, "has no value 'careful_steps'"),
        ({"street_prior": 5}, "has no value 'street_prior'"),
        ({"imitation_steps": 5}, "go before maskable-ppo, not lean-ppo"),
        ({"recipe": "snake-10x10", "algorithm": "ppo"}, "is for lean-ppo, not ppo"),
    ],
)
def test_a_recipe_that_cannot_be_followed_is_refused_before_anything_is_written(changes, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        train("snake", tmp_path / "run", env_kwargs=SMALL, **changes)
    assert not list(tmp_path.iterdir())


def test_the_ladders_games_are_refused(tmp_path):
    with pytest.raises(ValueError, match="does not suit ladders"):
        train("ladders", tmp_path, algorithm="lean-ppo")


def test_another_algorithm_gets_its_own_recipe():
    recipe, lean = (new_run("snake", 0, {}, None, None, each).recipe for each in ({"algorithm": "ppo"}, {}))
    assert (recipe.algorithm, lean.algorithm) == ("ppo", "lean-ppo")
    assert recipe.steps > lean.steps


def test_seeds_begun_with_the_second_releases_recipe_go_on_with_it(tmp_path):
    view = {"window": 11, "food_reward": 0.15, "death_reward": -2.0, "win_reward": 2.0}
    values = {"layers": (192, 128), "gae_lambda": 0.9, "muon_factor": 10, "entropy": 0.005, "value_weight": 2}
    first = train("snake", tmp_path / "seed-0", env_kwargs=view, **values, **UNSCORED)
    with ThreadPoolExecutor(1) as executor:
        _, second = map(about, train_seeds("snake", tmp_path, [0, 1], executor=executor, **UNSCORED))
    assert (second["recipe"], second["env_kwargs"]) == (about(first)["recipe"], about(first)["env_kwargs"])


def test_seeds_begun_with_maskable_ppo_go_on_with_it(tmp_path):
    first = train("snake", tmp_path / "seed-0", env_kwargs=SMALL, algorithm="maskable-ppo", **UNSCORED)
    edit(lambda found: [found["recipe"].pop(key) for key in ("mix", "bfloat16", "muon_factor")])(first)
    with ThreadPoolExecutor(1) as executor:
        folders = train_seeds("snake", tmp_path, [0, 1], executor=executor, env_kwargs=SMALL, **UNSCORED)
    assert about(folders[1])["recipe"]["algorithm"] == "maskable-ppo"


def test_both_optimizers_go_on_from_a_checkpoint(tmp_path, monkeypatch):
    train_halfway("snake", tmp_path, monkeypatch, env_kwargs=SMALL)
    run = Run.load(tmp_path)
    learner = LeanLearner(run.games(), run.recipe, run.seed)
    trained.load_optimizers(learner.optimizers, run.tensors["optimizer"])
    assert all(optimizer.state for optimizer in learner.optimizers)
    assert trained.dump_optimizers(learner.optimizers) == run.tensors["optimizer"]


@pytest.mark.parametrize(
    ("kwargs", "changes"),
    [
        ({"width": 2, "height": 1}, {"games": 1, "rollout": 2}),
        ({"width": 2, "height": 2}, {"games": 2, "rollout": 1}),
        ({**SMALL, "observation": "grid", "actions": "absolute"}, {"bfloat16": False}),
        (SMALL, {"network": "table"}),
        (SMALL, {"muon_factor": 0}),
    ],
)
def test_unusual_settings_train(kwargs, changes, tmp_path):
    train("snake", tmp_path, env_kwargs=kwargs, **{**UNSCORED, "steps": 256, "checkpoints": 1, **changes})
    assert all(np.isfinite(each).all() for each in load_file(tmp_path / "weights-256.safetensors").values())


@pytest.mark.parametrize("name", ["snake-6x6", "snake-10x10", "snake-any", "snake-plain", "ladders-random"])
def test_a_shipped_agent_is_a_whole_run_of_its_recipe(name):
    folder = ROOT / "agents" / "shipped" / name
    run = Run.load(folder)
    assert run.finished
    assert about(folder)["env_id"] == run.spec.env_id
    assert run.plan() == new_run(run.spec.name, 0, {}, name, None, {}).plan()


@pytest.mark.parametrize(
    ("env_id", "kwargs"),
    [("Snake-6x6-v1", {}), ("Snake-v1", {"width": 8, "height": 6}), ("SnakeMaze-v0", {"width": 8, "height": 8})],
)
def test_snake_any_wins_on_other_boards(env_id, kwargs):
    env = gym.make(f"snake_env/{env_id}", **kwargs)
    card = evaluate(load("snake-any", env), env, 20, baselines=[])
    assert card.win_rate == 1
    assert card.score > 0.75


def test_snake_plain_wins_with_an_odd_side_with_the_three_moves():
    env = gym.make("snake_env/Snake-v1", width=5, height=6)
    assert evaluate(load("snake-plain", env), env, 30, baselines=[]).win_rate > 0.5


def test_a_run_starts_from_one_on_another_kind_of_board(tmp_path):
    walled = train("snake", tmp_path, env_kwargs={"walls": ["....", "....", "..##", "..##"]}, **UNSCORED)
    larger = new_run("snake", 0, {"width": 6, "height": 6}, None, walled, {}).spec
    maze = new_run("snake-maze", 0, {}, None, walled, {}).spec
    assert (larger.describe(), larger.kwargs["window"]) == ("snake 6x6", 7)
    assert (maze.sample.open_cells, maze.kwargs["window"], maze.kwargs["actions"]) == (108, 7, "streets")


@pytest.mark.parametrize(
    ("board", "is_mixed"),
    [
        ({"width": 32, "height": 24}, True),
        ({"width": 20, "height": 20, "wrap": True}, True),
        ({"width": 16, "height": 16}, False),
        ({"width": 20, "height": 20, "observation": "grid"}, False),
    ],
)
def test_a_large_board_is_learned_mostly_on_smaller_ones_that_look_the_same(board, is_mixed):
    own, *others = new_run("snake", 0, board, None, None, {}).games()
    assert bool(others) == is_mixed
    assert all(other.sample.cells <= 256 and other.sample.wrap == own.sample.wrap for other in others)

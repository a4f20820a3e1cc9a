import errno
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from itertools import product

import gymnasium as gym
import naive
import numpy as np
import pytest
import torch
from safetensors.numpy import load_file
from stable_baselines3 import PPO
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from tiny_runs import SMALL, TINY, about, edit, train_halfway

from snake_agents import BatchVecEnv, OracleCallback, evaluate, load, train, train_seeds
from snake_agents.games.catalogue import spec_for
from snake_agents.games.oracle import Expert
from snake_agents.games.recipe import Recipe
from snake_agents.games.snake.planner import planner
from snake_agents.runs.networks import action_scores, build_network
from snake_agents.runs.run import Run
from snake_env import Board, fewest_rolls


def score(folder, episodes=100):
    agent = load(folder)
    return evaluate(agent, agent.env, episodes)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs") / "snake"
    return train("snake", folder, env_kwargs=SMALL, steps=100_000, games=64, rollout=32, batch=256, checkpoints=2)


def test_snake_is_learned_from_rewards(run):
    card = score(run)
    assert card.win_rate > 0.95
    assert card.score > card.baselines["cycle"]["score"]


@pytest.mark.slow
def test_ladders_is_learned_from_rewards(tmp_path):
    board = Board.random(5)
    card = score(train("ladders", tmp_path, env_kwargs={"board": board}, steps=100_000), 1)
    assert card.mean_moves == fewest_rolls(board)


@pytest.mark.slow
def test_the_dice_game_is_learned_from_rewards(tmp_path):
    assert score(train("ladders-dice", tmp_path, steps=150_000, checkpoints=1), 1000).score > 0.9


@pytest.mark.slow
def test_the_oracle_can_be_imitated(tmp_path):
    changes = {"algorithm": "imitate", "steps": 60_000, "games": 64, "rollout": 16, "batch": 128, "checkpoints": 1}
    folder = train("snake", tmp_path, env_kwargs={"width": 3, "height": 3}, **changes)
    assert score(folder).regret["optimal_share"] > 0.9


@pytest.mark.parametrize(
    ("game", "algorithm"),
    [
        ("snake", "lean-ppo"),
        *product(["snake", "ladders", "ladders-random", "ladders-dice"], ["ppo", "maskable-ppo", "dqn", "imitate"]),
    ],
)
def test_the_same_seed_gives_the_same_weights(game, algorithm, tmp_path):
    kwargs = {"snake": SMALL, "ladders-random": {"size": 12}}.get(game, {"board": Board(20), "patience": 30})
    changes = {**TINY, "steps": 512, "checkpoints": 1, "algorithm": algorithm, "env_kwargs": kwargs}
    a, b, c = (
        about(train(game, tmp_path / name, seed=seed, **changes))["sha256"]
        for name, seed in zip("abc", (1, 1, 2), strict=True)
    )
    assert a == b != c


def test_a_reloaded_agent_scores_as_it_did_in_training(run):
    agent, point = load(run), about(run)["learning_curve"][-1]
    card = evaluate(agent, agent.env, 100, seed=2**31)
    assert (card.score, card.mean_moves, card.learning_curve[-1]) == (point["score"], point["mean_moves"], point)


def test_a_trained_agent_plays_under_any_observation_and_actions(run):
    env = naive.snake(4, 4)
    agent = load(run, env)
    assert naive.play(env, lambda seen: agent.predict(seen, deterministic=True)[0], 0)[1]["is_success"]
    assert evaluate(agent, env, 100).score == score(run).score
    assert evaluate(agent, env, 100, deterministic=False).score != score(run).score


def test_a_run_is_never_overwritten_and_can_be_started_from(run, tmp_path):
    before = about(run)
    with pytest.raises(ValueError, match="exists already"):
        train("snake", run)
    with pytest.raises(ValueError, match="seed 0, not 3"):
        train("snake", run, seed=3, resume=True)
    assert about(train("snake", run, resume=True)) == before
    more = train("snake", tmp_path, start_from=run, learning_rate=0, tensorboard=True, **TINY)
    assert about(more)["sha256"] == before["sha256"]
    logged = EventAccumulator(str(more / "tensorboard")).Reload().Scalars("oracle/score")
    assert [event.step for event in logged] == [point["steps"] for point in about(more)["learning_curve"]]


@pytest.mark.parametrize("failing_write", range(1, 10))
def test_after_a_full_disk_the_last_checkpoint_opens_and_resumes(failing_write, tmp_path, monkeypatch):
    writes = []

    def fsync(descriptor):
        writes.append(descriptor)
        if len(writes) >= failing_write:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fsync)
        train("snake", tmp_path, env_kwargs=SMALL, **TINY)
    if failing_write > 3:
        assert load(tmp_path).env.unwrapped.action_space.n == 2
    train("snake", tmp_path, env_kwargs=SMALL, resume=True, **TINY)
    assert [point["steps"] for point in about(tmp_path)["learning_curve"]] == [512, 1024, 1536, 2048]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["run.json", "weights-2048.safetensors"]


@pytest.mark.parametrize("interrupt", [False, *[True] * (os.name == "posix")])
@pytest.mark.slow
def test_after_a_kill_or_ctrl_c_training_goes_on(interrupt, cli, tmp_path):
    start = "import signal, sys; signal.signal(2, signal.default_int_handler)"
    start += "; from snake_agents.cli import main; sys.exit(main())"
    arguments = ["train", "ladders", "--out", "run", "--steps", "60000"]
    process = subprocess.Popen([sys.executable, "-c", start, *arguments], stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not ((tmp_path / "run/run.json").exists() and about(tmp_path / "run")["steps"]):
        time.sleep(0.01)
    process.send_signal(signal.SIGINT) if interrupt else process.kill()
    assert "Traceback" not in process.communicate()[1]
    stopped = about(tmp_path / "run")
    assert 0 < stopped["steps"] < 60_000
    cli("train", "ladders", "--out", "run", "--resume")
    curve, scored = about(tmp_path / "run")["learning_curve"], stopped["learning_curve"]
    assert curve[: len(scored)] == scored
    assert stopped["steps"] in [point["steps"] for point in curve]
    assert score(tmp_path / "run", 1).mean_moves == 7


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: (folder / "run.json").unlink(), "no run.json"),
        (lambda folder: (folder / "run.json").write_text("[]"), "must be an object"),
        (lambda folder: next(folder.glob("weights*")).write_bytes(b"cos\nsystem\n."), "damaged"),
        (lambda folder: next(folder.glob("weights*")).unlink(), "missing"),
        (edit(lambda found: found.update(format=2)), "newer"),
        (edit(lambda found: found.pop("recipe")), '"recipe"'),
        (edit(lambda found: found.update(teacher="me")), '"teacher"'),
        (edit(lambda found: found.update(env_id="os:Thing-v0")), "game must be"),
        (edit(lambda found: found.update(learning_curve=[{**found["learning_curve"][0], "steps": "x"}])), '"steps"'),
        (edit(lambda found: found["recipe"].update(layers=[8])), "do not fit"),
        (edit(lambda found: found["recipe"].update(layers=[4096] * 8)), "do not fit"),
        (edit(lambda found: found["recipe"].update(layers=[10**9])), "4,096"),
        (edit(lambda found: found["env_kwargs"].update(count=9)), "no argument"),
    ],
)
def test_a_damaged_run_gets_one_line_with_its_name_and_the_cause(damage, cause, run, cli, tmp_path):
    damage(shutil.copytree(run, tmp_path / "mine"))
    error = cli("evaluate", "mine", fails=True)
    assert "mine" in error
    assert cause in error


def test_a_run_for_another_game_or_size_is_refused(run, cli):
    assert "made for snake 4x4, not snake 5x5" in cli("evaluate", run, "--size", "5x5", fails=True)
    assert "made for snake, not ladders" in cli("evaluate", run, "--game", "ladders", fails=True)


def test_an_existing_folder_wins_over_a_built_in_name(run, cli, tmp_path):
    shutil.copytree(run, tmp_path / "random")
    assert json.loads(cli("evaluate", "random", "--episodes", 20, "--json"))["learning_curve"]


def test_the_callback_scores_a_users_model():
    callback = OracleCallback(gym.make(naive.DICE), every=128, episodes=10)
    model = PPO("MlpPolicy", BatchVecEnv(naive.DICE, 4), n_steps=32, n_epochs=1, seed=0).learn(256, callback)
    assert [point["steps"] for point in callback.curve] == [128, 256]
    assert callback.curve[-1]["score"] == evaluate(model, gym.make(naive.DICE), 10, 2**31).score
    env = gym.make(naive.DICE)
    with pytest.raises(ValueError, match="of its own"):
        PPO("MlpPolicy", env).learn(1, OracleCallback(env))


@pytest.mark.parametrize("resume", [False, True])
def test_a_folder_in_use_is_refused_and_left_as_it_is(resume, tmp_path, monkeypatch):
    folder, save, refused_at = tmp_path / "seed-0", Run.save, []
    if resume:
        train_halfway("ladders", folder, monkeypatch)

    def intrude_and_save(run, folder):
        before = sorted(tmp_path.rglob("*"))
        for second in (
            lambda: train("ladders", folder, **TINY),
            lambda: train("ladders", folder, resume=True, **TINY),
            lambda: train_seeds("ladders", folder, [0], **TINY),
            lambda: train_seeds("ladders", tmp_path, [1, 0], **TINY),
        ):
            with pytest.raises(ValueError, match="seed-0 is in use by another training"):
                second()
        assert sorted(tmp_path.rglob("*")) == before
        refused_at.append(run.steps)
        save(run, folder)

    monkeypatch.setattr(Run, "save", intrude_and_save)
    train("ladders", folder, resume=resume, **TINY)
    assert (refused_at[0], refused_at[-1]) == (1024 if resume else 0, 2048)


def test_a_refused_training_leaves_no_folder(tmp_path):
    with pytest.raises(ValueError, match="steps"):
        train("ladders", tmp_path / "a/b", steps=0)
    with pytest.raises(ValueError, match="steps"):
        train_seeds("ladders", tmp_path / "a/b", range(3), steps=0)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("algorithm", ["ppo", "maskable-ppo", "dqn", "imitate"])
def test_a_rollout_one_longer_than_its_minibatches_trains(algorithm, tmp_path):
    changes = {**TINY, "games": 25, "rollout": 41, "batch": 1024, "algorithm": algorithm}
    train("snake", tmp_path, env_kwargs=SMALL, **changes)
    assert all(np.isfinite(each).all() for each in load_file(tmp_path / "weights-2050.safetensors").values())


@pytest.mark.parametrize(("rollout", "batch", "size"), [(1025, 1024, 1025), (1026, 1024, 1024), (13, 2, 5), (2, 8, 8)])
def test_the_minibatch_changes_only_to_avoid_a_remainder_of_one(rollout, batch, size):
    assert Recipe(games=1, rollout=rollout, batch=batch).minibatch == size


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_weights_that_are_nan_never_replace_a_checkpoint(tmp_path):
    with pytest.raises(RuntimeError, match="diverged: by step 256 "):
        train("snake", tmp_path, env_kwargs={**SMALL, "food_reward": 1e38}, **TINY)
    assert about(tmp_path)["steps"] == 0
    assert all(np.isfinite(each).all() for each in load_file(tmp_path / "weights-0.safetensors").values())


@pytest.mark.parametrize("algorithm", ["dqn", "maskable-ppo"])
@pytest.mark.parametrize("kind", ["table", "mlp"])
def test_squares_are_scored_as_sb3_does_but_with_no_one_hot(algorithm, kind, monkeypatch):
    network = build_network(Recipe(algorithm=algorithm, network=kind), spec_for("ladders", {}))
    squares = torch.tensor([0, 7, 7, 100])
    wanted = network.q_net(squares) if algorithm == "dqn" else network.action_net(network.extract_features(squares))
    monkeypatch.delattr(torch.nn.functional, "one_hot")
    torch.testing.assert_close(action_scores(network, squares), wanted)


def test_a_run_records_its_teacher(run, tmp_path):
    assert about(run)["teacher"] is None
    train("ladders", tmp_path, algorithm="maskable-ppo", imitation_steps=256, **TINY)
    assert about(tmp_path)["teacher"] == {"name": "optimal", "version": 1}


def test_a_run_goes_on_under_a_later_version_of_its_teacher_but_under_no_other(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("snake_agents.games.snake.spec.PLANNER", Expert("planner", 1, False))
        train_halfway("snake", tmp_path, monkeypatch, algorithm="imitate", env_kwargs={"width": 8, "height": 8})
    before = about(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(ValueError, match="would now be cycle version 1"):
        patch.setattr("snake_agents.games.snake.spec.PLANNER", Expert("cycle", 1, False))
        train("snake", tmp_path, resume=True)
    assert about(tmp_path) == before
    found = about(train("snake", tmp_path, resume=True))
    assert found["teacher"] == {"name": "planner", "version": 1}
    assert [found["learning_curve"][k]["oracle_version"] for k in (0, -1)] == [1, planner.VERSION]


def test_a_checkpoint_is_saved_before_it_is_scored_and_scored_on_resuming(tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("snake_agents.training.callback.record_episodes", interrupt)
        train("ladders", tmp_path, **{**TINY, "checkpoints": 1})
    assert (about(tmp_path)["steps"], about(tmp_path)["learning_curve"]) == (2048, [])
    assert [point["steps"] for point in about(train("ladders", tmp_path, resume=True))["learning_curve"]] == [2048]


@pytest.mark.parametrize("games", [0, 2])
def test_training_on_the_largest_board_does_not_wait_for_the_oracle(games, tmp_path, monkeypatch):
    monkeypatch.delattr("snake_agents.scoring.baselines.play_baseline")
    board = {"width": 64, "height": 64, "patience": 20}
    found = about(train("snake", tmp_path, env_kwargs=board, **{**TINY, "checkpoints": 1, "check_games": games}))
    assert (found["steps"], len(found["learning_curve"])) == (2048, games > 0)


def test_a_teacher_that_was_not_recorded_is_not_made_up(tmp_path, monkeypatch):
    train_halfway("ladders", tmp_path, monkeypatch, algorithm="imitate")
    edit(lambda found: found.pop("teacher"))(tmp_path)
    found = about(train("ladders", tmp_path, resume=True))
    assert found["steps"] == 2048
    assert found["teacher"] == {"name": "unknown", "version": 1}

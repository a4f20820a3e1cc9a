"""The suite: its protocol, budget and results."""

import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import gymnasium as gym
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from places import ROOT
from scipy import stats

import snake_agents
from snake_agents import SuiteResults, evaluate, run_suite
from snake_agents.suite import tasks
from snake_agents.suite.budget import Budget
from snake_agents.suite.summary import standings
from snake_agents.training.algorithms import ALGORITHMS
from snake_env.core import SingleEnv

SMALL = "snake_env/Snake-4x4-v1"
EXAMPLE = ROOT / "examples" / "cleanrl_style_ppo.py"
TASKS_TO_RUN = "snake_agents.suite.run.SUITES"
SHORT = tuple(task._replace(steps=8192, games=3) for task in (tasks.SNAKE_4X4, tasks.SNAKE_6X6))


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`run_suite` in this process, on two short tasks."""
    monkeypatch.setattr(TASKS_TO_RUN, {tasks.VERSION: SHORT})

    def run(train, seeds=(0,), **options):
        with ThreadPoolExecutor(2) as executor:
            return run_suite(train, tmp_path / "out", seeds, executor=executor, **options)

    return run


def straight_on(env_id, steps, seed):
    envs = gym.make_vec(env_id, 1024, autoreset_mode="SameStep")
    envs.reset(seed=seed)
    for _ in range(steps // 1024):
        envs.step(envs.action_space.sample())
    return lambda observation: 0


def round_the_cycle(env_id, steps, seed):
    return "cycle"


def results_with(task, figures, name="mine"):
    usual = {"task": task, "win_rate": 0.0, "mean_moves": None, "games": 1, "masks": False}
    usual |= {"steps": 1, "seconds": 1.0, "warnings": []}
    runs = [{**usual, "seed": seed, "score": score, "mean_food": food} for seed, (score, food) in enumerate(figures)]
    return SuiteResults(name=name, suite=tasks.VERSION, runs=runs, versions={})


def test_every_task_is_scored_as_evaluate_would_and_everything_is_written(run, tmp_path, monkeypatch):
    monkeypatch.setattr(TASKS_TO_RUN, {tasks.VERSION: [task._replace(games=3) for task in tasks.FULL]})
    results, out = run(straight_on, [4], name="<b>=x"), tmp_path / "out"
    assert [(each["task"], each["steps"]) for each in results.runs] == [(task.name, task.steps) for task in tasks.FULL]
    for task, record in zip(tasks.FULL, results.records(), strict=True):
        card = snake_agents.Scorecard.load(out / "cards" / f"{task.name}-seed-4.json")
        again = evaluate(lambda _: 0, gym.make(task.env_id, **task.scored_with), 3, tasks.GAMES_SEED, baselines=[])
        assert record["score"] == card.score == again.score
        assert record["mean_food"] == again.mean_food
    assert card.env_kwargs["levels"][0] >= 2**31
    assert sorted(map(str, SuiteResults.load(out).runs)) == sorted(map(str, results.runs))
    assert pd.read_csv(out / "results.csv")["task"].tolist() == [task.name for task in tasks.FULL]
    assert "<b>=x" in str(results)
    assert "<b>" not in results._repr_html_()
    for written in "results.html", "results.md":
        text = (out / written).read_text(encoding="utf-8")
        assert "<b>" not in text
        assert "ppo (reference)" in text


def test_a_failed_run_loses_no_other_and_a_second_try_does_only_what_is_missing(run, tmp_path, capsys):
    def train(env_id, steps, seed):
        with (tmp_path / "calls").open("a") as log:
            log.write(str(seed))
        if seed == 1 and not (tmp_path / "mended").exists():
            raise KeyError("a bug")
        return "bfs"

    with pytest.raises(RuntimeError, match=r"failed: snake-4x4-seed-1, snake-6x6-seed-1 \(KeyError"):
        run(train, [0, 1])
    (tmp_path / "mended").touch()
    stored = (tmp_path / "out" / "suite.json").read_bytes()
    for options in {}, {"name": "train"}:
        with pytest.raises(ValueError, match=r"holds results already.*resume=True"):
            run(train, [0, 1], **options)
    assert (tmp_path / "out" / "suite.json").read_bytes() == stored
    assert len(run(train, [0, 1], resume=True).runs) == 4
    assert sorted((tmp_path / "calls").read_text()) == list("001111")
    assert "2 of 4 runs are in" in capsys.readouterr().err
    assert [each["seed"] for each in run(train, [1], resume=True).runs] == [1, 1]
    with pytest.raises(ValueError, match="results of train, not of round_the_cycle"):
        run(round_the_cycle, resume=True)


def test_bad_arguments_change_nothing(run, tmp_path):
    for train, seeds, cause in ("ppo", None, "must be a function"), (round_the_cycle, [], "number of seeds"):
        with pytest.raises((TypeError, ValueError), match=cause):
            run(train, seeds)
    with pytest.raises(RuntimeError, match="train returned None"):
        run(lambda env_id, steps, seed: None)
    assert not list(tmp_path.iterdir())
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.csv").write_text("mine")
    with pytest.raises(ValueError, match="holds no results of the suite"):
        run(round_the_cycle)


def test_training_that_goes_over_its_budget_is_stopped(run):
    step = SingleEnv.step
    with pytest.raises(RuntimeError, match="over its budget of 8,192 steps"):
        run(lambda env_id, steps, seed: straight_on(env_id, 10**15, seed))
    assert SingleEnv.step is step


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync", "async"])
def test_only_moves_count_in_every_mode_and_scoring_does_not(mode):
    budget, envs = Budget(100), gym.make_vec(SMALL, 2, vectorization_mode=mode)
    with budget.counting():
        envs.reset(seed=0)
        for _ in range(3):
            envs.step([2, 0])  # Game 0 crashes, is reset, and crashes again.
        envs.reset(options={"reset_mask": np.array([True, False])})
        envs.step([0, 0])
        envs.close()
        evaluate(lambda _: 0, gym.make(SMALL), 5, baselines=[])
    assert budget.settle("bfs") == 3 + 4


def test_a_model_that_trained_elsewhere_owns_up_to_its_steps():
    with pytest.raises(ValueError, match="over its budget"):
        Budget(100).settle(type("Model", (), {"num_timesteps": 103}))


def test_seeds_have_an_interval_and_food_ranks_where_nobody_wins(monkeypatch):
    monkeypatch.setattr(SuiteResults, "references", lambda _: [results_with("snake-10x10", [(0, 11.5)], name="other")])
    results = results_with("snake-10x10", [(0, 11), (0, 12), (0, 13)])
    mine, other = standings(results)["snake-10x10"]
    assert (mine.name, mine.rank, other.name, other.rank) == ("mine", 1, "other (reference)", 2)
    assert mine.figures["mean_food"].interval == pytest.approx(stats.t.interval(0.95, 2, 12, 1.5 * 3**-0.5))
    assert other.figures["mean_food"].interval is None


def test_training_whose_steps_were_not_seen_has_one_warning(run):
    assert str(run(round_the_cycle)).count("Warning: snake-4x4, snake-6x6: No training steps were seen") == 1


def test_a_task_is_a_table_in_which_equals_share_a_rank():
    rows = results_with("ladders", [(1 - 1e-15, None)]).to_markdown().split("\n\n")[1].splitlines()
    assert rows[0] == "| ladders | rank | runs | score | won |"
    assert rows[2] == "| mine | 1 | 1 | 1.000 | 0.0% |"
    assert [row.split(" | ")[1] for row in rows[2:]] == list("11115")


def test_a_leader_is_sent_to_a_task_that_it_has_not_mastered():
    leader = next(each for each in results_with("ladders", []).references() if each.name == "maskable-ppo")
    assert "cards/snake-6x6-seed-0.json" in str(leader)


def test_partials_with_other_settings_do_not_share_a_folder(run):
    def train(env_id, steps, seed, player):
        return player

    run(partial(train, player="bfs"))
    with pytest.raises(ValueError, match="of train player='bfs', not of train player='cycle'"):
        run(partial(train, player="cycle"), [1], resume=True)


def test_a_partials_name_has_its_whole_settings_and_no_address(run):
    def train(env_id, steps, seed, **settings):
        return "bfs"

    settings = {"net": [64] * 7, "schedule": partial(straight_on, 1), "loss": round_the_cycle}
    name = run(partial(train, **settings)).name
    assert name == f"train loss=round_the_cycle net={[64] * 7} schedule=(straight_on 1)"
    with pytest.raises(ValueError, match="choose another folder"):
        run(partial(train, **settings | {"net": [64] * 8}), resume=True)


def test_results_keep_their_own_tasks_and_references_once_there_is_a_newer_suite(run, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    results = results_with("ladders", [(1.0, None)])
    results.save(tmp_path / "out" / "suite.json")
    before = results.records(), str(results)
    newer = tasks.VERSION + 1
    monkeypatch.setitem(tasks.SUITES, newer, (tasks.LADDERS._replace(steps=1),))
    monkeypatch.setattr("snake_agents.suite.run.VERSION", newer)
    monkeypatch.setattr(TASKS_TO_RUN, tasks.SUITES)
    loaded = SuiteResults.load(tmp_path / "out")
    assert (loaded.records(), str(loaded)) == before
    assert replace(loaded, suite=newer).references() == []
    with pytest.raises(ValueError, match=f"results of suite {tasks.VERSION}, not {newer}"):
        run(round_the_cycle, name="mine")


def test_the_references_are_whole():
    references = results_with("ladders", []).references()
    assert {each.name for each in references} == set(ALGORITHMS)
    for each in references:
        assert [(run["task"], run["seed"]) for run in each.runs] == [(t.name, s) for t in tasks.FULL for s in range(3)]
        assert all(1 <= record["steps"] / record["budget"] < 1.01 for record in each.records())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format": 99}, "newer than this version"),
        ({"suite": 99}, "suite 99"),
        ({"runs": [results_with("ladders", [(1, None)]).runs[0] | {"task": "chess"}]}, "a task must be one of"),
        ({"runs": [{"task": "ladders"}]}, "needs"),
        ({"runs": results_with("ladders", [(1, None)]).runs * 2}, "given twice"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(change, cause, tmp_path):
    (tmp_path / "suite.json").write_text(json.dumps(results_with("ladders", [(1, None)]).to_dict() | change))
    with pytest.raises(ValueError, match=f"suite.json: .*{cause}"):
        SuiteResults.load(tmp_path)


def test_an_unknown_setting_is_refused(cli, tmp_path):
    assert f"[{'|'.join(ALGORITHMS)}]" in cli("suite", "--help")
    assert "ppo has no setting 'lr'" in cli("suite", "--algorithm", "ppo", "--set", "lr=1", "--out", "x", fails=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_command_runs_on_local_processes(tmp_path, capsys, monkeypatch):
    from snake_agents.cli import main

    monkeypatch.setattr(TASKS_TO_RUN, {tasks.VERSION: SHORT})
    idle = ["--algorithm", "dqn", "--set", "learning_starts=1e6"]
    assert main(["suite", *idle, "--seeds", "0", "--json", "--out", str(tmp_path)]) == 0
    found = json.loads(capsys.readouterr().out)
    assert found["name"] == "dqn learning_starts=1000000"
    assert [each["steps"] for each in found["runs"]] == [task.steps for task in SHORT]
    assert main(["suite", *idle, "--seeds", "0", "--json", "--out", str(tmp_path)]) == 0
    assert json.loads(capsys.readouterr().out) == found


@pytest.mark.slow
def test_the_one_file_ppo_learns_on_a_dask_cluster(tmp_path, monkeypatch):
    monkeypatch.setattr(TASKS_TO_RUN, {tasks.VERSION: [SHORT[0]._replace(games=100)]})

    def train(env_id, steps, seed, path=str(EXAMPLE)):
        return runpy.run_path(path)["train"](env_id, steps, seed)

    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "threads_per_worker": 2}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        results = run_suite(train, tmp_path, [0, 1], executor=client.get_executor(pure=False))
    assert np.mean([each["mean_food"] for each in results.runs]) > 2.5

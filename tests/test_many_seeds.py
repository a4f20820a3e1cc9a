import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

from snake_agents import train, train_seeds

QUICK = {"steps": 2048, "checkpoints": 1, "check_games": 1}


def weights(folder):
    return next(folder.glob("weights*")).read_bytes()


def test_local_processes_give_what_single_runs_do_and_evaluate_compares_them(cli, tmp_path):
    cli("train", "ladders", "--seeds", "0-1", "--steps", 2048, "--set", "checkpoints=1", "--out", "group")
    assert weights(tmp_path / "group/seed-1") == weights(train("ladders", tmp_path / "one", seed=1, **QUICK))
    found = json.loads(cli("evaluate", "group", "one", "bfs", "--episodes", 2, "--json"))
    assert {name: group["runs"] for name, group in found["groups"].items()} == {"group": 2, "one": 1, "bfs": 1}
    assert "interquartile" in cli("evaluate", "group", "--episodes", 2)


class Flaky(ThreadPoolExecutor):
    def __init__(self, failing):
        super().__init__(2)
        self.failing, self.submitted = failing, 0

    def submit(self, job):
        self.submitted += 1
        return super().submit((lambda: 1 / 0) if self.submitted == self.failing else job)


def test_a_failed_run_loses_no_other_and_finished_ones_are_not_repeated(tmp_path):
    with Flaky(2) as executor, pytest.raises(RuntimeError, match=r"seed-1 \(ZeroDivisionError"):
        train_seeds("ladders", tmp_path, range(3), executor=executor, **QUICK)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["seed-0", "seed-2"]
    with Flaky(None) as executor:
        assert len(train_seeds("ladders", tmp_path, range(3), executor=executor, **QUICK)) == 3
    assert executor.submitted == 1
    with pytest.raises(ValueError, match="steps 2048, not 4096"):
        train_seeds("ladders", tmp_path, range(3), **{**QUICK, "steps": 4096})


def test_a_dask_cluster_with_no_shared_folder_and_a_worker_that_dies(cli, tmp_path):
    elsewhere, died = tmp_path / "elsewhere", tmp_path / "died"
    elsewhere.mkdir()

    def sabotage():
        from snake_agents._training.learner import Learner

        os.chdir(elsewhere)
        learn = Learner.learn

        def dying(*args):
            if not died.exists():
                died.touch()
                os._exit(1)
            learn(*args)

        Learner.learn = dying

    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        client.run(sabotage)
        cli(
            "train",
            "ladders",
            "--seeds",
            "0-2",
            "--steps",
            2048,
            "--out",
            "group",
            "--scheduler",
            cluster.scheduler_address,
        )
    assert died.exists()
    assert not list(elsewhere.iterdir())
    for seed in range(3):
        assert weights(tmp_path / f"group/seed-{seed}") == weights(
            train("ladders", tmp_path / str(seed), seed=seed, **QUICK)
        )

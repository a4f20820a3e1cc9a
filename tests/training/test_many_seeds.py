import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from distributed import Client, LocalCluster

from snake_agents import train, train_seeds
from snake_agents.training.sb3_learner import Sb3Learner

QUICK = {"steps": 2048, "checkpoints": 1, "check_games": 1}


def weights(folder):
    return next(folder.glob("weights*")).read_bytes()


@pytest.mark.slow
def test_local_processes_give_what_single_runs_do_and_evaluate_compares_them(cli, tmp_path):
    cli("train", "ladders", "--seeds", "0-1", "--steps", 2048, "--set", "checkpoints=1", "--out", "group")
    assert weights(tmp_path / "group/seed-1") == weights(train("ladders", tmp_path / "one", seed=1, **QUICK))
    found = json.loads(cli("evaluate", "group", "one", "bfs", "--episodes", 2, "--json"))
    assert {name: group["runs"] for name, group in found["groups"].items()} == {"group": 2, "one": 1, "bfs": 1}
    assert "the mean of its runs" in cli("evaluate", "group", "--episodes", 2)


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


def test_more_seeds_get_the_recipe_and_the_first_weights_of_those_in_the_folder(tmp_path):
    source, group = train("ladders", tmp_path / "source", **QUICK), tmp_path / "group"
    with ThreadPoolExecutor(1) as executor:
        train_seeds("ladders", group, [0], executor=executor, start_from=source, gamma=0.5, **QUICK)
        with pytest.raises(ValueError, match="name that run with --start-from"):
            train_seeds("ladders", group, [1], executor=executor)
        (added,) = train_seeds("ladders", group, [1], executor=executor, start_from=source)
    assert weights(added) == weights(train("ladders", tmp_path / "one", seed=1, start_from=source, gamma=0.5, **QUICK))


@pytest.mark.slow
def test_a_dask_cluster_with_no_shared_folder_and_a_worker_that_dies(cli, tmp_path):
    elsewhere, died = tmp_path / "elsewhere", tmp_path / "died"
    elsewhere.mkdir()

    def sabotage():

        os.chdir(elsewhere)
        learn = Sb3Learner.learn

        def dying(*args):
            if not died.exists():
                died.touch()
                os._exit(1)
            learn(*args)

        Sb3Learner.learn = dying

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


@pytest.mark.parametrize("interrupt", [False, *[True] * (os.name == "posix")])
@pytest.mark.slow
def test_workers_end_with_their_parent_and_leave_the_folder_free(interrupt, tmp_path):
    start = "import signal, sys; signal.signal(2, signal.default_int_handler)"
    start += "; from snake_agents.cli import main; sys.exit(main())"
    arguments = ["train", "ladders", "--seeds", "0", "--steps", str(10**10), "--out", str(tmp_path)]
    parent = psutil.Popen([sys.executable, "-c", start, *arguments], stderr=subprocess.PIPE, text=True)
    while parent.poll() is None and not (tmp_path / "seed-0/run.json").exists():
        time.sleep(0.01)
    family = [parent, *parent.children(recursive=True)]
    try:
        with pytest.raises(ValueError, match="seed-0 is in use"):
            train_seeds("ladders", tmp_path, [0], **QUICK)
        with pytest.raises(ValueError, match="holds a run with steps 10000000000"):
            train_seeds("ladders", tmp_path, [1], **QUICK)
        parent.send_signal(signal.SIGINT) if interrupt else parent.kill()
        # The worker shares the parent's stderr, which therefore ends only when both have.
        assert "Traceback" not in parent.communicate(timeout=60)[1]
    finally:
        for process in family:
            with suppress(psutil.NoSuchProcess):
                process.kill()
    with pytest.raises(ValueError, match="holds a run with steps 10000000000"):
        train_seeds("ladders", tmp_path, [0], **QUICK)


@pytest.mark.slow
def test_a_script_without_a_main_guard_is_told_so(tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import snake_agents\nsnake_agents.train_seeds('ladders', 'group', [0], steps=2048)")
    errors = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True).stderr
    assert 'if __name__ == "__main__":' in errors.splitlines()[-1]
    assert "in use" not in errors
    assert list(tmp_path.iterdir()) == [script]

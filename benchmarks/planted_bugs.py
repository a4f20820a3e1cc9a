"""Plants classic bugs in the one-file PPO, one at a time, and runs the quick check on each for several seeds."""

import multiprocessing
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from quick_marks import passing_seeds

import snake_agents

SEEDS = range(100, 110)
SOURCE = (Path(__file__).parents[1] / "examples" / "cleanrl_style_ppo.py").read_text(encoding="utf-8")
# The text to find in the example, and what to put in its place.
BUGS = {
    "none": {},
    "bootstraps past the end of a game": {" * ~is_terminal[t]": "", " * ~is_last[t]": ""},
    "advantages are off by one step": {
        "returns = advantages + values": "returns, advantages = advantages + values, advantages.roll(1, dims=0)"
    },
    "stores the observation after the step": {"rows.append((seen,": "rows.append((as_input(observation),"},
    "sums advantages forwards in time": {"reversed(range(ROLLOUT))": "range(ROLLOUT)"},
    "never zeroes the gradients": {"optimizer.zero_grad()": "pass"},
}


def train_with(bug: str, env_id: str, steps: int, seed: int) -> Any:
    source = SOURCE
    for right, wrong in BUGS[bug].items():
        if source.count(right) != 1:
            raise ValueError(f"the example no longer has one {right!r}")
        source = source.replace(right, wrong)
    names: dict[str, Any] = {"__name__": "planted"}
    exec(source, names)
    return names["train"](env_id, steps, seed)


if __name__ == "__main__":
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn")) as workers:
        for bug in BUGS:
            with tempfile.TemporaryDirectory() as out:
                results = snake_agents.run_suite(partial(train_with, bug), out, SEEDS, quick=True, executor=workers)
            print(f"{bug}: {passing_seeds(results)}", flush=True)

"""How long `snake-env train snake` takes, how well the result plays, and where the time goes.

Any arguments are passed on to the command, as in `training.py --set bfloat16=false`.
"""

import os
import pstats
import subprocess
import sys
import tempfile
import time
from cProfile import Profile
from pathlib import Path

import snake_agents

SEEDS, GAMES, PROFILED_STEPS = (1, 2, 3), 1000, 2_000_000
COMMAND = [Path(sys.executable).with_name("snake-env"), "train", "snake", *sys.argv[1:]]


def cpu_of_commands() -> float:
    times = os.times()
    return times.children_user + times.children_system


def report_shares(folder: Path) -> None:
    with Profile() as profile:
        snake_agents.train("snake", folder, steps=PROFILED_STEPS, checkpoints=1, check_games=0)
    seconds = {(Path(file).stem, name): times[3] for (file, _, name), times in pstats.Stats(profile).stats.items()}
    games, muon = seconds["games", "step"], seconds["muon", "step"]
    parts = {
        "the games": games,
        "choosing moves": seconds["rollout", "collect"] - games,
        "gradients": seconds["learner", "_learn_from"] - muon,
        "Muon": muon,
    }
    print(", ".join(f"{name} {part / sum(parts.values()):.0%}" for name, part in parts.items()))


with tempfile.TemporaryDirectory() as runs:
    warm_up = ["--steps", "1000000", "--out", f"{runs}/warm-up"]  # Compiles, and caches the oracle's games.
    subprocess.run([*COMMAND, *warm_up], check=True, capture_output=True)
    for seed in SEEDS:
        folder, start, cpu_before = f"{runs}/seed-{seed}", time.perf_counter(), cpu_of_commands()
        subprocess.run([*COMMAND, "--seed", str(seed), "--out", folder], check=True, capture_output=True)
        seconds, agent = time.perf_counter() - start, snake_agents.load(folder)
        card = snake_agents.evaluate(agent, agent.env, GAMES, seed=1, baselines=[])
        figures = f"won {card.win_rate:.1%} in {card.mean_moves:.1f} moves, score {card.score:.3f}"
        cpu = cpu_of_commands() - cpu_before
        print(f"seed {seed}: {seconds:.0f} s, with {cpu:.0f} s of CPU; {figures}", flush=True)
    if not sys.argv[1:]:
        report_shares(Path(runs) / "profiled")

"""How long people wait, now and at an earlier commit. Usage: waiting.py [first] [cards] [training] [batches]

Each wait is that of a new process. For the first uses nothing is cached: no compiled code, and no baseline's games.
"""

import compileall
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import snake_agents

ROOT, EARLIER = Path(__file__).resolve().parents[1], "1b160e7"
SEEDS, GAMES = (101, 102, 103), 1000
STEP = "import gymnasium as gym, snake_env; env = gym.make('snake_env/Snake-v1'); env.reset(); env.step(0)"
CARD = """
import gymnasium as gym, snake_agents, snake_env
env = gym.make('snake_env/{}', **{})
snake_agents.evaluate(lambda observation: env.action_space.sample(), env, {})
"""
TIMED_CARD = """
import gymnasium as gym, os, snake_agents, snake_env, sys, time
agent, side, seed, os.environ['SNAKE_ENV_CACHE'] = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]
snake_agents.evaluate(agent, gym.make('snake_env/Snake-v1', width=8, height=4), 2)
start = time.process_time()
snake_agents.evaluate(agent, gym.make('snake_env/Snake-v1', width=side, height=side), seed=seed)
print(time.process_time() - start)
"""
CARDS = {
    "`snake-10x10`, with seed 5": ("snake-10x10", 10, 5),
    "`snake-any` on 12 × 12": ("snake-any", 12, 0),
}
COMMAND = "from snake_agents.cli import main; exit(main())"
BATCH = """
import runpy, sys
timing = runpy.run_path(sys.argv[1])
trial = timing['random_batch']('snake_env/Snake-v1', 1024, width=12, height=12, observation=sys.argv[2])
trial()
print(max(timing['rate'](trial, seconds=0.05) for _ in range(30)))
"""
VIEWS, PROCESSES = ("window", "grid", "planes", "features", "pixels"), 9
FIRST_USES = {
    "the first step of `Snake-v1`": STEP,
    "a card of `Snake-4x4-v1`": CARD.format("Snake-4x4-v1", {}, GAMES),
    "a card of `Snake-v1`": CARD.format("Snake-v1", {}, GAMES),
    "a card of 100 games on 9 × 8": CARD.format("Snake-v1", {"width": 9, "height": 8}, 100),
}


def packages_of(tree: Path, folder: Path) -> Path:
    """A folder from which Python imports the tree's two packages."""
    folder.mkdir()
    for name, source in ("snake_env", "snake_env"), ("snake_agents", "agents"):
        (folder / name).symlink_to(tree / source)
        compileall.compile_dir(tree / source, quiet=1)
    return folder


def output_of(packages: Path, cache: Path | str, code: str, *arguments: object) -> bytes:
    variables = {"PYTHONPATH": str(packages), "NUMBA_CACHE_DIR": str(cache), "SNAKE_ENV_CACHE": str(cache)}
    command = [sys.executable, "-P", "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, check=True, capture_output=True).stdout


def seconds(packages: Path, cache: Path | str, code: str, *arguments: object) -> float:
    start = time.perf_counter()
    output_of(packages, cache, code, *arguments)
    return time.perf_counter() - start


def first_uses(earlier: Path, now: Path) -> None:
    print(f"| From a new process | At {EARLIER} | Now | Share | The next time |")
    for label, code in FIRST_USES.items():
        with tempfile.TemporaryDirectory() as old_cache, tempfile.TemporaryDirectory() as cache:
            before, first, again = (
                seconds(earlier, old_cache, code),
                seconds(now, cache, code),
                seconds(now, cache, code),
            )
        print(f"| {label} | {before:.1f} s | {first:.1f} s | {first / before:.2f} | {again:.1f} s |", flush=True)


def cards(earlier: Path, now: Path) -> None:
    """CPU time, with the code compiled and no baseline's games cached."""
    print(f"| CPU time of a card | At {EARLIER} | Now | Share |")
    for label, arguments in CARDS.items():
        before, after = (card_seconds(packages, *arguments) for packages in (earlier, now))
        print(f"| {label} | {before:.1f} s | {after:.1f} s | {after / before:.2f} |", flush=True)


def card_seconds(packages: Path, agent: str, side: int, seed: int) -> float:
    with tempfile.TemporaryDirectory() as cache:
        return float(output_of(packages, packages / "cache", TIMED_CARD, agent, side, seed, cache))


def train(packages: Path, name: str, *options: object) -> float:
    return seconds(packages, packages / "cache", COMMAND, "train", "snake", "--out", packages / name, *options)


def trainings(earlier: Path, now: Path) -> None:
    for packages in earlier, now:
        train(packages, "warm-up", "--steps", 300_000)  # Compiles, and caches the oracle's games.
    print(f"| Seed | At {EARLIER} | Now | Share | Won | Moves a win | Score |")
    for seed in SEEDS:
        before, after = (train(packages, f"seed-{seed}", "--seed", seed) for packages in (earlier, now))
        agent = snake_agents.load(now / f"seed-{seed}")
        card = snake_agents.evaluate(agent, agent.env, GAMES, baselines=[])
        played = f"{card.win_rate:.1%} | {card.mean_moves:.1f} | {card.score:.3f}"
        print(f"| {seed} | {before:.0f} s | {after:.0f} s | {after / before:.2f} | {played} |", flush=True)


def steps_a_second(packages: Path, view: str) -> float:
    return float(output_of(packages, packages / "cache", BATCH, ROOT / "benchmarks" / "timing.py", view))


def batches(earlier: Path, now: Path) -> None:
    """Quicker compiling must not cost speed. Rates vary, so this is the median of many processes' best."""
    print(f"| 1,024 games | M steps/s at {EARLIER} | Now | Ratio |")
    for view in VIEWS:
        pairs = [(steps_a_second(earlier, view), steps_a_second(now, view)) for _ in range(PROCESSES)]
        before, after = (median(rates) / 1e6 for rates in zip(*pairs, strict=True))
        print(f"| {view} | {before:.3g} | {after:.3g} | {after / before:.2f} |", flush=True)


if __name__ == "__main__":
    parts = {"first": first_uses, "cards": cards, "training": trainings, "batches": batches}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = subprocess.run(["git", "archive", EARLIER], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        both = packages_of(folder, folder / "earlier"), packages_of(ROOT, folder / "now")
        for part in sys.argv[1:] or parts:
            parts[part](*both)

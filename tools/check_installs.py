"""Installs the project as users do, outside the checkout, and uses it there."""

import os
import re
import subprocess
import sys
import tempfile
import tomllib
import venv
import zipfile
from itertools import chain
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BASE_USE = """
import importlib.util, gymnasium, snake_agents, snake_env
assert importlib.util.find_spec("torch") is None
assert snake_env.fewest_rolls(snake_env.Board.classic()) == 7
assert round(snake_env.solve_snake(3, 3).expected_moves, 4) == 17.5265
env = gymnasium.make("snake_env/Snake-v1", width=2, height=2, actions="absolute")
assert snake_agents.load("cycle", env).predict(env.reset()[0])[0] == 1
try:
    snake_agents.train
except ModuleNotFoundError as error:
    assert "[train]" in str(error)
else:
    raise SystemExit("training needs no extra?")
"""
CLUSTER_USE = """
import distributed, snake_agents
if __name__ == "__main__":
    options = {"host": "127.0.0.1", "processes": True, "dashboard_address": None, "n_workers": 1}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        executor = client.get_executor(pure=False)
        snake_agents.train_seeds("ladders", "seeds", [0], executor=executor, steps=2000, tensorboard=True)
        results = snake_agents.run_suite(lambda env_id, steps, seed: "random", "suite", [0], executor=executor)
    assert len(results.runs) == 6
"""
GAMES = {
    "snake": ("--size", "8x6"),  # Too large to solve, so the planner is its oracle.
    "snake-maze": ("--size", "6x6"),
    "ladders": (),
    "ladders-dice": (),
    "ladders-random": (),
}


def lower_bounds() -> list[str]:
    """Each dependency of users, pinned at the oldest version that we allow. torch is too large to fetch twice."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = [names for extra, names in project["optional-dependencies"].items() if extra != "dev"]
    pins = set()
    for requirement in chain(project["dependencies"], *extras):
        if requirement.startswith((project["name"], "torch")):
            continue
        bound = re.match(r"([\w-]+)>=([\d.]+)", requirement)
        if bound is None:
            raise SystemExit(f"{requirement} has no lower bound")
        pins.add(f"{bound[1]}=={bound[2]}")
    return sorted(pins)


def run(*command: object, cwd: Path, **environment: str) -> None:
    print("+", *(str(part)[:60].strip() for part in command), flush=True)
    subprocess.run([str(part) for part in command], cwd=cwd, env=os.environ | environment, check=True)


def new_environment(folder: Path) -> Path:
    venv.create(folder, with_pip=True)
    return folder / ("Scripts" if os.name == "nt" else "bin")


def check_read_only_base(work: Path, wheel: Path) -> None:
    """Root can write anywhere, so each cache folder is blocked by a file in its place."""
    tools, blocked = new_environment(work / "base"), work / "blocked"
    run(tools / "python", "-m", "pip", "install", "-q", "--no-compile", wheel, cwd=work)
    blocked.touch()
    for module in [*work.glob("base/**/snake_env/**/__init__.py"), *work.glob("base/**/snake_agents/**/__init__.py")]:
        module.with_name("__pycache__").touch()
    caches = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "SNAKE_ENV_CACHE", "NUMBA_CACHE_DIR"), str(blocked))
    run(tools / "python", "-c", BASE_USE, cwd=work, **caches)
    if list(work.glob("base/**/*.nbc")):
        raise SystemExit("the install was not read-only")


def check_training(work: Path, tools: Path, name: str, game: str) -> None:
    run(tools / "snake-env", "train", game, *GAMES[game], "--steps", 20_000, "--out", name, cwd=work)
    run(tools / "snake-env", "evaluate", name, "--episodes", 10, "--html", f"{name}.html", cwd=work)


def check_oldest_libraries(work: Path, tools: Path) -> None:
    for game in GAMES:
        check_training(work, tools, f"{game}-run", game)
    run(tools / "snake-env", "evaluate", "ladders-random", "--episodes", 10, cwd=work)
    run(tools / "snake-env", "watch", "snake-6x6", "--out", "game.gif", cwd=work)
    (work / "on_a_cluster.py").write_text(CLUSTER_USE)
    run(tools / "python", "on_a_cluster.py", cwd=work)
    suites = ("core/test_conformance", "core/test_vector", "test_released", "scoring/test_evaluate_wrapped")
    run(tools / "pytest", "-q", *(ROOT / "tests" / f"{name}.py" for name in suites), cwd=work)


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        os.environ["SNAKE_ENV_CACHE"] = str(work / "cache")
        run(sys.executable, "-m", "build", "--quiet", "--outdir", work, cwd=ROOT)
        (wheel,) = work.glob("*.whl")
        packages = {name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name}
        if packages != {"snake_env", "snake_agents"}:
            raise SystemExit(f"the wheel installs {packages}")
        check_read_only_base(work, wheel)

        tools = new_environment(work / "full")
        pip = tools / "python", "-m", "pip", "install", "-q", "-c", ROOT / "constraints.txt"
        run(*pip, f"{wheel}[all]", *lower_bounds(), "pytest", "hypothesis", cwd=work)
        check_oldest_libraries(work, tools)

        run(*pip, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", cwd=work)
        check_training(work, tools, "from-git", "ladders")


if __name__ == "__main__":
    main()

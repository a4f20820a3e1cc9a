"""Installs the project as users do, outside the checkout, and uses it there."""

import os
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
OLDEST_GYMNASIUM = "gymnasium==1.2.2"
BASE_USE = """
import importlib.util, gymnasium, snake_agents, snake_env
assert importlib.util.find_spec("torch") is None
assert snake_env.fewest_rolls(snake_env.Board.classic()) == 7
assert round(snake_env.solve_snake(3, 3).expected_moves, 4) == 17.5265
env = gymnasium.make("snake_env/Snake-v0", width=2, height=2)
assert snake_agents.load("cycle", env).predict(env.reset()[0])[0] == 1
try:
    snake_agents.train
except ModuleNotFoundError as error:
    assert "[train]" in str(error)
else:
    raise SystemExit("training needs no extra?")
"""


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


def check_training(work: Path, tools: Path, name: str) -> None:
    run(tools / "snake-env", "train", "ladders", "--steps", 50_000, "--out", name, cwd=work)
    run(tools / "snake-env", "evaluate", name, "--episodes", 10, "--html", f"{name}.html", cwd=work)
    run(tools / "snake-env", "evaluate", "ladders-random", "--episodes", 10, cwd=work)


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
        run(*pip, f"{wheel}[train,render,report]", OLDEST_GYMNASIUM, "pytest", "hypothesis", "moviepy", cwd=work)
        check_training(work, tools, "from-wheel")
        suites = ("conformance", "vector", "released", "evaluate_wrapped")
        run(tools / "pytest", "-q", *(ROOT / "tests" / f"test_{name}.py" for name in suites), cwd=work)

        run(*pip, "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", cwd=work)
        check_training(work, tools, "from-git")


if __name__ == "__main__":
    main()

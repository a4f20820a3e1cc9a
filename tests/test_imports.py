"""The shape of the code: who may import whom."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
AGENTS = sorted(ROOT.glob("agents/**/*.py"))
# A module may import from its own row and the rows above it.
LAYERS = [
    "snake_env.core",
    "snake_env.snake snake_env.ladders",
    "snake_env.__init__ snake_env.former_names",
    "catalogue support",
    "runs",
    "players",
    "oracles",
    "spec",
    "networks",
    "scoring",
    "report training viewer",
    "suite",
    "__init__",
    "cli",
    "snake ladders",
]
RANK = {name: rank for rank, row in enumerate(LAYERS) for name in row.split()}
GAMES = [{"snake", "snake_env.snake"}, {"ladders", "snake_env.ladders"}]
NEED_AN_EXTRA = {"snake_env.core.canvas", "snake_env.core.window"}


def part(module):
    package, name, *_ = [*module.split("."), "__init__"]
    return f"snake_env.{name}" if package == "snake_env" else name


def part_of(path):
    return part(".".join(path.relative_to(ROOT).with_suffix("").parts))


def imports(path):
    """(module, names) for each of our imports, leaving out those that are only for annotations."""
    tree = ast.parse(path.read_bytes())
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        found = [(node.module, [each.name for each in node.names])] if isinstance(node, ast.ImportFrom) else []
        found += [(each.name, []) for each in node.names] if isinstance(node, ast.Import) else []
        yield from ((module, names) for module, names in found if module.startswith("snake_"))


def test_imports_run_one_way_and_only_a_games_own_folders_import_it():
    for path in [*ROOT.glob("snake_env/**/*.py"), *AGENTS]:
        own = part_of(path)
        for other in (part(module) for module, _ in imports(path)):
            assert RANK[other] <= RANK[own], f"{path} imports {other}"
            for game in GAMES:
                assert other not in game or own in game or own == "snake_env.__init__", f"{path} imports {other}"


def test_agents_use_only_what_the_engine_exports():
    for path in AGENTS:
        for module, names in imports(path):
            if module.startswith("snake_env") and module not in NEED_AN_EXTRA:
                assert module.count(".") <= 1, f"{path} imports {module}"
                assert set(names) <= set(importlib.import_module(module).__all__), f"{path} imports {names}"


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import snake_env", {"torch", "scipy.sparse", "scipy.linalg", "PIL", "pygame", "matplotlib", "snake_agents"}),
        ("from snake_agents import evaluate", {"torch", "PIL", "matplotlib"}),
        ("from snake_agents.cli import main; main(['train', '--help'])", {"numpy", "numba", "rich"}),
    ],
)
@pytest.mark.slow
def test_heavy_libraries_load_only_when_needed(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert not absent & set(loaded)

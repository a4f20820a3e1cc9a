"""The shape of the code: who may import whom."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter

import pytest
from places import ROOT

from snake_agents.games.catalogue import spec_for
from snake_agents.games.spec import GameSpec

AGENTS = sorted(ROOT.glob("agents/**/*.py"))
SOURCES = [*sorted(ROOT.glob("snake_env/**/*.py")), *AGENTS]
# A module may import from its own room, and from the rows above its own.
ROWS = [
    "snake_env.specs",
    "snake_env.core",
    "snake_env.snake snake_env.ladders snake_env.puzzles",
    "snake_env.former_names",
    "snake_env",
    "support",
    "games",
    "runs language",
    "policies",
    "playing",
    "scoring",
    "report",
    "training logs",
    "suite diagnosis",
    "snake_agents",
    "cli",
]
RANK = {room: rank for rank, row in enumerate(ROWS) for room in row.split()}
GAMES = [
    ("snake_env.snake", "snake_agents.games.snake", "snake_agents.logs"),
    ("snake_env.ladders", "snake_agents.games.ladders"),
]
NAME_BOTH_GAMES = {"snake_env", "snake_env.former_names", "snake_agents"}
NEED_AN_EXTRA = {"snake_env.core.canvas", "snake_env.core.window"}
EXPORTED_WHOLE = {"snake_env.core.inspection"}


def module_of(path):
    package, *inner = path.relative_to(ROOT).with_suffix("").parts
    return ".".join(["snake_agents" if package == "agents" else package, *inner]).removesuffix(".__init__")


MODULES = {module_of(path): ast.parse(path.read_bytes()) for path in SOURCES}


def room(module):
    package, *inner = module.split(".")
    if not inner:
        return package
    return f"snake_env.{inner[0]}" if package == "snake_env" else inner[0]


def imports(module):
    """Those of our modules that it imports anywhere, in a function or only for annotations."""
    found = set()
    for node in ast.walk(MODULES[module]):
        if isinstance(node, ast.Import):
            found |= {each.name for each in node.names}
        elif isinstance(node, ast.ImportFrom):
            members = (f"{node.module}.{each.name}" for each in node.names)
            found |= {member if member in MODULES else node.module for member in members}
    return found & MODULES.keys()


@pytest.mark.parametrize("module", MODULES)
def test_imports_run_one_way_and_only_a_games_own_folders_import_it(module):
    for other in imports(module):
        assert room(other) == room(module) or RANK[room(other)] < RANK[room(module)], other
        for folders in GAMES:
            assert not other.startswith(folders) or module.startswith(folders) or module in NAME_BOTH_GAMES, other


def test_no_files_of_agents_import_each_other_in_a_circle():
    graph = {module: imports(module) for module in map(module_of, AGENTS)}
    assert set(TopologicalSorter(graph).static_order()) >= graph.keys()


def test_agents_use_only_what_the_engine_exports():
    for module in map(module_of, AGENTS):
        for other in imports(module) - NEED_AN_EXTRA - EXPORTED_WHOLE:
            assert not other.startswith("snake_env") or other.count(".") <= 1, f"{module} imports {other}"


def test_only_one_file_of_scoring_reaches_up_into_the_report():
    scoring = [path for path in AGENTS if path.parent.name == "scoring"]
    assert [path.name for path in scoring if "snake_agents.report" in path.read_text("utf-8")] == ["reported.py"]


def test_no_spec_hides_its_import_behind_any():
    assert [path for path in AGENTS if "spec: Any" in path.read_text(encoding="utf-8")] == []


def test_a_name_is_one_class():
    classes = [node for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef)]
    # Each game has its own world of arrays.
    assert {name for name, count in Counter(node.name for node in classes).items() if count > 1} <= {"World"}


def test_the_games_interface_stays_small():
    members = {*dir(GameSpec), *GameSpec.__annotations__, *vars(spec_for("ladders", {}))}
    assert len([name for name in members if not name.startswith("_")]) <= 25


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

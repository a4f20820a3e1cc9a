import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# A module may import from its own row and the rows above it.
LAYERS = [
    "snake_env._core",
    "snake_env._snake snake_env._ladders",
    "snake_env.__init__",
    "_catalogue _envs _shapes _versions _progress _vec_env _recipe _gif",
    "_player",
    "_agent",
    "_baselines",
    "_run _network _load",
    "_scoring",
    "_report _training _watch _play",
    "__init__",
    "_cli",
]
RANK = {name: rank for rank, row in enumerate(LAYERS) for name in row.split()}


def part(module):
    package, name, *_ = [*module.split("."), "__init__"]
    return f"snake_env.{name}" if package == "snake_env" else name


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        names = [node.module] if isinstance(node, ast.ImportFrom) else []
        names += [each.name for each in node.names] if isinstance(node, ast.Import) else []
        yield from (part(name) for name in names if name.startswith("snake_"))


def test_imports_run_one_way():
    for path in [*ROOT.glob("snake_env/**/*.py"), *ROOT.glob("agents/**/*.py")]:
        own = part(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for other in imports(path):
            assert RANK[other] <= RANK[own], f"{path} imports {other}"
            assert {own, other} != {"snake_env._snake", "snake_env._ladders"}, path


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("import snake_env", {"torch", "scipy.sparse", "scipy.linalg", "PIL", "pygame", "matplotlib", "snake_agents"}),
        ("from snake_agents import evaluate", {"torch", "PIL", "matplotlib"}),
        ("from snake_agents._cli import main; main(['train', '--help'])", {"numpy", "numba", "rich"}),
    ],
)
def test_heavy_libraries_load_only_when_needed(code, absent):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()[-1].split()
    assert not absent & set(loaded)

"""The files of snake_env can be read in an order."""

import ast
from graphlib import TopologicalSorter

from places import ROOT


def test_no_files_of_the_engine_import_each_other_in_a_circle():
    """Imports inside functions and for annotations count too."""
    paths = ROOT.glob("snake_env/**/*.py")
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts): path for path in paths}
    graph = {module: set() for module in modules}
    for module, path in modules.items():
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                graph[module] |= {node.module, *(f"{node.module}.{each.name}" for each in node.names)} & modules.keys()
    order = list(TopologicalSorter(graph).static_order())
    assert order.index("snake_env.snake.solver.model") < order.index("snake_env.snake.batch")

"""Draws the diagrams of the planner's invariant and of the streets in docs/images."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from snake_env.snake.rules import neighbour_table, street_exits

IMAGES = Path(__file__).parent.parent / "docs" / "images"
BLUE, GREY, ORANGE = "#0062a8", "#6b7686", "#d55400"
# Cells are row * side + col. A body is listed from the tail.
EVEN_CYCLE = [0, 1, 2, 3, 7, 6, 5, 9, 10, 11, 15, 14, 13, 12, 8, 4]
ODD_CYCLE = [0, 1, 2, 5, 8, 7, 6, 3]


def centre(cell: int, side: int) -> tuple[float, float]:
    return cell % side + 0.5, cell // side + 0.5


def arrows(axes: Any, cells: list[int], side: int, colour: str, gap: int = 12) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": gap, "shrinkB": gap, "linewidth": 1.5}
    for here, there in pairwise(cells):
        axes.annotate("", centre(there, side), centre(here, side), arrowprops=style)


def board(axes: Any, side: int, title: str, body: list[int], cycle: list[int]) -> None:
    axes.set(xlim=(0, side), ylim=(side, 0), xticks=range(side), yticks=range(side), aspect=1)
    axes.set_title(title, fontsize=10)
    axes.tick_params(length=0, labelbottom=False, labelleft=False)
    axes.grid(color="#dde1e7")
    path = zip(*(centre(cell, side) for cell in body), strict=True)
    axes.plot(*path, color="#a1d9f5", linewidth=24, solid_capstyle="round")
    for cell, word in (body[0], "tail"), (body[-1], "head"):
        axes.text(*centre(cell, side), word, ha="center", va="center", fontsize=7, color=BLUE, weight="bold")
    arrows(axes, [*cycle, cycle[0]], side, GREY)


def invariant() -> None:
    figure = Figure((8.4, 3.1), layout="constrained")
    along, branching, odd = figure.subplots(1, 3)
    board(along, 4, "The body lies along the cycle", [4, 0, 1, 2, 3, 7], EVEN_CYCLE)
    board(branching, 4, "The cycle leaves it and comes back", [4, 0, 1, 2, 6, 5, 9], EVEN_CYCLE)
    board(odd, 3, "Two odd sides: the spare can stand in", [3, 0, 1, 2], ODD_CYCLE)
    arrows(odd, [5, 4, 7], 3, ORANGE)
    for cell, word in (4, "spare"), (8, "twin"):
        odd.text(*centre(cell, 3), word, ha="center", va="center", fontsize=7, color=ORANGE, weight="bold")
    figure.savefig(IMAGES / "invariant.png", dpi=110)


def streets(side: int = 6) -> None:
    figure = Figure((5.6, 4), layout="constrained")
    axes = figure.subplots()
    axes.set(xlim=(0, side), ylim=(side, 0), xticks=[], yticks=[], aspect=1)
    for row in range(0, side, 2):
        for col in range(0, side, 2):
            axes.add_patch(Rectangle((col + 0.12, row + 0.12), 1.76, 1.76, color="#e6f2fb"))

    def block(cell: int) -> tuple[int, int]:
        return cell // side // 2, cell % side // 2

    neighbours, is_exit = neighbour_table(side, side, False), street_exits(side, side)
    for cell in range(side * side):
        axes.plot(*centre(cell, side), "o", color=GREY, markersize=4)
        for target in neighbours[cell][is_exit[cell]].tolist():
            if target < side * side:
                arrows(axes, [cell, target], side, BLUE if block(cell) == block(target) else ORANGE, gap=5)
    axes.plot([], "o", color=GREY, markersize=4, label="a cell")
    axes.plot([], "s", color="#cfe5f6", markersize=12, label="a block")
    axes.plot([], color=BLUE, label="round: action 0")
    axes.plot([], color=ORANGE, label="out: action 1")
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(IMAGES / "streets.png", dpi=100)


if __name__ == "__main__":
    invariant()
    streets()

"""Draws the diagram of the planner's invariant in docs/images."""

from itertools import pairwise
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

IMAGES = Path(__file__).parent.parent / "docs" / "images"
BLUE, GREY, ORANGE = "#0062a8", "#6b7686", "#d55400"
# Cells are row * side + col. A body is listed from the tail.
EVEN_CYCLE = [0, 1, 2, 3, 7, 6, 5, 9, 10, 11, 15, 14, 13, 12, 8, 4]
ODD_CYCLE = [0, 1, 2, 5, 8, 7, 6, 3]


def centre(cell: int, side: int) -> tuple[float, float]:
    return cell % side + 0.5, cell // side + 0.5


def arrows(axes: Any, cells: list[int], side: int, colour: str) -> None:
    style = {"arrowstyle": "-|>", "color": colour, "shrinkA": 12, "shrinkB": 12, "linewidth": 1.5}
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


if __name__ == "__main__":
    invariant()

"""Which games of Snake are solved exactly, for all four moves and for fewer."""

from functools import lru_cache
from typing import NamedTuple, TypeVar

import numpy as np

from snake_env.snake import (
    ForwardSolution,
    MazeBatch,
    SnakeBatch,
    SnakeSolution,
    is_solved,
    solve_on_streets,
    solve_snake,
)

Solution = TypeVar("Solution", SnakeSolution, ForwardSolution)


class _Solved(NamedTuple):
    """All that a solution depends on."""

    width: int
    height: int
    wrap: bool
    walls: tuple[str, ...] | None


def exact_solution(batch: SnakeBatch) -> SnakeSolution | None:
    """The solution of these games with all four moves, if they have an exact and finite one."""
    if isinstance(batch, MazeBatch) or batch.kwargs["food"] is not None:
        return None
    return _if_sure_to_win(_solution(_board_of(batch)))


def exact_policy(batch: SnakeBatch) -> SnakeSolution | ForwardSolution | None:
    """The exact costs of moves for a snake that has only the actions of these games, if they are at hand."""
    solution = exact_solution(batch)
    if solution is None:
        return None
    if batch.kwargs["actions"] == "streets":
        return _if_sure_to_win(_solution_on_streets(_board_of(batch)))
    if not solution.has_policy:
        return None
    if batch.kwargs["actions"] == "relative":
        return _if_sure_to_win(_forward_solution(solution))
    return solution


def _board_of(batch: SnakeBatch) -> _Solved:
    walls = batch.kwargs.get("walls")
    return _Solved(batch.width, batch.height, batch.wrap, tuple(walls) if walls else None)


def _if_sure_to_win(solution: Solution | None) -> Solution | None:
    return solution if solution is not None and solution.expected_moves < np.inf else None


@lru_cache(maxsize=4)
def _solution(board: _Solved) -> SnakeSolution | None:
    return solve_snake(board.width, board.height, board.wrap, walls=board.walls) if is_solved(*board) else None


@lru_cache(maxsize=2)
def _solution_on_streets(board: _Solved) -> SnakeSolution | None:
    return solve_on_streets(*board)


@lru_cache(maxsize=2)
def _forward_solution(solution: SnakeSolution) -> ForwardSolution:
    return ForwardSolution(solution)

"""Which games of Snake are solved exactly, for all four moves and for fewer."""

from functools import lru_cache
from typing import TypeVar

import numpy as np

from snake_env.snake import (
    Floor,
    ForwardSolution,
    MazeBatch,
    SnakeBatch,
    SnakeSolution,
    is_solved,
    solve_floor,
    solve_on_streets,
)

Solution = TypeVar("Solution", SnakeSolution, ForwardSolution)
_solution_on_streets = lru_cache(maxsize=2)(solve_on_streets)
_forward_solution = lru_cache(maxsize=2)(ForwardSolution)


def exact_solution(batch: SnakeBatch) -> SnakeSolution | None:
    """The solution of these games with all four moves, if they have an exact and finite one."""
    if isinstance(batch, MazeBatch) or batch.kwargs["food"] is not None:
        return None
    return _if_sure_to_win(_solution(Floor.at(batch.site)))


def exact_policy(batch: SnakeBatch) -> SnakeSolution | ForwardSolution | None:
    """The exact costs of moves for a snake that has only the actions of these games, if they are at hand."""
    solution = exact_solution(batch)
    if solution is None:
        return None
    if batch.kwargs["actions"] == "streets":
        return _if_sure_to_win(_solution_on_streets(Floor.at(batch.site)))
    if not solution.has_policy:
        return None
    if not batch.may_reverse:
        return _if_sure_to_win(_forward_solution(solution))
    return solution


def _if_sure_to_win(solution: Solution | None) -> Solution | None:
    return solution if solution is not None and solution.expected_moves < np.inf else None


@lru_cache(maxsize=4)
def _solution(floor: Floor) -> SnakeSolution | None:
    return solve_floor(floor) if is_solved(floor) else None

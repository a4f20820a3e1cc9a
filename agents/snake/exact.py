"""Which games of Snake are solved exactly, for all four moves and for fewer."""

from functools import lru_cache

import numpy as np

from snake_env.snake import ForwardSolution, SnakeBatch, SnakeSolution, is_solved, solve_on_streets, solve_snake

_solution = lru_cache(maxsize=4)(solve_snake)
_solution_on_streets = lru_cache(maxsize=2)(solve_on_streets)


@lru_cache(maxsize=2)
def _forward_solution(width: int, height: int, wrap: bool) -> ForwardSolution:
    return ForwardSolution(_solution(width, height, wrap), width, height, wrap)


def exact_solution(batch: SnakeBatch) -> SnakeSolution | None:
    """The solution of these games with all four moves, if they have an exact and finite one."""
    board = batch.width, batch.height, batch.wrap
    if batch.kwargs["food"] is not None or not is_solved(*board):
        return None
    return _solution(*board) if _solution(*board).expected_moves < np.inf else None


def exact_policy(batch: SnakeBatch) -> SnakeSolution | ForwardSolution | None:
    """The exact costs of moves for a snake that has only the actions of these games, if they are at hand."""
    solution, board = exact_solution(batch), (batch.width, batch.height, batch.wrap)
    if solution is None:
        return None
    if batch.kwargs["actions"] == "streets":
        return _solution_on_streets(*board)
    if not solution.has_policy:
        return None
    if batch.kwargs["actions"] == "relative":
        forward = _forward_solution(*board)
        return forward if forward.expected_moves < np.inf else None
    return solution

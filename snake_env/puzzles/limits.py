"""Makes the time limit that a script can read agree with the step at which its puzzle cuts an episode off."""

from __future__ import annotations

import copy
import functools
from typing import Any

from .log import present_assignment
from .rules import CUT_OFF, PUZZLES, Puzzle

NEVER_REACHED = 2 * max(puzzle.episode_steps for puzzle in PUZZLES.values())
"""A limit for a puzzle that cuts nothing off. A script may loop up to it, or size a buffer by it."""
LIMIT_NAMES = "_max_episode_steps", "max_episode_steps", "max_steps"


def cut_off_step(puzzle: Puzzle) -> int | None:
    outcomes = {move.outcome for state in puzzle.states.values() for move in state.moves}
    return puzzle.episode_steps if CUT_OFF in outcomes else None


def spec_for(puzzle: Puzzle, real_spec: Any) -> Any:
    """It is also never solved, so that a script does not stop because it takes a puzzle's return for a good one."""
    if real_spec is None:
        return None
    spec = copy.copy(real_spec)
    spec.max_episode_steps = cut_off_step(puzzle) or spec.max_episode_steps
    if spec.reward_threshold is not None:
        spec.reward_threshold = float("inf")
    return spec


def correct_own_limits(env: Any, puzzle: Puzzle) -> None:
    """An environment may keep a limit of its own, which its real step no longer applies."""
    for name in LIMIT_NAMES:
        if isinstance(limit := getattr(env, name, None), (int, float)):
            vars(env)[name] = cut_off_step(puzzle) or max(limit, NEVER_REACHED)


def leave_the_limit_to_the_puzzle(time_limit: Any) -> None:
    """Changes the class `TimeLimit`. If it cut off too, it would take a termination at that step for a truncation."""
    real_init, real_step = time_limit.__init__, time_limit.step

    @functools.wraps(real_init)
    def __init__(self: Any, env: Any, max_episode_steps: int | None = None, *args: Any, **kwargs: Any) -> None:
        training, self._cut_off_step = present_assignment(), None
        if training is not None and (training.stands_in or hasattr(env.unwrapped, "is_a_puzzle")):
            self._cut_off_step = cut_off_step(PUZZLES[training.puzzle])
        real_init(self, env, self._cut_off_step or max_episode_steps, *args, **kwargs)

    @functools.wraps(real_step)
    def step(self: Any, action: Any) -> Any:
        if vars(self).get("_cut_off_step") is None:
            return real_step(self, action)
        result = self.env.step(action)
        self._elapsed_steps += 1
        return result

    time_limit.__init__, time_limit.step = __init__, step

"""A puzzle's episodes, as the methods of an environment. It is mixed into the `Env` of Gymnasium or of gym."""

from __future__ import annotations

import copy
import os
import random
import traceback
import zlib
from typing import Any

import numpy as np

from .log import NO_CHOICE, log_step, opened, present_assignment
from .rules import CHOICE, CUT_OFF, ENDS, FORK, GOES_ON, LONG_EPISODE, NEXT_ROUND, PUZZLES, SPARE_COST
from .spaces import Actions

ENDING_CODES = {GOES_ON: 0, ENDS: 1, CUT_OFF: 5}
"""`Ending.PLAYING`, `WIN` and `STALLED`."""
SEEDED_STEPS = 256
"""In a diagnosis, a seed counts only so long. A script that gives the same one to every reset would see one copy."""
FRAME = (64, 64, 3)


class Play:
    is_a_puzzle = True
    action_space: Any
    render_mode: Any

    def set_up(self, puzzle: str, observations: list[Any]) -> None:
        self.puzzle, self.observations = PUZZLES[puzzle], observations
        self._training, self._origin = present_assignment(), _origin()
        self.actions = Actions(self.action_space)
        self._random = random.Random()
        self._state, self._copy = "", 0
        self._next_starts: tuple[str, ...] = ()
        self._episode_steps = self._all_steps = 0
        self._is_over = False
        if self._training is not None:
            opened(self._training.folder)

    def reset(self, *, seed: int | None = None, options: dict | None = None) -> tuple[Any, dict[str, Any]]:
        if seed is not None and (self._training is None or self._all_steps < SEEDED_STEPS):
            self._random.seed(int(seed))
            self._next_starts = ()
        self._begin_episode()
        return self._observation(), self._info(GOES_ON)

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        """A step past the end of an episode is noted, and begins the next, so that the learner still gets real play."""
        if not self._state:
            raise RuntimeError("call reset() before step()")
        chance = self.actions.chance_of_first(action, self._copy)
        is_past_an_end = self._is_over
        copy_chosen_in = NO_CHOICE if is_past_an_end else self._copy_of_choice()
        if is_past_an_end:
            self._begin_episode()
            reward, outcome = 0.0, GOES_ON
        else:
            reward, outcome = self._move(chance)
        self._is_over = outcome != GOES_ON
        self._all_steps += 1
        if self._training is not None:
            fields = self._origin, chance, copy_chosen_in, outcome, is_past_an_end, self.actions.is_continuous
            log_step(self._training.folder, *fields)
        return self._observation(), float(reward), outcome == ENDS, outcome == CUT_OFF, self._info(outcome)

    def _copy_of_choice(self) -> int:
        """The fork's copies are numbered on from the choice's, as their observations are."""
        return self.puzzle.view(self._state, self._copy) if self._state in (CHOICE, FORK) else NO_CHOICE

    def _move(self, chance_of_first: float) -> tuple[float, int]:
        moves, is_choice = self.puzzle.states[self._state]
        if is_choice:
            move = moves[0] if self._random.random() < chance_of_first else moves[1]
            if self._state == CHOICE and self.actions.is_spare(chance_of_first):
                move = move._replace(reward=move.reward - SPARE_COST)
        else:
            move = self._random.choice(moves)
        self._episode_steps += 1
        self._next_starts = move.next_starts
        if move.to != NEXT_ROUND:
            self._state = move.to
            return move.reward, move.outcome
        self._begin_round()
        return move.reward, ENDS if self._episode_steps >= LONG_EPISODE else GOES_ON

    def _begin_episode(self) -> None:
        self._begin_round()
        self._next_starts, self._episode_steps, self._is_over = (), 0, False

    def _begin_round(self) -> None:
        self._state = self._random.choice(self._next_starts or self.puzzle.starts)
        self._copy = self._random.randrange(self.puzzle.copies)

    def action_masks(self) -> np.ndarray:
        return np.ones(self.action_space.n, np.bool_)

    def render(self, *args: Any, **kwargs: Any) -> Any:
        """No window opens. A script that records a film gets blank frames."""
        mode = args[0] if args else kwargs.get("mode", self.render_mode)
        if mode == "rgb_array":
            return np.zeros(FRAME, np.uint8)
        return self._state if mode == "ansi" else None

    def _observation(self) -> Any:
        return copy.copy(self.observations[self.puzzle.view(self._state, self._copy)])

    def _info(self, outcome: int) -> dict[str, Any]:
        """Snake's keys, for a script that logs them."""
        info: dict[str, Any] = {"is_success": False, "ending": ENDING_CODES[outcome], "food_eaten": 0}
        if not self.actions.is_continuous:
            info["action_mask"] = np.ones(self.action_space.n, np.int8)
        return info


def _origin() -> int:
    """A number for the chain of calls that is making the environment. The members of a vector environment share it."""
    calls = [(os.path.basename(frame.f_code.co_filename), line) for frame, line in traceback.walk_stack(None)]
    return zlib.crc32(repr(calls).encode())

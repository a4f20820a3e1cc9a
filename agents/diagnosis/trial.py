"""One puzzle's trial of a learner, which goes on until its choice is clear.

A pass may come early, and blame may not: a sound learner often chooses wrongly for a while. The play is judged at fixed
numbers of steps, so the verdict does not depend on how fast the computer is.
"""

import math
from typing import NamedTuple

import numpy as np

from snake_agents.diagnosis import lessons, wording
from snake_agents.diagnosis.findings import Finding
from snake_agents.diagnosis.leaning import CLEAR_ERRORS, Decisions, Leaning
from snake_agents.diagnosis.runner import Evidence
from snake_env.puzzles import PUZZLES, tries_both_options

FIRST_LOOK, LOOK_GROWTH = 1_000, 1.1
FEWEST_STEADY = 16_000
"""While a learner runs, a slight lean passes only after so many steps."""
PATIENCE, CONTINUOUS_PATIENCE = 32_000, 16_000
"""The steps before a learner that could go on is blamed. Those with continuous actions are slow, and they move their
target networks at every step."""
MOST_PATIENCES = 4
"""One that is improving, or has no clear lean, gets so many times more."""
FEWEST_TO_BLAME, FEWEST_TO_BLAME_AT_ENDS, MOST_TO_BLAME = 16_000, 8_000, 60_000
"""For a learner that has ended by itself: in long episodes, in short ones, and if it is slow or has no lean."""
WAIT_PACES, PATIENCE_PACES = 1.5, 3
"""A slow learner gets more steps, in multiples of those that it took to pass the earlier puzzles."""
MOST_OVERRUN = 4
MOST_RETRIES = 2
"""A policy that fixes on one action too soon is stuck by bad luck, so it may begin again with another seed."""
HARDLY_ANY = 0.25
"""With no more than this share of its copies clearly wrong, a learner has no lean."""
LEAST_VALUE_GAP, MOST_VALUE_GAP = 0.7, 2.0
"""The difference between two states' values that a critic may give, in multiples of the true one. A sound critic often
overstates it: a good policy seldom visits the worse state, whose value then stays behind while all the others rise."""


class Schedule(NamedTuple):
    budgets: tuple[int, ...]
    """The steps that a learner is given. It gets the next only if a training ends with no clear verdict."""
    gives_agent: bool


class Pace(NamedTuple):
    """How quickly the learner learned the earlier puzzles."""

    steps: int = 0
    lag: int = 0
    """The part of them that it took to carry a reward back. The rest may be exploring that ends after some episodes."""


class PuzzleTrial:
    def __init__(self, puzzle: str, schedule: Schedule) -> None:
        self.puzzle, self.lesson = puzzle, lessons.LESSONS[puzzle]
        self._rules, self._schedule = PUZZLES[puzzle], schedule
        self.evidence: Evidence | None = None
        """Of the present training, or None if the next one has yet to begin."""
        self.findings: list[Finding] = []
        self.not_judged: str | None = None
        self.passed_at: int | None = None
        """The steps after which its choice was seen to be right."""
        self.is_over = False
        self._stuck: list[Leaning] = []
        self._trainings_done, self._next_look, self._patiences = 0, FIRST_LOOK, 1
        self._right_at: int | None = None
        self._right_before, self._has_critic = self._rules.copies, False

    @property
    def budget(self) -> int:
        return self._schedule.budgets[self._trainings_done]

    @property
    def retries(self) -> int:
        return len(self._stuck)

    @property
    def needs_training(self) -> bool:
        return not self.is_over and not (self.evidence and self.evidence.has_ended)

    @property
    def has_begun_well(self) -> bool:
        """Whether it has played enough to have shown any crash at an episode's end."""
        is_again = self._trainings_done > 0 or self.retries > 0
        return is_again or (self.evidence is not None and self.evidence.played >= FIRST_LOOK)

    @property
    def learned_at(self) -> int | None:
        """The steps that it took to learn the right choice. An agent knows that well before its play shows it."""
        if self.passed_at is not None and self.evidence is not None and self.evidence.agent is not None:
            return min(self.passed_at, self.evidence.played // 2)
        return self.passed_at

    def look(self, pace: Pace | None) -> None:
        """Judge the evidence so far. `pace` is None until the earlier puzzles are over."""
        evidence = self.evidence
        if evidence is None or self.is_over:
            return
        if not self.findings and (evidence.has_ended or self.has_begun_well) and _steps_on(evidence.steps):
            self.findings.append(wording.no_reset(evidence.steps))
            if self._rules.has_short_episodes:  # Long ones still give real play.
                self._give_up(wording.STEPS_ON)
        can_pass = pace is not None or not self.lesson.is_right_at_once
        if can_pass:
            self._look_at_play(evidence, pace)
        if self.is_over or self.evidence is None or not evidence.has_ended:
            return
        if evidence.error and evidence.has_begun:
            self._blame(wording.crash(self.puzzle, evidence))
        elif evidence.refusal or not evidence.played:
            self._give_up(evidence.refusal or wording.never_played(evidence))
        elif can_pass:
            self._look_at_whole_training(evidence, pace)

    def _look_at_play(self, evidence: Evidence, pace: Pace | None) -> None:
        if evidence.played * LOOK_GROWTH < self._next_look:  # The steps so far were those of an evaluation.
            self._next_look = FIRST_LOOK
        while self._next_look <= evidence.played and self.evidence and not self.is_over:
            played, choices = self._next_look, Decisions(evidence.steps[: self._next_look], self._rules.copies)
            self._next_look = int(played * LOOK_GROWTH)
            if self._right_at is None and played >= self._fewest_to_pass(pace):
                if choices.is_strongly_right() or (played >= FEWEST_STEADY and choices.is_steadily_right()):
                    self._right_at = played
            if self._right_at is not None:
                if not self._waits_for_agent(evidence):
                    self._pass(self._right_at)
            elif pace is not None and played >= self._patiences * _patience(evidence, pace):
                before, last = choices.last_thirds()
                is_settled = last.right + last.wrong == last.copies and not last.is_above(before)
                is_stuck = is_settled and 1 < last.wrong < last.copies and not self._schedule.gives_agent
                is_last_chance, self._patiences = self._patiences >= MOST_PATIENCES, 2 * self._patiences
                if is_stuck and self.retries < MOST_RETRIES:
                    self._stuck.append(last)
                    self._patiences = 1
                    self._begin_again()
                elif is_settled or is_last_chance or last.right >= last.copies - 1:
                    self._conclude(last, played)

    def _look_at_whole_training(self, evidence: Evidence, pace: Pace | None) -> None:
        played, choices = evidence.played, Decisions(evidence.steps, self._rules.copies)
        before, in_play = choices.last_thirds()
        if evidence.agent is None:
            leaning, is_improving = in_play, in_play.is_above(before)
            is_steady = played >= FEWEST_TO_BLAME_AT_ENDS and choices.is_steadily_right()
            is_right = is_steady or (played >= FIRST_LOOK and choices.is_strongly_right())
        else:
            leaning = Leaning.of_agent(evidence.agent)
            is_improving = in_play.is_above(before) or leaning.right > self._right_before
            is_right = leaning.is_all_right
        wrong_values = self._wrong_values(evidence) if is_right else []
        can_go_on = self.budget < self._schedule.budgets[-1] and evidence.has_used(self.budget)
        has_waited = played >= self._fewest_to_pass(pace)
        if not can_go_on and pace is not None:
            has_waited |= played >= min(pace.steps, max(pace.lag, FEWEST_TO_BLAME_AT_ENDS))
        is_settled = leaning.is_all_wrong and not is_improving and played >= _patience(evidence, pace or Pace())

        if is_right and has_waited and not wrong_values:
            self._pass(self._right_at or played)
        elif can_go_on and not is_settled:
            self._right_before, self._has_critic = leaning.right, evidence.values is not None
            self._trainings_done += 1
            self._begin_again()
        elif pace is None:
            return
        elif played < (needed := self._fewest_to_blame(pace, in_play)):
            self._give_up(wording.too_little(self.puzzle, evidence, needed, self.budget))
        elif wrong_values:
            self._blame(wording.wrong_values(wrong_values))
        elif is_improving and evidence.agent is None:
            self._give_up(wording.too_little(self.puzzle, evidence, 2 * played, self.budget))
        elif 2 * leaning.wrong >= leaning.copies and self._wrong_values(evidence):  # It is blind, and so guesses.
            self._blame(wording.wrong_choice(self.lesson, leaning, played))
        else:
            self._conclude(leaning, played)

    def _conclude(self, leaning: Leaning, played: int) -> None:
        """A sound learner may stop exploring too soon in a copy or two, while a bug misleads it in all.

        In the first puzzle a bug may leave it with no reason to prefer either option, so there it must beat a coin.
        """
        if self.puzzle == lessons.FIRST_PUZZLE:
            tries = [*self._stuck, leaning]
            right, copies = sum(each.right for each in tries), sum(each.copies for each in tries)
            errors_above_a_coin = (2 * right - copies) / math.sqrt(copies)
            is_right, is_wrong = errors_above_a_coin >= CLEAR_ERRORS, errors_above_a_coin < 1
        else:
            is_right, is_wrong = leaning.right >= leaning.copies - 1, leaning.is_all_wrong
        if is_right:
            self._pass(played)
        elif is_wrong:
            self._blame(wording.wrong_choice(self.lesson, leaning, played))
        else:
            self._give_up(wording.UNCLEAR)

    def _begin_again(self) -> None:
        self.evidence, self._right_at, self._next_look = None, None, FIRST_LOOK

    def _pass(self, steps: int) -> None:
        self.passed_at, self.is_over = steps, True

    def _blame(self, finding: Finding) -> None:
        self.findings.append(finding)
        self.is_over = True

    def _give_up(self, reason: str) -> None:
        self.not_judged, self.is_over = reason, True

    def _waits_for_agent(self, evidence: Evidence) -> bool:
        """A critic is checked only once training ends. And a first, short training costs less than a new process."""
        if evidence.played > MOST_OVERRUN * self.budget:  # It ignores its steps, and may never return.
            return False
        is_first = self._schedule.gives_agent and self._trainings_done == 0
        if self.puzzle == lessons.CRITIC_PUZZLE:
            return is_first or self._has_critic
        return is_first and not evidence.is_continuous

    def _fewest_to_pass(self, pace: Pace | None) -> float:
        return WAIT_PACES * pace.steps if pace and self.lesson.is_right_at_once else 0

    def _fewest_to_blame(self, pace: Pace, leaning: Leaning) -> int:
        fewest = FEWEST_TO_BLAME_AT_ENDS if self._rules.has_short_episodes else FEWEST_TO_BLAME
        if self.puzzle == lessons.FIRST_PUZZLE and leaning.wrong <= leaning.copies * HARDLY_ANY:
            fewest = MOST_TO_BLAME
        waited_for = pace.lag if self._rules.has_short_episodes and leaning.is_all_wrong else pace.steps
        return max(fewest, min(round(WAIT_PACES * waited_for), MOST_TO_BLAME))

    def _wrong_values(self, evidence: Evidence) -> list[str]:
        if self.puzzle != lessons.CRITIC_PUZZLE or evidence.values is None:
            return []
        lines = []
        for (better, worse), when in lessons.CRITIC_PAIRS.items():
            said = evidence.values[self._rules.view(better)] - evidence.values[self._rules.view(worse)]
            true = self._rules.value(better, discount=1) - self._rules.value(worse, discount=1)
            if not LEAST_VALUE_GAP * true <= said <= MOST_VALUE_GAP * true:
                lines.append(f"One state pays {true} more than another {when}, but the critic's gap is {said:.2f}.")
        return lines


def _patience(evidence: Evidence, pace: Pace) -> int:
    return max(CONTINUOUS_PATIENCE if evidence.is_continuous else PATIENCE, PATIENCE_PACES * pace.steps)


def _steps_on(steps: np.ndarray) -> bool:
    """Whether it goes on past the ends of episodes, and not only in some demonstration or evaluation."""
    _, middle, last = np.array_split(steps["is_past_an_end"], 3)
    return bool(middle.any() and last.any()) and tries_both_options(steps)

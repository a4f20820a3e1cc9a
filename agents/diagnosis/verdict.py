"""The verdict on one puzzle, as a function of the evidence so far.

A pass may come early, and blame may not: a sound learner often chooses wrongly for a while. The play is judged at fixed
numbers of steps, so the verdict does not depend on how fast the computer is.
"""

import math
from typing import NamedTuple

import numpy as np

from snake_agents.diagnosis import faults, preferences, wording
from snake_agents.diagnosis.findings import Finding
from snake_agents.diagnosis.preferences import CLEAR_ERRORS, Preference
from snake_agents.diagnosis.runner import Evidence
from snake_env.puzzles import PUZZLES, tries_both_options

FIRST_LOOK, LOOK_GROWTH = 1_000, 1.1
FEWEST_IN_SHORT_EPISODES, FEWEST_IN_LONG_EPISODES, FEWEST_IF_RANDOM = 8_000, 16_000, 60_000
"""The steps that show more than a strong, right preference. Random play may be a long warm-up."""
PATIENCE, CONTINUOUS_PATIENCE = 32_000, 16_000
"""The steps before a learner that could go on is blamed. One that has not settled gets twice, then four times as many.
Those with continuous actions are slow, and they move their target networks at every step."""
LONGEST_WARM_UP = 250_000
"""A script may fill its replay buffer by random play for so long."""
PACES = 1.5
"""A slow learner needs so many times the steps that the earlier puzzles took it, and twice that if it could go on."""
MOST_RETRIES = 2
"""A policy that fixes on one action too soon is stuck by bad luck, so it may begin again with another seed."""
LEAST_VALUE_GAP, MOST_VALUE_GAP = 0.7, 2.0
"""The difference between two states' values that a critic may give, in multiples of the true one. A sound critic often
overstates it: a good policy seldom visits the worse state, whose value then stays behind while all the others rise."""


class Schedule(NamedTuple):
    budgets: tuple[int, ...]
    """The steps that a learner is given. It gets the next only if a training ends with no clear verdict."""
    gives_agent: bool

    def budget(self, trainings_done: int) -> int:
        return self.budgets[min(trainings_done, len(self.budgets) - 1)]


class Pace(NamedTuple):
    """How quickly the learner learned the earlier puzzles."""

    steps: int = 0
    lag: int = 0
    """The part of them that it took to carry a reward back. The rest may be exploring that ends after some episodes."""


class Case(NamedTuple):
    """All that a verdict rests on."""

    puzzle: str
    schedule: Schedule
    evidence: Evidence
    earlier: tuple[Evidence, ...] = ()
    """Of the trainings on this puzzle that gave no verdict."""


class Verdict(NamedTuple):
    """With none of these set, the training must go on."""

    right_after: int | None = None
    finding: Finding | None = None
    not_judged: str | None = None
    trains_again: bool = False

    @property
    def is_final(self) -> bool:
        return any((self.right_after, self.finding, self.not_judged))


def judge(case: Case, pace: Pace | None) -> Verdict:
    """`pace` is None until the earlier puzzles are over. Until then a learner may pass, but is not blamed."""
    evidence = case.evidence
    if PUZZLES[case.puzzle].has_short_episodes and steps_past_ends(evidence):  # Long ones still give real play.
        return Verdict(not_judged=wording.STEPS_ON)
    can_pass = pace is not None or not faults.FAULTS[case.puzzle].shows_late
    in_play = _judge_play(case, pace) if can_pass else Verdict()
    if in_play != Verdict() and not (in_play.right_after and _waits_for_agent(case)):
        return in_play
    if not evidence.has_ended:
        return Verdict()
    if evidence.error and evidence.has_begun:
        return Verdict(finding=wording.crash(case.puzzle, evidence))
    if evidence.refusal or not evidence.played:
        return Verdict(not_judged=evidence.refusal or wording.never_played(evidence))
    return _judge_ended(case, pace, in_play.right_after) if can_pass else Verdict()


def steps_past_ends(evidence: Evidence) -> bool:
    """Whether it goes on past the ends of episodes, and not only in some demonstration or evaluation."""
    _, middle, last = np.array_split(evidence.steps["is_past_an_end"], 3)
    has_played_enough = evidence.has_ended or evidence.played >= FIRST_LOOK
    return has_played_enough and bool(middle.any() and last.any()) and tries_both_options(evidence.steps)


def _judge_play(case: Case, pace: Pace | None) -> Verdict:
    """The first verdict that any look at the play gives."""
    patience = math.inf if pace is None else _patience(case, pace)
    played, next_judgement = FIRST_LOOK, patience
    while played <= case.evidence.played:
        steps = case.evidence.steps[:played]
        if played >= _fewest_to_pass(case, pace) and _plays_rightly(case, steps):
            return Verdict(right_after=played)
        if played >= next_judgement:
            _, before, last = preferences.in_thirds(steps, PUZZLES[case.puzzle].copies)
            is_settled = last.right + last.wrong == last.copies and not last.is_above(before)
            is_settled &= not _may_be_slow(case, steps)
            is_stuck = is_settled and 1 < last.wrong < last.copies and not case.schedule.gives_agent
            if is_stuck and len(case.earlier) < MOST_RETRIES:
                return Verdict(trains_again=True)
            is_last_chance = played >= 4 * patience and not _warms_up(case, last, played)
            if is_settled or last.right >= last.copies - 1 or is_last_chance:
                return _conclude(case, last, steps)
            next_judgement *= 2
        played = int(played * LOOK_GROWTH)
    return Verdict()


def _judge_ended(case: Case, pace: Pace | None, right_after: int | None) -> Verdict:
    """An agent that came back is believed over the play."""
    evidence, played = case.evidence, case.evidence.played
    _, before, in_play = preferences.in_thirds(evidence.steps, PUZZLES[case.puzzle].copies)
    preference, is_improving = in_play, in_play.is_above(before)
    is_right = played >= FIRST_LOOK and _plays_rightly(case, evidence.steps)
    if evidence.agent is not None:
        preference = Preference.of_agent(evidence.agent)
        is_right = preference.is_all_right
    wrong_values = _wrong_values(case)
    budget = case.schedule.budget(len(case.earlier))
    can_go_on = budget < case.schedule.budgets[-1] and evidence.has_used(budget)
    has_waited = played >= _fewest_to_pass(case, pace)
    if not can_go_on and pace is not None:
        has_waited |= played >= min(pace.steps, max(pace.lag, FEWEST_IN_SHORT_EPISODES))
    is_settled = preference.is_all_wrong and not is_improving and played >= _patience(case, pace or Pace())

    if is_right and has_waited and not wrong_values:
        return Verdict(right_after=right_after or played)
    if can_go_on and not (is_settled and not _may_be_slow(case, evidence.steps)):
        return Verdict(trains_again=True)
    if pace is None:
        return Verdict()
    if played < (needed := _fewest_to_blame(case, pace, in_play)):
        return Verdict(not_judged=wording.too_little(case.puzzle, evidence, needed, budget))
    if is_right and wrong_values:
        return Verdict(finding=wording.wrong_values(wrong_values))
    if is_improving and evidence.agent is None:
        return Verdict(not_judged=wording.too_little(case.puzzle, evidence, 2 * played, budget))
    if wrong_values and 2 * preference.wrong >= preference.copies:  # It is blind, and so guesses.
        return Verdict(finding=wording.wrong_choice(case.puzzle, preference, played))
    return _conclude(case, preference, evidence.steps)


def _conclude(case: Case, preference: Preference, steps: np.ndarray) -> Verdict:
    """A sound learner may stop exploring too soon in a copy or two, while a bug misleads it in all.

    Where a bug leaves it with no reason to prefer either option, it must beat a coin, over all its fresh starts.
    """
    is_right, is_wrong = preference.right >= preference.copies - 1, preference.is_all_wrong
    if faults.FAULTS[case.puzzle].blinds:
        stuck = () if case.schedule.gives_agent else case.earlier
        tries = [preference, *(preferences.in_thirds(each.steps, preference.copies)[-1] for each in stuck)]
        right, copies = sum(each.right for each in tries), sum(each.copies for each in tries)
        errors_above_a_coin = (2 * right - copies) / math.sqrt(copies)
        is_right, is_wrong = errors_above_a_coin >= CLEAR_ERRORS, errors_above_a_coin < 1
    if is_right:
        return Verdict(right_after=len(steps))
    if not case.evidence.is_continuous and len(steps) >= PATIENCE:
        if untried := preferences.untried_copies(steps, preference.copies):
            return Verdict(finding=wording.never_explores(case.puzzle, untried, len(steps)))
    if _may_be_slow(case, steps):
        return Verdict(not_judged=wording.SLOW)
    if is_wrong:
        return Verdict(finding=wording.wrong_choice(case.puzzle, preference, len(steps)))
    return Verdict(not_judged=wording.UNCLEAR)


def _may_be_slow(case: Case, steps: np.ndarray) -> bool:
    """Whether a sound learner that has only begun to learn would play so. Small continuous moves hide in the noise."""
    copies = PUZZLES[case.puzzle].copies
    first, _, last = preferences.in_thirds(steps, copies)
    has_only_begun = last.is_weak and (case.evidence.is_continuous or last.is_above(first))
    return has_only_begun or not preferences.has_learned_the_fork(steps, copies)


def _warms_up(case: Case, last: Preference, played: int) -> bool:
    is_script = not case.schedule.gives_agent and not case.evidence.is_continuous
    return is_script and case.puzzle == faults.FIRST_PUZZLE and last.is_weak and played < LONGEST_WARM_UP


def _plays_rightly(case: Case, steps: np.ndarray) -> bool:
    copies = PUZZLES[case.puzzle].copies
    if len(steps) >= _fewest(case) and preferences.is_steadily_right(steps, copies):
        return True
    return preferences.is_strongly_right(steps, copies)


def _waits_for_agent(case: Case) -> bool:
    """A critic is checked only once training ends. And a first, short training costs less than a new process."""
    if case.evidence.played > case.schedule.budget(len(case.earlier)) + PATIENCE:  # It may never return.
        return False
    is_first = case.schedule.gives_agent and not case.earlier
    if case.puzzle == faults.CRITIC_PUZZLE:
        return is_first or any(each.values is not None for each in case.earlier)
    return is_first and not case.evidence.is_continuous


def _patience(case: Case, pace: Pace) -> float:
    return max(CONTINUOUS_PATIENCE if case.evidence.is_continuous else PATIENCE, 2 * PACES * pace.steps)


def _fewest(case: Case) -> int:
    return FEWEST_IN_SHORT_EPISODES if PUZZLES[case.puzzle].has_short_episodes else FEWEST_IN_LONG_EPISODES


def _fewest_to_pass(case: Case, pace: Pace | None) -> float:
    return PACES * pace.steps if pace and faults.FAULTS[case.puzzle].shows_late else 0


def _fewest_to_blame(case: Case, pace: Pace, in_play: Preference) -> int:
    if case.puzzle == faults.FIRST_PUZZLE and in_play.is_weak:
        return FEWEST_IF_RANDOM
    has_explored = PUZZLES[case.puzzle].has_short_episodes and in_play.is_all_wrong
    return max(_fewest(case), round(PACES * (pace.lag if has_explored else pace.steps)))


def _wrong_values(case: Case) -> list[str]:
    rules, values, lines = PUZZLES[case.puzzle], case.evidence.values, []
    if case.puzzle != faults.CRITIC_PUZZLE or values is None:
        return []
    for (better, worse), when in faults.CRITIC_PAIRS.items():
        said = values[rules.view(better)] - values[rules.view(worse)]
        true = rules.value(better, discount=1) - rules.value(worse, discount=1)
        if not LEAST_VALUE_GAP * true <= said <= MOST_VALUE_GAP * true:
            lines.append(f"One state pays {true} more than another {when}, but the critic's gap is {said:.2f}.")
    return lines

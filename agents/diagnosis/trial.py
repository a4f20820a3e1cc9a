"""One puzzle's trial of a learner: it gets more steps for as long as it chooses wrongly, and is then judged."""

import textwrap
from collections import Counter

from snake_agents.diagnosis import lessons
from snake_agents.diagnosis.findings import Finding
from snake_agents.diagnosis.runner import Evidence
from snake_env.puzzles import CUT_OFF, ORDERS, PUZZLES, RIGHT

BUDGETS = (8_192, 32_768, 65_536)
LAST_CHANCE = 131_072
"""One more budget, for a learner that was still improving."""
FEWEST_STEPS = 1_000
"""Play without an agent passes only if it is this long."""
FEWEST_TO_BLAME = 16_384
"""A learner is blamed only after so many steps of play, since it may ignore the steps that it is given."""
DOUBTFUL = 1
"""So many more wrong choices than are allowed earn more steps, but in the end only a note."""
DISCOUNTS = (0.9, 0.999)
VALUE_TOLERANCE = 0.35
RIGHT_AFTER = 256
"""A crash within this many steps of an event, such as the first time limit, is put down to it."""
NEVER_PLAYED = "it never played a puzzle. It must pass the id that it is given, {env_id} in a command, to gym.make."


class PuzzleTrial:
    def __init__(self, puzzle: str, is_function: bool) -> None:
        self.puzzle, self.lesson, self._is_function = puzzle, lessons.LESSONS[puzzle], is_function
        self.next_budget = BUDGETS[0]
        """0 once the trial is over."""
        self.finding: Finding | None = None
        self.not_judged: str | None = None
        self.doubt: str | None = None
        self.evidence: Evidence | None = None
        self._wrong_before = len(ORDERS)
        # A learner that has learned nothing must not pass the first puzzle by luck. In the others, a sound one
        # may stop exploring too soon in one order.
        self._wrong_allowed = 0 if self.lesson.kind == lessons.NO_LEARNING else 1

    def take(self, evidence: Evidence) -> None:
        """Judge the training that had `next_budget`."""
        budget, self.next_budget, self.evidence = self.next_budget, 0, evidence
        if evidence.error and (evidence.steps is not None or self._is_function):
            self.finding = _crash(self.puzzle, evidence)
            return
        larger = next((each for each in BUDGETS if each > budget), None)
        if evidence.options is None or not (evidence.is_from_agent or evidence.played >= FEWEST_STEPS):
            if larger and evidence.played:
                self.next_budget = larger
            else:
                self.not_judged = _too_little(evidence, budget)
            return
        wrong = [option for option in evidence.options if option != RIGHT]
        wrong_values = self._wrong_values(evidence)
        if len(wrong) <= self._wrong_allowed and not wrong_values:
            return
        is_faulty, is_improving = len(wrong) > self._wrong_allowed + DOUBTFUL, len(wrong) < self._wrong_before
        self._wrong_before = len(wrong)
        if larger or (is_faulty and is_improving and budget < LAST_CHANCE):
            self.next_budget = larger or LAST_CHANCE
        elif evidence.played < FEWEST_TO_BLAME:
            self.not_judged = _too_little(evidence, budget)
        elif is_faulty:
            self.finding = self._wrong_choice(wrong, evidence)
        elif wrong_values:
            self.finding = _taught(lessons.WRONG_VALUES, [lessons.CRITIC_SUMMARY, *wrong_values], lessons.CRITIC_CAUSES)
        else:
            self.doubt = (
                f"In the puzzle {self.puzzle} it chose wrongly in {len(wrong)} of {len(ORDERS)} copies of the choice. "
                "That is too few to blame, so try another seed."
            )

    def _wrong_values(self, evidence: Evidence) -> list[str]:
        """These states have no choice ahead of them, so their values are the same under every policy."""
        if self.puzzle != lessons.CRITIC_PUZZLE or evidence.values is None:
            return []
        puzzle, lines = PUZZLES[self.puzzle], []
        for state, words in lessons.CRITIC_STATES.items():
            value = evidence.values[puzzle.view(state)]
            low, high = sorted(puzzle.value(state, discount) for discount in DISCOUNTS)
            if not low - VALUE_TOLERANCE <= value <= high + VALUE_TOLERANCE:
                lines.append(f"A state that {words} is worth about {high:.0f}, and it says {value:.2f}.")
        return lines

    def _wrong_choice(self, wrong: list[int], evidence: Evidence) -> Finding:
        lesson = self.lesson
        right, *others = lesson.options
        (commonest, times), *rarer = Counter(wrong).most_common()
        taken = f"In {times} of {len(ORDERS)} copies of that choice, it chose to {lesson.options[commonest]}"
        taken += "".join(f"; and in {count}, to {lesson.options[option]}" for option, count in rarer)
        lines = [
            lesson.summary,
            f"Offered: {right} (the best); or {others[0]}; or {others[1]}.",
            f"{taken}. That was after {evidence.played:,} steps.",
        ]
        return _taught(lesson.kind, lines, lesson.causes)


def _taught(kind: str, lines: list[str], causes: tuple[str, ...]) -> Finding:
    return Finding(kind, "\n".join([*lines, "The usual causes:", *(f"- {cause}" for cause in causes)]))


def _crash(puzzle: str, evidence: Evidence) -> Finding:
    steps, advice = evidence.steps, []
    if steps is None or not len(steps):
        when = "before its first step"
    elif (limits := (steps["outcome"] == CUT_OFF).nonzero()[0]).size and len(steps) - limits[0] <= RIGHT_AFTER:
        when, advice = "at its first time limit", [lessons.CRASH_AT_LIMIT]
    else:
        when = f"after {len(steps):,} steps"
    quoted = textwrap.indent(evidence.error or "", "    ")
    lines = [f"It raised an error {when}, in the puzzle {puzzle}.", quoted, *advice]
    return Finding(lessons.CRASH, "\n".join(lines))


def _too_little(evidence: Evidence, budget: int) -> str:
    if evidence.error:
        return f"it failed, and never played a puzzle.\n{textwrap.indent(evidence.error, '    ')}"
    if not evidence.played:
        return NEVER_PLAYED
    if evidence.played >= FEWEST_TO_BLAME:
        return (
            "it played too little of the puzzle, since its games all began alike. Give reset() a seed only once, "
            "and reset after every ending."
        )
    return (
        f"it played too little to judge: {evidence.played:,} steps, when it was given {budget:,}. "
        "It must train for the steps that it is given, {steps} in a command."
    )

"""The text of each finding, and of each reason why a puzzle was not judged."""

import math
import re
import textwrap

import numpy as np

from snake_agents.diagnosis import lessons
from snake_agents.diagnosis.findings import Finding
from snake_agents.diagnosis.leaning import Leaning
from snake_agents.diagnosis.runner import Evidence
from snake_env.puzzles import CUT_OFF, PUZZLES

RIGHT_AFTER = 256
"""A crash within this many steps of the first time limit is put down to it."""
USUAL_EPISODES = 1_500
"""These are usually enough for every puzzle."""
ERROR_LINES = 8
FRAME = re.compile(r'^ +File "(?P<file>.*)", line \d+.*(\n {4}.*)*', re.MULTILINE)
NOT_THE_USERS = re.compile(
    r"site-packages|dist-packages|[/\\]lib[/\\]python\d|[/\\]Lib[/\\]|puzzles[/\\]\w+\.py|^<frozen"
)
STEPS_ON = "it steps past the ends of episodes, so its choice could not be read."
UNCLEAR = "it preferred neither option clearly, or not in all the states that offer the choice. Try another seed."


def wrong_choice(lesson: lessons.Lesson, leaning: Leaning, played: int) -> Finding:
    lines = [
        lesson.summary,
        f"The right option was to {lesson.right}. The wrong one was to {lesson.wrong}.",
        f"After {played:,} steps it took the right one {leaning.share:.0%} of the time. The puzzle offers this choice "
        f"in {leaning.copies} different states, and it preferred the right option in {leaning.right} of them.",
    ]
    return _taught(lesson.kind, lines, lesson.causes, lesson.harmless)


def wrong_values(lines: list[str]) -> Finding:
    return _taught(lessons.WRONG_VALUES, [lessons.CRITIC_SUMMARY, *lines], lessons.CRITIC_CAUSES)


def no_reset(steps: np.ndarray) -> Finding:
    ignored = steps["outcome"][:-1][steps["is_past_an_end"][1:]]
    flag = "truncated" if (ignored == CUT_OFF).all() else "terminated"
    summary = f"The learner calls step() again after {flag} came back true, with no reset() in between."
    return _taught(lessons.NO_RESET, [summary], lessons.NO_RESET_CAUSES, lessons.NO_RESET_HARMLESS)


def _taught(kind: str, lines: list[str], causes: tuple[str, ...], harmless: str | None = None) -> Finding:
    lines = [*lines, "The usual causes:", *(f"- {cause}" for cause in causes)]
    if harmless:
        lines.append(f"This finding can be harmless {harmless}.")
    return Finding(kind, "\n".join(lines))


def crash(puzzle: str, evidence: Evidence) -> Finding:
    steps, advice = evidence.steps, []
    if not len(steps):
        when = "before its first step"
    elif (limits := (steps["outcome"] == CUT_OFF).nonzero()[0]).size and len(steps) - limits[0] <= RIGHT_AFTER:
        when = "at its first time limit"
        advice = [lessons.CRASH_AT_LIMIT] if "final_" in (evidence.error or "") else []
    else:
        when = f"after {len(steps):,} steps"
    lines = [f"The learner raised an error {when}, in the puzzle {puzzle}.", _quoted(evidence.error or ""), *advice]
    return Finding(lessons.CRASH, "\n".join(lines))


def _quoted(output: str) -> str:
    """The last frame of a traceback that is in the user's own file, and the error. Without one, the last lines."""
    frames = list(FRAME.finditer(output))
    after_frames = output[frames[-1].end() :] if frames else output
    lines = after_frames.strip("\n").splitlines()
    lines = lines[:ERROR_LINES] if frames else lines[-ERROR_LINES:]
    own = [frame for frame in frames if not NOT_THE_USERS.search(frame["file"])] or frames
    return textwrap.indent("\n".join([*(frame[0] for frame in own[-1:]), *lines]), "    ")


def never_played(evidence: Evidence) -> str:
    if evidence.error:
        return f"it failed before it made an environment.\n{_quoted(evidence.error)}"
    if evidence.has_begun:
        return "it made an environment, but never played a step in it."
    return (
        "it never made an environment, so it never played a puzzle. A script must call make() or make_vec() of "
        "Gymnasium or gym. A function, or a command with {env_id}, must pass them the id that it is given."
    )


def too_little(puzzle: str, evidence: Evidence, needed: int, budget: int) -> str:
    if not evidence.has_used(budget):
        return (
            f"it played too little to judge: {evidence.played:,} steps, when it was given {budget:,}. "
            "It must train for the steps that it is given."
        )
    needed_episodes = _rounded_up(needed / PUZZLES[puzzle].episode_steps)
    if puzzle == lessons.FIRST_PUZZLE:  # No other is then tried.
        needed_episodes = max(needed_episodes, USUAL_EPISODES)
    return (
        f"it played too little to judge: {evidence.played:,} steps. Let it train for about {needed_episodes:,} "
        f"episodes, or {_rounded_up(needed):,} steps. If it stops early at a target reward, turn that off."
    )


def _rounded_up(count: float) -> int:
    """To a half of its leading digit's place, as 1,366 is to 1,500."""
    unit = max(1, 10 ** int(math.log10(count)) // 2)
    return math.ceil(count / unit) * unit

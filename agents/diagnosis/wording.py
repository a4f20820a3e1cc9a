"""The text of each finding, and of each reason why a puzzle was not judged."""

import math
import re
import textwrap

import numpy as np

from snake_agents.diagnosis import faults
from snake_agents.diagnosis.findings import Finding
from snake_agents.diagnosis.preferences import Preference
from snake_agents.diagnosis.runner import Evidence
from snake_env.puzzles import CUT_OFF, PUZZLES

RIGHT_AFTER = 256
"""A crash within this many steps of the first time limit is put down to it."""
USUAL_EPISODES = 1_500
"""These are usually enough for every puzzle."""
ERROR_LINES = 8
FRAME = re.compile(r'^ +File "(?P<file>.*)", line \d+.*(\n {4}.*)*', re.MULTILINE)
NOT_THE_USERS = re.compile(
    r"site-packages|dist-packages|[/\\]lib[/\\]python\d|[/\\]Lib[/\\]|(puzzles|inside)[/\\]\w+\.py|^<frozen"
)
STEPS_ON = "it steps past the ends of episodes, so its choice could not be read."
UNCLEAR = "it preferred neither option clearly, or not in all the states that offer the choice. Try another seed."
SLOW = (
    "it has learned too little to tell a bug from slow learning. For the diagnosis, try a learning rate that is ten "
    "times as high, smaller rollouts, or less exploring."
)


def wrong_choice(puzzle: str, preference: Preference, played: int) -> Finding:
    fault = faults.FAULTS[puzzle]
    lines = [
        fault.summary,
        f"The right option was to {fault.right}. The wrong one was to {fault.wrong}.",
        f"After {played:,} steps it took the right one {preference.share:.0%} of the time. It preferred that option in "
        f"{preference.right} of the {preference.copies} different states that offer this choice.",
    ]
    return _with_causes(fault.kind, lines, fault.causes, fault.harmless)


def never_explores(puzzle: str, states: int, played: int) -> Finding:
    summary = f"The learner does not explore. In {played:,} steps of {puzzle}, it never tried the right option in "
    summary += f"{states} of the states that offer it."
    return _with_causes(faults.NO_LEARNING, [summary], faults.NO_EXPLORING_CAUSES)


def wrong_values(lines: list[str]) -> Finding:
    return _with_causes(faults.WRONG_VALUES, [faults.CRITIC_SUMMARY, *lines], faults.CRITIC_CAUSES)


def no_reset(steps: np.ndarray) -> Finding:
    ignored = steps["outcome"][:-1][steps["is_past_an_end"][1:]]
    flag = "truncated" if (ignored == CUT_OFF).all() else "terminated"
    summary = f"The learner calls step() again after {flag} came back true, with no reset() in between."
    return _with_causes(faults.NO_RESET, [summary], faults.NO_RESET_CAUSES, faults.NO_RESET_HARMLESS)


def _with_causes(kind: str, lines: list[str], causes: tuple[str, ...], harmless: str | None = None) -> Finding:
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
        advice = [faults.CRASH_AT_LIMIT] if "final_" in (evidence.error or "") else []
    else:
        when = f"after {len(steps):,} steps"
    lines = [f"The learner raised an error {when}, in the puzzle {puzzle}.", _quoted(evidence.error or ""), *advice]
    return Finding(faults.CRASH, "\n".join(lines))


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
        "Gymnasium or gym, or build a subclass of their Env. A function, or a command with {env_id}, must pass "
        "make() the id that it is given."
    )


def too_little(puzzle: str, evidence: Evidence, needed: int, budget: int) -> str:
    if not evidence.has_used(budget):
        return (
            f"it played too little to judge: {evidence.played:,} steps, when it was given {budget:,}. "
            "It must train for the steps that it is given."
        )
    needed_episodes = _rounded_up(needed / PUZZLES[puzzle].episode_steps)
    if puzzle == faults.FIRST_PUZZLE:  # No other is then tried.
        needed_episodes = max(needed_episodes, USUAL_EPISODES)
    return (
        f"it played too little to judge: {evidence.played:,} steps. Let it train for about {needed_episodes:,} "
        f"episodes, or {_rounded_up(needed):,} steps. If it stops early at a target reward, turn that off."
    )


def _rounded_up(count: float) -> int:
    """To a half of its leading digit's place, as 1,366 is to 1,500."""
    unit = max(1, 10 ** int(math.log10(count)) // 2)
    return math.ceil(count / unit) * unit

"""`diagnose`: runs the puzzles' trials, a training on each core, and keeps the findings that no other explains."""

import time
from collections.abc import Callable
from typing import Any

from snake_agents.diagnosis.findings import Diagnosis, Finding
from snake_agents.diagnosis.keeper import Keeper
from snake_agents.diagnosis.learners import learner_for
from snake_agents.diagnosis.lessons import CRASH, EXPLAINS, KINDS, LESSONS
from snake_agents.diagnosis.runner import Runner
from snake_agents.diagnosis.trial import BUDGETS, NEVER_PLAYED, PuzzleTrial
from snake_agents.support.cores import usable_cores
from snake_agents.support.progress import progress_bars
from snake_env.core import flag, whole

POLL_SECONDS = 0.1
MAX_SEED = 2**32 - 1
"""NumPy's global generator takes no more."""


def diagnose(train: Any, seed: int = 0, *, discrete: bool = False, progress: bool = True) -> Diagnosis:
    """Train a learner on a few tiny puzzles, and name the bugs that its choices point to.

    Args:
        train: A function `train(env_id, steps, seed)`, which returns an agent or None. Or an algorithm of
            Stable-Baselines3, as a class or a name such as "ppo". Or a command, as a string or a list of words,
            with {env_id}, {steps} and {seed} in it. It trains in other processes, one for each core, and in a
            copy of its folders, so it overwrites none of your files there.
        seed: The seed that the learner is given.
        discrete: True gives puzzles whose observation is `Discrete`, for a learner with a table.
        progress: Whether a terminal or a notebook shows a progress bar.

    Returns:
        A `Diagnosis`, with `passed` and `findings`.
    """
    seed, discrete = whole("seed", seed, 0, MAX_SEED), flag("discrete", discrete)
    with Keeper() as keeper, progress_bars(progress) as bar:
        learner = learner_for(train, keeper.folder)
        if not learner.can_play:
            return Diagnosis([], [NEVER_PLAYED], [])
        trials = [PuzzleTrial(puzzle, learner.is_function) for puzzle in LESSONS]
        runners = [Runner(learner, discrete, seed, keeper) for _ in range(min(usable_cores(), len(trials)))]
        try:
            _run(trials, runners, bar("puzzles", len(trials)))
        finally:
            for runner in runners:
                runner.stop()
    reasons = [trial.not_judged for trial in _unexplained(trials) if trial.not_judged]
    return Diagnosis(_findings(trials), reasons[:1], _notes(trials, discrete))


def _run(trials: list[PuzzleTrial], runners: list[Runner], tick: Callable[..., None]) -> None:
    """The most basic puzzles go first, since a finding there makes the others needless."""
    running: dict[PuzzleTrial, Runner] = {}
    while wanted := _wanted(trials):
        for trial in [trial for trial in running if trial not in wanted]:
            running.pop(trial).stop()
        waiting = [trial for trial in wanted if trial not in running]
        idle = [runner for runner in runners if runner not in running.values()]
        for trial, runner in zip(waiting, idle, strict=False):
            runner.start(trial.puzzle, trial.next_budget)
            running[trial] = runner
        note = ", ".join(f"{each.puzzle}: {each.played():,} of {each.steps:,} steps" for each in running.values())
        tick(len(trials) - len(wanted), note=note)
        time.sleep(POLL_SECONDS)
        for trial in [trial for trial, runner in running.items() if not runner.is_running()]:
            trial.take(running.pop(trial).evidence())


def _wanted(trials: list[PuzzleTrial]) -> list[PuzzleTrial]:
    """A puzzle whose finding would be explained is still tried once, in case the learner crashes there."""
    unexplained = _unexplained(trials)
    return [
        trial for trial in trials if trial.next_budget and (trial in unexplained or trial.next_budget == BUDGETS[0])
    ]


def _explained_kinds(trials: list[PuzzleTrial]) -> set[str]:
    kinds = [trial.finding.kind for trial in trials if trial.finding]
    return {other for kind in kinds for other in EXPLAINS.get(kind, ())}


def _unexplained(trials: list[PuzzleTrial]) -> list[PuzzleTrial]:
    """Of two puzzles of one kind, the first that has a finding stands for both."""
    explained, kept = _explained_kinds(trials), []
    for trial in trials:
        if trial.lesson.kind not in explained:
            kept.append(trial)
        if trial.finding:
            explained.add(trial.finding.kind)
    return kept


def _findings(trials: list[PuzzleTrial]) -> list[Finding]:
    first_of_each_kind: dict[str, Finding] = {}
    for trial in trials:
        if trial.finding and trial.finding.kind not in _explained_kinds(trials):
            first_of_each_kind.setdefault(trial.finding.kind, trial.finding)
    # A crash in the very first puzzle is the most basic of all.
    order = (CRASH, *KINDS) if trials[0].finding and trials[0].finding.kind == CRASH else KINDS
    return sorted(first_of_each_kind.values(), key=lambda finding: order.index(finding.kind))


def _notes(trials: list[PuzzleTrial], discrete: bool) -> list[str]:
    evidence = [trial.evidence for trial in trials if trial.evidence]
    notes = [trial.doubt for trial in _unexplained(trials) if trial.doubt]
    if note := next((each.agent_note for each in evidence if each.agent_note), None):
        notes.append(note)
    elif any(each.options and not each.is_from_agent for each in evidence):
        notes.append(
            "No agent came back, so the verdict is from the last tenth of its play, in which it must be mostly greedy."
        )
    if not discrete and all(trial.finding and trial.finding.kind == CRASH for trial in trials):
        notes.append("If it keeps a table, it needs Discrete observations: give --discrete, or discrete=True.")
    return notes

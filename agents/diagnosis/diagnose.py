"""`diagnose`: runs the puzzles, a training on each core, and says each verdict as it comes."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snake_agents.diagnosis import faults
from snake_agents.diagnosis.cleanup import scratch_folder
from snake_agents.diagnosis.findings import Diagnosis
from snake_agents.diagnosis.learners import Learner, learner_for
from snake_agents.diagnosis.puzzle_queue import Entry, PuzzleQueue
from snake_agents.diagnosis.runner import MAX_SEED, SILENCE_SECONDS, Runner, write_startup_files
from snake_agents.diagnosis.verdict import Schedule
from snake_agents.support.cores import usable_cores
from snake_agents.support.progress import progress_bars
from snake_env.core import flag, whole
from snake_env.puzzles import Form

POLL_SECONDS = 0.1
FUNCTION_BUDGETS, CONTINUOUS_BUDGETS = (8_192, 32_768, 65_536), (4_096, 32_768, 65_536)
"""A function's agent can be asked only once it returns, so it gets a short training first."""
COMMAND_BUDGET, NO_BUDGET = 131_072, 0
TRYING_STEPS = 256
OTHER_FORMS = {
    Form(discrete=True): "It does not crash with Discrete observations: give --discrete, or discrete=True.",
    Form(continuous=True): "It does not crash with continuous actions: give --continuous, or continuous=True.",
}


def diagnose(
    train: Any, seed: int = 0, *, discrete: bool = False, continuous: bool = False, progress: bool = True
) -> Diagnosis:
    """Train a learner on a few tiny puzzles, and name the bugs that its choices point to.

    The learner trains in other processes. Whatever it saves goes to a copy, so it changes none of your files.
    On Ctrl-C, the verdicts so far are printed.

    Args:
        train: The path of a script or a notebook, or any command, as a string or a list of words. A puzzle then
            stands in for whatever environment it makes, unless the command has {env_id} in it. That, {steps} and {seed}
            are filled in. Or a function `train(env_id, steps, seed)`, which returns an agent or None, or its name, as
            in "mine:train". Or an algorithm of Stable-Baselines3, as a class or a name such as "ppo".
        seed: The seed that the learner is given. It also chooses the observations of a puzzle that stands in.
        discrete: True gives the id of a puzzle whose observation is `Discrete`, for a learner with a table.
        continuous: True gives the id of a puzzle whose actions are a `Box`. SAC, TD3 and DDPG get one anyway.
        progress: Whether each puzzle's verdict is said on stderr as it comes, with a progress bar in a terminal.

    Returns:
        A `Diagnosis`, with `passed` and `findings`.
    """
    seed, asked = whole("seed", seed, 0, MAX_SEED), Form(flag("discrete", discrete), flag("continuous", continuous))
    with scratch_folder() as scratch:
        learner, form = learner_for(train, asked, scratch)
        queue = PuzzleQueue(_schedule(learner, form))
        startup_folder = write_startup_files(scratch)
        # The first two puzzles run side by side even on one core, since the second waits for the third.
        count = min(max(usable_cores(), 2), len(queue.all))
        runners = [Runner(learner, form, seed, scratch, startup_folder) for _ in range(count)]
        try:
            with progress_bars(progress) as bar:
                _run(queue, runners, bar("puzzles", len(queue.all)), _say if progress else lambda news: None)
            result = queue.diagnosis()
            if queue.crashed_at_once and not learner.is_stood_in_for and form == Form():
                result = replace(result, notes=[*result.notes, *_forms_that_help(runners[0])])
        except KeyboardInterrupt:
            print(queue.diagnosis(), flush=True)
            raise
        finally:
            for runner in runners:
                runner.stop()
    return result


def _schedule(learner: Learner, form: Form) -> Schedule:
    if learner.is_function:
        return Schedule(CONTINUOUS_BUDGETS if form.continuous else FUNCTION_BUDGETS, gives_agent=True)
    return Schedule((COMMAND_BUDGET if learner.takes_steps else NO_BUDGET,), gives_agent=False)


def _run(queue: PuzzleQueue, runners: list[Runner], tick: Callable[..., None], say: Callable[[str], None]) -> None:
    running: dict[Entry, Runner] = {}
    said: set[str] = set()
    while wanted := queue.wanted():
        for entry in [entry for entry in running if entry not in wanted or entry.evidence is None]:
            running.pop(entry).stop()
        waiting = [entry for entry in wanted if entry.needs_training and entry not in running]
        idle = [runner for runner in runners if runner not in running.values()]
        for entry, runner in zip(waiting, idle, strict=False):
            runner.start(entry.puzzle, entry.budget, entry.retries)
            running[entry] = runner
        time.sleep(POLL_SECONDS)

        news, under_way = [], []
        for entry, runner in list(running.items()):
            entry.evidence = runner.evidence()
            under_way.append(f"{entry.puzzle}: {entry.evidence.played:,} steps")
            if entry.evidence.has_ended:
                del running[entry]
            elif runner.silent_seconds > SILENCE_SECONDS:
                news.append(f"{entry.puzzle}: the learner has made no step for a minute. Ctrl-C stops it.")
        queue.look()
        for line in [line for line in [*news, *queue.verdicts()] if line not in said]:
            said.add(line)
            say(line)
        tick(len(queue.all) - len(queue.wanted()), note=", ".join(under_way))


def _say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def _forms_that_help(runner: Runner) -> list[str]:
    """A learner that crashed at once may expect other spaces, so each is tried before it is suggested."""
    for form, advice in OTHER_FORMS.items():
        runner.stop()
        runner.form = form
        runner.start(faults.FIRST_PUZZLE, FUNCTION_BUDGETS[0])
        while not (evidence := runner.evidence()).has_ended and evidence.played < TRYING_STEPS:
            time.sleep(POLL_SECONDS)
        if evidence.played >= TRYING_STEPS:
            return [advice]
    return []

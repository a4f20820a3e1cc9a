"""`diagnose`: runs the puzzles' trials, a training on each core, and says each verdict as it comes."""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from snake_agents.diagnosis import lessons
from snake_agents.diagnosis.findings import Diagnosis
from snake_agents.diagnosis.keeper import Keeper
from snake_agents.diagnosis.learners import Function, Learner, learner_for
from snake_agents.diagnosis.runner import MAX_SEED, SILENCE_SECONDS, Runner, write_startup_files
from snake_agents.diagnosis.trial import PuzzleTrial, Schedule
from snake_agents.diagnosis.trials import Trials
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

    The learner trains in other processes, and in a copy of its folders, so it overwrites none of your files there.
    On Ctrl-C, the verdicts so far are printed.

    Args:
        train: The path of a script, or any command, as a string or a list of words. A puzzle then stands in for
            whatever environment it makes, unless the command has {env_id} in it. That, {steps} and {seed} are
            filled in. Or a function `train(env_id, steps, seed)`, which returns an agent or None. Or an algorithm of
            Stable-Baselines3, as a class or a name such as "ppo".
        seed: The seed that the learner is given. It also chooses the observations of a puzzle that stands in.
        discrete: True gives the id of a puzzle whose observation is `Discrete`, for a learner with a table.
        continuous: True gives the id of a puzzle whose actions are a `Box`. SAC, TD3 and DDPG get one anyway.
        progress: Whether each puzzle's verdict is said on stderr as it comes, with a progress bar in a terminal.

    Returns:
        A `Diagnosis`, with `passed` and `findings`.
    """
    seed, asked = whole("seed", seed, 0, MAX_SEED), Form(flag("discrete", discrete), flag("continuous", continuous))
    with Keeper() as keeper:
        learner, form = learner_for(train, asked, keeper.folder)
        trials = Trials(_schedule(learner, form))
        startup_folder = write_startup_files(keeper.folder)
        # The first two puzzles run side by side even on one core, since the second waits for the third.
        count = min(max(usable_cores(), 2), len(trials.all))
        runners = [Runner(learner, form, seed, keeper, startup_folder) for _ in range(count)]
        try:
            with progress_bars(progress) as bar:
                _run(trials, runners, bar("puzzles", len(trials.all)), _say if progress else lambda news: None)
            result = trials.diagnosis()
            if trials.crashed_at_once and not learner.is_stood_in_for and form == Form():
                result = replace(result, notes=[*result.notes, *_forms_that_help(runners[0])])
        except KeyboardInterrupt:
            print(trials.diagnosis(), flush=True)
            raise
        finally:
            for runner in runners:
                runner.stop()
    return result


def _schedule(learner: Learner, form: Form) -> Schedule:
    if isinstance(learner, Function):
        return Schedule(CONTINUOUS_BUDGETS if form.continuous else FUNCTION_BUDGETS, gives_agent=True)
    return Schedule((COMMAND_BUDGET if learner.takes_steps else NO_BUDGET,), gives_agent=False)


def _run(trials: Trials, runners: list[Runner], tick: Callable[..., None], say: Callable[[str], None]) -> None:
    running: dict[PuzzleTrial, Runner] = {}
    said: set[str] = set()
    while wanted := trials.wanted():
        for trial in [trial for trial in running if trial not in wanted or trial.evidence is None]:
            running.pop(trial).stop()
        waiting = [trial for trial in wanted if trial.needs_training and trial not in running]
        idle = [runner for runner in runners if runner not in running.values()]
        for trial, runner in zip(waiting, idle, strict=False):
            runner.start(trial.puzzle, trial.budget, trial.retries)
            running[trial] = runner
        time.sleep(POLL_SECONDS)

        news, under_way = [], []
        for trial, runner in list(running.items()):
            trial.evidence = runner.evidence()
            under_way.append(f"{trial.puzzle}: {trial.evidence.played:,} steps")
            if trial.evidence.has_ended:
                del running[trial]
            elif runner.silent_seconds > SILENCE_SECONDS:
                news.append(f"{trial.puzzle}: the learner has made no step for a minute. Ctrl-C stops it.")
        trials.look()
        for line in [line for line in [*news, *trials.verdicts()] if line not in said]:
            said.add(line)
            say(line)
        tick(len(trials.all) - len(trials.wanted()), note=", ".join(under_way))


def _say(news: str) -> None:
    print(news, file=sys.stderr, flush=True)


def _forms_that_help(runner: Runner) -> list[str]:
    """A learner that crashed at once may expect other spaces, so each is tried before it is suggested."""
    for form, advice in OTHER_FORMS.items():
        runner.stop()
        runner.form = form
        runner.start(lessons.FIRST_PUZZLE, FUNCTION_BUDGETS[0])
        while not (evidence := runner.evidence()).has_ended and evidence.played < TRYING_STEPS:
            time.sleep(POLL_SECONDS)
        if evidence.played >= TRYING_STEPS:
            return [advice]
    return []

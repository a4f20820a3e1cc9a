"""The suite's results as people read them: each task is a comparison with the reference results."""

from snake_agents.games.catalogue import spec_for
from snake_agents.report.side_by_side import INTERVALS_NOTE, standings_table
from snake_agents.report.tables import Summary
from snake_agents.scoring.over_runs import standing_over
from snake_agents.scoring.standings import Standing, merit, ranked
from snake_agents.suite.results import SuiteResults
from snake_agents.suite.tasks import SUITES

RANKS = "Ranks go by score, and then by food. Where intervals overlap, the order could be luck."
LOOK_FOR_BUGS = "To look for bugs in your own algorithm, pass the same train function to snake_agents.diagnose."


def summary_of(results: SuiteResults) -> Summary:
    by_task = standings(results)
    tables = [standings_table(on_task, task, own=results.name) for task, on_task in by_task.items()]
    notes = [f"{INTERVALS_NOTE} {RANKS}", LOOK_FOR_BUGS]
    own = {task: each for task, on_task in by_task.items() for each in on_task if each.name == results.name}
    if own:
        weakest = min(own, key=lambda task: (-own[task].rank, merit(own[task], "score")))
        seed = next(run["seed"] for run in results.runs if run["task"] == weakest)
        command = f"snake-env evaluate cards/{weakest}-seed-{seed}.json --html report.html"
        why = f"To see how it plays {weakest}, where its rank is lowest"
        notes.append(f"{why}, run this in the suite's folder: {command}")
    return Summary(f"Suite {results.suite}: {results.name}", tables, notes, _warnings(results))


def standings(results: SuiteResults) -> dict[str, list[Standing]]:
    """For each task, these results among the references, the best first."""
    entrants = {results.name: results} | {f"{each.name} (reference)": each for each in results.references()}
    found = {}
    for task in SUITES[results.suite]:
        spec, on_task = spec_for(task.env_id, task.scored_with), []
        for name, entrant in entrants.items():
            if runs := [run for run in entrant.runs if run["task"] == task.name]:
                on_task.append(standing_over(name, spec, runs))
        found[task.name] = ranked(on_task)
    return found


def _warnings(results: SuiteResults) -> list[str]:
    """Each one once, after the tasks that have it."""
    tasks_by_warning: dict[str, dict[str, None]] = {}
    for run in results.runs:
        for warning in run["warnings"]:
            tasks_by_warning.setdefault(warning, {})[run["task"]] = None
    return [f"{', '.join(tasks)}: {warning}" for warning, tasks in tasks_by_warning.items()]

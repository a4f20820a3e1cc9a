"""The results of the suite, and their JSON form."""

from dataclasses import asdict, field
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator
from pydantic.dataclasses import dataclass

from snake_agents.scoring.standings import Standing, ranked
from snake_agents.suite.standings import SeedResult, Verdict, over_seeds, verdict_on
from snake_agents.suite.tasks import VERSION, Task, tasks_of
from snake_agents.support.formats import STRICT, explained, known_fields
from snake_agents.support.records import Record, Tabular
from snake_env.core import PathLike, blaming, brief, check_format, needs, read_json, write_json

FORMAT = 1
FILE = "suite.json"
TABLE = "snake_agents.suite.table"


def references_folder(suite: int) -> Path:
    return Path(__file__).with_name("references") / f"suite-{suite}"


@dataclass(frozen=True, kw_only=True, repr=False, config=STRICT)
class SuiteResults(Tabular):
    """What `run_suite` found. `print(results)` shows it as a table, beside the reference results.

    Attributes:
        name: What was trained.
        suite: The version of the tasks.
        quick: Whether these are the quick tasks, which have pass marks.
        runs: A dict for each task and seed; docs/formats.md lists its keys.
        versions: The libraries that made the first of them.
        settings: A hash of the code and the values of `train`, unless it was given a name.
    """

    name: str
    suite: int = VERSION
    quick: bool
    runs: list[SeedResult] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    settings: str | None = field(default=None, compare=False)

    @model_validator(mode="after")
    def _check_runs(self) -> Self:
        tasks, seen = [task.name for task in tasks_of(self.suite, self.quick)], set()
        for run in self.runs:
            if run["task"] not in tasks:
                raise ValueError(f"a task must be one of {', '.join(tasks)}, not {brief(run['task'])}")
            if (run["task"], run["seed"]) in seen:
                raise ValueError(f"seed {run['seed']} of {run['task']} is given twice")
            seen.add((run["task"], run["seed"]))
        return self

    @property
    def passed(self) -> bool | None:
        """Whether every quick task reached its mark. The full suite has no marks, and gives None."""
        return all(each.passed for each in verdicts(self)) if self.quick else None

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`, one for each task and seed.

        They have the keys of a run, and name, suite, quick, env_id, budget, oracle and oracle_version.
        """
        tasks = {task.name: task for task in tasks_of(self.suite, self.quick)}
        records = []
        for run in self.runs:
            task = tasks[run["task"]]
            record = {"name": self.name, "suite": self.suite, "quick": self.quick, **run}
            record |= {"env_id": task.env_id, "budget": task.steps}
            record |= {"oracle": task.oracle.name, "oracle_version": task.oracle.version}
            record["warnings"] = " ".join(run["warnings"])
            records.append(record)
        return records

    def references(self) -> list["SuiteResults"]:
        """The published results of Stable-Baselines3's algorithms on the same tasks. The quick check has none."""
        if self.quick:
            return []
        return [SuiteResults.load(path) for path in sorted(references_folder(self.suite).glob("*.json"))]

    def to_markdown(self) -> str:
        """The table that `print` shows, as Markdown."""
        return import_module(TABLE).as_markdown(self)

    def write_html(self, path: PathLike) -> None:
        """Write the results as one page that needs no network."""
        needs("snake_agents.suite.page", "report").write_page(path, self)

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON values, with their format version."""
        fields = {key: value for key, value in asdict(self).items() if value is not None}
        return {"format": FORMAT, **fields}

    def save(self, path: PathLike) -> None:
        """Write the results as JSON."""
        write_json(path, self.to_dict())

    @classmethod
    def load(cls, path: PathLike) -> "SuiteResults":
        """Read all the runs in a folder of `run_suite`, or in a file that `save` wrote."""
        file = Path(path) / FILE if Path(path).is_dir() else path
        with blaming(file):
            found = read_json(file)
            if not isinstance(found, dict) or "suite" not in found:
                raise ValueError("these are not results of the suite")
            check_format(found.get("format"), FORMAT)
            with explained("the file"):
                return cls(**known_fields(cls, found))

    def __str__(self) -> str:
        return import_module(TABLE).as_text(self)

    def __repr__(self) -> str:
        return f"<SuiteResults of {self.name}: {len(self.runs)} runs>"

    def _repr_html_(self) -> str:
        return import_module(TABLE).as_text(self, html=True)


def verdicts(results: SuiteResults) -> list[Verdict]:
    tasks = tasks_of(results.suite, results.quick)
    return [verdict_on(task, task.mark, _runs_of(results, task)) for task in tasks if task.mark]


def standings(results: SuiteResults) -> list[tuple[Task, list[Standing]]]:
    """For each task, these results among the references, the best first."""
    entrants, found = [results, *results.references()], []
    for task in tasks_of(results.suite, results.quick):
        on_task = []
        for entrant in entrants:
            if runs := _runs_of(entrant, task):
                is_reference = entrant is not results
                name = f"{entrant.name} (reference)" if is_reference else entrant.name
                on_task.append(Standing(name, len(runs), over_seeds(task, runs), is_reference=is_reference))
        found.append((task, ranked(on_task)))
    return found


def _runs_of(results: SuiteResults, task: Task) -> list[SeedResult]:
    return [run for run in results.runs if run["task"] == task.name]

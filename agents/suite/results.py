"""The results of the suite, and their JSON form."""

from dataclasses import asdict, field
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from pydantic import model_validator
from pydantic.dataclasses import dataclass
from typing_extensions import TypedDict

from snake_agents.games.figures import Figures
from snake_agents.report.tables import Summary
from snake_agents.suite.tasks import GAMES_SEED, SUITES, VERSION
from snake_agents.support.formats import STRICT, explained, known_fields
from snake_agents.support.records import Record, Tabular, write_text
from snake_env.core import PathLike, blaming, brief, check_format, needs, read_json, write_json

FORMAT = 3
FILE = "suite.json"


class SeedResult(Figures, TypedDict):
    task: str
    seed: int
    games: int | None
    masks: bool | None
    steps: int
    seconds: float
    warnings: list[str]


def references_folder(suite: int | str) -> Path:
    return Path(__file__).with_name("references") / f"suite-{suite}"


@dataclass(frozen=True, kw_only=True, repr=False, config=STRICT)
class SuiteResults(Tabular):
    """What `run_suite` found. `print(results)` shows it as tables, beside the reference results.

    Attributes:
        name: What was trained.
        suite: The version of the tasks.
        runs: A dict for each task and seed; docs/formats.md lists its keys.
        versions: The libraries that made the first of them.
        settings: The hash of `train` that some stored results have. It is kept, and never compared.
    """

    name: str
    suite: int | str
    runs: list[SeedResult]
    versions: dict[str, str]
    settings: str | None = field(default=None, compare=False)

    @model_validator(mode="after")
    def _check_runs(self) -> Self:
        if self.suite not in SUITES:
            raise ValueError(f"there is no suite {brief(self.suite)} in this release, whose newest is suite {VERSION}")
        tasks, seen = [task.name for task in SUITES[self.suite]], set()
        for run in self.runs:
            if run["task"] not in tasks:
                raise ValueError(f"a task must be one of {', '.join(tasks)}, not {brief(run['task'])}")
            if (run["task"], run["seed"]) in seen:
                raise ValueError(f"seed {run['seed']} of {run['task']} is given twice")
            seen.add((run["task"], run["seed"]))
        return self

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`, one for each task and seed.

        They have the keys of a run, and name, suite, env_id, budget, oracle and oracle_version.
        """
        tasks = {task.name: task for task in SUITES[self.suite]}
        records = []
        for run in self.runs:
            task = tasks[run["task"]]
            record = {"name": self.name, "suite": self.suite, **run}
            record |= {"env_id": task.env_id, "budget": task.steps}
            record |= {"oracle": task.oracle.name, "oracle_version": task.oracle.version}
            record["warnings"] = " ".join(run["warnings"])
            records.append(record)
        return records

    def references(self) -> list["SuiteResults"]:
        """The published results of Stable-Baselines3's algorithms on the same tasks."""
        return [SuiteResults.load(path) for path in sorted(references_folder(self.suite).glob("*.json"))]

    def to_markdown(self) -> str:
        """The tables that `print` shows, as Markdown."""
        return self._summary().as_markdown()

    def write_html(self, path: PathLike) -> None:
        """Write the results as one page that needs no network."""
        template = needs("snake_agents.report.page", "report").TEMPLATES.get_template("suite/page.html")
        summary, tasks = self._summary(), SUITES[self.suite]
        write_text(path, template.render(results=self, summary=summary, tasks=tasks, games_seed=GAMES_SEED))

    def to_dict(self) -> dict[str, Any]:
        """The results as plain JSON values, with their format version."""
        return {"format": FORMAT, **asdict(self)}

    def save(self, path: PathLike) -> None:
        """Write the results as JSON."""
        write_json(path, self.to_dict(), own_name=FILE)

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
                return cls(**known_fields(cls, _converted(found)))

    def __str__(self) -> str:
        return self._summary().as_text()

    def __repr__(self) -> str:
        return f"<SuiteResults of {self.name}: {len(self.runs)} runs>"

    def _repr_html_(self) -> str:
        return self._summary().as_html()

    def _summary(self) -> Summary:
        return import_module("snake_agents.suite.summary").summary_of(self)


def _converted(found: dict[str, Any]) -> dict[str, Any]:
    """Format 1 told a shorter set of tasks from the full one by "quick"."""
    if found["format"] > 1:
        return found
    suite = f"{found['suite']}-quick" if found.get("quick") else found["suite"]
    return {**found, "suite": suite}

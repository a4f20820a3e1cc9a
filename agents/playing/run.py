"""A run folder: run.json, which names the tensor files beside it. Nothing in it is pickled.

A checkpoint writes its tensors under new names, and then replaces run.json. So whenever it is
interrupted, run.json still names a whole set.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import Field, TypeAdapter, with_config
from typing_extensions import TypedDict

from snake_agents.games.catalogue import spec_class, spec_for
from snake_agents.games.recipe import FIELDS, LEAN_FIELDS, Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.support.figures import CurvePoint
from snake_agents.support.formats import STRICT, explained
from snake_agents.support.versions import versions
from snake_env.core import PathLike, blaming, check_format, read_json, replacing, write_json

FORMAT = 1
MAX_TENSOR_BYTES = 2**30
OUR_FILES = re.compile(r"(weights|optimizer)-\d+\.safetensors|\.(run\.json|\w+-\d+\.safetensors)\.\w+\.partial")


class TeacherName(TypedDict):
    name: str
    version: int


class FormerTeacher(TypedDict):
    name: str | None
    version: int
    until_steps: int


class Checksums(TypedDict):
    weights: str
    optimizer: NotRequired[str]


@with_config(STRICT)
class RunFile(TypedDict):
    """What is read from run.json."""

    env_id: str
    env_kwargs: dict[str, Any]
    recipe: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]
    started_from: NotRequired[Any]
    teacher: NotRequired[TeacherName | None]
    former_teachers: NotRequired[list[FormerTeacher]]
    steps: Annotated[int, Field(ge=0, le=10**13)]
    sha256: Checksums
    learning_curve: list[CurvePoint]


@dataclass
class Run:
    spec: GameSpec
    recipe: Recipe
    seed: int
    started_from: Any = None
    steps: int = 0
    curve: list[Any] = field(default_factory=list)
    tensors: dict[str, bytes] = field(default_factory=dict)
    """The safetensors of "weights", and of "optimizer" until the run is finished."""
    teacher: TeacherName | None = None
    """The oracle that the run has imitated, if any."""
    teacher_is_known: bool = True
    """False if the run imitated under a release that did not record whom. Its run.json stays without the key."""
    former_teachers: list[FormerTeacher] = field(default_factory=list)
    """Earlier versions of `teacher`, which the run imitated before it was resumed."""

    @property
    def finished(self) -> bool:
        return self.steps >= self.recipe.steps

    @property
    def awaits_score(self) -> bool:
        """Whether the last checkpoint has yet to get its point on the curve."""
        last_scored = self.curve[-1]["steps"] if self.curve else 0
        return self.recipe.check_games > 0 and last_scored < self.steps

    def games(self) -> list[GameSpec]:
        """The run's own game, and then those of its `mix`, which take its view, actions and rewards."""
        own, games = self.spec, [self.spec]
        for entry in self.recipe.mix:
            kwargs = {key: value for key, value in entry.items() if key != "game"}
            if spec_class(entry["game"]).name not in Training.of(own).kin:
                raise ValueError(f"{own.name} cannot be mixed with {entry['game']}")
            game = spec_for(entry["game"], {**own.own_interface, **kwargs})
            if (game.sample.shape, game.sample.actions) != (own.sample.shape, own.sample.actions):
                raise ValueError(
                    f"{game.describe()} in the mix has other observations or actions than {own.describe()}"
                )
            games.append(game)
        return games

    @property
    def trained_on(self) -> str:
        return "; ".join(dict.fromkeys(game.describe() for game in self.games()))

    def learned_from(self, teacher: TeacherName | None) -> None:
        """Note who taught since the last checkpoint."""
        if self.teacher is not None and self.teacher != teacher:
            self.former_teachers.append({**self.teacher, "until_steps": self.steps})
        elif not self.teacher_is_known and teacher is not None and teacher["version"] > 1:
            # Whoever taught before teachers were recorded was at version 1, so it was not this one.
            self.former_teachers.append({"name": None, "version": 1, "until_steps": self.steps})
            self.teacher_is_known = True
        self.teacher = teacher

    def plan(self) -> dict[str, Any]:
        """What was asked for, apart from how far it has got."""
        return {
            "env_id": self.spec.env_id,
            "env_kwargs": self.spec.kwargs,
            "recipe": self.recipe.to_dict(),
            "seed": self.seed,
            "started_from": self.started_from,
        }

    def save(self, folder: Path) -> None:
        names = {_file_name(kind, self.steps): data for kind, data in self.tensors.items()}
        for name, data in names.items():
            with replacing(folder / name) as file:
                file.write(data)
        about = {
            **({"teacher": self.teacher} if self.teacher_is_known else {}),
            **({"former_teachers": self.former_teachers} if self.former_teachers else {}),
            "steps": self.steps,
            "versions": versions(),
            "sha256": {kind: hashlib.sha256(data).hexdigest() for kind, data in self.tensors.items()},
            "learning_curve": self.curve,
        }
        write_json(folder / "run.json", {"format": FORMAT, **self.plan(), **about})
        for path in folder.iterdir():
            if OUR_FILES.fullmatch(path.name) and path.name not in names:
                path.unlink()

    @classmethod
    def load(cls, folder: PathLike) -> "Run":
        path = Path(folder) / "run.json"
        if not path.is_file():
            raise ValueError(f"{folder} is not a run folder: it has no run.json")
        with blaming(path):
            found = _checked(read_json(path))
            spec, recipe = spec_for(found["env_id"], found["env_kwargs"]), Recipe().changed(found["recipe"])
        run = cls(spec, recipe, found["seed"], found.get("started_from"), found["steps"], found["learning_curve"])
        has_imitated = run.steps > 0 and recipe.steps_of_imitation > 0
        run.teacher, run.teacher_is_known = found.get("teacher"), "teacher" in found or not has_imitated
        run.former_teachers = found.get("former_teachers", [])
        for kind, digest in found["sha256"].items():
            if kind in Checksums.__annotations__:
                run.tensors[kind] = _read_checked(path.with_name(_file_name(kind, run.steps)), str(digest))
        return run


def _checked(stored: Any) -> RunFile:
    if isinstance(stored, dict):
        check_format(stored.get("format"), FORMAT)
    with explained("a run"):
        found = TypeAdapter(RunFile).validate_python(stored)
    if missing := set(FIELDS) - set(LEAN_FIELDS) - found["recipe"].keys():
        raise ValueError(f'"recipe" needs "{min(missing)}"')
    if not isinstance(found["env_kwargs"].get("board", {}), dict):  # Text would be taken for a file to read.
        raise ValueError('"board" must be an object')
    return found


def _file_name(kind: str, steps: int) -> str:
    return f"{kind}-{steps}.safetensors"


def _read_checked(path: Path, digest: str) -> bytes:
    with blaming(path):
        if not path.is_file():
            raise ValueError("the file is missing")
        if path.stat().st_size > MAX_TENSOR_BYTES:
            raise ValueError("the file is larger than the limit of 1 GB")
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != digest:
            raise ValueError("the file is damaged: its checksum is not the one in run.json")
        return data

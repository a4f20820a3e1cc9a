"""A run folder: run.json, which names the tensor files beside it. Nothing in it is pickled.

A checkpoint writes its tensors under new names, and then replaces run.json. So whenever it is
interrupted, run.json still names a whole set.
"""

import hashlib
import re
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, NotRequired

from pydantic import Field, TypeAdapter, with_config
from typing_extensions import TypedDict

from snake_agents.games.catalogue import spec_class, spec_for
from snake_agents.games.figures import CurvePoint
from snake_agents.games.recipe import FIELDS, Recipe
from snake_agents.games.spec import GameSpec
from snake_agents.games.training import Training
from snake_agents.support.formats import STRICT, explained, known_fields, present_id
from snake_agents.support.versions import versions
from snake_env.core import PathLike, blaming, check_format, json_bytes, read_json, replacing

FORMAT = 1
MAX_TENSOR_BYTES = 2**30
CAREFUL_VALUES = ("careful_steps", "careful_rate", "caution", "careful_prior")
"""Those of a last stage that stored runs may have had, and that can no longer be trained."""
ADDED_VALUES: dict[str, Any] = {
    "hunger_cost": 0.0,
    "muon_factor": 10.0,
    "bfloat16": True,
    "mix": [],
    "loss_growth": 1.0,
    "rewind": 0.0,
    "sample_share": 1.0,
    "keeps_best": False,
}
"""Those that older recipes lack, as their runs had them."""
OUR_FILES = re.compile(r"(weights|optimizer|best)-\d+\.safetensors|\.(run\.json|\w+-\d+\.safetensors)\.\w+\.partial")
UNKNOWN_TEACHER = "unknown"


class TeacherName(TypedDict):
    name: str
    version: int


class Checksums(TypedDict):
    weights: str
    optimizer: NotRequired[str]
    best: NotRequired[str]


@with_config(STRICT)
class RunFile(TypedDict):
    """What is read from run.json."""

    env_id: str
    env_kwargs: dict[str, Any]
    recipe: dict[str, Any]
    seed: Annotated[int, Field(ge=0)]
    started_from: Any
    teacher: TeacherName | None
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
    """The safetensors of "weights", and until the run is finished those of "optimizer" and any "best" weights."""
    teacher: TeacherName | None = None
    """The oracle that the run began to imitate, if any."""
    stored: dict[str, Any] = field(default_factory=dict)
    """Its run.json, if it has been loaded. Saving keeps those of its keys that nothing here reads."""

    @property
    def finished(self) -> bool:
        return self.steps >= self.recipe.steps

    @property
    def awaits_score(self) -> bool:
        """Whether the last checkpoint has yet to get its point on the curve."""
        last_scored = self.curve[-1]["steps"] if self.curve else 0
        return self.recipe.check_games > 0 and last_scored < self.steps

    def games(self) -> list[GameSpec]:
        """The run's own game, and then those of its `mix`, which take its view, actions, rewards and some rules."""
        own, games = self.spec, [self.spec]
        shared = {key: own.kwargs[key] for key in Training.of(own).rules_for_mix if key in own.kwargs}
        for entry in self.recipe.mix:
            kwargs = {key: value for key, value in entry.items() if key != "game"}
            if spec_class(entry["game"]).name not in Training.of(own).kin:
                raise ValueError(f"{own.name} cannot be mixed with {entry['game']}")
            game = spec_for(entry["game"], {**own.own_interface, **shared, **kwargs})
            if (game.sample.shape, game.sample.actions) != (own.sample.shape, own.sample.actions):
                raise ValueError(
                    f"{game.describe()} in the mix has other observations or actions than {own.describe()}"
                )
            games.append(game)
        return games

    @property
    def trained_on(self) -> str:
        return "; ".join(dict.fromkeys(game.describe() for game in self.games()))

    @property
    def careful_stage(self) -> dict[str, Any]:
        """The values of that stage, if the stored recipe has one."""
        recipe = self.stored.get("recipe", {})
        return {key: recipe.get(key) for key in CAREFUL_VALUES} if recipe.get("careful_steps") else {}

    def plan(self) -> dict[str, Any]:
        """What was asked for, apart from how far it has got."""
        return {
            "env_id": self.spec.env_id,
            "env_kwargs": self.spec.kwargs,
            "recipe": self.recipe.to_dict() | self.careful_stage,
            "seed": self.seed,
            "started_from": self.started_from,
        }

    def settings(self) -> dict[str, Any]:
        """Its plan as one list of names, in which two runs are compared."""
        plan = self.plan()
        env_kwargs, recipe = plan.pop("env_kwargs"), plan.pop("recipe")
        return plan | env_kwargs | recipe

    def save(self, folder: Path) -> None:
        names = {_file_name(kind, self.steps): data for kind, data in self.tensors.items()}
        for name, data in names.items():
            with replacing(folder / name) as file:
                file.write(data)
        about = {
            "format": FORMAT,
            **self.plan(),
            "teacher": self.teacher,
            "steps": self.steps,
            "versions": versions(),
            "sha256": {kind: hashlib.sha256(data).hexdigest() for kind, data in self.tensors.items()},
            "learning_curve": self.curve,
        }
        about["recipe"] = self.stored.get("recipe", {}) | about["recipe"]
        # It names the files beside it, so a linked copy of it in another folder must stay as it is.
        with replacing(folder / "run.json", keep_links=False) as file:
            file.write(json_bytes(self.stored | about))
        for path in folder.iterdir():
            if OUR_FILES.fullmatch(path.name) and path.name not in names:
                path.unlink()

    @classmethod
    def load(cls, folder: PathLike) -> "Run":
        run = cls.without_tensors(folder)
        for kind, digest in run.stored["sha256"].items():
            if kind in Checksums.__annotations__:
                run.tensors[kind] = _read_checked(Path(folder) / _file_name(kind, run.steps), digest)
        return run

    @classmethod
    def without_tensors(cls, folder: PathLike) -> "Run":
        """This can be read even while the run trains."""
        path = Path(folder) / "run.json"
        if not path.is_file():
            raise ValueError(f"{folder} is not a run folder: it has no run.json")
        with blaming(path):
            stored = read_json(path)
            found = _checked(_converted(stored) if isinstance(stored, dict) else stored)
            spec = spec_for(found["env_id"], found["env_kwargs"])
            recipe = Recipe().changed(known_fields(Recipe, found["recipe"]))
        run = cls(spec, recipe, found["seed"], found["started_from"], found["steps"], found["learning_curve"])
        run.teacher, run.stored = found["teacher"], stored
        return run


def _converted(stored: dict[str, Any]) -> dict[str, Any]:
    """The run.json of any release, with today's ids and fields. What is malformed is left for `_checked`."""
    check_format(stored.get("format"), FORMAT)
    found: dict[str, Any] = {"started_from": None, "teacher": None, **deepcopy(stored)}
    with suppress(KeyError, TypeError, AttributeError):
        recipe = found["recipe"] = deepcopy(ADDED_VALUES) | found["recipe"]
        found["env_id"] = present_id(found["env_id"])
        for point in found["learning_curve"]:
            point.setdefault("oracle_version", 1)
        if (
            "teacher" not in stored
            and found["steps"]
            and (recipe["imitation_steps"] or recipe["algorithm"] == "imitate")
        ):
            found["teacher"] = {"name": UNKNOWN_TEACHER, "version": 1}
        for entry in recipe["mix"]:
            if entry["game"].endswith("Snake-v0"):  # As it was typed, with or without the namespace.
                entry["game"] = "snake"
            if entry["game"].endswith("SnakeTutorial-v0"):
                entry |= {"width": 32, "height": 24, "start": "centre", **entry, "game": "snake"}
    return found


def _checked(converted: Any) -> RunFile:
    with explained("a run"):
        found = TypeAdapter(RunFile).validate_python(converted)
    if missing := set(FIELDS) - found["recipe"].keys():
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

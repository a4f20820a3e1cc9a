"""A run folder: run.json, which names the tensor files beside it. Nothing in it is pickled.

A checkpoint writes its tensors under new names, and then replaces run.json. So whenever it is
interrupted, run.json still names a whole set.
"""

import hashlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from snake_agents._catalogue import make_games
from snake_agents._recipe import FIELDS, Recipe
from snake_agents._shapes import CURVE, Maybe, check_shape
from snake_agents._versions import versions
from snake_env._core.checks import whole
from snake_env._core.files import PathLike, blaming, check_format, read_json, replacing, write_json
from snake_env._core.games import Games

FORMAT = 1
MAX_TENSOR_BYTES = 2**30
OUR_FILES = re.compile(r"(weights|optimizer)-\d+\.safetensors|\.(run\.json|\w+-\d+\.safetensors)\.\w+\.partial")
_SHAPE = {
    "env_id": str,
    "env_kwargs": dict,
    "recipe": dict,
    "seed": int,
    "steps": int,
    "learning_curve": CURVE,
    "sha256": {str: str},
}
_TEACHER = Maybe({"name": str, "version": int})


@dataclass
class Run:
    games: Games
    recipe: Recipe
    seed: int
    started_from: Any = None
    steps: int = 0
    curve: list[dict[str, Any]] = field(default_factory=list)
    tensors: dict[str, bytes] = field(default_factory=dict)
    """The safetensors of "weights", and of "optimizer" until the run is finished."""
    teacher: dict[str, Any] | None = None
    """The name and version of the oracle that the run has imitated, if any."""
    teacher_is_known: bool = True
    """False if the run imitated under a release that did not record whom. Its run.json stays without the key."""

    @property
    def finished(self) -> bool:
        return self.steps >= self.recipe.steps

    def plan(self) -> dict[str, Any]:
        """What was asked for, apart from how far it has got."""
        return {
            "env_id": self.games.env_id,
            "env_kwargs": self.games.kwargs,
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
            found = read_json(path)
            check_shape("a run", found, dict)
            check_format(found.get("format"), FORMAT)
            check_shape("a run", found, _SHAPE)
            check_shape('"sha256"', found["sha256"], {"weights": str})
            if missing := set(FIELDS) - found["recipe"].keys():
                raise ValueError(f'"recipe" needs "{min(missing)}"')
            if not isinstance(found["env_kwargs"].get("board", {}), dict):
                raise ValueError('"board" must be an object')
            games, recipe = make_games(found["env_id"], found["env_kwargs"]), Recipe().changed(found["recipe"])
            run = cls(games, recipe, whole("seed", found["seed"], 0), found.get("started_from"))
            run.steps, run.curve = whole("steps", found["steps"], 0, 10**13), found["learning_curve"]
            run.teacher = found.get("teacher")
            check_shape('"teacher"', run.teacher, _TEACHER)
            has_imitated = run.steps > 0 and recipe.steps_of_imitation > 0
            run.teacher_is_known = "teacher" in found or not has_imitated
        for kind in found["sha256"].keys() & {"weights", "optimizer"}:
            run.tensors[kind] = _read_checked(path.with_name(_file_name(kind, run.steps)), found["sha256"][kind])
        return run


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

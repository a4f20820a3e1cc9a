"""The scorecard and its JSON form."""

import json
from collections.abc import Iterable
from dataclasses import MISSING, asdict, dataclass, field, fields
from typing import Any

from snake_agents._catalogue import NAMES
from snake_agents._scoring.table import as_text
from snake_agents._shapes import CURVE, FIGURES, NUMBER, Maybe, check_shape
from snake_env._core.checks import needs, one_of
from snake_env._core.files import PathLike, blaming, check_format, read_json, replacing, write_json

FORMAT = 1
_BLUNDERS = [{"move": Maybe(int), "kind": str, "position": dict, "played": str, "best": str, "cost": Maybe(NUMBER)}]
_SHAPE = {
    **FIGURES,
    "agent": str,
    "env_kwargs": dict,
    "episodes": Maybe(int),
    "seed": Maybe(int),
    "mean_food": Maybe(NUMBER),
    "endings": {str: NUMBER},
    "intervals": {str: Maybe([NUMBER])},
    "oracle": {"name": str, "version": int, "exact": bool, "mean_moves": Maybe(NUMBER)},
    "baselines": {str: FIGURES},
    "step_limits": {"max_episode_steps": Maybe(int), "patience": int},
    "regret": Maybe({"optimal_share": Maybe(NUMBER), "mean_regret": Maybe(NUMBER), "blunders": _BLUNDERS}),
    "turning_points": _BLUNDERS,
    "moves_per_food": {str: [NUMBER]},
    "learning_curve": CURVE,
    "replays": [{"label": str, "game": int, "stream": str, "actions": str, "blunders": _BLUNDERS}],
    "warnings": [str],
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Scorecard:
    """What `evaluate` found. Each field is the JSON key of the same name; docs/formats.md lists them."""

    agent: str
    env_id: str
    env_kwargs: dict[str, Any]
    episodes: int | None
    seed: int | None
    win_rate: float
    mean_moves: float | None
    score: float | None
    mean_food: float | None = None
    intervals: dict[str, list[float] | None]
    endings: dict[str, float]
    oracle: dict[str, Any]
    baselines: dict[str, dict[str, Any]]
    warnings: list[str]
    versions: dict[str, str]
    wrappers: list[str]
    step_limits: dict[str, int | None]
    masks: bool
    deterministic: bool
    regret: dict[str, Any] | None = None
    turning_points: list[dict[str, Any]] = field(default_factory=list)
    moves_per_food: dict[str, list[float]] = field(default_factory=dict)
    learning_curve: list[dict[str, Any]] = field(default_factory=list)
    replays: list[dict[str, Any]] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, found: dict[str, Any]) -> "Scorecard":
        check_shape("a scorecard", found, dict)
        check_format(found.get("format", FORMAT), FORMAT)
        for each in fields(cls):
            if each.name not in found and each.default is MISSING and each.default_factory is MISSING:
                raise ValueError(f'a scorecard needs "{each.name}"')
        # Through JSON, so that a card shares nothing with its source, and equals itself once saved.
        card = cls(
            **json.loads(json.dumps({each.name: found[each.name] for each in fields(cls) if each.name in found}))
        )
        one_of("env_id", card.env_id, NAMES)
        check_shape("the scorecard", vars(card), _SHAPE)
        return card

    @classmethod
    def load(cls, path: PathLike) -> "Scorecard":
        with blaming(path):
            return cls.from_dict(read_json(path))

    def save(self, path: PathLike) -> None:
        write_json(path, self.to_dict())

    def write_html(self, path: PathLike, beside: Iterable["Scorecard"] = ()) -> None:
        """Write the report as one file that needs no network, with any other cards beside this one."""
        page = needs("snake_agents._report.page", "report").page(self, list(beside))
        with replacing(path) as file:
            file.write(page.encode(errors="replace"))

    def __str__(self) -> str:
        return as_text(self)

    def __repr__(self) -> str:
        return f"<Scorecard of {self.agent} on {self.env_id}: score {self.score}, win rate {self.win_rate}>"

    def _repr_html_(self) -> str:
        return as_text(self, html=True)

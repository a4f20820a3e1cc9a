"""Everything that decides a training run but its game and its seed."""

from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from snake_env._core.checks import brief, items, one_of, real, whole

ALGORITHMS = ("ppo", "maskable-ppo", "dqn", "imitate")
NETWORKS = ("mlp", "table", "graph")
MAX_UNITS = 4096


@dataclass(frozen=True)
class Recipe:
    """docs/training.md explains each value."""

    algorithm: str = "maskable-ppo"
    steps: int = 2_000_000
    imitation_steps: int = 0
    careful_steps: int = 0
    network: str = "mlp"
    layers: tuple[int, ...] = (128, 128)
    street_prior: float = 0.0
    games: int = 256
    rollout: int = 64
    batch: int = 1024
    epochs: int = 1
    learning_rate: float = 1.5e-3
    imitation_rate: float = 2e-3
    imitation_epochs: int = 2
    careful_rate: float = 1e-4
    caution: float = 10.0
    careful_prior: float = 60.0
    gamma: float = 0.99
    gae_lambda: float = 0.9
    entropy: float = 0.005
    clip: float = 0.2
    value_weight: float = 2.0
    max_grad_norm: float = 0.5
    replay: int = 200_000
    exploration: float = 0.05
    target_interval: int = 4096
    checkpoints: int = 20
    check_games: int = 100
    threads: int = 1

    def __post_init__(self) -> None:
        one_of("algorithm", self.algorithm, ALGORITHMS)
        one_of("network", self.network, NETWORKS)
        layers = items("layers", self.layers)
        whole("the number of layers", len(layers), 2 if self.network == "graph" else 0, 8)
        checked: dict[str, Any] = {"layers": tuple(whole("a layer's size", size, 1, MAX_UNITS) for size in layers)}
        for name, (low, high) in _RANGES.items():
            check = whole if isinstance(low, int) else real
            checked[name] = check(name, getattr(self, name), low, high)  # type: ignore[arg-type]
        for name, value in checked.items():
            object.__setattr__(self, name, value)
        if self.imitation_steps and self.algorithm != "maskable-ppo":
            raise ValueError(f"imitation_steps go before maskable-ppo, not {self.algorithm}; set them to 0")
        whole("imitation_steps + careful_steps", self.imitation_steps + self.careful_steps, 0, self.steps)
        whole("games × rollout", self.games * self.rollout, 2, 2**22)

    @property
    def steps_of_imitation(self) -> int:
        return self.steps if self.algorithm == "imitate" else self.imitation_steps

    @property
    def minibatch(self) -> int:
        """`batch`, or the next size up that leaves no minibatch of one: MaskablePPO would divide by its spread."""
        size = self.batch
        while self.algorithm == "maskable-ppo" and self.games * self.rollout % size == 1:
            size += 1
        return size

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        check_names(changes)
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "layers": list(self.layers)}


def check_names(changes: dict[str, Any]) -> None:
    for name in changes:
        if name not in FIELDS:
            raise ValueError(f"a recipe has no value {brief(name)}; it has {', '.join(FIELDS)}")


FIELDS = [field.name for field in fields(Recipe)]
_RANGES: dict[str, tuple[float, float]] = {
    "steps": (1, 10**12),
    "imitation_steps": (0, 10**12),
    "careful_steps": (0, 10**12),
    "careful_rate": (0.0, 1.0),
    "caution": (0.0, 1000.0),
    "careful_prior": (0.0, 1000.0),
    "games": (1, 2**16),
    "rollout": (1, 2**16),
    "batch": (2, 2**20),
    "epochs": (1, 1000),
    "imitation_epochs": (1, 1000),
    "replay": (1, 10**8),
    "target_interval": (1, 10**9),
    "checkpoints": (1, 10_000),
    "check_games": (1, 100_000),
    "threads": (1, 256),
    **dict.fromkeys(("learning_rate", "imitation_rate", "gamma", "gae_lambda", "clip", "exploration"), (0.0, 1.0)),
    **dict.fromkeys(("street_prior", "entropy", "value_weight", "max_grad_norm"), (0.0, 1000.0)),
}

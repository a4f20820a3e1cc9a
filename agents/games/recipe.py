"""Everything that decides a training run but its game and its seed."""

from dataclasses import asdict, fields, replace
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator
from pydantic.dataclasses import dataclass

from snake_agents.support.formats import explained
from snake_env.core import brief, flag, items, one_of, real, whole

LEAN = "lean-ppo"
ALGORITHMS = ("ppo", "maskable-ppo", "dqn", "imitate", LEAN)
NETWORKS = ("mlp", "table", "graph")
MAX_STEPS, MAX_LAYERS, MAX_UNITS, MAX_ROLLOUT = 10**12, 8, 4096, 2**22
MAX_MIX, MAX_GRAPH = 64, 256
FEWEST_SAMPLED_STEPS = 20_000_000
"""With fewer, sampling leaves too few gradient steps, and a snake may never learn to eat."""


def _checked(check: Any, *limits: Any) -> BeforeValidator:
    """The engine's own checks, so that a recipe takes the same numbers and gives the same errors."""
    return BeforeValidator(lambda value, field: check(field.field_name, value, *limits))


def _sizes(name: str, layers: Any) -> tuple[int, ...]:
    return tuple(whole("a layer's size", size, 1, MAX_UNITS) for size in items(name, layers))


def _games(name: str, mix: Any) -> tuple[dict[str, Any], ...]:
    games = tuple(items(name, mix))
    whole(f"the number of games in {name}", len(games), 0, MAX_MIX)
    for game in games:
        if not isinstance(game, dict) or not isinstance(game.get("game"), str):
            raise ValueError(f'{name} lists games such as {{"game": "snake", "width": 8}}, not {brief(game)}')
    return games


Share = Annotated[float, _checked(real, 0, 1)]
Weight = Annotated[float, _checked(real, 0, 1000)]
Steps = Annotated[int, _checked(whole, 0, MAX_STEPS)]
Epochs = Annotated[int, _checked(whole, 1, 1000)]


@dataclass(frozen=True)
class Recipe:
    """The docstring of `train` explains each value."""

    algorithm: Annotated[str, _checked(one_of, ALGORITHMS)] = "maskable-ppo"
    steps: Annotated[int, _checked(whole, 1, MAX_STEPS)] = 2_000_000
    imitation_steps: Steps = 0
    network: Annotated[str, _checked(one_of, NETWORKS)] = "mlp"
    layers: Annotated[tuple[int, ...], _checked(_sizes)] = (128, 128)
    street_prior: Weight = 0.0
    """It cannot be set. The network of a stored run that has one needs a further input to its heads."""
    games: Annotated[int, _checked(whole, 1, 2**16)] = 256
    rollout: Annotated[int, _checked(whole, 1, 2**16)] = 64
    batch: Annotated[int, _checked(whole, 2, 2**20)] = 1024
    epochs: Epochs = 1
    learning_rate: Share = 1.5e-3
    imitation_rate: Share = 2e-3
    imitation_epochs: Epochs = 2
    gamma: Share = 0.99
    gae_lambda: Share = 0.9
    entropy: Weight = 0.005
    clip: Share = 0.2
    value_weight: Weight = 2.0
    max_grad_norm: Weight = 0.5
    replay: Annotated[int, _checked(whole, 1, 10**8)] = 200_000
    exploration: Share = 0.05
    target_interval: Annotated[int, _checked(whole, 1, 10**9)] = 4096
    checkpoints: Annotated[int, _checked(whole, 1, 10_000)] = 20
    check_games: Annotated[int, _checked(whole, 0, 100_000)] = 100
    threads: Annotated[int, _checked(whole, 1, 256)] = 1
    muon_factor: Weight = 10.0
    bfloat16: Annotated[bool, _checked(flag)] = True
    mix: Annotated[tuple[dict[str, Any], ...], _checked(_games)] = ()
    loss_growth: Weight = 1.0
    hunger_cost: Weight = 0.0
    rewind: Share = 0.0
    sample_share: Share = 1.0
    keeps_best: Annotated[bool, _checked(flag)] = False

    def __post_init__(self) -> None:
        whole("the number of layers", len(self.layers), 2 if self.network == "graph" else 0, MAX_LAYERS)
        if self.imitation_steps and self.algorithm != "maskable-ppo":
            raise ValueError(f"imitation_steps go before maskable-ppo, not {self.algorithm}; use it, or set them to 0")
        if self.network == "graph" and max(self.layers) > MAX_GRAPH:
            raise ValueError(f"the graph network's width and rounds are {MAX_GRAPH} at most, not {self.layers}")
        if self.mix and self.algorithm != LEAN:
            raise ValueError(f"only {LEAN} trains on a mix of games, not {self.algorithm}; set mix=[]")
        if not self.sample_share:
            raise ValueError("sample_share must be above 0, or there is nothing to learn from")
        whole("imitation_steps", self.imitation_steps, 0, self.steps)
        whole("games × rollout", self.games * self.rollout, 2, MAX_ROLLOUT)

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

    def share_left(self, done: int) -> float:
        """How much of the present stage is still to come. Imitation is one stage, and learning from rewards another."""
        switch = self.steps_of_imitation
        first, last = (0, switch) if done < switch else (switch, self.steps)
        return 1 - (done - first) / (last - first)

    def for_steps(self, steps: int) -> dict[str, Any]:
        """The values that follow from another length. The stages keep their shares, and a short run samples more."""
        return {
            "steps": steps,
            "imitation_steps": self.imitation_steps * steps // self.steps,
            "sample_share": min(1.0, max(self.sample_share, FEWEST_SAMPLED_STEPS / steps)),
        }

    def changed(self, changes: dict[str, Any]) -> "Recipe":
        with explained("a recipe"):
            return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "layers": list(self.layers), "mix": list(self.mix)}


FIELDS = [field.name for field in fields(Recipe)]
DQN = {"algorithm": "dqn", "games": 64, "rollout": 4, "epochs": 2, "batch": 256, "max_grad_norm": 10.0}
"""What turns a recipe for PPO into one for DQN."""


class Tuning(NamedTuple):
    env_kwargs: dict[str, Any]
    recipe: Recipe


def check_names(changes: dict[str, Any]) -> None:
    """Refuse what a user may not set."""
    known = [name for name in FIELDS if name != "street_prior"]
    for name in changes:
        if name not in known:
            raise ValueError(f"a recipe has no value {brief(name)}; it has {', '.join(known)}")

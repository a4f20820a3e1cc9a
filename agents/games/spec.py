"""What a game supplies, so that it can be scored, trained, reported on and played by hand.

Nothing outside a game's own folder asks which game it has. It asks the game's `GameSpec`, or one of its parts.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import gymnasium as gym

from snake_agents.games.oracle import Expert, Oracle, ResultsOf
from snake_agents.games.player import Player, RandomPlayer
from snake_env.core import Batch, brief


class GameSpec(ABC):
    """One game with its arguments. A new game needs `name`, `batch_class` and the three abstract methods."""

    name: ClassVar[str]
    """What the command line calls it."""
    batch_class: ClassVar[type[Batch]]
    baselines: ClassVar[dict[str, type[Player]]] = {"random": RandomPlayer}
    parts: ClassVar[tuple[type, ...]] = ()
    """Its own subclasses of any kind of `Part`, such as `Words` or `Training`."""
    interface: ClassVar[tuple[str, ...]] = ()
    """The arguments that change what an agent sees, how it names its moves or what it is paid, but not the game."""
    plain_interface: ClassVar[dict[str, Any]] = {}
    """Those of them that baselines and people play with, where the defaults do not suit."""

    def __init__(self, kwargs: dict[str, Any]) -> None:
        known = self.batch_class.arguments()
        for key in kwargs:
            if key not in known:
                raise ValueError(f"{self.name} has no argument {key!r}; it has {', '.join(known)}")
        self.sample: Any = self.batch_class(1, **kwargs)
        """A batch of one game that is never played, to ask about spaces and sizes."""
        self.env_id: str = self.sample.env_id
        self.kwargs: dict[str, Any] = self.sample.kwargs

    @abstractmethod
    def oracle(self, games: int, results_of: ResultsOf) -> Oracle:
        """The moves that each game should take. `results_of(name)` is a baseline's play of those very games."""

    @abstractmethod
    def expert(self) -> Expert:
        """The best baseline for this game's own actions. It teaches, gives hints and, if exact, judges moves."""

    @abstractmethod
    def position(self, batch: Any) -> dict[str, Any]:
        """The position of the first game in `batch`, as JSON."""

    def describe(self) -> str:
        """A title for people. Nothing may depend on its words."""
        return self.name

    def identity(self) -> dict[str, Any]:
        """Equal for two specs that give the same games, in any version and however they were asked for."""
        return {"env_id": self.env_id.rpartition("-v")[0], **self.rules}

    @property
    def rules(self) -> dict[str, Any]:
        """The arguments that decide the game itself."""
        return {key: value for key, value in self.kwargs.items() if key not in self.interface}

    @property
    def own_interface(self) -> dict[str, Any]:
        return {key: value for key, value in self.kwargs.items() if key in self.interface}

    @cached_property
    def plain(self) -> Self:
        """The game as the baselines play it: with the plain interface, and the usual patience."""
        return type(self)({**self.rules, **self.plain_interface, "patience": None})

    def played_by(self, baseline: str) -> Self:
        """The game in which this baseline plays its row."""
        return self.plain

    def batch(self, count: int) -> Any:
        return self.batch_class(count, **self.kwargs)

    def make(self, count: int | None = None, **more: Any) -> Any:
        """An environment, or a vector of `count`."""
        if count is None:
            return gym.make(self.env_id, **self.kwargs, **more)
        return gym.make_vec(self.env_id, count, **self.kwargs, **more)

    def has_exact_oracle(self) -> bool:
        return self.expert().exact

    def check_scorable(self) -> None:  # noqa: B027
        """Raise ValueError if the game is too large for its expert."""

    def why_no_oracle(self) -> str | None:
        """Half a sentence, for a game in which no player is sure to win. It is scored by food, beside the expert."""
        return None

    def rows(self) -> list[str]:
        """The baselines on a scorecard, the best last."""
        return list(self.baselines)

    def player(self, name: str, seeds: Sequence[int]) -> Player:
        """A baseline, for a batch with a game for each seed."""
        if name not in self.baselines:
            raise ValueError(f"{self.name} has no baseline {name!r}; it has {', '.join(self.baselines)}")
        return self.baselines[name](self.sample, seeds)


def short_hash(text: str) -> str:
    """A few digits that tell two boards apart in a title."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def unusual_interface(spec: GameSpec) -> dict[str, Any]:
    """Where a game differs from its `plain_interface`."""
    return {key: spec.kwargs[key] for key, plain in spec.plain_interface.items() if spec.kwargs[key] != plain}


def check_same_protocol(protocols: list[tuple[str, dict[str, Any]]]) -> None:
    for name, protocol in protocols[1:]:
        first_name, first = protocols[0]
        for key in {**protocol, **first}:  # Some arguments are stored only where they are used.
            if protocol.get(key) != first.get(key):
                raise ValueError(
                    f"the cards of {first_name} and {name} are not comparable: "
                    f"{key} is {brief(first.get(key))} in one and {brief(protocol.get(key))} in the other"
                )

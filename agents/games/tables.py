"""The part of a game that scores and draws policy tables and Q tables."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from snake_agents.games.figures import Findings
from snake_agents.games.part import Part

NO_TABLES = "a table can play only ladders and ladders-dice, where the square is the whole position"


class Picture(NamedTuple):
    title: str
    finding: str
    """A sentence on what it shows, which is its alt text too."""
    image: Any
    """A Pillow image."""


TableScorer = Callable[[Any, int | None], tuple[Findings, list[str]]]
"""From a policy table or a Q table, and any step limit, to the findings and the warnings of its scorecard."""


class Tables(Part):
    """Policy tables and Q tables as agents."""

    def scorer(self, discount: float) -> TableScorer:
        """Solves the game once for any number of tables, whose errors are against Q* at this discount."""
        raise ValueError(NO_TABLES)

    def policy(self, table: Any) -> np.ndarray:
        """The table's action for each observation."""
        raise ValueError(NO_TABLES)

    def draw(self, picture: str, table: Any, discount: float) -> Any:
        """What `snake_agents.draw` returns."""
        raise ValueError(f"{self.spec.name} has no pictures of tables: {NO_TABLES}")

    def for_report(self, policy: list[int], values: list[float | None] | None, discount: float) -> list[Picture]:
        """From what the scorer put in a card's `table`."""
        return []

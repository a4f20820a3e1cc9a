"""The part of a game that draws it for the report and for play by hand."""

from typing import Any

import numpy as np

from snake_agents.games.controls import Controls
from snake_agents.games.part import Fields, Part
from snake_agents.games.words import Words


class Pictures(Part):
    """The replays of a report, and the keys of play by hand."""

    controls: type[Controls] = Controls

    def script(self) -> str | None:
        """JavaScript that defines `drawGame`, or None for a report without replays."""
        return None

    def opening(self, batch: Any) -> Fields:
        """What `drawGame` needs of a game's start, beyond its first record. `batch` stands there."""
        return {}

    def replay(self, batch: Any, records: np.ndarray, blunders: list[Fields], actions: np.ndarray) -> Fields:
        """What `drawGame` needs of a game. `batch` stands before its last action, and `records` follow each."""
        raise NotImplementedError

    def mark_key(self, expert: str) -> str:
        return f"✗ is where the agent's {Words.of(self.spec).move} leads, and ✓ where the {expert}'s does."

    def position(self, batch: Any, blunder: Fields) -> Fields:
        """As `replay`, with the blunder's position as the last frame. `batch` holds the start of its game."""
        raise NotImplementedError

    def still(self, batch: Any, blunder: Fields) -> np.ndarray:
        """The picture of `batch`, which is in the blunder's position."""
        return batch.picture(0)

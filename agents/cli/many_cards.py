"""What `evaluate --json` prints for several agents."""

from collections.abc import Iterable
from typing import Any

FORMAT = 1


def many_cards(groups: Any, cards: Iterable[Any]) -> dict[str, Any]:
    return {"format": FORMAT, "groups": groups, "cards": [card.to_dict() for card in cards]}

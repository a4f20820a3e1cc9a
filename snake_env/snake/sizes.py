"""What every Snake environment tells of its board, singly or in a batch."""

from functools import cached_property
from typing import Any


class HasBoard:
    """These are not read-only, so that a subclass may set attributes of the same names."""

    _batch: Any

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        return self._batch.width

    @cached_property
    def height(self) -> int:
        """The number of rows."""
        return self._batch.height

    @cached_property
    def wrap(self) -> bool:
        """Whether opposite edges join."""
        return self._batch.wrap

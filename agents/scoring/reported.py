"""The one place where scoring reaches up into `report/`, since a card and a comparison can show themselves."""

from importlib import import_module
from typing import Any

from snake_agents.support.records import Tabular


def views() -> Any:
    return import_module("snake_agents.report.views")


class Reported(Tabular):
    def __str__(self) -> str:
        return views().text_of(self)

    def _repr_html_(self) -> str:
        return views().html_of(self)

"""The part of a game that says how much work its baselines are."""

from contextlib import AbstractContextManager, nullcontext

from snake_agents.games.part import Part


class Workload(Part):
    """For a game whose baselines are slow to play. scoring/baselines.py has the unit and the limits."""

    is_cached = False

    def point_work(self, baseline: str) -> float:
        """The work of earning one point. With 0 a baseline plays every game of a card to its end."""
        return 0.0

    def has_reference_mean(self, baseline: str) -> bool:
        """Whether this baseline is slow, wins every game, and has no luck but that of what is drawn during play."""
        return False

    def getting_ready(self) -> AbstractContextManager[None]:
        """Is open while a scorecard is made, so that what its baselines need can be prepared meanwhile."""
        return nullcontext()

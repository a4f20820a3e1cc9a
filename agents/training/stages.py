"""A run has up to three stages: imitation, rewards, and a careful one in which death costs more."""

from enum import Enum, auto
from typing import NamedTuple

from snake_agents.games.recipe import Recipe


class Kind(Enum):
    IMITATION = auto()
    REWARDS = auto()
    CAREFUL = auto()


class Stage(NamedTuple):
    kind: Kind
    first_step: int
    last_step: int
    first_rate: float

    def share_left(self, done: int) -> float:
        return 1 - (done - self.first_step) / (self.last_step - self.first_step)


def stage_at(recipe: Recipe, done: int) -> Stage:
    imitation_ends, careful_begins = recipe.steps_of_imitation, recipe.steps - recipe.careful_steps
    if done < imitation_ends:
        return Stage(Kind.IMITATION, 0, imitation_ends, recipe.imitation_rate)
    if done < careful_begins:
        return Stage(Kind.REWARDS, imitation_ends, careful_begins, recipe.learning_rate)
    return Stage(Kind.CAREFUL, careful_begins, recipe.steps, recipe.careful_rate)

"""Puzzles: environments of a few states, each of which pays a learner with one kind of bug to choose wrongly.

A copy of this folder runs in the user's own Python, which may be 3.8 and have only NumPy and a Gymnasium or a gym.
So its files import each other relatively, and nothing else of this project.

These names are what `snake_agents` may use. They are no promise to other programs.
"""

from .ids import IDS, Form, env_id_of
from .log import NO_CHOICE, Assignment, Folder, read_steps, tries_both_options
from .rules import CHOICE, CUT_OFF, GOES_ON, PUZZLES
from .spaces import as_array

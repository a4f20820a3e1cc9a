"""A folder of runs or of cards is one group, if they are the seeds of one learner."""

import re
import shlex
from itertools import combinations
from pathlib import Path

from snake_agents.policies.loading import holds_models
from snake_agents.runs.run import Run
from snake_agents.scoring.card import Scorecard
from snake_env.core import brief


def is_card(name: str) -> bool:
    path = Path(name)
    return path.suffix == ".json" and path.name != "run.json" and path.is_file()


def members_of(name: str) -> list[str]:
    """The runs in a folder, which may differ only in their seed, or else its cards. Other names stand alone."""
    folder = Path(name)
    if not name or (folder / "run.json").exists():
        return [name]
    members = sorted(str(path.parent) for path in folder.glob("*/run.json"))
    if members and (fault := _why_runs_are_no_group(folder, members)):
        each = f"snake-env evaluate {shlex.quote(str(folder))}/*/"
        raise ValueError(f"{name} is not one group of seeds: {fault}. To score each on its own, name them: {each}")
    if members or holds_models(folder):  # Any JSON beside a model is not a card.
        return members or [name]
    members = sorted(filter(is_card, map(str, folder.glob("*"))))
    if fault := _why_cards_are_no_group(members):
        each = f"snake-env evaluate {shlex.quote(str(folder))}/*.json"
        raise ValueError(f"{name} is not one group of seeds: {fault}. To compare the cards, name them: {each}")
    return members or [name]


def _why_cards_are_no_group(members: list[str]) -> str | None:
    """The runs of one learner play in the same way, and their names differ at most in their numbers."""
    cards = {member: Scorecard.load(member) for member in members}
    for (first, one), (second, other) in combinations(cards.items(), 2):
        if one == other:
            return f"{first} and {second} are the same card, and a copy is not another run"
        if re.sub(r"\d+", "", one.agent) != re.sub(r"\d+", "", other.agent):
            return f"{first} is the card of {one.agent}, and {second} that of {other.agent}"
        if one.is_of_a_log and other.is_of_a_log:  # Their arguments are only what they happened to show.
            continue
        for key in "env_kwargs", "wrappers", "network", "trained_on":
            if getattr(one, key) != getattr(other, key):
                return f"{first} and {second} differ in their {key}"
    return None


def _why_runs_are_no_group(folder: Path, members: list[str]) -> str | None:
    for path in sorted(folder.glob("*/*/run.json")):
        if str(inner := path.parent.parent) not in members:
            return f"{inner} is a folder of runs itself"
    first = Run.load(members[0]).settings()
    member_by_seed: dict[int, str] = {}
    for member in members:
        run = Run.load(member)
        settings = {**run.settings(), "seed": first["seed"]}
        for key in first | settings:
            if (one := first.get(key)) != (other := settings.get(key)):
                return f"{members[0]} has {key} {brief(one)}, and {member} has {brief(other)}"
        if not run.finished:
            progress = f"{run.steps:,} of its {run.recipe.steps:,} steps"
            return f"{member} is unfinished, at {progress}; its train command with --resume finishes it"
        if run.seed in member_by_seed:
            return f"{member_by_seed[run.seed]} and {member} both have the seed {run.seed}"
        member_by_seed[run.seed] = member
    return None

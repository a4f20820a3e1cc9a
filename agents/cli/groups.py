"""A folder of runs, which `evaluate` scores as one group."""

import shlex
from pathlib import Path


def members_of(name: str) -> list[str]:
    """The runs in a folder, which must be finished and differ only in their seed. Any other name stands for itself."""
    folder = Path(name)
    if not name or (folder / "run.json").exists():
        return [name]
    members = sorted(str(path.parent) for path in folder.glob("*/run.json"))
    if members and (fault := _why_no_group(folder, members)):
        each = f"snake-env evaluate {shlex.quote(str(folder))}/*/"
        raise ValueError(f"{name} is not one group of seeds: {fault}. To score each on its own, name them: {each}")
    return members or [name]


def _why_no_group(folder: Path, members: list[str]) -> str | None:
    from snake_agents.playing.run import Run
    from snake_env.core import brief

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

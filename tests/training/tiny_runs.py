"""What the tests of training share."""

import json

import pytest

from snake_agents import train
from snake_agents.runs.run import Run

SMALL = {"width": 4, "height": 4}
TINY = {"steps": 2048, "games": 16, "rollout": 16, "batch": 64, "checkpoints": 4, "check_games": 4}


def about(folder):
    return json.loads((folder / "run.json").read_text())


def edit(change):
    def apply(folder):
        found = about(folder)
        change(found)
        (folder / "run.json").write_text(json.dumps(found))

    return apply


def train_halfway(game, folder, monkeypatch, **changes):
    save = Run.save

    def stop_halfway(run, folder):
        save(run, folder)
        if run.steps == 1024:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Run, "save", stop_halfway)
        train(game, folder, **TINY, **changes)

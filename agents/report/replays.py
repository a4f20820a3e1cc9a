"""Turns a card's recorded games into the data that the page's player draws. The rules run here, not there."""

from typing import Any

import numpy as np

from snake_agents.oracles.replay import frames
from snake_agents.scoring.card import Replay
from snake_agents.spec import GameSpec
from snake_env.core import ENDINGS, Recording


def replay_data(spec: GameSpec, kept: Replay) -> dict[str, Any]:
    recording = Recording(int(kept["stream"], 16) % 2**64, np.frombuffer(bytes.fromhex(kept["actions"]), np.uint8))
    records, blunders = [], [dict(each) for each in kept["blunders"]]
    for batch in frames(spec, recording):
        records.append(batch.records[0].copy())
    drawn = spec.replay_data(batch, records, blunders)
    marked = zip(blunders, drawn.pop("marks"), strict=True)
    return {
        "label": kept["label"],
        "game": kept["game"],
        "ending": ENDINGS[records[-1].ending] or "cut off",
        "blunders": [{"move": each["move"], "text": spec.verdict(each), **marks} for each, marks in marked],
        **drawn,
    }

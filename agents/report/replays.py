"""Turns a card's games and positions into the data that the page draws. The rules run here, not there."""

from typing import Any

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import GAVE_UP
from snake_agents.games.figures import Blunder, Replay
from snake_agents.games.history import before_move, begun, ending_of, hides_last_move, records_of
from snake_agents.games.pictures import Pictures
from snake_agents.games.spec import GameSpec
from snake_agents.games.words import Words
from snake_agents.scoring.card import Scorecard, recording_of
from snake_agents.scoring.stored import stream_from

MOST_MOVES = 500_000
"""A longer game would make the page too large to open: a move takes about 20 bytes."""


def fits(kept: Replay) -> bool:
    return len(kept["actions"]) // 2 <= MOST_MOVES


def replay_data(spec: GameSpec, card: Scorecard, kept: Replay) -> dict[str, Any]:
    recording = recording_of(kept)
    blunders = _each_once(kept["blunders"])
    batch = before_move(spec, recording, max(1, len(recording.actions)))
    drawn = Pictures.of(spec).replay(batch, records_of(spec, recording), blunders, recording.actions)
    drawn |= Pictures.of(spec).opening(begun(spec, [recording]))
    marked = zip(blunders, drawn.pop("marks"), strict=True)
    words = Words.of(spec)
    ending = ending_of(spec, recording)
    return {
        "label": kept["label"],
        "game": kept["game"],
        "hidesLastMove": hides_last_move(recording),
        "ending": words.outcomes.get(ending, ending),
        "note": _what_is_marked(spec, card, kept, len(blunders), ending == "win"),
        "blunders": [{"move": each["move"], "text": words.verdict(each), **marks} for each, marks in marked],
        **drawn,
    }


def _each_once(blunders: list[Blunder]) -> list[dict[str, Any]]:
    """The first time that each mistake was made. Stored cards may hold one several times."""
    firsts: dict[str, dict[str, Any]] = {}
    for each in blunders:
        firsts.setdefault(str((each["position"], each["played"])), dict(each))
    return list(firsts.values())


def _what_is_marked(spec: GameSpec, card: Scorecard, kept: Replay, count: int, won: bool) -> str:
    if card.regret is None:
        marked = " Only the move at which the episode went wrong is marked." if kept["blunders"] else ""
        return f"Moves are not judged, because the exact cost of each is not known for {spec.describe()}.{marked}"
    bad_moves, move = kept["bad_moves"], Words.of(spec).move
    if bad_moves is None or bad_moves > count:
        of_all = "blunders of this episode" if bad_moves is None else f"of this episode's {bad_moves:,} blunders"
        note = f"Only the {count} worst {of_all} are marked. A repeated mistake is marked only once."
    else:
        note = "Every blunder of this episode is marked." if bad_moves else f"No {move} of this episode was a blunder."
    if not won or any(each["kind"] == GAVE_UP for each in kept["blunders"]):
        note += f" A {move} is not judged if no win was sure before it."
    return note


def position_data(spec: GameSpec, blunder: Blunder) -> dict[str, Any] | None:
    """A listed blunder's position as a game that ends there, or None if its board cannot be known."""
    if Analysis.of(spec).deals_boards and "stream" not in blunder:
        return None
    batch = spec.batch(1)
    batch.begin([stream_from(blunder.get("stream", "0"))])
    return Pictures.of(spec).position(batch, dict(blunder))

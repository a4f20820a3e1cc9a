"""Turns a card's games and positions into the data that the page draws. The rules run here, not there."""

from typing import Any

from snake_agents.games.blunders import GAVE_UP
from snake_agents.games.history import before_move, records_of
from snake_agents.games.parts import Analysis, Pictures, Words
from snake_agents.games.player import FIRST
from snake_agents.games.spec import GameSpec
from snake_agents.playing.seeds import game_seeds
from snake_agents.scoring.card import Blunder, Replay, Scorecard, recording_of, stream_from
from snake_agents.scoring.regret import MARKED
from snake_env.core import ENDINGS, stream_of

MOST_MOVES = 500_000
"""A longer game would make the page too large to open: a move takes about 20 bytes."""


def fits(kept: Replay) -> bool:
    return len(kept["actions"]) // 2 <= MOST_MOVES


def replay_data(spec: GameSpec, card: Scorecard, kept: Replay) -> dict[str, Any]:
    recording = recording_of(kept)
    records, blunders, last_move = records_of(spec, recording), [dict(each) for each in kept["blunders"]], None
    batch = before_move(spec, recording, max(1, len(recording.actions)))
    if len(recording.actions):
        last_move = int(batch.moves(FIRST)[0, recording.actions[-1]])
    drawn = Pictures.of(spec).replay(batch, records, blunders, last_move)
    marked = zip(blunders, drawn.pop("marks"), strict=True)
    words = Words.of(spec)
    ending = ENDINGS[records[-1].ending] or "cut off"
    return {
        "label": kept["label"],
        "game": kept["game"],
        "ending": words.outcomes.get(ending, ending),
        "note": _what_is_marked(spec, card, kept, ending == "win"),
        "blunders": [{"move": each["move"], "text": words.verdict(each), **marks} for each, marks in marked],
        **drawn,
    }


def _what_is_marked(spec: GameSpec, card: Scorecard, kept: Replay, won: bool) -> str:
    if card.regret is None:
        marked = " Only the move at which the game went wrong is marked." if kept["blunders"] else ""
        return f"Moves are not judged, because the exact cost of each is not known for {spec.describe()}.{marked}"
    bad_moves = kept.get("bad_moves", len(kept["blunders"]))
    if bad_moves > MARKED:
        note = f"Only the {MARKED} worst of this game's {bad_moves:,} blunders are marked."
    elif bad_moves == MARKED and "bad_moves" not in kept:
        note = f"Only the {MARKED} worst blunders of this game are marked."
    else:
        note = "Every blunder of this game is marked." if bad_moves else "No move of this game was a blunder."
    if not won or any(each["kind"] == GAVE_UP for each in kept["blunders"]):
        note += " Moves made while no win is sure are not judged."
    return note


def position_data(spec: GameSpec, card: Scorecard, blunder: Blunder) -> dict[str, Any] | None:
    """A listed blunder's position as a game that ends there, or None if its board cannot be known."""
    stream = _stream_of_game(card, blunder)
    if stream is None and Analysis.of(spec).deals_boards:
        return None
    batch = spec.batch(1)
    batch.begin([stream or 0])
    return Pictures.of(spec).position(batch, dict(blunder))


def _stream_of_game(card: Scorecard, blunder: Blunder) -> int | None:
    """Without the blunder's own stream, the card's seed gives it, if the replays show that games followed the seed."""
    if "stream" in blunder:
        return stream_from(blunder["stream"])
    game = blunder.get("game")
    if game is None or card.seed is None or not card.episodes or not card.replays:
        return None
    streams = dict(enumerate(map(stream_of, game_seeds(card.seed, card.episodes))))
    followed_seed = all(streams.get(kept["game"]) == stream_from(kept["stream"]) for kept in card.replays)
    return streams.get(game) if followed_seed else None

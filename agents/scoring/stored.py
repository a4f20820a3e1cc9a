"""Gives a card of an earlier release today's fields, as it is loaded. No stored figure changes."""

import hashlib
import json
from typing import Any

from snake_agents.games.analysis import Analysis
from snake_agents.games.blunders import MARKED
from snake_agents.games.catalogue import spec_class, spec_for
from snake_agents.games.part import Fields
from snake_agents.playing.seeds import HASH_DIGITS, game_seeds
from snake_agents.support.formats import present_id
from snake_env.core import stream_of

SIGNS_OF_OTHER_GAMES = ("env did not start its games from the seeds", "games repeat: only")
"""Before cards had `other_games`, only these words of a warning told of them."""
LIFTED = "A limit on rolls lifted this score, as version 0.1.0 allowed. Score the agent again."


def add_absent_fields(found: Fields) -> None:
    """For a card that is not yet checked. What is malformed is passed over, for the check to name."""
    for point in _objects(found.get("learning_curve")):
        point.setdefault("oracle_version", 1)
    for replay in _objects(found.get("replays")):
        marked = len(_objects(replay.get("blunders")))
        replay.setdefault("bad_moves", marked if found.get("regret") and marked < MARKED else None)
    for blunder in _blunders(found):
        blunder |= present_blunder(blunder)
    if isinstance(found.get("env_id"), str):
        found["env_id"] = present_id(found["env_id"])
    if not found.get("other_games") and any(sign in str(found.get("warnings")) for sign in SIGNS_OF_OTHER_GAMES):
        found["other_games"] = hashlib.sha256(json.dumps(found).encode()).hexdigest()[:HASH_DIGITS]


def present_blunder(blunder: Any) -> Any:
    absent: Fields = {"also_best": []}
    if blunder.get("kind") == "the planner could still win":
        absent |= {"lost_by": None, "proved": []}
    return {**absent, **blunder}


def work_out_the_rest(card: Fields) -> None:
    """For the fields of a card that has been checked: what follows from its game."""
    game = spec_class(card["env_id"])
    if Analysis.class_for(game).deals_boards:
        analysis = Analysis.of(spec_for(card["env_id"], card["env_kwargs"]))
        for blunder in _blunders(card):
            if (stream := _stream_of_game(card, blunder)) is not None:
                blunder |= {**analysis.board_of(stream), **blunder}
    if game.name == "ladders-dice" and _was_lifted(card) and LIFTED not in card["warnings"]:
        card["warnings"].append(LIFTED)


def _stream_of_game(card: Fields, blunder: Fields) -> int | None:
    """Without the blunder's own stream, the card's seed gives it, if the replays show that games followed the seed."""
    if "stream" in blunder:
        return stream_from(blunder["stream"])
    replayed = {kept["game"]: stream_from(kept["stream"]) for kept in card["replays"]}
    if blunder["game"] in replayed or not replayed or card["seed"] is None or not card["episodes"]:
        return replayed.get(blunder["game"])
    seeds = dict(enumerate(game_seeds(card["seed"], card["episodes"])))
    seeded = {game: stream_of(seeds[game]) for game in (*replayed, blunder["game"]) if game in seeds}
    return seeded.get(blunder["game"]) if replayed.items() <= seeded.items() else None


def stream_from(digits: str) -> int:
    return int(digits, 16) % 2**64


def _was_lifted(card: Fields) -> bool:
    """Version 0.1.0 let a perfect player finish each game that a limit had ended."""
    if card["versions"].get("gymnasium-snakes") != "0.1.0" or card["win_rate"] == 1 or not card["score"]:
        return False
    usual = spec_for(card["env_id"], card["env_kwargs"]).plain.kwargs["patience"]
    return any((card["step_limits"][limit] or usual) < usual for limit in ("patience", "max_episode_steps"))


def _blunders(card: Fields) -> list[Fields]:
    holders = [*_objects([card.get("regret")]), *_objects(card.get("replays"))]
    lists = [card.get("turning_points"), *(holder.get("blunders") for holder in holders)]
    return [blunder for listed in lists for blunder in _objects(listed)]


def _objects(listed: Any) -> list[Fields]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []

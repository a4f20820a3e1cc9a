"""Turns a card's recorded games into the data that the page's player draws. The rules run here, not there."""

from typing import Any

import numpy as np

from snake_agents._catalogue import make_games
from snake_agents._scoring.card import Scorecard
from snake_agents._scoring.regret import DIRECTIONS, action_name
from snake_agents._scoring.results import frames
from snake_agents._scoring.table import verdict
from snake_env._core.loop import ENDINGS
from snake_env._core.tape import Recording
from snake_env._ladders.text import layout, place
from snake_env._snake.games import SnakeGames

MAX_DRAWN_SQUARES = 2500


def replays(card: Scorecard) -> list[dict[str, Any]]:
    like: Any = make_games(card.env_id, card.env_kwargs)
    if not isinstance(like, SnakeGames) and like.board().size > MAX_DRAWN_SQUARES:
        return []
    found = []
    for kept in card.replays:
        recording = Recording(int(kept["stream"], 16) % 2**64, np.frombuffer(bytes.fromhex(kept["actions"]), np.uint8))
        states = []
        for games in frames(like, recording):
            states.append(games.world.games[0].copy())
        draw = _snake if isinstance(like, SnakeGames) else _ladders
        blunders = [{"move": each["move"], "text": verdict(each), **_marks(games, each)} for each in kept["blunders"]]
        ending = ENDINGS[states[-1].ending] or "cut off"
        found.append({"label": kept["label"], "game": kept["game"], "ending": ending, "blunders": blunders})
        found[-1] |= draw(games, states)
    return found


def _snake(games: Any, states: list[Any]) -> dict[str, Any]:
    """A frame is (head, length, food, heading). The body is the last so many heads."""
    listed = [[int(state.head), int(state.points) + 1, int(state.food), int(state.heading)] for state in states]
    died = ENDINGS[states[-1].ending] in ("wall", "self")
    return {
        "kind": "snake",
        "width": games.width,
        "height": games.height,
        "wrap": games.wrap,
        "died": died,
        "frames": listed,
    }


def _ladders(games: Any, states: list[Any]) -> dict[str, Any]:
    """A frame is (square, roll). Square 0 lies under square 1."""
    board = games.board()
    rows, columns = layout(board.size)
    return {
        "kind": "ladders",
        "width": columns,
        "height": rows + (board.start == 0),
        "places": [(rows, 0), *(place(square, board.size) for square in range(1, board.size + 1))],
        "jumps": [*board.ladders.items(), *board.snakes.items()],
        "frames": [[int(state.square), int(state.roll)] for state in states],
    }


def _marks(games: Any, blunder: dict[str, Any]) -> dict[str, Any]:
    """The two moves, as directions in Snake, and otherwise as the squares that they may land on."""
    if isinstance(games, SnakeGames):
        return {key: DIRECTIONS.index(blunder[key]) for key in ("played", "best")}
    dice = {action_name(games, k): die for k, die in enumerate(games.dice)}
    square, size = blunder["position"]["square"], games.board().size
    return {key: sorted({min(square + face, size) for face in dice[blunder[key]]}) for key in ("played", "best")}

"""The four games by their short names."""

from typing import Any

from snake_env._core.checks import one_of
from snake_env._core.games import Games
from snake_env._ladders.games import DiceGames, LaddersGames, RandomGames
from snake_env._snake.games import SnakeGames

GAMES: dict[str, Any] = {
    "snake": SnakeGames,
    "ladders": LaddersGames,
    "ladders-random": RandomGames,
    "ladders-dice": DiceGames,
}
NAMES = {kind.env_id: name for name, kind in GAMES.items()}
# The arguments that change what an agent sees, how it names its moves or what it is paid, but not the game.
INTERFACE = ("observation", "actions", "window", "food_reward", "death_reward", "win_reward", "step_reward")


def make_games(game: str, kwargs: dict[str, Any], count: int = 1) -> Games:
    """A batch of the game with this short name or id."""
    name = one_of("game", NAMES.get(game, game), GAMES)
    known = GAMES[name].__init__.__kwdefaults__
    for key in kwargs:
        if key not in known:
            raise ValueError(f"{name} has no argument {key!r}; it has {', '.join(known)}")
    return GAMES[name](count, **kwargs)


def without_interface(kwargs: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in kwargs.items() if key not in INTERFACE}


def baseline_kwargs(games: Games) -> dict[str, Any]:
    """Baselines have all four moves, and no step limit but the game's default."""
    return {**without_interface(games.kwargs), "patience": None}


def usual_patience(games: Games) -> int:
    return make_games(games.env_id, baseline_kwargs(games)).kwargs["patience"]


def describe(games: Any) -> str:
    if isinstance(games, SnakeGames):
        return f"snake {games.width}x{games.height}" + (", wrapped" if games.wrap else "")
    return f"{NAMES[games.env_id]}, {games.world.setup.end} squares"


def check_same_game(name: str, trained_on: Games, games: Games) -> None:
    """Refuse a network that was made for another game, size, board or dice."""
    if describe(trained_on) != describe(games):
        raise ValueError(f"{name} was made for {describe(trained_on)}, not {describe(games)}")
    for key, other in ("board", "another board"), ("dice", "other dice"):
        if trained_on.kwargs.get(key) != games.kwargs.get(key):
            raise ValueError(f"{name} was made for {other}")

"""The scorecard and its JSON form."""

import json
from collections.abc import Iterable
from dataclasses import asdict, field
from typing import Any

import numpy as np
from pydantic.dataclasses import dataclass

from snake_agents.games.catalogue import closest_id, spec_for
from snake_agents.games.figures import (
    BaselineFigures,
    Blunder,
    CurvePoint,
    GameFault,
    KeptTable,
    OracleFigures,
    QError,
    Regret,
    Replay,
    StepLimits,
)
from snake_agents.games.oracle import NOBODY
from snake_agents.games.results import ENDING_NAMES
from snake_agents.games.spec import GameSpec
from snake_agents.scoring.reported import Reported, views
from snake_agents.scoring.stored import add_absent_fields, stream_from, work_out_the_rest
from snake_agents.support.formats import STRICT, explained, known_fields
from snake_agents.support.records import Record, with_interval
from snake_env.core import PathLike, Recording, blaming, brief, check_format, read_json, write_json

FORMAT = 2
FIGURES = ("score", "win_rate", "mean_moves", "mean_food")


@dataclass(frozen=True, kw_only=True, repr=False, config=STRICT)
class Scorecard(Reported):
    """What `evaluate` found. `print(card)` shows it as a table.

    Each attribute is also the JSON key of that name. A figure that is not defined is None.

    Attributes:
        agent: Its name.
        trained_on: In words, what a run was trained on, if that is not just the game played.
        network: In words, how a PyTorch checkpoint was read: the sizes of its layers, and what lies between them.
        env_id: With `env_kwargs`, what `gym.make` needs. A default start or tail is left out.
        episodes: The number of episodes. Like `seed`, it is None for a table, which is scored exactly.
            A log has no seed.
        other_games: A hash of the episodes, if a wrapper replaced their seeds. Cards compare only if they agree in it.
        score: The win rate × the oracle's moves ÷ the agent's moves. 1 is the oracle's level.
        win_rate: The share of episodes won.
        mean_moves: Of the episodes that were won.
        mean_food: Of all episodes, in Snake.
        intervals: The 95% interval of each of those four.
        endings: Episodes by their ending, with "cut off" for an outside limit. For a table they are probabilities.
        oracle: Its `name`, `version`, `exact`, and `mean_moves` over the episodes that the agent won, or over all if
            it won none. If it did not play just the agent's episodes, `games` is how many it played. Then `is_level`
            says that those were the board's own, whose mean stands for every episode, and `as_far_as_agent` that it
            left them early, so that `mean_moves` is None. With the name "none" there is no oracle, and no score.
        baselines: Each one's figures by its name, and `games` if it did not play just the agent's episodes.
            In Snake, `random` has the agent's own `actions`, and the others have all four moves.
        warnings: What may make the figures mislead.
        versions: With `wrappers`, `step_limits` and `deterministic`, how it was scored.
        masks: Whether the agent had action masks. None for your own code, which may read them from the environment.
        causes: Lost episodes of Snake by their cause, always with the usual four.
        lost_at_length: For each cause, the episodes lost at length 1, at length 2, and so on.
        pace: How quickly a snake ate, where 1 is as quickly as the oracle. None if it hardly ate.
        food_share: Where there is no oracle, the agent's food ÷ the planner's, in the episodes that both played.
        invalid_replies: In a `TextEnv`, the share of all replies that named no move, or two.
        advice: Up to three sentences on what to try.
        regret: Where each move has an exact cost: `moves_judged`, `optimal_share`, `mean_regret`,
            `sure_wins_given_up` and `blunders`.
        q_error: A Q table's distance from Q* at its `discount`: `mean`, `rms` (root mean square) and `max`, over so
            many `entries`. So many more are `left_out` because their Q* is infinite.
        table: What the report draws of a table, on up to 2,500 squares: each square's action in `policy`, and a
            Q table's greatest entry in `values`.
        turning_points: Where lost episodes of Snake went wrong. A loop has `loop_moves`, and a crash with no exact
            table has `lost_by` and `proved`.
        moves_per_food: The mean moves to each meal, of the agent and of the best baseline. They are of the episodes
            that both played, unless the baseline has a reference mean on this board.
        learning_curve: The agent's figures during its training, from its run or from `evaluate(curve=...)`.
        replays: A typical episode and the worst. One that was judged counts its `bad_moves`, and holds the ten worst.
        is_of_a_log: Whether the episodes are from a `GameLog`, and not from one of our environments.
        game_faults: The bugs that a `GameLog` shows in its game. Each has a `kind`, a `count` and a `sentence`, and
            the `episode` and `move` in which it first happened. Those two are None for food that misses cells.
        log_notes: Only on the card of a `GameLog`: what was found of its game, and how the baselines' differs.
        unknown_rules: The arguments that a `GameLog` was not given and did not show, and that it had to assume.
    """

    agent: str
    trained_on: str | None = None
    network: str | None = None
    env_id: str
    env_kwargs: dict[str, Any]
    episodes: int | None
    seed: int | None
    other_games: str | None = None
    win_rate: float
    mean_moves: float | None
    score: float | None
    mean_food: float | None = None
    intervals: dict[str, list[float] | None]
    endings: dict[str, int | float]
    oracle: OracleFigures
    baselines: dict[str, BaselineFigures]
    warnings: list[str]
    versions: dict[str, str]
    wrappers: list[str]
    step_limits: StepLimits
    masks: bool | None
    deterministic: bool
    causes: dict[str, int] | None = None
    lost_at_length: dict[str, list[int]] = field(default_factory=dict)
    pace: float | None = None
    food_share: float | None = None
    invalid_replies: float | None = None
    advice: list[str] = field(default_factory=list)
    regret: Regret | None = None
    q_error: QError | None = None
    table: KeptTable | None = None
    turning_points: list[Blunder] = field(default_factory=list)
    moves_per_food: dict[str, list[float]] = field(default_factory=dict)
    learning_curve: list[CurvePoint] = field(default_factory=list)
    replays: list[Replay] = field(default_factory=list)
    is_of_a_log: bool = False
    game_faults: list[GameFault] = field(default_factory=list)
    log_notes: list[str] = field(default_factory=list)
    unknown_rules: list[str] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        """The card as plain JSON values, with its format version."""
        return {"format": FORMAT, **asdict(self)}

    @classmethod
    def from_dict(cls, found: dict[str, Any]) -> "Scorecard":
        """The card that `to_dict` gave this for. Anything else raises ValueError."""
        if not isinstance(found, dict):
            raise ValueError(f"a scorecard must be an object, not {brief(found)}")
        check_format(stored_format := found.get("format", 1), FORMAT)
        # Through JSON, so that a card shares nothing with its source, and equals itself once saved.
        known = json.loads(json.dumps(known_fields(cls, found)))
        if stored_format < FORMAT:
            add_absent_fields(known)
        with explained("a scorecard"):
            card = cls(**known)
        if stored_format < FORMAT:
            work_out_the_rest(vars(card))
        return card

    @classmethod
    def load(cls, path: PathLike) -> "Scorecard":
        """Read a card that `save` wrote."""
        with blaming(path):
            return cls.from_dict(read_json(path))

    def save(self, path: PathLike) -> None:
        """Write the card as JSON. A file that is there already is replaced only once the new one is whole."""
        write_json(path, self.to_dict())

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`: the agent's, and then one for each baseline, whose "kind" says so.

        The other keys are name, game, env_id, games, seed, score, win_rate, mean_moves, mean_food, pace, food_share,
        oracle, oracle_version and warnings. An interval is in two more keys, such as score_low and score_high.
        """
        game = {"game": spec_of(self).describe(), "env_id": self.env_id, "games": self.episodes, "seed": self.seed}
        own: Record = {"name": self.agent, "kind": "agent", **game}
        for key in FIGURES:
            own |= with_interval(key, getattr(self, key), self.intervals.get(key) if self.episodes else None)
        own |= {"pace": self.pace, "oracle": self.oracle["name"], "oracle_version": self.oracle["version"]}
        own["warnings"] = " ".join(self.warnings)
        own["food_share"] = self.food_share
        records = [own]
        for name, row in self.baselines.items():
            figures = {key: row.get(key) for key in FIGURES}
            about = {"name": name, "kind": "baseline", **game, "games": row.get("games", self.episodes)}
            records.append(dict.fromkeys(own) | about | figures)
        return records

    def to_markdown(self) -> str:
        """The agent and the baselines as a Markdown table, with rounded figures and their intervals."""
        return views().markdown_of(self)

    def write_html(self, path: PathLike, beside: Iterable["Scorecard"] = ()) -> None:
        """Write the report as one file that needs no network, with any other cards beside this one."""
        views().write_beside(path, [self, *beside])

    def __repr__(self) -> str:
        figures = f"score {self.score}, win rate {self.win_rate}"
        if not self.win_rate and self.mean_food is not None:
            figures = f"no wins, mean food {self.mean_food}"
        return f"<Scorecard of {self.agent} on {typed_id(self)}: {figures}>"


def spec_of(card: Scorecard) -> GameSpec:
    return spec_for(card.env_id, card.env_kwargs)


def typed_id(card: Scorecard) -> str:
    return closest_id(card.env_id, card.env_kwargs)


def has_oracle(card: Scorecard) -> bool:
    return card.oracle["name"] != NOBODY.name


def gave_up_share(regret: Regret) -> float | None:
    return regret["sure_wins_given_up"] / regret["moves_judged"] if regret["moves_judged"] else None


def as_replay(recording: Recording, label: str, number: int, bad_moves: int | None, blunders: list[Blunder]) -> Replay:
    stream, actions = f"{recording.stream:016x}", recording.actions.tobytes().hex()
    kept = Replay(label=label, game=number, stream=stream, actions=actions, bad_moves=bad_moves, blunders=blunders)
    if recording.is_forfeit:
        kept["is_forfeit"] = True
    if recording.start is not None:
        kept["start"] = recording.start
    if len(recording.foods):
        kept["foods"] = recording.foods.tolist()
    if recording.ending is not None:
        kept["ending"] = ENDING_NAMES[recording.ending]
    return kept


def recording_of(kept: Replay) -> Recording:
    actions = np.frombuffer(bytes.fromhex(kept["actions"]), np.uint8)
    foods = np.array(kept.get("foods", []), np.int64).reshape(-1, 2)
    stream, ending = stream_from(kept["stream"]), ENDING_NAMES.index(kept["ending"]) if "ending" in kept else None
    return Recording(stream, actions, None, kept.get("is_forfeit", False), kept.get("start"), foods, ending)

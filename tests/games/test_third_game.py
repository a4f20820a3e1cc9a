"""A whole new game, defined here and nowhere else. docs/architecture.md walks through it.

A counter starts at 0 and must land on the target. Each move adds 1, 2 or 3, and one that would pass
the target does nothing.
"""

import json
from typing import Any, NamedTuple

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces

from snake_agents import evaluate
from snake_agents.games import catalogue
from snake_agents.games.oracle import Expert, Oracle
from snake_agents.games.player import Player, RandomPlayer
from snake_agents.games.spec import GameSpec
from snake_env.core import EPISODE, STALLED, WIN, Batch, BatchEnv, SingleEnv, build, record, rule, whole

# 1. The world and its four rules
GAME = record([*EPISODE, ("counter", "i8")])
SETUP = record([("actions", "i8"), ("target", "i8"), ("patience", "i8")])


class World(NamedTuple):
    setup: Any
    games: np.ndarray


@rule
def begin(world, i):
    world.games[i].counter = 0


@rule
def play(world, i, action):
    game = world.games[i]
    if game.counter + action + 1 <= world.setup.target:
        game.counter += action + 1
    if game.counter == world.setup.target:
        game.ending = WIN
    elif game.moves + 1 >= world.setup.patience:
        game.ending = STALLED
    return -1.0


@rule
def allow(world, i, mask):
    mask[i] = True


@rule
def show(world, i, observation):
    observation[i] = world.games[i].counter


# 2. The batch, and the two environments
class CountBatch(Batch):
    env_id = "toy/Count-v0"
    fps = 2
    kernels = build(begin, play, allow, show)

    def __init__(self, count, *, target=10, patience=None):
        self.kwargs = {"target": whole("target", target, 1), "patience": patience or 50}
        self._declare(count, spaces.Discrete(target + 1), actions=3, state_bytes=0)
        setup = np.array([(3, target, self.kwargs["patience"])], SETUP)
        self.world = World(setup[0], np.zeros(count, GAME))


class CountEnv(SingleEnv):
    _batch_class = CountBatch


class CountVectorEnv(BatchEnv):
    _batch_class = CountBatch


# 3. Its best player, and its spec
class LongestStep(Player):
    def costs(self, batch, slots):
        left = batch.kwargs["target"] - batch.records["counter"][slots, None]
        steps = np.arange(1, 4)
        return 1 + np.ceil(np.where(steps <= left, left - steps, left) / 3)


class CountSpec(GameSpec):
    name = "count"
    batch_class = CountBatch
    baselines = {"random": RandomPlayer, "longest": LongestStep}

    def expert(self):
        return Expert("longest")

    def oracle(self, games, results_of):
        return Oracle.playing(self.expert(), results_of)

    def position(self, batch):
        return {"counter": int(batch.records[0].counter)}


# 4. Registration
@pytest.fixture(autouse=True)
def registered(monkeypatch):
    monkeypatch.setitem(catalogue.GAMES, "count", CountSpec)
    gym.register(CountBatch.env_id, CountEnv, vector_entry_point=CountVectorEnv)
    yield
    del gym.registry[CountBatch.env_id]


def test_it_is_scored_and_its_moves_are_priced():
    card = evaluate(lambda counter: 0, gym.make("toy/Count-v0", target=9), 5)
    assert (card.mean_moves, card.score) == (9, pytest.approx(3 / 9))
    assert card.regret["mean_regret"] * card.regret["moves_judged"] == pytest.approx(5 * (9 - 3))
    assert "counter 0: action 0 wasted 1.00 moves; best was action 2" in str(card)


def test_it_is_trained_scored_and_reported_from_the_command_line(cli, tmp_path):
    recipe = ["--algorithm", "imitate", "--steps", 4096, "--set", "games=16", "--set", "batch=64"]
    cli("train", "count", "--env", "target=14", *recipe, "--out", "run")
    card = json.loads(cli("evaluate", "run", "--episodes", 20, "--json", "--html", "report.html"))
    assert (card["score"], card["oracle"]["mean_moves"]) == (1, 5)
    assert card["baselines"]["random"]["score"] < 0.8
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "count: 20 episodes" in page
    assert "Learning curve" in page

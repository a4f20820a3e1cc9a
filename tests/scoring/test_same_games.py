"""A figure that sets an agent beside a baseline has the same games on both sides."""

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents import evaluate
from snake_agents.games.words import Words
from snake_agents.report.length_charts import lag_of
from snake_agents.report.words import verdict
from snake_agents.scoring import baselines as baseline_games
from snake_agents.scoring.card import spec_of

DEAD_ENDS = ["........", ".#.#....", ".###....", "........", "........"]


@pytest.mark.parametrize("seed", range(3))
def test_the_planner_is_level_with_itself_when_its_row_has_only_the_first_games(seed, monkeypatch):
    monkeypatch.setattr("snake_agents.games.snake.workload.SMALL_CELLS", 0)
    monkeypatch.setattr(baseline_games, "SCORE", baseline_games.Allowance(0, 2))
    card = evaluate("planner", gym.make(naive.SNAKE, walls=DEAD_ENDS), 40, seed)
    assert card.baselines["planner"]["games"] == 2
    assert card.baselines["planner"]["mean_food"] != card.mean_food
    assert (card.food_share, card.pace) == (1, 1)
    assert "100% as much as the planner, in the 2 episodes that both played" in " ".join(str(card).split())
    assert not np.any(lag_of(card, card))
    assert "than planner" not in " ".join(verdict(card, Words.of(spec_of(card))))

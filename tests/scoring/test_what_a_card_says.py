"""A card says what help the agent had, leads with the figure that tells, and says only what is known."""

import json
import re
import shutil
from collections import Counter

import gymnasium as gym
import naive
import numpy as np
import pytest
from stable_baselines3 import PPO

from snake_agents import OracleCallback, Scorecard, compare, evaluate
from snake_agents.games.catalogue import spec_for
from snake_agents.games.training import Training
from snake_agents.report.page import page
from snake_env.ladders import EFRON

SMALL = "snake_env/Snake-4x4-v1"
FIGURES = ("score", "win_rate", "mean_moves", "mean_food")


def straight_on(observation):
    return 0


def words_of(shown):
    return " ".join(str(shown).split())


@pytest.mark.parametrize("actions", ["absolute", "relative", "streets", "two-way"])
def test_the_random_row_plays_with_the_agents_own_actions(actions):
    card = evaluate("random", gym.make(SMALL, actions=actions), 50, baselines=["random"])
    assert [card.baselines["random"][key] for key in FIGURES] == [getattr(card, key) for key in FIGURES]


def test_a_run_on_the_streets_shows_them_in_an_environment_with_other_actions():
    card = evaluate("snake-10x10", gym.make(SMALL), 20, baselines=["random"])
    on_streets = evaluate("random", gym.make(SMALL, actions="streets"), 20, baselines=[])
    assert card.baselines["random"]["win_rate"] == on_streets.win_rate > 0.5
    assert "random (safe, streets)" in str(card)


def test_a_comparison_has_a_random_row_for_each_kind_of_actions():
    cards = {actions: [evaluate("cycle", gym.make(SMALL, actions=actions), 5)] for actions in ("relative", "streets")}
    assert re.findall(r'"row">(random [^<]*)', page(cards)) == ["random (safe moves)", "random (safe, streets)"]


def test_an_agent_that_never_wins_leads_with_how_much_of_the_board_it_fills():
    card = evaluate(straight_on, gym.make(SMALL), 20)
    filled = f"{(card.mean_food + 1) / 16:.1%}"
    assert filled in str(card).splitlines()[0]
    assert filled in re.search("<h2>(.*)</h2>", page({"mine": [card]}))[1]
    other = evaluate(lambda observation: 1, gym.make(SMALL), 20)
    both = compare({"straight": card, "round": other})
    for shown in str(card), card.to_markdown(), page({"mine": [card]}), str(both), both.to_markdown(), repr(card):
        assert not re.search(r"\b0\.000\b|score 0", shown)


def test_a_dice_card_shows_the_rolls_that_its_score_divides_by():
    env = gym.make(naive.DICE)
    policy = env.unwrapped.optimal_values()[1].argmax(axis=1)
    useless_there, visits = EFRON.index((0, 0, 4, 4, 4, 4)), Counter()

    def stalls_now_and_then(square):
        visits[square] += 1
        return useless_there if square == 97 and 10 <= visits[square] < 3000 else policy[square]

    card = evaluate(stalls_now_and_then, env, 300)
    assert 0.9 < card.win_rate < 1
    counted = float(re.search(r"then [\d.]+ [\d.]+% [\d.]+ ([\d.]+)", words_of(card))[1])
    assert counted > 1.5 * card.mean_moves
    assert card.oracle["mean_moves"] / counted == pytest.approx(card.score, abs=0.002)
    assert f"counted as taking {counted}" in page({"mine": [card]})
    assert "but slowly" not in page({"mine": [card]})
    assert "counted" not in str(evaluate("optimal", env, 20))


def test_a_baseline_beside_another_agent_gets_the_settings_that_were_given(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return 0\n")
    options = ("--game", "snake", "--env", "observation=flood", "--episodes", 10, "--baselines", "none", "--json")
    beside = json.loads(cli("evaluate", "mine.py:policy", "greedy", *options))["cards"][1]
    assert beside["mean_food"] == json.loads(cli("evaluate", "greedy", *options))["mean_food"]
    assert beside["env_kwargs"]["observation"] == "flood"


@pytest.mark.parametrize(("trained_on", "seen"), [("features", "flood"), ("window", "window")])
def test_a_run_that_was_trained_on_the_features_is_shown_the_flood_fill(trained_on, seen):
    training = Training.of(spec_for(SMALL, {"observation": trained_on}))
    assert training.view_of(spec_for(SMALL, {"observation": "flood"})).kwargs["observation"] == seen


def test_a_folder_of_different_agents_or_of_copies_is_not_a_group(cli, tmp_path):
    for folder in "agents", "copies", "views":
        (tmp_path / folder).mkdir()
    for name in "bfs", "cycle":
        evaluate(name, gym.make(SMALL), 3).save(f"agents/{name}.json")
    for name in "one", "two":
        shutil.copy("agents/bfs.json", f"copies/{name}.json")
    for view in "grid", "features":
        evaluate(straight_on, gym.make(SMALL, observation=view), 3).save(f"views/{view}.json")
    assert "is the card of bfs" in cli("evaluate", "agents", fails=True)
    assert "a copy is not another run" in cli("evaluate", "copies", fails=True)
    assert "differ in their env_kwargs" in cli("evaluate", "views", fails=True)
    with pytest.raises(ValueError, match="same card twice"):
        compare({"bfs": [Scorecard.load(f"copies/{name}.json") for name in ("one", "two")]})


def test_no_interval_passes_what_is_possible():
    cards = [evaluate(name, gym.make(SMALL), 2, baselines=[]) for name in ("bfs", "cycle")]
    (group,) = compare({"far apart": cards}).values()
    assert (group["interval"], group["food_interval"][1]) == ([0, 1], 15)
    assert cards[1].intervals["mean_moves"][0] >= 15


def test_an_error_of_compare_names_the_groups():
    cards = {name: evaluate(straight_on, gym.make(SMALL), episodes) for name, episodes in (("wide", 2), ("deep", 3))}
    with pytest.raises(ValueError, match="the cards of wide and deep are not comparable"):
        compare(cards)


def test_a_card_does_not_claim_that_a_function_had_no_masks(tmp_path):
    env = gym.make(SMALL)
    card = evaluate(lambda observation: np.argmax(env.unwrapped.action_masks()), env, 3)
    card.save(tmp_path / "card.json")
    assert Scorecard.load(tmp_path / "card.json").masks is None
    assert "Masks" not in page({"mine": [card]})
    assert evaluate(PPO("MlpPolicy", env), env, 3).masks is False


def test_a_callbacks_curve_is_of_one_training():
    callback = OracleCallback(gym.make(SMALL), every=10**6, episodes=2)

    def steps_after(model, steps, **more):
        model.learn(steps, callback, **more)
        return [point["steps"] for point in callback.curve]

    first, second = (PPO("MlpPolicy", gym.make(SMALL), n_steps=8, batch_size=8, n_epochs=1) for _ in range(2))
    assert steps_after(first, 8) == [8]
    assert steps_after(first, 8, reset_num_timesteps=False) == [8, 16]
    assert steps_after(second, 24) == [24]
    assert steps_after(second, 8) == [8]

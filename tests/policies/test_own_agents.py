"""A user's own model or function, from the shell, as a film and in a notebook."""

import base64
import io
import json
import re
import sys

import gymnasium as gym
import numpy as np
import pytest
import torch
from PIL import Image
from sb3_contrib import ARS, QRDQN, TRPO, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC
from stable_baselines3.common.vec_env import VecNormalize

from snake_agents import BatchVecEnv, compare, draw, evaluate, load, watch
from snake_agents.cli import main

SMALL = "snake_env/Snake-4x4-v1"
GAME = ("--game", "Snake-4x4-v1", "--episodes", 8)
FIGURES = ("env_id", "env_kwargs", "mean_food", "endings", "masks", "replays", "warnings")
QUICK = {DQN: {"buffer_size": 100}, QRDQN: {"buffer_size": 100}}


@pytest.fixture(autouse=True)
def own_modules(monkeypatch):
    """Each test has its own files under the same names."""
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    for name in [name for name in sys.modules if name.startswith("mine")]:
        del sys.modules[name]


def model_of(algorithm=PPO, **settings):
    policy = "MlpLstmPolicy" if algorithm is RecurrentPPO else "MlpPolicy"
    return algorithm(policy, gym.make(SMALL, **settings), seed=0, **QUICK.get(algorithm, {}))


def figures(card):
    return {key: card[key] for key in FIGURES}


@pytest.mark.parametrize("algorithm", [PPO, A2C, DQN, MaskablePPO, RecurrentPPO, QRDQN, TRPO, ARS])
def test_a_saved_model_of_any_algorithm_gets_the_figures_of_python(algorithm, cli):
    model = model_of(algorithm)
    model.save("model.zip")
    assert type(load("model.zip")) is algorithm
    card = json.loads(cli("evaluate", "model.zip", *GAME, "--json"))
    assert figures(card) == figures(evaluate(model, gym.make(SMALL), 8).to_dict())
    assert cli("watch", "model.zip", *GAME[:2], "--out", "game.gif") == ""
    assert Image.open("game.gif").n_frames == watch(model, gym.make(SMALL)).moves + 1


def test_saved_statistics_go_to_the_model_that_was_trained_under_them(cli):
    games = VecNormalize(BatchVecEnv(SMALL, 4))
    model = PPO("MlpPolicy", games, n_steps=16, n_epochs=1, seed=0).learn(64)
    model.save("scaled.zip")
    games.save("stats.pkl")
    model_of().save("plain.zip")
    found = json.loads(cli("evaluate", "plain.zip", "scaled.zip", "bfs", *GAME, "--normalize", "stats.pkl", "--json"))
    plain, scaled, _ = found["cards"]
    assert figures(scaled) == figures(evaluate(model, games, 8).to_dict())
    assert (plain["wrappers"], scaled["wrappers"]) == ([], ["VecNormalize"])
    assert "--normalize" in cli("evaluate", "scaled.zip", *GAME, fails=True)
    assert "without them" in cli("evaluate", "plain.zip", *GAME, "--normalize", "stats.pkl", fails=True)
    assert "VecNormalize.save" in cli("evaluate", "scaled.zip", *GAME, "--normalize", "plain.zip", fails=True)
    assert "there is none" in cli("evaluate", "bfs", *GAME, "--normalize", "stats.pkl", fails=True)


def test_functions_come_from_files_and_modules_and_compare_with_the_rest(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return 1\n")
    (tmp_path / "a:b").mkdir()
    (tmp_path / "a:b" / "mine.py").write_text("import mine_helper\npolicy = mine_helper.straight\n")
    (tmp_path / "a:b" / "mine_helper.py").write_text("def straight(observation):\n    return 0\n")
    names = ["mine:policy", "mine.py:policy", "a:b/mine.py:policy", "snake-10x10", "cycle"]
    cards = json.loads(cli("evaluate", *names, *GAME, "--json"))["cards"]
    assert [card["agent"] for card in cards] == names
    assert figures(cards[0]) == figures(cards[1]) == figures(evaluate(lambda _: 1, gym.make(SMALL), 8).to_dict())
    assert cards[2]["endings"] == {"wall": 8}


def test_a_short_name_is_one_id_for_your_own_agent_and_for_ours(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return 5\n")
    found = json.loads(cli("evaluate", "mine:policy", "bfs", "--game", "ladders", "--episodes", 2, "--json"))
    assert [card["env_id"][-2:] for card in found["cards"]] == ["v1", "v1"]
    assert "SnakesAndLadders-v1" in cli("evaluate", "mine:policy", "--game", "ladders", "--episodes", 2)
    assert "give --game" in cli("evaluate", "mine:policy", fails=True)


def test_a_baseline_has_four_moves_in_the_id_where_your_own_agent_has_three(cli, tmp_path):
    (tmp_path / "mine.py").write_text("def policy(observation):\n    return 1\n")
    game = "--game", "snake", "--size", 4, "--episodes", 2, "--json"
    own, beside = json.loads(cli("evaluate", "mine:policy", "planner", *game))["cards"]
    cards = [own, beside, json.loads(cli("evaluate", "planner", *game))]
    assert len({card["env_id"] for card in cards}) == 1
    assert [card["env_kwargs"]["actions"] for card in cards] == ["relative", "absolute", "absolute"]


@pytest.mark.parametrize("game", ["Snake-4x4-v1", SMALL])
def test_every_command_takes_an_id(game, cli):
    assert json.loads(cli("solve", game, "--json"))["width"] == 4
    assert json.loads(cli("solve", game, "--discount", 0.5, "--json"))["actions"] == "relative"
    assert json.loads(cli("evaluate", "bfs", "--game", game, "--episodes", 2, "--json"))["env_id"].endswith("v1")
    cli("train", game, "--steps", 64, "--set", "games=4", "--set", "check_games=0", "--out", "run")
    assert "snake 4x4" in cli("evaluate", "run", "--episodes", 2)


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"actions": "streets"}, "it would fit with --env actions=streets\n"),
        (
            {"actions": "absolute"},
            "would fit: --env actions=absolute; or --env actions=arrows; or --env actions=two-way\n",
        ),
        ({"window": 7}, "it would fit with --env window=7\n"),
        ({"observation": "features"}, "it would fit with --env observation=features\n"),
        ({"observation": "grid"}, "it would fit with --env observation=grid\n"),
        ({"observation": "planes", "width": 6}, "it would fit with --env observation=planes --env width=6\n"),
    ],
)
def test_a_model_that_does_not_fit_is_told_what_would(settings, told, cli):
    model_of(**settings).save("model.zip")
    assert cli("evaluate", "model.zip", *GAME, fails=True).endswith(told)


def test_a_file_that_is_no_model_of_these_games_is_told_so(cli, tmp_path):
    PPO("MlpPolicy", gym.make("snake_env/SnakesAndLaddersDice-v1")).save("dice.zip")
    SAC("MlpPolicy", gym.make("Pendulum-v1"), buffer_size=10).save("sac.zip")
    (tmp_path / "cut.zip").write_bytes((tmp_path / "dice.zip").read_bytes()[:5000])
    (tmp_path / "mine.py").write_text("class Agent: ...\n")
    causes = {
        "dice.zip": "--game snake_env/SnakesAndLaddersDice-v1",
        "sac.zip": "only Discrete actions",
        "cut.zip": "not a whole .zip",
        "dice": "write dice.zip",
        "mine.py": "mine.py:policy",
        "mine.py:policy": "has no policy",
        "mine.py:Agent": "is a class",
        "mine_not_there:policy": "there is no module",
        "other.py:policy": "there is no file",
    }
    for name, cause in causes.items():
        assert cause in cli("evaluate", name, *GAME, fails=True)


@pytest.mark.parametrize(
    ("code", "line", "last_words"),
    [
        ("def policy(observation):\n    return len(3)\n", 2, "your own code"),
        ("import mine_missing\n", 1, "your own code"),
        ("\n\ndef policy(:\n", 3, "your own code"),
        ("import torch\nclass N(torch.nn.Module):\n  forward = lambda n, x: x.float()\npolicy = N()\n", 3, "argmax())"),
    ],
)
def test_an_error_in_the_users_code_shows_their_file_and_line(code, line, last_words, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(code)
    assert main(["evaluate", f"{tmp_path / 'mine.py'}:policy", "--game", SMALL]) == 1
    printed = capsys.readouterr().err
    assert f'mine.py", line {line}' in printed
    assert "actors.py" not in printed
    assert printed.strip().endswith(last_words)


@pytest.mark.parametrize("command", ["--traceback solve snake --size 0x0", "solve snake --size 0x0 --traceback"])
def test_our_own_errors_show_a_traceback_when_asked(command, capsys):
    assert main(command.split()) == 1
    assert "checks.py" in capsys.readouterr().err


def test_a_bare_network_is_shown_how_to_be_wrapped():
    with pytest.raises(TypeError, match=r"torch\.as_tensor"):
        evaluate(torch.nn.Linear(284, 3), gym.make(SMALL), 2)


def test_a_film_is_the_first_game_of_the_card_and_plays_in_a_notebook(tmp_path):
    film, card = watch("bfs", gym.make(SMALL), seed=3), evaluate("bfs", gym.make(SMALL), 1, seed=3)
    assert (film.ending, film.moves) == (*card.endings, len(card.replays[0]["actions"]) // 2)
    film.save(tmp_path / "game.gif")
    assert Image.open(tmp_path / "game.gif").n_frames == film.moves + 1
    inline = base64.b64decode(re.search('base64,(.*?)"', film._repr_html_())[1])
    assert Image.open(io.BytesIO(inline)).n_frames == film.moves + 1
    with pytest.raises(ValueError, match=r"\.gif"):
        film.save(tmp_path / "game.mp4")


def test_watch_takes_wrappers_batches_and_tables():
    limited = gym.wrappers.FrameStackObservation(gym.make(SMALL, max_episode_steps=2), 2)
    assert str(watch(lambda frames: 0, limited)) == "cut off after 2 moves"
    straight_on = watch(lambda rows: np.zeros(len(rows), int), gym.make(SMALL), batched=True)
    assert str(straight_on) == "wall after 4 moves"
    ladders = gym.make("snake_env/SnakesAndLadders-v1")
    assert str(watch(ladders.unwrapped.optimal_values()[1], ladders)) == "win after 7 rolls"


def test_a_saved_card_is_watched(cli):
    card = evaluate("bfs", gym.make(SMALL), 8)
    card.save("card.json")
    cli("watch", "card.json", "--out", "game.gif")
    assert Image.open("game.gif").n_frames == len(card.replays[0]["actions"]) // 2 + 1
    assert "only --out and --fps" in cli("watch", "card.json", "--seed", 1, fails=True)


def test_a_comparison_is_a_table_in_a_notebook_and_names_stay_text():
    cards = {name: evaluate(name, gym.make(SMALL), 8) for name in ("bfs", "cycle")}
    shown = compare({"<b>bfs": cards["bfs"], "cycle": cards["cycle"]})._repr_html_()
    assert shown.count('<th scope="row">') == 2
    assert f"{cards['cycle'].score:.3f}" in shown
    assert "<b>" not in shown


def test_a_position_and_a_blunder_are_drawn_and_the_game_is_left_alone():
    env = gym.make(SMALL, render_mode="rgb_array")
    blunder = evaluate("bfs", env, 8).regret["blunders"][0]
    env.reset(options=blunder)
    plain, marked = np.array(draw(env.unwrapped.position, env)), np.array(draw(blunder, env))
    assert np.array_equal(plain, env.render())
    is_changed = (marked[: len(plain)] != plain).any(axis=2)
    assert {(213, 84, 0), (255, 255, 255)} <= set(map(tuple, marked[: len(plain)][is_changed].tolist()))
    assert len(marked) > len(plain)


def test_a_card_names_the_id_of_its_size(cli):
    assert "Played on snake_env/Snake-4x4-v1." in cli("evaluate", "bfs", "--game", "Snake-4x4-v1", "--episodes", 2)


def test_the_slips_of_a_script_with_arguments_get_a_hint(cli, tmp_path):
    (tmp_path / "unguarded.py").write_text("raise SystemExit(2)")
    assert "__main__" in cli("diagnose", "unguarded.py:train", fails=True)
    assert "Put -- before" in cli("diagnose", "python", "q.py", "--env", "{env_id}", fails=True)

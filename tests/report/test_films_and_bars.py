"""Which game is shown as typical, how fast a GIF runs, and what a notebook shows meanwhile."""

import gymnasium as gym
import naive
import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image, ImageSequence

from snake_agents import evaluate, game_seeds, load, watch
from snake_agents.report import film as films
from snake_agents.report.page import page


def moves_of_each(name, env, games):
    agent, found = load(name, env), []
    for seed in game_seeds(0, games):
        (seen, info), moves = env.reset(seed=seed), 0
        while not info["ending"]:
            seen, *_, info = env.step(agent.predict(seen)[0])
            moves += 1
        found.append(moves)
    return sorted(found)


def test_on_a_fixed_board_the_typical_game_is_the_middle_of_the_agents_own():
    env = naive.snake(6, 8)
    card, moves = evaluate("cycle", env, 21), moves_of_each("cycle", env, 21)
    assert not card.oracle["exact"]
    assert [len(kept["actions"]) // 2 for kept in card.replays] == [moves[10], moves[-1]]
    assert films.film_of_card(card).moves == moves[10]
    assert "a board of its own" not in page({"cycle": [card]})


def test_where_boards_are_dealt_the_page_says_how_the_typical_game_was_chosen():
    card = evaluate("random", gym.make("snake_env/SnakesAndLaddersRandom-v1"), 5)
    assert "slow means many rolls beside the oracle" in page({"random": [card]})


def durations(path):
    """In seconds, without the last frame's pause."""
    with Image.open(path) as gif:
        return [frame.info["duration"] / 1000 for frame in ImageSequence.Iterator(gif)][:-1]


@pytest.mark.parametrize("most_frames", [1, 20, 1200])
@pytest.mark.parametrize("fps", [0.1, 7, 30, 200])
def test_a_gif_of_any_length_runs_at_the_speed_asked_for(fps, most_frames, monkeypatch, tmp_path):
    monkeypatch.setattr(films, "MOST_FRAMES", most_frames)
    film = watch("cycle", naive.snake(6, 4))
    film.save(tmp_path / "game.gif", fps)
    each = durations(tmp_path / "game.gif")
    assert min(each) >= 0.02
    assert -0.01 <= sum(each) - film.moves / fps <= max(each)
    assert len(each) <= most_frames or fps < 1


def test_a_long_gif_with_no_speed_asked_for_stays_short(monkeypatch, tmp_path):
    monkeypatch.setattr(films, "MOST_FRAMES", 15)
    watch("cycle", naive.snake(6, 4)).save(tmp_path / "game.gif")
    assert sum(durations(tmp_path / "game.gif")) <= 1.01


SLOW_CARD = """
import time, gymnasium as gym, snake_agents, snake_env
from snake_agents.support import progress
progress.SILENT_SECONDS = 0
def agent(observation):
    time.sleep(0.3)
    return 0
env = gym.make("snake_env/SnakesAndLadders-v1", max_episode_steps=2)
card = snake_agents.evaluate(agent, env, 1, {})
"""


class Listening(NotebookClient):
    """Keeps every drawing, where a notebook keeps only the last."""

    drawn = ()

    def process_message(self, msg, cell, cell_index):
        if msg["msg_type"] in ("display_data", "update_display_data"):
            self.drawn += ((cell_index, msg["content"]["data"]["text/plain"]),)
        return super().process_message(msg, cell, cell_index)


@pytest.mark.slow
def test_a_notebook_shows_bars_without_widgets_and_clears_them():
    cells = [nbformat.v4.new_code_cell(SLOW_CARD.format(how)) for how in ("", "progress=True", "progress=False")]
    client = Listening(nbformat.v4.new_notebook(cells=cells), timeout=300)
    client.execute()
    assert "ipywidgets" not in str([cell.outputs for cell in cells])
    assert not cells[2].outputs
    for number in 0, 1:
        drawn = [text for cell, text in client.drawn if cell == number]
        assert any("agent" in text and "%" in text for text in drawn)
        assert drawn[-1] == ""

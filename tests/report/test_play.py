import os
import subprocess
import sys

import gymnasium as gym
import naive
import numpy as np
import pytest

from snake_agents.report.by_hand import HandGame


def by_hand(env):
    said = []
    return HandGame(env, 0, said.append), said


def test_quick_turns_are_queued_and_a_reversal_is_dropped():
    env = naive.snake(5, 5, food=[(0, 1), (0, 2), (4, 4)])
    game, _ = by_hand(env)
    for keys in ["d"], [], ["left", "down", "a"], []:
        for key in keys:
            game.press(key)
        game.tick()
    assert env.unwrapped.position.body == ((1, 1), (1, 2), (0, 2))


def test_pause_hint_and_restart():
    env = naive.snake(4, 4)
    game, said = by_hand(env)
    assert not game.moving
    plain = game.picture()
    game.press("h")
    assert not np.array_equal(game.picture()[:300], plain[:300])
    game.press("up")
    game.press("p")
    assert not game.moving
    game.press("space")
    game.tick()
    assert said == ["Game over (wall) with 0 food after 1 moves. The oracle (optimal) wins in 41.9 moves on average."]
    game.press("r")
    game.press("down")
    game.tick()
    assert env.unwrapped.position.body[0] == (1, 0)


def test_keys_that_mean_nothing_are_ignored():
    env = gym.make(naive.DICE)
    game, _ = by_hand(env)
    before = game.picture()
    for key in "5", "0", "up", "":
        game.press(key)
    assert np.array_equal(game.picture(), before)


@pytest.fixture(scope="module")
def screen(program):
    server = subprocess.Popen(
        [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset"], stdout=subprocess.PIPE
    )
    yield {**os.environ, "DISPLAY": f":{int(server.stdout.readline())}", "SDL_VIDEODRIVER": "x11"}
    server.terminate()
    server.communicate()


@pytest.mark.parametrize(
    ("arguments", "keys", "verdict"),
    [
        (["ladders"], "h 4 6 6 2 6 6 4", "You won in 7 rolls: score 1.00."),
        (
            ["snake", "--size", "2x2", "--env", "food=[[1,0],[1,1]]", "--fps", "1"],
            "Down d",
            "You won in 2 moves: score 1.00.",
        ),
    ],
)
@pytest.mark.slow
def test_real_key_presses(arguments, keys, verdict, screen, program):
    def xdotool(*words):
        return subprocess.run(
            [program("xdotool"), *words], env=screen, check=True, timeout=120, capture_output=True, text=True
        )

    code = "import faulthandler; faulthandler.dump_traceback_later(150, exit=True)"
    code += "; from snake_agents.cli import main; exit(main())"
    with subprocess.Popen(
        [sys.executable, "-c", code, "play", *arguments], env=screen, stdout=subprocess.PIPE, text=True
    ) as game:
        window = xdotool("search", "--sync", "--onlyvisible", "--pid", str(game.pid)).stdout.split()[0]
        xdotool("windowfocus", "--sync", window)
        xdotool("key", "--delay", "60", *keys.split())
        assert game.stdout.readline().startswith(verdict)
        xdotool("key", "q")
        assert game.wait() == 0

import json
import re
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image, ImageSequence

from snake_agents.games.catalogue import baseline_names
from snake_agents.policies.loading import SHIPPED
from snake_agents.report.gif import palette_of, write_gif
from snake_env import Board, expected_rolls
from snake_env.ladders.render import draw
from snake_env.ladders.solver.route import Route


@pytest.mark.parametrize("command", [[], ["train"], ["evaluate"], ["solve"], ["watch"], ["play"]])
def test_help_shows_examples(command, cli):
    assert "Examples:\n" in cli(*command, "--help")


@pytest.mark.parametrize("command", ["evaluate", "watch"])
def test_help_names_every_agent(command, cli):
    listed = re.findall(r"\((.*?)\)", cli(command, "--help").partition("AGENT is")[2].replace("-\n  ", "-"), re.DOTALL)
    shipped, baselines = (set(names.replace(",", " ").split()) for names in listed[:2])
    assert shipped == {path.parent.name for path in SHIPPED.glob("*/run.json")}
    assert baselines == set(baseline_names())


def test_a_wrong_kind_of_agent_is_told_what_to_do(cli, tmp_path):
    (tmp_path / "class").mkdir()
    np.save(tmp_path / "class" / "dice.npy", np.zeros((101, 4)))
    (tmp_path / "model.h5").touch()
    assert "*.npy" in cli("evaluate", "class", fails=True)
    assert "FILE.py:NAME" in cli("evaluate", "model.h5", fails=True)
    assert "give --game ladders or" in cli("evaluate", "class/dice.npy", fails=True)
    assert "--game" not in cli("evaluate", "class/dice.npy", "--game", "ladders", fails=True)


def test_solve_ladders(cli, tmp_path):
    printed = cli("solve", "ladders", "--out", "board.png")
    assert "roll 2: 26 -> 28, up a ladder to 84" in printed
    assert "median 32, most likely 22" in printed
    assert Image.open(tmp_path / "board.png").width > 500
    found = json.loads(cli("solve", "ladders-dice", "--json"))
    assert (found["fewest_rolls"], found["expected_rolls"]) == (7, pytest.approx(10.263889))
    (tmp_path / "stuck.json").write_text("[[1, 1, -1], [1, 1, 1], [-1, 1, 1]]")
    found = json.loads(cli("solve", "ladders", "--board", "stuck.json", "--json"))
    assert (found["fewest_rolls"], found["expected_rolls"]) == (-1, None)
    assert "Fewest rolls" in cli("solve", "ladders-random", "--seed", 3, "--env", "size=30")


def test_solve_snake(cli):
    assert json.loads(cli("solve", "snake", "--size", "3x3", "--json"))["expected_moves"] == pytest.approx(17.526538)
    assert "no policy always wins" in cli("solve", "snake", "--size", "1x5")


def test_watch_writes_every_move_to_a_gif(cli, tmp_path):
    assert cli("watch", "cycle", "--size", "4x4", "--out", "game.gif") == ""
    moves = json.loads(cli("evaluate", "cycle", "--size", "4x4", "--episodes", 1, "--json"))["mean_moves"]
    assert Image.open(tmp_path / "game.gif").n_frames == moves + 1


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("dance", "No such command"),
        ("train chess --out x", "chess"),
        ("train snake", "--out"),
        ("train snake --out x --size big", "'big'"),
        ("train snake --out x --steps 0", "steps"),
        ("train snake --out x --seed -1", "-1"),
        ("train snake --out x --set speed=3", "'speed'"),
        ("train snake --out x --set gamma=high", "'high'"),
        ("train snake --out x --set network=graph", "ladders-random only"),
        ("train snake --out x --env colour=red", "'colour'"),
        ("train snake --out x --resume", "no run to resume"),
        ("train snake --out x --seeds 9-0", "'9-0'"),
        ("train snake --out x --seeds 0-999999999", "10,000"),
        ("train snake --out x --start-from bfs", "no weights"),
        ("train ladders --out x --size 6x6", "for snake"),
        ("train ladders --out x --recipe snake-6x6", "is for snake"),
        ("train ladders --out x --board none.json", "none.json"),
        ("evaluate nobody", "'nobody'"),
        ("evaluate ladders", "random --game ladders"),
        ("watch snake", "snake is a game"),
        ("evaluate bfs --episodes 0", "episodes"),
        ("evaluate bfs --html no/where.html", "no such folder"),
        ("evaluate optimal --size 6x6", "planner"),
        ("solve snake", "use the planner"),
        ("watch bfs --out x.mp4", ".gif"),
        ("watch bfs", "--out"),
        ("play snake", "watch AGENT --out"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(command, cause, cli, tmp_path):
    assert cause in cli(*command.split(), fails=True)
    assert not list(tmp_path.iterdir())


def test_a_missing_extra_is_named():
    code = "import sys; sys.modules['torch'] = None; from snake_agents.cli import main; sys.exit(main())"
    done = subprocess.run([sys.executable, "-c", code, "train", "snake", "--out", "x"], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "[train]" in done.stderr


def test_what_cannot_end_well_is_refused_before_any_game_is_played(cli, monkeypatch):
    monkeypatch.setattr("snake_agents.scoring.making.record_episodes", None)
    assert "not comparable" in cli("evaluate", "snake-6x6", "ladders-random", fails=True)
    assert "cannot write" in cli("evaluate", "snake-6x6", "--html", "r" * 245 + ".html", fails=True)


@pytest.mark.parametrize(
    ("dice", "rolls"),
    [([[1, 2]], [2] * 10), ([[0, 5], [10]], [10, 10]), ([[20]], [20]), ([[0]], None), ([[3, 6]], None)],
)
def test_a_route_has_only_rolls_that_the_dice_can_make(dice, rolls, cli, tmp_path):
    (tmp_path / "plain.json").write_text('{"size": 21}')
    command = "solve", "ladders-dice", "--board", "plain.json", "--env", f"dice={dice}"
    route = json.loads(cli(*command, "--json"))["route"]
    assert (route and route["rolls"]) == rolls
    assert re.findall(r"roll (\d+):", cli(*command, "--out", "route.png", "--picture", "route")) == [
        str(roll) for roll in rolls or []
    ]
    drawn = draw(Board(21), route and Route(**route))
    assert Image.open(tmp_path / "route.png").tobytes() == drawn.tobytes()


def test_solve_gives_the_parts_that_it_can(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("snake_env.ladders.solver.chance.MAX_LENGTH_WORK", 10**6)
    Board(181, {square: 1 for square in range(2, 181) if square % 6 != 1}).save(tmp_path / "walls.json")
    found = json.loads(cli("solve", "ladders", "--board", "walls.json", "--within", 30, "--json"))
    assert (found["fewest_rolls"], found["length"]["chance"] * 6**30) == (30, pytest.approx(1))
    assert found["not_computed"].keys() == {"expected_rolls", "median", "most_likely"}
    printed = cli("solve", "ladders", "--board", "walls.json")
    assert "Fewest rolls: 30" in printed
    assert "too many moves" in printed


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.slow
def test_a_million_squares_are_solved_in_three_gigabytes():
    cap = "import resource; resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30))"
    code = f"{cap}; import snake_env; print(snake_env.expected_rolls(snake_env.Board(10**6)))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert float(done.stdout) == pytest.approx((10**6 - 100) / 3.5 + expected_rolls(Board(100)))


def test_a_gif_shows_each_picture_for_its_time(tmp_path):
    pictures = np.zeros((4, 8, 8, 3), np.uint8)
    pictures[1:3, 2, 3], pictures[1:, 6, 5] = (255, 0, 0), (0, 0, 255)
    with (tmp_path / "game.gif").open("wb") as file:
        write_gif(iter(pictures), palette_of(pictures), file, 0.1, 2)
    frames = ImageSequence.all_frames(Image.open(tmp_path / "game.gif"))
    assert np.array_equal([np.array(frame.convert("RGB")) for frame in frames], pictures)
    assert [frame.info["duration"] for frame in frames] == [100, 100, 100, 2000]

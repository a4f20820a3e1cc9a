"""A Q table's error, grading many files, the pictures, and the distribution of a game's length."""

import csv
import io
import json
import os
import pickle
import sys
from collections import Counter
from pathlib import Path

import gymnasium as gym
import matplotlib
import naive
import numpy as np
import pytest
from PIL import Image

from snake_agents import Scorecard, draw, evaluate
from snake_agents.cli import main
from snake_agents.games.ladders import costs, tables
from snake_env import Board, game_length, shortest_route
from snake_env.ladders import diagrams, render

SMALL = Board(12, snakes={11: 2}, ladders={3: 8})
DICE = [[1, 2], [0, 3, 3]]
MOVES_FROM = [1, 2, 4, 5, 6, 7, 8, 9, 10]


@pytest.fixture
def env():
    return gym.make(naive.DICE, board=SMALL, dice=DICE)


def naive_q(discount):
    q = np.zeros((13, 2))
    for _ in range(400):
        v = q.max(axis=1)
        for square in range(1, 12):
            for action, die in enumerate(DICE):
                after = [v[naive.ladders_move(SMALL, square, roll)] for roll in die]
                q[square, action] = -1 + discount * sum(after) / len(die)
    return q


def naive_lengths(board, policy, rolls):
    chances, found = {board.start: 1.0}, [0.0]
    for _ in range(rolls):
        after = Counter()
        for square, chance in chances.items():
            die = DICE[policy[square]]
            for roll in die:
                after[naive.ladders_move(board, square, roll)] += chance / len(die)
        found.append(after.pop(board.size, 0.0))
        chances = after
    return np.array(found)


@pytest.mark.parametrize("discount", [0, 0.9, 1])
def test_the_error_counts_only_squares_that_a_move_is_made_from(env, discount, tmp_path):
    noise = np.random.default_rng(0).normal(size=(13, 2))
    q = naive_q(discount) + noise
    q[[0, 3, 11, 12]] = 1000
    card, counted = evaluate(q, env, discount=discount), abs(noise[MOVES_FROM])
    figures = {"mean": counted.mean(), "rms": np.sqrt((counted**2).mean()), "max": counted.max()}
    assert card.q_error == pytest.approx({"discount": discount, "entries": 18, "left_out": 0, **figures})
    assert card.score == evaluate(q.argmax(axis=1), env).score
    assert f"Q* at discount {discount}," in str(card)
    card.save(tmp_path / "card.json")
    assert Scorecard.load(tmp_path / "card.json") == card


def test_entries_with_no_finite_value_are_left_out():
    env = gym.make(naive.DICE, board=Board(4, start=0), dice=[[2], [3]])  # Square 3 is a dead end.
    error = evaluate(np.zeros((5, 2)), env).q_error
    assert (error["entries"], error["left_out"], error["max"]) == (3, 3, 2)
    assert evaluate(env.unwrapped.optimal_values()[1], env).q_error["max"] == 0
    assert evaluate(np.zeros((5, 2)), env, discount=0.5).q_error["left_out"] == 0


def test_a_table_that_diverged_still_gets_a_card_and_a_report(env, tmp_path):
    q = np.full((13, 2), 1.7e308)
    q[5] *= -1
    assert evaluate(q, env).q_error["rms"] == pytest.approx(1.7e308)
    q[4] = -np.inf
    card = evaluate(q, env)
    assert card.q_error["mean"] is None
    card.write_html(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "infinite entry" in page
    assert page.count("data:image/png") == 5


def test_only_a_q_table_has_an_error(env):
    assert evaluate(np.zeros(13, int), env, discount=0.5).q_error is None
    with pytest.raises(ValueError, match="not a table"):
        evaluate("optimal", env, discount=0.5)
    with pytest.raises(ValueError, match="discount must be from 0 to 1"):
        evaluate(np.zeros((13, 2)), env, discount=1.1)


def saved(array, save=np.save):
    file = io.BytesIO()
    save(file, array)
    return file.getvalue()


def declaring(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return file.getvalue()


class MakesAFolderIfUnpickled:
    def __reduce__(self):
        return os.mkdir, ("unpickled",)


@pytest.fixture
def graded(tmp_path, monkeypatch):
    """Grades these files, by name and content, on the small board. Returns the exit status and the rows."""
    monkeypatch.chdir(tmp_path)
    SMALL.save("board.json")

    def run(files, *options):
        for name, content in files.items():
            if content is not None:
                Path(name).write_bytes(content)
        game = ["--game", "ladders-dice", "--board", "board.json", "--env", f"dice={DICE}"]
        status = main(["evaluate", *game, "--csv", "grades.csv", *options, "--", *files])
        with open("grades.csv", encoding="utf-8-sig", newline="") as file:
            return status, list(csv.DictReader(file))

    return run


def test_each_bad_file_gets_a_cause_and_stops_no_other(graded, capsys):
    good = saved(naive_q(1))
    causes = {
        "never unpickled": saved(np.array([MakesAFolderIfUnpickled()])),
        "not a .npy file": pickle.dumps(MakesAFolderIfUnpickled()),
        "needs 208 bytes, and it has 200": good[:-8],
        "damaged or cut short": good[:30],
        "header is damaged": good.replace(b"}", b"("),
        "needs 8,000,000,000,000,000,000,000,000 bytes": declaring((10**12, 10**12)),
        "the array is empty": declaring((0, 10**30)),
        "goes on after": good + good,
        "on square 0: [nan nan]": saved(np.full((13, 2), np.nan)),
        "not (2, 13)": saved(np.zeros((2, 13))),
        "not ()": saved(1.0),
        "not complex128": saved(np.zeros((13, 2), complex)),
        ".npz": saved(naive_q(1), np.savez),
        "the file is empty": b"",
        "No such file": None,
    }
    files = {f"{k}.npy": content for k, content in enumerate(causes.values())}
    status, (*bad, last) = graded({**files, "good.npy": good}, "--json")
    assert status == 3
    for row, cause in zip(bad, causes, strict=True):
        assert cause in row["error"]
        assert row["score"] == ""
    assert (last["score"], last["q_max_error"], last["error"]) == ("1.0", "0.0", "")
    assert not Path("unpickled").exists()
    printed = json.loads(capsys.readouterr().out)
    assert (list(printed["not_scored"]), [card["agent"] for card in printed["cards"]]) == (list(files), ["good.npy"])


def test_names_stay_text(graded):
    formulas = ["=1+1.npy", "+1.npy", "-1.npy", "@a.npy", " =a.npy", "\t=a.npy"]
    others = ["a,b.npy", 'a"b.npy', "a\nb.npy", "a\rb.npy", "Zoë 李.npy", "[bold].npy", "<b>.npy"]
    if sys.platform == "win32":
        formulas, others = (
            [name for name in names if not set(name) & set('\t\n\r"<>')] for names in (formulas, others)
        )
    status, rows = graded(dict.fromkeys(formulas + others, saved(np.zeros(13, int))), "--html", "report.html")
    assert status == 0
    assert [row["file"] for row in rows] == ["'" + name for name in formulas] + others
    assert "<b>.npy" not in Path("report.html").read_text(encoding="utf-8")


def test_the_board_is_solved_once_whatever_the_layout_of_the_files(graded, monkeypatch):
    solved, solve = [], tables.optimal_costs

    def counting(model, discount=1.0):
        solved.append(discount)
        return solve(model, discount)

    monkeypatch.setattr(tables, "optimal_costs", counting)
    monkeypatch.setattr(costs, "optimal_costs", counting)
    q = naive_q(0.9) + 0.25
    layouts = {"a.npy": q, "b.NPY": np.asfortranarray(q), "c.npy": q.astype(">f4")}
    _, rows = graded({name: saved(table) for name, table in layouts.items()}, "--discount", "0.9")
    assert [float(row["q_mean_error"]) for row in rows] == pytest.approx([0.25] * 3, abs=1e-6)
    assert solved.count(0.9) == 1
    assert solved.count(1.0) <= 1  # It may be known already.


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("evaluate q.npy", "give --game ladders or --game ladders-dice"),
        ("evaluate q.npy q.npy --csv grades.csv", "give --game"),
        ("evaluate q.npy --game ladders", "q.npy: a policy table has the shape (101,)"),
        ("evaluate --csv q.npy other.npy", "must end in .csv"),
        ("evaluate --html q.npy other.npy", "must end in .html"),
        ("evaluate q.npy q.npy --game ladders-random", "only ladders and ladders-dice"),
        ("evaluate q.npy q.npy --game ladders --discount nan", "discount"),
        ("evaluate bfs --discount 0.5", "for tables"),
        ("solve ladders --picture values", "--out"),
        ("solve ladders --picture cat --out x.png", "route, policy, values, length"),
    ],
)
def test_a_fault_of_the_command_writes_nothing(cli, line, cause):
    np.save("q.npy", np.zeros(3))
    assert cause in cli(*line.split(), fails=True)
    assert os.listdir() == ["q.npy"]
    assert np.load("q.npy").shape == (3,)


@pytest.mark.parametrize("finish", ["exact", "bounce", "overshoot"])
def test_lengths_under_a_policy_equal_the_naive_ones(finish):
    board = Board(12, SMALL.snakes, SMALL.ladders, start=0, finish=finish)
    for policy in np.random.default_rng(1).integers(2, size=(5, 13)):
        length, expected = game_length(board, DICE, policy), naive_lengths(board, policy, 600)
        assert length.probabilities(600) == pytest.approx(expected, abs=1e-13)
        for share in 0.01, 0.37, 0.93:
            enough = np.flatnonzero(expected.cumsum() >= share)
            assert length.quantile(share) == (enough[0] if len(enough) else None)
        assert game_length(board, DICE, np.eye(2)[policy]).within(9) == length.within(9)


def test_the_classic_boards_probabilities_have_the_published_mean():
    chances = game_length(Board.classic()).probabilities()
    assert chances @ np.arange(len(chances)) == pytest.approx(39.225122308, abs=1e-8)
    assert (np.flatnonzero(chances)[0], chances.argmax(), chances.sum()) == (7, 22, pytest.approx(1))


def test_games_that_never_end_are_in_no_length():
    length = game_length(Board(3, start=0), [[2, 3]])
    assert length.probabilities(3).tolist() == [0, 0.5, 0, 0]
    assert (length.quantile(0.5), length.quantile(0.51)) == (1, None)
    with pytest.raises(ValueError, match="below 1"):
        length.quantile(1)
    with pytest.raises(ValueError, match="no action from 0 to 0 on square 2"):
        game_length(Board(3), policy=[0, 0, 1, 0])


def pixel(image, square, across=0.9, down=0.93):
    """On the small board, which has three rows of four. It is found by square 11, the first grey one."""
    (row, column), side = render.place(square, 12), render.square_pixels(12)
    top, eleven = np.argwhere((np.array(image) == diagrams.PALE).all(axis=2))[0].tolist()
    return image.getpixel((eleven + int((column - 2 + across) * side), top + int((row + down) * side)))


def test_the_policy_picture_shows_each_action_and_marks_the_wrong_ones(env):
    policy = naive_q(1).argmax(axis=1)
    policy[5] = 1 - policy[5]
    image = draw("policy", env, policy)
    assert [pixel(image, each) for each in MOVES_FROM] == [diagrams.ACTION_COLOURS[k] for k in policy[MOVES_FROM]]
    assert [each for each in range(1, 13) if pixel(image, each, 0.92, 0.06) == diagrams.VERMILION] == [5]
    assert pixel(image, 3) == diagrams.PALE


def test_the_values_picture_is_lighter_where_the_value_is_greater(env):
    image, values = draw("values", env, discount=0.9), naive_q(0.9).max(axis=1)
    lightness = [np.dot(pixel(image, each), (0.3, 0.6, 0.1)) for each in sorted(MOVES_FROM, key=values.__getitem__)]
    assert lightness == sorted(lightness)
    assert lightness[-1] - lightness[0] > 150
    with pytest.raises(ValueError, match="from a Q table"):
        draw("values", env, np.zeros(13, int))


def test_values_that_are_not_finite_stay_off_the_scale(env):
    values = np.arange(13.0)
    values[[4, 5, 6]] = np.inf, -np.inf, np.nan
    image, plain = draw("values", env, values), draw("values", env, np.arange(13.0))
    for square in MOVES_FROM:
        assert pixel(image, square) == (diagrams.VERMILION if square in (4, 5, 6) else pixel(plain, square))


@pytest.mark.parametrize("picture", ["policy", "values", "length"])
def test_a_users_matplotlib_settings_neither_change_a_picture_nor_are_changed(env, picture):
    usual = draw(picture, env)
    with matplotlib.rc_context({"savefig.dpi": 20, "figure.facecolor": "black", "font.size": 30}):
        assert draw(picture, env) == usual
        assert matplotlib.rcParams["font.size"] == 30


def test_a_picture_without_matplotlib_names_the_extra(env, monkeypatch):
    monkeypatch.delitem(sys.modules, diagrams.__name__)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ModuleNotFoundError, match=r"matplotlib is missing.*\[report\]"):
        draw("policy", env)


def test_the_length_picture_has_the_tables_chances(env, monkeypatch):
    monkeypatch.setattr(diagrams, "length_picture", lambda chances, best, title, notes: (chances, best))
    policy = np.zeros(13, int)
    chances, best = draw("length", env, policy)
    assert chances.sum() > 0.99
    assert chances == pytest.approx(naive_lengths(SMALL, policy, len(chances) - 1))
    assert best == pytest.approx(naive_lengths(SMALL, naive_q(1).argmax(axis=1), len(best) - 1))


def test_solve_draws_the_policy_with_dice_and_else_the_route(cli, env):
    SMALL.save("board.json")
    cli("solve", "ladders-dice", "--board", "board.json", "--env", f"dice={DICE}", "--out", "dice.png")
    assert Image.open("dice.png").tobytes() == draw("policy", env).tobytes()
    cli("solve", "ladders", "--board", "board.json", "--out", "route.png")
    assert Image.open("route.png").tobytes() == render.draw(SMALL, shortest_route(SMALL)).tobytes()


@pytest.mark.parametrize("picture", ["policy", "values", "length"])
@pytest.mark.parametrize("board", [Board(1), Board(3, snakes={3: 1})], ids=["over at once", "never over"])
def test_boards_with_no_game_to_speak_of_are_drawn(cli, picture, board):
    board.save("board.json")
    cli("solve", "ladders-dice", "--board", "board.json", "--picture", picture, "--out", "x.png")
    assert Image.open("x.png").width > 600

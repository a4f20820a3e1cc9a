"""The games in words: replies, `TextEnv`, `regrets`, questions and the quiz."""

import json
import re
from collections import Counter

import gymnasium as gym
import naive
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import snake_env
from snake_agents import Scorecard, TextEnv, evaluate, grade, questions, quiz, regrets, watch
from snake_agents.language.replies import move_in
from snake_agents.report.page import page
from snake_env import Board, Ending

SMALL = "snake_env/Snake-4x4-v1"
TURNS, ROLLS = ["straight", "right", "left"], list("123456")


@pytest.mark.parametrize(
    ("reply", "move"),
    [
        ("Answer: left", "left"),
        ("Going right hits the wall, and straight too.\n\n**Final answer:** `LEFT`.", "left"),
        ("**Answer**: _Left_", "left"),
        ("### Answer\n\nleft\n\nSince right is a wall.", "left"),
        ("Answer: right\nNo, wait.\nAnswer: left", "left"),
        ("Answer: left\nI hope that this answer is useful.", "left"),
        ("Right is blocked, so the answer is to turn left.", "left"),
        ("<think>Answer: right</think>\nLeft.", "left"),
        ('{"why": "right is a wall", "answer": "left"}', "left"),
        ("<answer>left</answer>", "left"),
        ("$\\boxed{\\text{left}}$", "left"),
        ("Right is a wall.\nLEFT", "left"),
        ("Answer: left, yes left", "left"),
        ("Answer: left\nI am sure this answer is right.", "left"),
        ("Answer: right\nNo, the answer is left.", "left"),
        ("<answer>left</answer> since right is a wall", "left"),
        ("\\boxed{left}, as right is a wall", "left"),
        ("\\boxed{\\text{left} or \\text{right}}", None),
        ("Answer: left\nI checked, and my answer is right.", None),
        ("Answer: Left\n\nExplanation of the answer: right hits a wall.", "left"),
        ('{"final_answer": "left", "reason": "right is a wall"}', "left"),
        ("The answer is right.", "right"),
        ("Answer: left\nThanks!", "left"),
        ("Answer:\n- left\n- right", None),
        ("Answer: left\nor right", None),
        ("Answer: anything but left", None),
        ("No moves left.", None),
        ("<think>Answer: left", None),
        ("Answer: left or right", None),
        ("Answer: left/right", None),
        ("Answer: not left", None),
        ("Answer: left\nAnswer: north", None),
        ("Answer: leftover", None),
        ("I would never want to go left here", None),
        ("", None),
        pytest.param("the answer is " * 100_000 + "Answer: left", "left", id="a megabyte of labels"),
        pytest.param("answer" + " " * 10**6 + "#" * 10**6 + "a-" * 10**6, None, id="megabytes of nothing"),
    ],
)
def test_a_reply_is_read_as_models_write_it(reply, move):
    assert move_in(reply, TURNS) == (move and TURNS.index(move))


@pytest.mark.parametrize(
    ("reply", "move"), [("Answer: roll a 3.", 2), ("Answer: 3 (to 25)", 2), ("Answer: 3.5", None), ("Answer: -3", None)]
)
def test_a_number_is_read_whole(reply, move):
    assert move_in(reply, ROLLS) == move


def test_regrets_are_those_of_a_plain_search_and_nan_where_no_win_is_sure():
    env = gym.make(naive.SNAKE, width=3, height=2, **naive.PLAIN)
    value, cost = naive.snake_optimum(3, 2, False)
    body, food = ((0, 1), (0, 0), (1, 0)), (1, 1)
    env.reset(options={"body": body, "food": food})
    after = [naive.snake_move(body, food, way, 3, 2, False) for way in range(4)]
    costs = [np.inf] * 4
    for way, moved in enumerate(after):
        if moved not in ("wall", "self"):
            costs[way] = 1 + (value(moved) if moved[0] == food else cost(moved, food))
    assert regrets(env) == pytest.approx(np.subtract(costs, min(costs)), abs=1e-4)
    env.step(0)
    assert np.isnan(regrets(env)).all()


def test_regrets_on_random_boards_have_a_row_for_each_game_of_a_batch():
    envs = gym.make_vec(naive.RANDOM, 3)
    envs.reset(seed=0)
    for board, row in zip(envs.get_attr("board"), regrets(envs), strict=True):
        jumps = board.snakes | board.ladders

        def rolls_from(square, board=board):
            reached, rolls = {square}, 0
            while board.size not in reached:
                reached = {naive.ladders_move(board, each, roll) for each in reached for roll in range(1, 7)}
                rolls += 1
            return rolls

        rolls = np.array([rolls_from(jumps.get(board.start + roll, board.start + roll)) for roll in range(1, 7)])
        assert row.tolist() == (rolls - rolls.min()).tolist()


@pytest.mark.parametrize("env_id", [naive.SNAKE, naive.MAZE])
def test_a_game_with_no_exact_solution_has_no_regrets_or_questions(env_id):
    for ask in regrets, questions:
        with pytest.raises(ValueError, match="exact cost of each move is not known"):
            ask(gym.make(env_id))


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
@pytest.mark.parametrize("env_id", [SMALL, naive.MAZE, naive.LADDERS, naive.RANDOM, naive.DICE])
def test_a_game_in_words_passes_the_checker_and_plays_as_the_game_does(env_id):
    env, plain = TextEnv(gym.make(env_id)), gym.make(env_id)
    check_env(env, skip_render_check=True)
    prompt, _ = env.reset(seed=3)
    plain.reset(seed=3)
    for action in 1, 0:
        assert prompt.isascii() and all(f"\n- {move}: " in prompt for move in env.moves)
        regret = None if env_id == naive.MAZE else regrets(env)[action]
        prompt, *outcome, info = env.step(f"Answer: {env.moves[action]}")
        assert outcome == list(plain.step(action)[1:4])
        assert info.get("regret") == regret or np.isnan(regret)
        assert np.array_equal(env.unwrapped.get_state(), plain.unwrapped.get_state())


def test_the_prompt_draws_the_position_and_says_where_each_turn_leads():
    env = TextEnv(gym.make(naive.SNAKE, walls=["....", "...#", "...."]))
    prompt, _ = env.reset(options={"body": [(2, 1), (1, 1), (1, 0)], "food": (0, 3)})
    assert "  0 1 2 3\n0 . . . F\n1 T o . #\n2 . H . .\n" in prompt
    assert "- left: the head goes right on the board" in prompt and "11 cells long" in prompt


@pytest.mark.parametrize(("env_id", "price"), [(SMALL, -1), (naive.LADDERS, -999)])
def test_the_third_invalid_reply_in_a_row_loses_and_never_pays(env_id, price):
    env = TextEnv(gym.make(env_id))
    first, _ = env.reset(seed=0)
    again, *outcome, info = env.step("__import__('os')")
    assert (outcome, info["invalid_reply"]) == ([0, False, False], True)
    assert "invalid" in again and again.endswith(first)
    for reply in "", env.moves[0], "", "":
        assert not env.step(reply)[2]
    _, *outcome, info = env.step("")
    assert (outcome, info["ending"]) == ([price, True, False], Ending.INVALID_REPLIES)
    with pytest.warns(UserWarning, match="after the episode ended"):
        assert env.step(env.moves[0])[1:3] == (0, True)
    with pytest.raises(TypeError, match="must be text"):
        env.step(0)


def reads_the_prompt(prompt):
    """Plays 3 × 2 perfectly from the words alone."""
    body = re.search(r"head to tail: (.*)\.", prompt)[1]
    cells = [tuple(map(int, cell)) for cell in re.findall(r"\((\d), (\d)\)", body)]
    food = tuple(map(int, re.search(r"food is at \((\d), (\d)\)", prompt).groups()))
    best = np.argmin(snake_env.solve_snake(3, 2).action_values(body=cells, food=food))
    return f"Let me think.\nAnswer: {['up', 'right', 'down', 'left'][best]}"


def tiny():
    return TextEnv(gym.make(naive.SNAKE, width=3, height=2, actions="absolute"))


def test_a_card_in_words_is_that_of_the_same_moves_and_asks_for_each_reply_once():
    asked = []

    def chat(prompt):
        asked.append(prompt)
        return reads_the_prompt(prompt) if "invalid" in prompt else "Hmm."

    card = evaluate(chat, tiny())
    assert (card.episodes, card.win_rate, card.invalid_replies, card.regret["optimal_share"]) == (10, 1, 0.5, 1)
    assert len(asked) == 2 * card.regret["moves_judged"]
    assert "Invalid replies: 50.0%" in str(card)
    in_lists = evaluate(lambda prompts: [chat(prompt) for prompt in prompts], tiny(), batched=True)
    assert (in_lists.replays, len(asked)) == (card.replays, 4 * card.regret["moves_judged"])
    assert watch(reads_the_prompt, tiny()).ending == "win"


@pytest.mark.parametrize("env_id", [SMALL, naive.DICE, naive.RANDOM])
def test_a_model_that_never_names_a_move_has_a_card_a_report_and_a_film(env_id, tmp_path):
    env = TextEnv(gym.make(env_id))
    evaluate(lambda prompt: "Sorry.", env, 3).save(tmp_path / "card.json")
    card = Scorecard.load(tmp_path / "card.json")
    assert (card.endings, card.invalid_replies, card.win_rate) == ({"invalid replies": 3}, 1, 0)
    assert "cut off" not in str(card)
    assert "named no move" in page({"mute": [card]})
    film = watch(lambda prompt: "Sorry.", env)
    film.save(tmp_path / "film.gif")
    assert (film.ending, film.moves) == ("invalid replies", 0)


def fails_after(calls, chat):
    count = iter(range(calls))

    def failing(prompt):
        if next(count, None) is None:
            raise ConnectionError("no credit left")
        return chat(prompt)

    return failing


def test_an_error_keeps_what_was_finished_before_it(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.warns(UserWarning, match="first 9 of 10 episodes"):
        card = evaluate(fails_after(28, lambda prompt: ""), tiny())
    assert card.episodes == 9 and "no credit left" in card.warnings[0]
    with pytest.warns(UserWarning, match="first 7 of 20 questions"):
        assert len(quiz(fails_after(7, reads_the_prompt), tiny(), 20).replies) == 7
    with pytest.raises(ConnectionError):
        evaluate(fails_after(2, lambda prompt: ""), tiny())


@pytest.mark.parametrize("env_id", [SMALL, naive.RANDOM])
def test_questions_are_new_half_traps_and_no_constant_answer_beats_guessing(env_id):
    asked, others = (questions(gym.make(env_id), 200, seed) for seed in (0, 1))
    assert asked == json.loads(json.dumps(asked, allow_nan=False)) == questions(TextEnv(gym.make(env_id)), 200)
    assert len({each["prompt"] for each in asked + others}) > 380
    assert sum(each["trap"] for each in asked) == 100
    for each in asked:
        assert each["best"] == [move for move, regret in each["regrets"].items() if regret == 0] != each["moves"]
        assert each["trap"] == set(each["best"]).isdisjoint(each["greedy"])
        assert [grade(each, f"Answer: {move}") for move in each["moves"]] == [m in each["best"] for m in each["moves"]]
    times_best = Counter(move for each in asked for move in each["best"])
    assert max(times_best.values()) < times_best.total() / len(asked[0]["moves"]) + 10


def test_a_fixed_board_gives_its_distinct_questions_and_their_number():
    env = gym.make(naive.LADDERS, board=Board(10, ladders={3: 9}, start=1))
    with pytest.warns(UserWarning, match="has only 7 distinct questions"):
        asked = questions(env)
    assert sorted(int(re.search(r"on square (\d+)", each["prompt"])[1]) for each in asked) == [1, 4, 5, 6, 7, 8, 9]


def test_a_quiz_tells_perfect_play_from_the_greedy_rule_and_from_nonsense():
    asked = {each["prompt"]: each for each in questions(gym.make(SMALL), 100)}
    perfect = quiz(lambda prompts: [asked[each]["best"][0] for each in prompts], gym.make(SMALL), 100, batched=True)
    assert perfect.shares["all"]["best"] == 1 and 0.33 < perfect.shares["all"]["guessing"] < 0.5
    greedy = quiz(lambda prompt: asked[prompt]["greedy"][0], gym.make(SMALL), 100).shares
    assert greedy["traps"]["best"] == greedy["traps"]["greedy"] == 0 < greedy["traps"]["interval"][1]
    assert greedy["the rest"]["best"] > 0.7
    assert "count as wrong: 100.0%" in str(quiz(lambda prompt: "Sorry.", gym.make(SMALL), 10))
    assert quiz(reads_the_prompt, tiny(), 20).shares["all"]["best"] == 1


def test_the_command_writes_json_lines(cli, tmp_path):
    command = "questions", "--game", "Snake-4x4-v1", "--count", 10, "--out"
    for _ in range(2):
        assert "10 questions" in cli(*command, "asked.jsonl")
    lines = (tmp_path / "asked.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == questions(gym.make(SMALL), 10)


def test_what_would_make_a_regret_or_a_reward_untrue_is_refused():
    with pytest.raises(ValueError, match="patience of at least 100"):
        questions(gym.make(SMALL, patience=8))
    impatient = TextEnv(gym.make(SMALL, patience=8))
    impatient.reset(seed=0)
    assert "regret" not in impatient.step("straight")[4]
    for inner in gym.wrappers.StickyAction(gym.make(SMALL), 0.5), gym.wrappers.ClipReward(gym.make(SMALL), -0.1, 1):
        with pytest.raises(ValueError, match="around TextEnv"):
            TextEnv(inner)

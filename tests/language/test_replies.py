"""A reply is read as the move that it means or as none, whichever moves it names."""

from itertools import permutations

import gymnasium as gym
import naive
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from snake_agents import TextEnv, grade, questions
from snake_agents.language.replies import move_in

MOVE_SETS = ["straight", "right", "left"], ["up", "right", "down", "left"], ["round", "out", "inward", "back"]
CLEAR = [
    "Answer: A",
    "Answer: A\r\n",
    "**Answer:** A",
    "**Answer: A**",
    "**Final Answer**\n\nA",
    "Answer: <A>",
    'Answer: "A"',
    "Answer: I will go A.",
    "Answer: A (towards the food)",
    "Answer: A to avoid the wall",
    "Answer: A because B is blocked",
    "Answer: A: the head goes B on the board (column + 1)",
    "Answer: A\n\nThe head goes B on the board.",
    "Answer: A\nReason for this answer: going B hits the wall.",
    "Answer: A\nGoing B would hit the wall, so A is the only safe move.",
    "Answer: A\nWhy this answer: B is a wall.",
    "Answer: B\nWait, that hits the wall. The answer is A.",
    "Answer: B\nNo, the answer is A.",
    "Answer: B\nHmm, let me check again.\n\nAnswer: A",
    "Answer: ~~B~~ A",
    "I will go B. Wait, no. That is not safe.\nAnswer: A",
    "If I go B, I hit the wall. The answer is A.",
    "If I go B I crash, so the answer is A.",
    "Since B is not safe, the answer is A.",
    "Going B is not safe, so my answer is A.",
    "We could go B, but that traps us. Therefore, the final answer is **A**.",
    "B is a wall. My final answer is A.",
    "Here is my answer: A",
    "I cannot go B, so Answer: A",
    "Should it be B or A? Answer: A",
    "The final answer is $\\boxed{A}$.",
    "The final answer is:\n\\[\n\\boxed{\\text{A}}\n\\]",
    "<think>Answer: B</think>\n<answer>\nA\n</answer>",
    '```json\n{\n  "reason": "B is not safe",\n  "answer": "A"\n}\n```',
    "```\nAnswer: A\n```",
    "Answer: A<|im_end|>",
    "Options:\n- A: safe\n- B: wall\n\nAnswer: A",
    "1. B is a wall.\n2. A is free.\n\n**A**",
    "The best move is:\nA",
    "I will turn A.",
    "Answer: keep going A",
    "Answer: A as it is safe",
    "Answer: A\nThis moves the head B, and actually reaches the food.",
]
UNCLEAR = [
    "I will turn B. I think my answer is A.",
    "I will turn B. The answer is A.",
    "B looks good. I am sure the answer is A.",
    "Answer: B\nWait, let me check. Yes, the answer is A.",
    "Answer: B\nWait, that hits the wall.",
    "Answer: B\nThat hits the wall. Go A.",
    "Answer: B\nOn the other hand, A is better.",
    "Answer: B\nB hits the wall, though.",
    "Answer: B. I'll go A instead.",
    "Answer: B\nA",
    "Answer: B\nAlternative answer: A",
    "Answer: B, A",
    "Answer: B\nThat would crash. A it is.",
    "Answer: B\nBut A is the move I want.",
    "Answer: B\nFinal: A",
    "Answer: B\nThis is a wall, so turning A is needed.",
    "Answer:\nB, let me think about it.",
    "Answer:\n**B**: hits the wall\n**A**: safe",
    "Going B gets the food. I think the answer is A.",
    "Answer: B or north",
    "Answer: B?",
    "Answer: B is a wall",
    "Answer: B (not safe)",
    "Answer: don't go B",
    "Wrong answer: B",
    "If the food were there, the answer is B.",
    "I don't think the answer is B.",
    "The answer is B to the reader.",
    "\\boxed{A} or \\boxed{B}",
    "My moves:\n- A\n- B",
    "I must not go:\nB",
    "I will turn A.\nB?",
]


def read(form, moves, first, second):
    reply = form.replace("Answer", "answer").replace("Alt", "alt")
    number = move_in(reply.replace("A", first).replace("B", second), moves)
    return None if number is None else moves[number]


@pytest.mark.parametrize("form", CLEAR + UNCLEAR)
def test_a_reply_is_read_as_the_move_that_it_means_or_as_none(form):
    for moves in MOVE_SETS:
        for meant, other in permutations(moves, 2):
            assert read(form, moves, meant, other) == (meant if form in CLEAR else None)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CLEAR, *UNCLEAR, "A", "B", "the answer is", "\n", "."]), max_size=4))
def test_the_mirror_image_of_a_reply_is_read_as_the_mirror_image_of_its_move(parts):
    form, moves = " ".join(parts), MOVE_SETS[0]
    readings = set()
    for first, second in permutations(moves, 2):
        readings.add({first: "A", second: "B", None: None}[read(form, moves, first, second)])
    assert len(readings) == 1


@pytest.mark.parametrize(
    ("reply", "die"),
    [
        ("Answer: die 3 [2, 2, 2, 2, 6, 6]", "3"),
        ("die 3 [2, 2, 2, 2, 6, 6]", "3"),
        ("Answer: 2: throw the die whose faces, all equally likely, are [3, 3, 3, 3, 3, 3]", "2"),
        ("Answer: Die #4 (1, 1, 1, 5, 5, 5)", "4"),
        ("Answer: 1\n\nIt has a 2/3 chance of a 4, so 4 squares take me to the ladder.", "1"),
        ("Answer: [3]", "3"),
        ("Answer: [3, 3, 3, 3, 3, 3]", None),
        ("Answer: 3 3 3 3 3 3", None),
        ("Answer: 3,3,3,3,3,3", None),
        ("[3, 3, 3, 3, 3, 3]", None),
        ("Answer: die 3 [3, 3, 3, 3, 3, 3]", None),
        ("Answer: the die with 3 on each face", None),
        ("Answer: throw a 4", None),
        ("Answer: move to 4", None),
        ("Answer: 3 squares", None),
    ],
)
def test_a_face_of_a_die_is_not_taken_for_its_number(reply, die):
    env, plain = TextEnv(gym.make(naive.DICE)), gym.make(naive.DICE)
    env.reset(seed=0)
    plain.reset(seed=0)
    assert env.step(reply)[4]["invalid_reply"] == (die is None)
    if die:
        plain.step(int(die) - 1)
    assert (env.unwrapped.get_state() == plain.unwrapped.get_state()).all()
    (question,) = questions(plain, 1)
    assert grade({**question, "best": [die] if die else question["moves"]}, reply) == (die is not None)

"""Reads the move from a language model's reply. A reply is only ever searched, in time linear in its length."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from snake_agents.support.printable import printable

END_OF_THINKING = "</think>"
LABELS = (
    r"""\banswer(?:\s+is)?[*_`"'\s]{0,8}[:=：]""",  # Answer: left, **Answer**: left, "answer": "left"
    r"\*\*answer\*\*|#\s*answer\b",  # A heading, with the move below it.
    r"<answer>|\\boxed\{",
)
SENTENCE = r"\b(?:the|my)(?: final| best| correct)? answer is"
"""This is a label only where a move follows it closely."""
END_OF_ANSWER = re.compile(r"\n|</answer>|\}(?![^a-z0-9]{0,8}(?:or|and)\b)")
WORD = re.compile(r"(?:-(?=\d))?[^\W_]+(?:[.,'’-][^\W_]+)*")
"""So neither "3.5" nor "left-right" names a move."""
DENIALS = {"not", "never", "avoid", "don't", "don’t"}
LONGEST_BARE_REPLY = 3
"""In words, for a reply with no label, such as "Go left."."""


def move_in(reply: Any, moves: Sequence[str]) -> int | None:
    """The number of the move that the reply's last answer names. None if that names no move, or several."""
    if not isinstance(reply, str):
        raise TypeError(f"a reply must be text, not {printable(type(reply).__name__)}")
    text = reply.lower().rpartition(END_OF_THINKING)[2]
    words = _answer_in(text, moves)
    named = {word for word in words if word in moves}
    if len(named) != 1:
        return None
    (move,) = named
    return None if DENIALS & set(words[: words.index(move)]) else moves.index(move)


def _answer_in(text: str, moves: Sequence[str]) -> list[str]:
    """The words after the last label, to the end of their line or to a closing mark."""
    any_move = "|".join(map(re.escape, moves))
    sentence = rf"{SENTENCE}(?=[^\n]{{0,20}}?\b_?(?:{any_move})_?\b)"
    labels = list(re.finditer("|".join([*LABELS, sentence]), text))
    if not labels:
        return _bare_answer(text)
    first_word = WORD.search(text, labels[-1].end())
    return WORD.findall(END_OF_ANSWER.split(text[first_word.start() :], maxsplit=1)[0]) if first_word else []


def _bare_answer(text: str) -> list[str]:
    """A last line that is one word, or a whole reply of a few."""
    lines = [line for line in text.splitlines() if WORD.search(line)]
    words = WORD.findall(lines[-1]) if lines else []
    most_words = LONGEST_BARE_REPLY if len(lines) == 1 else 1
    return words if len(words) <= most_words else []


def grade(question: Mapping[str, Any], reply: str) -> float:
    """1.0 if the reply names a best move, and 0.0 for any other reply. It serves as a reward function.

    Args:
        question: One of `questions`, or its JSON read back. Only its "moves" and "best" are used.
        reply: The model's whole reply, which may reason before its answer.
    """
    moves = list(question["moves"])
    move = move_in(reply, moves)
    return float(move is not None and moves[move] in question["best"])

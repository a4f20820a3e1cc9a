"""Reads the move from a language model's reply. A reply is only ever searched, in time linear in its length."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from snake_agents.support.printable import printable

END_OF_THINKING = "</think>"
LABEL = r"""\banswer(?:\s+is)?[*_`"'\s]{0,8}[:=：]|\*\*answer\*\*|#\s*answer\b|<answer>|\\boxed\{"""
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
    """The words after the last label, to the end of their line. "The answer is" counts only before a move."""
    sentence = rf"\banswer is(?=[^\n]{{0,20}}?(?<![^\W_])(?:{'|'.join(map(re.escape, moves))})(?![^\W_]))"
    ends = [label.end() for label in re.finditer(f"{LABEL}|{sentence}", text)]
    if not ends:
        lines = [line for line in text.splitlines() if WORD.search(line)]
        words = WORD.findall(lines[-1]) if lines else []
        return words if len(words) <= (LONGEST_BARE_REPLY if len(lines) == 1 else 1) else []
    first_word = WORD.search(text, ends[-1])
    return WORD.findall(text[first_word.start() :].partition("\n")[0]) if first_word else []


def grade(question: Mapping[str, Any], reply: str) -> float:
    """1.0 if the reply names a best move, and 0.0 for any other reply. It serves as a reward function.

    Args:
        question: One of `questions`, or its JSON read back. Only its "moves" and "best" are used.
        reply: The model's whole reply, which may reason before its answer.
    """
    moves = list(question["moves"])
    move = move_in(reply, moves)
    return float(move is not None and moves[move] in question["best"])

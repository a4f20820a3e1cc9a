"""Reads the move from a language model's reply. A reply is only ever searched, in time linear in its length."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from snake_agents.support.printable import printable

THINKING, END_OF_THINKING = "<think>", "</think>"
LABELS = (
    r"""(?<![a-z])(?<!of the )answer(?:\s+is)?[*_`"'\s]{0,8}[:=：]""",  # Answer: left, or "final_answer": "left"
    r"\*\*answer\*\*|#\s*answer\b",  # A heading, with the move below it.
    r"<answer>|\\boxed\{",
)
LEAD_WORDS = ("to", "go", "turn", "move", "roll", "throw", "a", "die")
SENTENCE = r"\b(?:the|my)(?: final| best| correct)? answer is"
"""This is a label only where a move follows it, with nothing but lead words between."""
ENDS_OF_ANSWER = (
    r"\n(?![^a-z0-9\n]*(?:or )?[a-z0-9]+[^a-z0-9\n]*(?:\n|$))",  # A next line of one word may be a second answer.
    r"</answer>|\}(?![^a-z0-9]{0,8}(?:or|and)\b)",
    r'"\s*,\s*"\w+"\s*:',  # The next key of a JSON object.
)
WORD = re.compile(r"(?:-(?=\d))?[^\W_]+(?:[.,'’-][^\W_]+)*")
"""So neither "3.5" nor "left-right" names a move."""
DENIALS = {"no", "not", "never", "avoid", "but", "except", "cannot", "can't", "don't", "won't", "isn't"}


def move_in(reply: Any, moves: Sequence[str]) -> int | None:
    """The number of the move that the reply's last answer names. None if that names no move, or several."""
    if not isinstance(reply, str):
        raise TypeError(f"a reply must be text, not {printable(type(reply).__name__)}")
    after_thinking = reply.lower().replace("’", "'").rpartition(END_OF_THINKING)[2]
    text, _, _ = after_thinking.partition(THINKING)  # Thinking that was cut off has no answer.
    label = _last_label(text, moves)
    words = _bare_answer(text, moves) if label is None else _words_after(text, label)
    named = {word for word in words if word in moves}
    if len(named) != 1:
        return None
    (move,) = named
    return None if DENIALS & set(words[: words.index(move)]) else moves.index(move)


def _last_label(text: str, moves: Sequence[str]) -> int | None:
    """Where it ends. Once an answer has been given, "my answer is right" only confirms it."""
    ends = [label.end() for label in re.finditer("|".join(LABELS), text)]
    meant = "|".join(re.escape(move) for move in moves if move != "right" or not ends)
    lead_words = rf"(?:[\W_]{{1,4}}(?:{'|'.join(LEAD_WORDS)})){{0,3}}"
    sentence = rf"{SENTENCE}(?={lead_words}[\W_]{{1,4}}(?:{meant})(?![a-z0-9]))"
    ends += [label.end() for label in re.finditer(sentence, text)]
    return max(ends, default=None)


def _words_after(text: str, place: int) -> list[str]:
    first_word = WORD.search(text, place)
    if first_word is None:
        return []
    answer, *_ = re.split("|".join(ENDS_OF_ANSWER), text[first_word.start() :], maxsplit=1)
    return WORD.findall(answer)


def _bare_answer(text: str, moves: Sequence[str]) -> list[str]:
    """A last line such as "Left" or "Go left.", which says nothing but a move."""
    last_line = next((line for line in reversed(text.splitlines()) if WORD.search(line)), "")
    words = WORD.findall(last_line)
    return words if set(words) <= {*moves, *LEAD_WORDS} else []


def grade(question: Mapping[str, Any], reply: str) -> float:
    """1.0 if the reply names a best move, and 0.0 for any other reply. It serves as a reward function.

    Args:
        question: One of `questions`, or its JSON read back. Only its "moves" and "best" are used.
        reply: The model's whole reply, which may reason before its answer.
    """
    moves = list(question["moves"])
    move = move_in(reply, moves)
    return float(move is not None and moves[move] in question["best"])

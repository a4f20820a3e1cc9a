"""Reads the move from a language model's reply. A reply is only ever searched, in time linear in its length.

The last answer counts, if it is plain and nothing around it casts doubt on it. No rule here names a move, so none is
favoured. "My answer is right" may only confirm a choice, and so "my answer is left" is doubted in the same places.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from snake_agents.support.printable import printable

THINKING, END_OF_THINKING = "<think>", "</think>"
NEAR = 300
"""So many characters are read on each side of a label."""

WORD = re.compile(r"(?:-(?=\d))?[^\W_]+(?:[.,'-][^\W_]+)*")
"""So neither "3.5" nor "left-right" names a move."""
SENTENCE_END = re.compile(r"[.!](?!\w)|\n|</answer>|[\"']\s*,\s*[\"']\w+[\"']\s*:")  # The last is a key in JSON.
LABEL = re.compile(
    r"""(?<![a-z])answer(?:\s+is)?[*_`"'\s]{0,8}[:=：]|\*\*(?:final )?answer\*\*|#\s*(?:final )?answer\b"""
    r"|(?P<tag><answer>|\\boxed\{)"
    r"|(?P<sentence>(?<!this )(?<!that )(?<!your )\banswer is\b)"
)
IGNORED = re.compile(
    r"\\(?:text|math)[a-z]{0,4}|~~[^~\n]{1,40}~~|```[a-z]{1,9}\n(?!```)"  # Markup, and what is struck out.
    r"|the head goes \w+ on the board(?: \([^)\n]{1,12}\))?"  # A prompt says this of each move.
)
FACES = re.compile(r"[\[(]\s*\d+(?:[, ]+\d+)+\s*[\])]")
LIST_ITEM = re.compile(r"\s*(?:[-*•]\s|\d+[.)](?!\d))")

LEAD = r"(?:i|i'll|will|choose|pick|to|go|going|turn|turning|move|continue|keep|roll|throw|use|a|the|die|dice|number)"
"""These may stand between a label and its move."""
TITLE = re.compile(r"(?:[\W_]|\d|final|my|the|correct|best|so|therefore|thus)*")
"""With only this before it in its sentence, a label heads an answer. "Reason for this answer:" does not."""
AFTER_A_MOVE = re.compile(
    r"$|_|(?![*\s]*, [a-z])\s*[^\w\s]"  # A comma goes on only as below, since "Right, let me see" is no move.
    r"|\W* (?:ahead|turn|towards?|with|which|yes|is best|to (?:avoid|reach|get|eat|stay|land))\b"
)
REASON = re.compile(r"\b(?:because|since|as (?:it|this|that))\b|, as\b")
HARM = r"(?:hit|crash|collid|collision|kill|dies|blocked|unsafe|fatal|trap|lose|worse|wrong|(?:is|into) (?:a|the) wall)"
RULING_OUT = re.compile(rf"\b(?:{HARM}|wall|body|edge|off|away|further|farther|longer|slower|risk|not\b)|n't\b")
"""A sentence after the answer may name another move only with one of these."""
DESCRIPTION = re.compile(r"\b(?:this answer is|food is|head|heading|facing)(?: to| on)?(?: the| its)? \w+")
DENIAL = re.compile(r"\b(?:not|never|cannot|avoid|except|or|wrong|incorrect|bad)\b|n't\b|\?")
SUPPOSITION = re.compile(
    r"\b(?:if|unless|suppose|otherwise|could|might|maybe|perhaps|example|alternative|another|previous|tempting)\b"
)
CONCLUSION = re.compile(r"\b(?:so|therefore|thus|hence|final)\b")
CONFIRMATION = re.compile(r"\b(?:yes|sure|certain|confident|hope|indeed|still|check\w*|confirm\w*|verif\w*)\b")
OPINION = re.compile(r"\b(?:think|believe|guess|know|my $)")
CORRECTION = re.compile(
    r"(?<![a-z] )\b(?:wait|actually|sorry)\b|\b(?:(?:but|no|oh) wait|oops|hmm+|correction|my mistake"
    r"|take (?:that|it) back|scratch that|never mind|hold on|second thought|reflection"
    r"|reconsider\w*|i meant?|chang\w+ (?:my|that|it|to)|(?:that|this|it)(?:'s| is| was) (?:wrong|incorrect)"
    r"|(?:but|however,?) (?:that|this|it))\b|\bno[,.!]"
)
INTENTION = (
    r"\b(?:i|we|let's|let me|so|but|or|then|instead|rather|better|make (?:it|that)"
    r"|(?:move|choice|option)(?: is|:)|final:)"
    r"(?:'ll|'d|'m| am| will| would| should| must| need| have| want| chose| take| going| with)*"
)


def move_in(reply: Any, moves: Sequence[str], prompt: str = "") -> int | None:
    """The number of the move that the reply's last answer names, or None if that is unclear.

    `prompt` tells the faces of each die, for an answer that repeats them.
    """
    if not isinstance(reply, str):
        raise TypeError(f"a reply must be text, not {printable(type(reply).__name__)}")
    after_thinking = reply.lower().replace("’", "'").replace("\r", "").rpartition(END_OF_THINKING)[2]
    text, _, _ = after_thinking.partition(THINKING)  # Thinking that was cut off has no answer.
    move = Reply(IGNORED.sub("", text), moves, prompt).last_answer()
    return None if move is None else moves.index(move)


class Reply:
    """One reply, in lower case."""

    def __init__(self, text: str, moves: Sequence[str], prompt: str) -> None:
        self._text, self._moves = text, moves
        self._dice = dict(re.findall(r"^- (\d+): .*(\[.*\])$", prompt, re.MULTILINE))
        self._any_move = "|".join(map(re.escape, moves))

    def last_answer(self) -> str | None:
        for label in reversed(list(LABEL.finditer(self._text))):
            before = SENTENCE_END.split(self._text[max(0, label.start() - NEAR) : label.start()])[-1]
            after = self._text[label.end() : label.end() + NEAR]
            is_heading = bool(label["tag"] or (not label["sentence"] and TITLE.fullmatch(before)))
            move = self._named_by(after)
            if move is None and not is_heading:
                continue
            if move is None or _casts_doubt(before) or self._is_taken_back(move, label.end()):
                return None
            if is_heading:
                return move
            may_confirm = bool(label["sentence"]) and WORD.findall(after)[0] == move
            if may_confirm and self._only_confirms(move, before, label.start()):
                return None
            return None if self._contradicts_a_choice(move, label.start()) else move
        return self._last_line()

    def _named_by(self, answer: str) -> str | None:
        """The move with which `answer` begins, if the rest of its sentence leaves that move standing."""
        words = (word for word in WORD.finditer(answer) if not re.fullmatch(LEAD, word[0]))
        first = next(words, None)
        if first is None or first[0] not in self._moves:
            return None
        move, sentence = first[0], SENTENCE_END.split(answer[first.end() :])[0]
        rest = REASON.split(sentence)[0].rstrip()
        if move.isdigit() and not self._is_number_of_a_move(move, answer[: first.start()], rest):
            return None
        if not AFTER_A_MOVE.match(rest) or DENIAL.search(rest.replace("to avoid", "")) or SUPPOSITION.search(rest):
            return None
        is_harmful = re.match(rf"\W*(?:(?:which|it|this|that|would) )*{HARM}", rest)
        return None if is_harmful or self._others_in(FACES.sub("", rest), move) else move

    def _is_number_of_a_move(self, number: str, lead: str, rest: str) -> bool:
        """It might also be a square, a die's face, or the first of a list."""
        if lead.endswith("to ") or (self._dice and lead.endswith(" a ")) or re.match(r"[ ,;/+*x×=-]*\d", rest):
            return False
        faces = FACES.search(rest)
        if faces is None or number not in self._dice:
            return True
        return sorted(re.findall(r"\d+", faces[0])) == sorted(re.findall(r"\d+", self._dice[number]))

    def _others_in(self, text: str, move: str) -> bool:
        return any(word != move and word in self._moves for word in WORD.findall(text))

    def _end_of_other_choice(self, move: str, text: str) -> int | None:
        """Where `text` last chooses another move, as in "Answer: left", "I will turn left" or "Left is best"."""
        gap = r"[^\w\n]{0,6}"
        a_move = rf"(?:{gap}{LEAD}\b){{0,4}}{gap}(?<![\w.])({self._any_move})\b"
        choices = (
            rf"(?:(?<!this )answer(?: is)?\b|\\boxed)\W{{0,6}}{a_move}(?! (?:is|would|hits)\b)",
            rf"(?<!if ){INTENTION}{a_move}(?! (?:is|would|will|hits|leads|and|or|squares?)\b)",
            rf"(?:^|[.!?,] ){a_move}(?: instead)?{gap}(?:$|[.!])",
            rf"\b({self._any_move}) (?:is|seems|looks|would be) (?:the |much )?(?:best|better|safer|safest|correct)",
        )
        found = (each for choice in choices for each in re.finditer(choice, text, re.MULTILINE))
        return max((each.end() for each in found if each[1] != move), default=None)

    def _is_taken_back(self, move: str, place: int) -> bool:
        rest = FACES.sub("", self._text[place:])
        ruled_out = rf"\b(?:{re.escape(move)}|(?<![a-z,] )(?:that|this))(?: would| will| is)? (?:{HARM}|not safe)"
        if re.search(ruled_out, rest) or CORRECTION.search(rest) or self._end_of_other_choice(move, rest) is not None:
            return True
        if move.isdigit():  # Other numbers are mostly squares and faces.
            return False
        sentences = SENTENCE_END.split(DESCRIPTION.sub("", rest))
        return any(self._others_in(each, move) and not RULING_OUT.search(each) for each in sentences)

    def _contradicts_a_choice(self, move: str, place: int) -> bool:
        """Whether another move was chosen before `place`, and not plainly withdrawn."""
        chosen_at = self._end_of_other_choice(move, self._text[:place])
        if chosen_at is None:
            return False
        since = self._text[chosen_at:place]
        return not (CORRECTION.search(since) or since.endswith("final ")) or bool(CONFIRMATION.search(since))

    def _only_confirms(self, move: str, before: str, place: int) -> bool:
        """Whether "the answer is ..." may be a verdict on another move that was named, as in "my answer is right"."""
        if move.isdigit() or not self._others_in(self._text[:place], move):
            return False
        return bool(CONFIRMATION.search(before)) or (bool(OPINION.search(before)) and not CONCLUSION.search(before))

    def _last_line(self) -> str | None:
        """A last line such as "Left" or "Go left.", which says nothing but a move."""
        *_, previous, last = "", "", *(line for line in self._text.splitlines() if WORD.search(line))
        move = self._named_by(last[:NEAR])
        if move is None or [word for word in WORD.findall(FACES.sub("", last)) if not re.fullmatch(LEAD, word)][1:]:
            return None
        ends_a_list = LIST_ITEM.match(previous) and LIST_ITEM.match(last)
        is_doubted = previous.rstrip("* ").endswith(":") and _casts_doubt(previous)
        if ends_a_list or is_doubted or self._contradicts_a_choice(move, self._text.rindex(last)):
            return None
        return move


def _casts_doubt(before: str) -> bool:
    """Whether the start of its sentence denies an answer, or only supposes it."""
    since_concluding = CONCLUSION.split(before.replace("final", ""))[-1]
    clause = re.split(r"[,;?]", since_concluding)[-1]
    return bool(SUPPOSITION.search(since_concluding) or DENIAL.search(clause))


def grade(question: Mapping[str, Any], reply: str) -> float:
    """1.0 if the reply names a best move, and 0.0 for any other reply. It serves as a reward function.

    Args:
        question: One of `questions`, or its JSON read back. It needs its "moves" and "best". Its "prompt" tells
            whether the faces that a reply lists are those of the die that it names.
        reply: The model's whole reply, which may reason before its answer.
    """
    moves = list(question["moves"])
    move = move_in(reply, moves, question.get("prompt", ""))
    return float(move is not None and moves[move] in question["best"])

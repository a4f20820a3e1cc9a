"""`quiz`: asks a language model some questions, and sets it beside guessing and the greedy rule."""

from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from snake_agents.language.questions import Question, questions
from snake_agents.language.replies import grade, move_in
from snake_agents.language.saved_replies import SavedReplies
from snake_agents.playing.conversations import prompts_at_once, replies_to, stopped_by
from snake_agents.playing.seeds import game_seeds, seeded
from snake_agents.policies.loading import policy_for
from snake_agents.report.tables import ASIDE, OWN, Row, Summary, Table
from snake_agents.scoring.intervals import of_share
from snake_agents.support.progress import progress_bars
from snake_env.core import brief, flag

KINDS = {"all": (True, False), "traps": (True,), "the rest": (False,)}
ABOUT = (
    "Each figure is the share of questions that got a best move. The greedy rule heads straight for the food or for "
    "the furthest square, and a trap is a question where that is wrong."
)


@dataclass(frozen=True, repr=False)
class QuizResult:
    """What `quiz` found. `print` shows it as a table.

    Attributes:
        agent: The model's name.
        questions: Those that were answered, as `questions` gives them.
        replies: The reply to each.
        warnings: They say so if an error stopped the quiz early.
    """

    agent: str
    questions: list[Question]
    replies: list[str]
    warnings: list[str]

    @property
    def invalid_replies(self) -> float:
        """The share of replies whose move was unclear."""
        pairs = zip(self.questions, self.replies, strict=True)
        return fmean(move_in(reply, question["moves"], question["prompt"]) is None for question, reply in pairs)

    @property
    def shares(self) -> dict[str, dict[str, Any]]:
        """For "all", "traps" and "the rest": their "count", and the share of "best" moves with its "interval".

        "guessing" and "greedy" are the shares that those would get on average. A kind with no question is left out.
        """
        found = {}
        for kind, traps in KINDS.items():
            if pairs := [pair for pair in zip(self.questions, self.replies, strict=True) if pair[0]["trap"] in traps]:
                grades = np.array([grade(*pair) for pair in pairs])
                found[kind] = {"count": len(pairs), "best": float(grades.mean()), "interval": of_share(grades)}
                for rule, moves in ("guessing", "moves"), ("greedy", "greedy"):
                    found[kind][rule] = fmean(np.isin(each[moves], each["best"]).mean() for each, _ in pairs)
        return found

    def _summary(self) -> Summary:
        shares = self.shares
        own = Row([self.agent, *(f"{each['best']:.1%}" for each in shares.values())], OWN)
        ends = Row(["  95% interval", *("{:.1%}-{:.1%}".format(*each["interval"]) for each in shares.values())], ASIDE)
        rules = [Row([rule, *(f"{each[rule]:.1%}" for each in shares.values())]) for rule in ("guessing", "greedy")]
        table = Table(["", *(f"{kind} ({each['count']:,})" for kind, each in shares.items())], [[own, ends], rules])
        notes = [ABOUT, f"Invalid replies, which count as wrong: {self.invalid_replies:.1%}."]
        return Summary(f"A quiz on {self.questions[0]['game']}", [table], notes, self.warnings)

    def __repr__(self) -> str:
        return self._summary().as_text()

    def _repr_html_(self) -> str:
        return self._summary().as_html()


def quiz(
    chat: Any, env: Any, count: int = 200, seed: int = 0, *, batched: bool = False, progress: bool | None = None
) -> QuizResult:
    """Ask `questions(env, count, seed)`, once each, and grade the replies. An error keeps the replies before it.

    Args:
        chat: A function from a prompt to a reply.
        env: The game, with or without `TextEnv`.
        count: How many questions.
        seed: Another seed gives other questions.
        batched: True gives `chat` a list of up to 64 prompts, for which it returns a list of replies.
        progress: As for `evaluate`.
    """
    if not callable(chat):
        raise TypeError(f"chat must be a function from a prompt to a reply, not {brief(chat)}")
    policy, asked = policy_for(chat, batched=flag("batched", batched)), questions(env, count, seed)
    at_once, replies, warnings = prompts_at_once(policy), [], []
    paid = SavedReplies()
    with progress_bars(progress) as bar, seeded(game_seeds(seed, 1)[0]):
        tick = bar("questions", len(asked))
        try:
            for first in range(0, len(asked), at_once):
                some = asked[first : first + at_once]
                prompts = [each["prompt"] for each in some]
                for question, reply in zip(some, replies_to(policy, prompts, paid), strict=True):
                    grade(question, reply)  # What is not text is refused now, before more is paid for.
                    replies.append(reply)
                tick(len(replies))
        except (Exception, KeyboardInterrupt) as error:
            warnings.append(stopped_by(error, len(replies), len(asked), "questions", paid))
    return QuizResult(policy.name, asked[: len(replies)], replies, warnings)

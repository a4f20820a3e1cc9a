"""What `diagnose` returns."""

import textwrap
from dataclasses import dataclass
from html import escape

from snake_agents.support.printable import printable

WIDTH = 100


@dataclass(frozen=True)
class Finding:
    """One fault of a learner.

    Attributes:
        kind: "no-reset", "no-learning", "past-the-end", "short-sighted", "wrong-backup", "wrong-values",
            "blind-spot", "time-limit", "reset-leak" or "crash".
        text: What the learner was offered, what it took, and the mistakes that usually cause that.
    """

    kind: str
    text: str


@dataclass(frozen=True, repr=False)
class Diagnosis:
    """What `diagnose` found. `print(result)` shows it all.

    Attributes:
        findings: The most basic first, without those that another explains.
        not_judged: Why some puzzle could not be judged, such as too little play. Empty if all were.
        notes: How the verdict was reached, where that is worth knowing.
        right: The puzzles in which the learner chose rightly.
    """

    findings: list[Finding]
    not_judged: list[str]
    notes: list[str]
    right: list[str]

    @property
    def passed(self) -> bool:
        """Whether every puzzle was judged, and none gave a finding."""
        return not self.findings and not self.not_judged

    def __str__(self) -> str:
        parts = [f"{finding.kind}: {finding.text}" for finding in self.findings]
        if self.findings:
            parts.append("Run this again after each fix, because one bug can hide another.")
        parts += [f"Not judged: {reason}" for reason in self.not_judged]
        if self.passed:
            parts.append(
                "Passed: no puzzle shows a bug in the learner. Your environment itself was not tested, since the "
                "puzzles took its place. If it still learns badly, look there first: at whether the reward pays for "
                "what you want, and whether the observation shows all that the agent must know. Then look at the "
                "hyperparameters and the network. A bug that only slows learning can pass too."
            )
        elif self.right:
            parts.append(f"It chose rightly in {', '.join(self.right)}.")
        return "\n\n".join(_wrapped(part) for part in [*parts, *self.notes])

    def __repr__(self) -> str:
        outcome = ", ".join(finding.kind for finding in self.findings) or ("passed" if self.passed else "not judged")
        return f"<Diagnosis: {outcome}>"

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def _wrapped(text: str) -> str:
    """Lines that are indented are quoted from an error, and stay whole."""
    lines = []
    for line in map(printable, text.splitlines()):
        hanging = "  " if line.startswith("- ") else ""
        is_quoted = line.startswith(" ")
        lines.append(
            line if is_quoted else textwrap.fill(line, WIDTH, subsequent_indent=hanging, break_on_hyphens=False)
        )
    return "\n".join(lines)

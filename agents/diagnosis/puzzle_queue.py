"""How far each puzzle has come: which are still worth running, and the findings that no other explains."""

from dataclasses import dataclass, field

from snake_agents.diagnosis import wording
from snake_agents.diagnosis.faults import CRASH, CRITIC_PUZZLE, EXPLAINS, FAULTS, FIRST_PUZZLE, KINDS, LIMIT_PUZZLE
from snake_agents.diagnosis.findings import Diagnosis, Finding
from snake_agents.diagnosis.runner import Evidence
from snake_agents.diagnosis.verdict import FIRST_LOOK, Case, Pace, Schedule, Verdict, judge, steps_past_ends

PACE_AFTER_A_FINDING = 8_192
AT_ONCE_STEPS = 128
INTERRUPTED = "the diagnosis was interrupted."


@dataclass(eq=False)
class Entry:
    """A puzzle, its trainings so far, and the last verdict on them."""

    puzzle: str
    schedule: Schedule
    evidence: Evidence | None = None
    """Of the present training, or None if the next one has yet to begin."""
    earlier: tuple[Evidence, ...] = ()
    verdict: Verdict = field(default_factory=Verdict)

    @property
    def budget(self) -> int:
        return self.schedule.budget(len(self.earlier))

    @property
    def retries(self) -> int:
        return 0 if self.schedule.gives_agent else len(self.earlier)

    @property
    def needs_training(self) -> bool:
        return not self.verdict.is_final and not (self.evidence and self.evidence.has_ended)

    @property
    def findings(self) -> list[Finding]:
        stepping_on = [each for each in (*self.earlier, self.evidence) if each and steps_past_ends(each)]
        found = [wording.no_reset(each.steps) for each in stepping_on[:1]]
        return [*found, self.verdict.finding] if self.verdict.finding else found

    def look(self, pace: Pace | None) -> None:
        if self.evidence is None or self.verdict.is_final:
            return
        self.verdict = judge(Case(self.puzzle, self.schedule, self.evidence, self.earlier), pace)
        if self.verdict.trains_again:
            self.earlier, self.evidence = (*self.earlier, self.evidence), None


class PuzzleQueue:
    def __init__(self, schedule: Schedule) -> None:
        self._by_puzzle = {puzzle: Entry(puzzle, schedule) for puzzle in FAULTS}
        self.all = list(self._by_puzzle.values())
        self._first, self._critic = self._by_puzzle[FIRST_PUZZLE], self._by_puzzle[CRITIC_PUZZLE]

    def look(self) -> None:
        for entry in sorted(self.all, key=lambda entry: entry not in (self._first, self._critic)):  # They set the pace.
            entry.look(self.pace_for(entry))

    def pace_for(self, entry: Entry) -> Pace | None:
        """How long the learner took to learn a reward, and then to carry one back. Other puzzles take as long."""
        taken = []
        for earlier in self._first, self._critic:
            if earlier is entry:
                break
            if not earlier.verdict.is_final or earlier.evidence is None:
                return None
            taken.append(_steps_to_learn(earlier.verdict, earlier.evidence))
        return Pace(max(taken), lag=max(taken) - taken[0]) if taken else Pace()

    def wanted(self) -> list[Entry]:
        """Limit is begun even if its finding would be explained, in case the learner crashes at a time limit."""
        if self._first.verdict.is_final and not (self._first.evidence and self._first.evidence.played):
            return []
        needed = [self._first] if self._first_failed else self._unexplained()
        return [entry for entry in self.all if not entry.verdict.is_final and (entry in needed or _may_crash(entry))]

    @property
    def _first_failed(self) -> bool:
        return self._first.verdict.is_final and not self._first.verdict.right_after

    @property
    def crashed_at_once(self) -> bool:
        evidence = self._first.evidence
        return _has_crashed(self._first) and evidence is not None and evidence.played < AT_ONCE_STEPS

    def _explained_kinds(self) -> set[str]:
        kinds = [finding.kind for entry in self.all for finding in entry.findings]
        return {other for kind in kinds for other in EXPLAINS.get(kind, ())}

    def _unexplained(self) -> list[Entry]:
        """Of two puzzles of one kind, the first that has a finding stands for both."""
        explained, kept = self._explained_kinds(), []
        for entry in self.all:
            if FAULTS[entry.puzzle].kind not in explained:
                kept.append(entry)
            explained.update(finding.kind for finding in entry.findings)
        return kept

    def verdicts(self) -> list[str]:
        """A line for each puzzle that is over."""
        lines = []
        for entry in self.all:
            lines += [f"{entry.puzzle}: {finding.kind}" for finding in entry.findings]
            if entry.verdict.right_after:
                lines.append(f"{entry.puzzle}: right after {entry.verdict.right_after:,} steps")
            elif entry.verdict.not_judged and not entry.findings:
                lines.append(f"{entry.puzzle}: not judged")
        return lines

    def diagnosis(self) -> Diagnosis:
        right = [entry.puzzle for entry in self.all if entry.verdict.right_after]
        notes = [entry.evidence.agent_note for entry in self.all if entry.evidence and entry.evidence.agent_note]
        return Diagnosis(self._findings(), self._not_judged(), notes[:1], right)

    def _findings(self) -> list[Finding]:
        first_of_each_kind: dict[str, Finding] = {}
        for finding in [finding for entry in self.all for finding in entry.findings]:
            if finding.kind not in self._explained_kinds():
                first_of_each_kind.setdefault(finding.kind, finding)
        order = (CRASH, *KINDS) if _has_crashed(self._first) else KINDS  # That is the most basic of all.
        return sorted(first_of_each_kind.values(), key=lambda finding: order.index(finding.kind))

    def _not_judged(self) -> list[str]:
        if self._first.verdict.not_judged:
            return [self._first.verdict.not_judged]
        if self._first_failed:
            return []
        puzzles_by_reason: dict[str, list[str]] = {}
        for entry in self._unexplained():
            if reason := entry.verdict.not_judged if entry.verdict.is_final else INTERRUPTED:
                puzzles_by_reason.setdefault(reason, []).append(entry.puzzle)
        return [f"in {', '.join(puzzles)}, {reason}" for reason, puzzles in puzzles_by_reason.items()]


def _steps_to_learn(verdict: Verdict, evidence: Evidence) -> int:
    """An agent knows the right choice well before its play shows it."""
    if not verdict.right_after:
        return evidence.played if verdict.not_judged else PACE_AFTER_A_FINDING
    return verdict.right_after if evidence.agent is None else min(verdict.right_after, evidence.played // 2)


def _has_crashed(entry: Entry) -> bool:
    return any(finding.kind == CRASH for finding in entry.findings)


def _may_crash(entry: Entry) -> bool:
    has_begun_well = entry.earlier or (entry.evidence and entry.evidence.played >= FIRST_LOOK)
    return entry.puzzle == LIMIT_PUZZLE and entry.needs_training and not has_begun_well

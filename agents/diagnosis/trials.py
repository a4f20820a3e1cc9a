"""The trials of all the puzzles: which are still worth running, and the findings that no other explains."""

from snake_agents.diagnosis.findings import Diagnosis, Finding
from snake_agents.diagnosis.lessons import CRASH, CRITIC_PUZZLE, EXPLAINS, FIRST_PUZZLE, KINDS, LESSONS, LIMIT_PUZZLE
from snake_agents.diagnosis.trial import Pace, PuzzleTrial, Schedule

PACE_AFTER_A_FINDING = 8_192
AT_ONCE_STEPS = 128
INTERRUPTED = "the diagnosis was interrupted."


class Trials:
    def __init__(self, schedule: Schedule) -> None:
        self._by_puzzle = {puzzle: PuzzleTrial(puzzle, schedule) for puzzle in LESSONS}
        self.all = list(self._by_puzzle.values())
        self._first = self._by_puzzle[FIRST_PUZZLE]

    def look(self) -> None:
        for _ in range(2):  # One that has ended may have waited for a later one's pace.
            for trial in self.all:
                trial.look(self._pace_for(trial))

    def _pace_for(self, trial: PuzzleTrial) -> Pace | None:
        """How long the learner took to learn a reward, and then to carry one back. Other puzzles take as long."""
        taken = []
        for puzzle in FIRST_PUZZLE, CRITIC_PUZZLE:
            earlier = self._by_puzzle[puzzle]
            if earlier is trial:
                break
            if not earlier.is_over:
                return None
            if earlier.not_judged and earlier.evidence:
                taken.append(earlier.evidence.played)
            else:
                taken.append(earlier.learned_at or PACE_AFTER_A_FINDING)
        return Pace(max(taken), lag=max(taken) - taken[0]) if taken else Pace()

    def wanted(self) -> list[PuzzleTrial]:
        """Limit is begun even if its finding would be explained, in case the learner crashes at a time limit."""
        if self._first.is_over and not (self._first.evidence and self._first.evidence.played):
            return []
        needed = [self._first] if self._first_failed else self._unexplained()
        return [trial for trial in self.all if not trial.is_over and (trial in needed or _may_crash(trial))]

    @property
    def _first_failed(self) -> bool:
        return self._first.is_over and self._first.passed_at is None

    @property
    def crashed_at_once(self) -> bool:
        evidence = self._first.evidence
        return _has_crashed(self._first) and evidence is not None and evidence.played < AT_ONCE_STEPS

    def _explained_kinds(self) -> set[str]:
        kinds = [finding.kind for trial in self.all for finding in trial.findings]
        return {other for kind in kinds for other in EXPLAINS.get(kind, ())}

    def _unexplained(self) -> list[PuzzleTrial]:
        """Of two puzzles of one kind, the first that has a finding stands for both."""
        explained, kept = self._explained_kinds(), []
        for trial in self.all:
            if trial.lesson.kind not in explained:
                kept.append(trial)
            explained.update(finding.kind for finding in trial.findings)
        return kept

    def verdicts(self) -> list[str]:
        """A line for each puzzle that is over."""
        lines = []
        for trial in self.all:
            lines += [f"{trial.puzzle}: {finding.kind}" for finding in trial.findings]
            if trial.passed_at is not None:
                lines.append(f"{trial.puzzle}: right after {trial.passed_at:,} steps")
            elif trial.not_judged and not trial.findings:
                lines.append(f"{trial.puzzle}: not judged")
        return lines

    def diagnosis(self) -> Diagnosis:
        right = [trial.puzzle for trial in self.all if trial.passed_at is not None]
        notes = [trial.evidence.agent_note for trial in self.all if trial.evidence and trial.evidence.agent_note]
        return Diagnosis(self._findings(), self._not_judged(), notes[:1], right)

    def _findings(self) -> list[Finding]:
        first_of_each_kind: dict[str, Finding] = {}
        for finding in [finding for trial in self.all for finding in trial.findings]:
            if finding.kind not in self._explained_kinds():
                first_of_each_kind.setdefault(finding.kind, finding)
        order = (CRASH, *KINDS) if _has_crashed(self._first) else KINDS  # That is the most basic of all.
        return sorted(first_of_each_kind.values(), key=lambda finding: order.index(finding.kind))

    def _not_judged(self) -> list[str]:
        if self._first.not_judged:
            return [self._first.not_judged]
        if self._first_failed:
            return []
        puzzles_by_reason: dict[str, list[str]] = {}
        for trial in self._unexplained():
            if reason := trial.not_judged if trial.is_over else INTERRUPTED:
                puzzles_by_reason.setdefault(reason, []).append(trial.puzzle)
        return [f"in {', '.join(puzzles)}, {reason}" for reason, puzzles in puzzles_by_reason.items()]


def _has_crashed(trial: PuzzleTrial) -> bool:
    return any(finding.kind == CRASH for finding in trial.findings)


def _may_crash(trial: PuzzleTrial) -> bool:
    return trial.puzzle == LIMIT_PUZZLE and trial.needs_training and not trial.has_begun_well

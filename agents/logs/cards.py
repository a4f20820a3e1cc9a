"""The scorecard of a log: the ordinary analysis, and what only a log has to say."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import cycle

from snake_agents.games.figures import Findings, GameFault
from snake_agents.games.snake.advice import COMMON
from snake_agents.games.snake.spec import SnakeSpec
from snake_agents.games.workload import Workload
from snake_agents.logs.endings import Doubt
from snake_agents.logs.episodes import Episode
from snake_agents.logs.grid import Grid
from snake_agents.logs.recordings import Recorded, Recorder
from snake_agents.logs.rules import Rules, rules_of, spec_of
from snake_agents.scoring.analysis import analyse
from snake_agents.scoring.baselines import reference_streams
from snake_agents.scoring.card import Scorecard
from snake_agents.scoring.making import Source, checked_rows, scorecard
from snake_agents.support.progress import progress_bars

ADVICE = {
    "trapped": (
        "it shut itself in. Before each move, count the free cells that it leads to with a flood fill, up to the "
        "snake's length, and treat a move that has less room than another as a danger. An agent that already avoids "
        "dangers needs no retraining."
    ),
    "avoidable": (
        "it crashed when it had a safe move. If it was exploring, log it again with that off. Otherwise let it choose "
        "only among the moves that do not crash, by setting the others' values to minus infinity."
    ),
    "cut off": (
        "it was stopped while alive. If the replay shows a loop, let it sample its moves, or pay a little less than "
        "nothing for each move."
    ),
}
ADVICE["starved"] = ADVICE["cut off"]


def card_of_log(
    name: str,
    episodes: list[Episode],
    grid: Grid,
    tail: str | None,
    head_last: bool | None,
    faults: list[GameFault],
    baselines: Iterable[str] | None,
) -> Scorecard:
    rules = rules_of(episodes, grid, tail)
    spec = spec_of(episodes, grid, rules)
    rows = checked_rows(spec, baselines)
    recorder = Recorder(episodes, grid, rules, spec.kwargs["patience"])
    recorded = list(map(recorder.recorded, episodes, cycle(reference_streams())))
    recordings = [each.recording for each in recorded]
    notes = [_what_was_found(episodes, grid, rules, tail, head_last), *_differences(episodes, grid, spec)]
    unknown = [] if rules.tail else ["tail"]
    if rules.start_length <= 2 and not any(each.turns_back for each in recorded):
        spec = SnakeSpec({**spec.kwargs, "actions": "arrows"})
        notes.append("Your snake never turned straight back, so its moves are judged as if it could not.")
        unknown.append("actions")
    with progress_bars(None) as bar, Workload.of(spec).getting_ready():
        streams = reference_streams()[: len(episodes)]
        found, warnings = analyse(spec, recordings, rows, bar, agents_actions="absolute", baselines_streams=streams)
    warnings += _cautions(found, rules, recorded)
    card = scorecard(spec, found, Source(name, warnings, len(episodes)), _advice(found, len(episodes)))
    return replace(card, is_of_a_log=True, game_faults=faults, log_notes=notes, unknown_rules=unknown)


def _what_was_found(episodes: list[Episode], grid: Grid, rules: Rules, tail: str | None, head_last: bool | None) -> str:
    heads = {episode.heads[0] for episode in episodes}
    place = f"at {grid.named(*heads)}" if len(heads) == 1 else "in various places"
    found = [f"the snake starts {place} with length {rules.start_length}"]
    if head_last is not None:
        found.append(f"its head is the {'last' if head_last else 'first'} point")
    if any(episode.meals for episode in episodes):
        found.append(f"it grows {'after' if any(each.grows_late for each in episodes) else 'at'} the meal")
    if rules.wrap:
        found.append("opposite edges join")
    about_tail = f"The tail's cell is {rules.tail}, as {'you said' if tail else 'play showed'}."
    if rules.tail is None:
        about_tail = "Play did not show the tail's rule, so its cell is taken to be safe."
    return f"Found in the log: {'; '.join(found)}. {about_tail}"


def _differences(episodes: list[Episode], grid: Grid, spec: SnakeSpec) -> Iterator[str]:
    cells, site = list(grid.numbers), spec.sample.site
    start = [cells[number] for number in site.body]
    differences = []
    if any(episode.start != start for episode in episodes):
        differences.append(f"always start at {grid.named(start[0])}, in a straight line and headed right")
    if any(episode.grows_late for episode in episodes):
        differences.append("grow at the meal")
    yield "The baselines play our game with these rules, and have food of their own."
    if differences:
        yield f"Unlike your snake, they {', and they '.join(differences)}."


def _cautions(found: Findings, rules: Rules, recorded: list[Recorded]) -> Iterator[str]:
    doubts = Counter(each.doubt for each in recorded)
    reasons = [each.why_not_judged for each in recorded]
    for why, count in Counter(filter(None, reasons)).items():
        yield (
            f"{count:,} of the episodes, first episode {reasons.index(why):,}, had {why}. "
            "Their food is counted, but they are not judged, and none counts as a win."
        )
    name_it = 'Give the log tail="safe" or tail="fatal".'
    if doubts[Doubt.TAIL]:
        yield (
            f"The tail's rule is unknown, and decides whether {doubts[Doubt.TAIL]:,} of the losses were avoidable "
            f"or trapped, so they count as unclear. {name_it}"
        )
    elif rules.tail is None and (found["win_rate"] or found["regret"]):
        yield f"The tail's rule is unknown, and the oracle that judged these episodes had a safe tail. {name_it}"
    if count := doubts[Doubt.MAYBE_A_WIN]:
        yield (
            f"{count:,} of the episodes ended beside the last food, by a move that the log does not show. They may be "
            'wins, but count as unclear. Call see() before the game resets, or tell of a win with end(reason="win").'
        )
    if count := doubts[Doubt.NO_LAST_STEP]:
        yield (
            f"The log does not show what ended {count:,} of the episodes, so they count as unclear. Call see() after "
            'the last step too, or give end() the reason: "wall", "self" or "limit".'
        )
    if count := doubts[Doubt.MAYBE_A_LIMIT]:
        yield (
            f"The log hides the last move of {count:,} episodes that ended beside a wall or the body. "
            'They count as crashes, but a step limit looks the same: tell of one with end(reason="limit").'
        )


def _advice(found: Findings, episodes: int) -> Iterator[str]:
    causes = found["causes"] or {}
    for cause in sorted(ADVICE, key=lambda cause: -causes[cause]):
        if causes[cause] >= COMMON * episodes:
            yield f"In {causes[cause]:,} of {episodes:,} episodes {ADVICE[cause]}"

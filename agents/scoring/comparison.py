"""Compares groups of scorecards, such as several seeds of each algorithm."""

from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import combinations, pairwise
from statistics import fmean
from typing import Any

from snake_agents.games.spec import check_same_protocol
from snake_agents.scoring.card import Scorecard, has_oracle, spec_of
from snake_agents.scoring.over_runs import leads_beyond_luck, standing_over
from snake_agents.scoring.rebase import on_one_oracle
from snake_agents.scoring.reported import Reported, views
from snake_agents.scoring.standings import Estimate, Standing, gap, is_above_zero, ranked
from snake_agents.support.records import Record, with_interval
from snake_env.core import PathLike, brief

Groups = dict[str, list[Scorecard]]
"""Each agent's cards, one for each training run."""
KEYS = {
    "score": ("mean", "interval", "scores"),
    "mean_food": ("food_mean", "food_interval", "foods"),
}
"""Where a group keeps each figure's mean, interval and values."""


class Comparison(dict[str, dict[str, Any]], Reported):
    """What `compare` returns: a dict of the groups by name, the best first. `print` shows it as a table."""

    _groups: Groups = {}
    """The cards behind the figures."""

    def records(self) -> list[Record]:
        """Flat rows for `pandas.DataFrame`, one for each group: name, rank, runs, score, mean_food and warnings.

        The figures are means. Their intervals, such as score_low to score_high, are over runs, so one run has none.
        """
        return [
            {
                "name": name,
                "rank": group["rank"],
                "runs": group["runs"],
                **with_interval("score", group["mean"], group["interval"]),
                **with_interval("mean_food", group.get("food_mean"), group.get("food_interval")),
                "warnings": " ".join(self._warnings(name)),
            }
            for name, group in self.items()
        ]

    def to_markdown(self) -> str:
        """The groups as a Markdown table, with rounded means and their intervals, and no column of zeros."""
        return views().markdown_of(self)

    def plot(self) -> Any:
        """The learning curves, as a matplotlib `Figure`. This takes the `report` extra.

        Each group has the mean of its runs, and a band from the lowest run to the highest. It shows the food if no
        run ever won, the score if every test had wins, and otherwise both. A dotted line marks the best baseline, or
        the best that does not fill the board, if the curves are far below that.

        A card has a curve if it is of a run folder, or was given one by `evaluate(curve=...)`.
        """
        return views().plot(self._groups)

    def write_html(self, path: PathLike) -> None:
        """Write the report as one file that needs no network. Its replay is of the best group's first run."""
        views().write_report(path, {name: self._groups[name] for name in self})

    def _warnings(self, name: str) -> Iterable[str]:
        return dict.fromkeys(warning for card in self._groups.get(name, ()) for warning in card.warnings)


def compare(groups: Mapping[str, Iterable[Any]]) -> Comparison:
    """Ranks groups by their mean score and then food, with 95% intervals over their runs.

    Args:
        groups: Lists of cards by name, such as {"ppo": cards, "dqn": others}. A card is a `Scorecard` or its JSON.

    Returns:
        A `Comparison`, which prints as a table and is a dict of the groups, the best first.

        Each group has its "rank" and its number of "runs". For the score it has the "mean", the "interval" of that
        mean, and the runs' own "scores". Snake adds "food_mean", "food_interval" and
        "foods". Equal groups share a rank. Where any card has no oracle, food alone ranks the groups,
        and the score's figures are None. Scores against another version of the oracle are rebased on the newest,
        and their group has "notes" that say so.

    Raises:
        ValueError: If the cards are of different games or episodes, or a group has one card twice.
    """
    if not isinstance(groups, Mapping) or not groups:
        raise ValueError(f'compare takes named groups of cards, as in {{"ppo": cards}}, not {brief(groups)}')
    cards = {}
    for name, group in groups.items():
        listed = [group] if isinstance(group, Scorecard | dict) else group
        cards[name] = [card if isinstance(card, Scorecard) else Scorecard.from_dict(card) for card in listed]
        if not cards[name] or not all(map(can_be_ranked, cards[name])):
            raise ValueError(f"the group {name!r} is empty, or has a card with no score")
        _check_no_copy(name, cards[name])
    check_comparable(cards)
    rebased, comparison = on_one_oracle(cards), Comparison()
    for standing in ranked([standing_of(name, group) for name, group in rebased.items()]):
        name, group = standing.name, rebased[standing.name]
        notes = [card.warnings[-1] for card, given in zip(group, cards[name], strict=True) if card is not given]
        comparison[name] = _summary(standing, group) | ({"notes": notes} if notes else {}) | {"rank": standing.rank}
    comparison._groups = rebased
    return comparison


def has_several_runs(groups: Groups) -> bool:
    return any(len(cards) > 1 for cards in groups.values())


def can_be_ranked(card: Scorecard) -> bool:
    """Where there is no oracle no card has a score, so none is put behind for the lack of one."""
    return card.score is not None or not has_oracle(card)


def standing_of(name: str, group: list[Scorecard]) -> Standing:
    """Several runs have an interval over runs, and one run has its own over episodes."""
    standing = standing_over(name, spec_of(group[0]), [vars(card) for card in group])
    if len(group) > 1:
        return standing
    figures = {key: Estimate(each.value, group[0].intervals.get(key)) for key, each in standing.figures.items()}
    return standing._replace(figures=figures)


def is_sure_lead(ahead: list[Scorecard], behind: list[Scorecard], key: str) -> bool:
    """Whether the lead in this figure is more than the luck of the episodes and that of training explain."""
    if len(ahead) == 1 or len(behind) == 1:
        return is_above_zero(gap(standing_of("", ahead).figures[key], standing_of("", behind).figures[key]))
    beyond_games = is_above_zero(gap(_over_episodes(ahead, key), _over_episodes(behind, key)))
    return beyond_games and leads_beyond_luck(_values(ahead, key), _values(behind, key))


def _over_episodes(group: list[Scorecard], key: str) -> Estimate:
    """The runs all played the same episodes, so more runs need not lessen the episodes' luck."""
    mean = fmean(_values(group, key))
    reaches = []
    for card in group:
        interval = card.intervals.get(key) if card.episodes else [0.0, 0.0]  # A table is scored exactly.
        if interval is None:
            return Estimate(mean, None)
        low, high = interval
        reaches.append((high - low) / 2)
    return Estimate(mean, [mean - fmean(reaches), mean + fmean(reaches)])


def _values(group: list[Scorecard], key: str) -> list[Any]:
    return [getattr(card, key) for card in group]


def _summary(standing: Standing, group: list[Scorecard]) -> dict[str, Any]:
    found: dict[str, Any] = {"runs": len(group)}
    for key, names in KEYS.items():
        values = _values(group, key)
        if key in standing.figures:
            mean, interval = standing.figures[key]
            found |= zip(names, (mean, interval if len(group) > 1 else None, values), strict=True)
        elif key == "score":
            found |= zip(names, (None, None, values), strict=True)
    return found


def _check_no_copy(name: str, group: list[Scorecard]) -> None:
    """Two trainings can give equal cards, as when both crash at once, but not over many meals of Snake."""
    for one, other in combinations(group, 2):
        if one is other or (one.pace is not None and one == other):
            raise ValueError(f"the group {name!r} has the same card twice, and a copy is not another run; give it once")


def labelled(groups: Groups) -> list[tuple[str, Scorecard]]:
    """Every card, with a name that tells it from the others. Where their own names do not, runs are numbered."""
    own_names = Counter(card.agent for cards in groups.values() for card in cards)
    found = []
    for name, cards in groups.items():
        if len(cards) == 1:
            found.append((name, cards[0]))
        elif all(own_names[card.agent] == 1 for card in cards):
            found += [(card.agent if name in card.agent else f"{name}, {card.agent}", card) for card in cards]
        else:
            found += [(f"{name}, run {number}", card) for number, card in enumerate(cards, 1)]
    return found


def check_comparable(groups: Groups) -> None:
    cards = labelled(groups)
    # Without a win, the figures that rank a card do not depend on a rule that it had to assume.
    assumed = {rule for _, card in cards if not card.win_rate for rule in card.unknown_rules}
    check_same_protocol([(name, _protocol(card, assumed)) for name, card in cards])
    check_same_protocol([(name, {"the oracle": card.oracle["name"]}) for name, card in cards if has_oracle(card)])
    for (first_name, first), (name, card) in pairwise(cards):
        if first.other_games != card.other_games:
            raise ValueError(
                f"the cards of {first_name} and {name} are not comparable: a wrapper replaced the seeds of the "
                "games. Score again with wrappers whose reset() passes on the seed that it is given"
            )


def _protocol(card: Scorecard, assumed: set[str]) -> dict[str, Any]:
    """Logs have episodes of their own, and their start and patience are only what those happened to show."""
    if card.is_of_a_log:
        left_out = {"start", "patience", *assumed}
        return {"the source": "a log"} | {k: v for k, v in spec_of(card).identity().items() if k not in left_out}
    return {
        "the source": "our own game",
        **spec_of(card).identity(),
        **card.step_limits,
        "episodes": card.episodes,
        "seed": card.seed,
        "deterministic": card.deterministic,
    }

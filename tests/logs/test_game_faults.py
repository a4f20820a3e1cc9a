"""The bugs that a log names, and the sound games in which it names none."""

import random

import pytest
from own_games import OwnGame

from snake_agents import GameLog
from snake_agents.logs.faults import FoodTally
from snake_agents.logs.grid import Grid
from snake_agents.report.page import page


@pytest.mark.parametrize(
    ("bug", "kind"),
    [
        ({"food_on_body": True}, "food-on-body"),
        ({"first_food_row": 1}, "food-misses-cells"),
        ({"through_body": True}, "through-the-body"),
        ({"leaves_board": True, "care": 0.8}, "outside-the-board"),
        ({"growth": "invented"}, "bad-growth"),
        ({"rewards": (10, 1, -0.5)}, "circling-pays"),
    ],
)
def test_each_bug_is_named_first_on_the_card(bug, kind):
    game = OwnGame(**{"most_moves": 100} | bug)
    card = game.play(60).card(baselines=[])
    fault = card.game_faults[0]
    assert kind in [each["kind"] for each in card.game_faults] and fault["count"] > 0
    eats_its_tail = {"through-the-body"} if kind == "food-on-body" else set()  # This game lets it, and it grows.
    assert {each["kind"] for each in card.game_faults} == {kind} | eats_its_tail
    assert str(card).startswith(f"Bug in the game ({fault['kind']})")
    assert kind in card.to_markdown().partition("|")[0] and kind in page({"mine": [card]}).partition('id="summary"')[0]
    assert card.mean_food == pytest.approx(sum(game.eaten) / 60, abs=0.1)


def test_a_fault_has_its_first_place_and_its_episode_is_counted_but_not_judged():
    log = GameLog(9, 9)
    for heads in [[(3, 0), (4, 0), (5, 0)], [(3, 0), (4, 0), (3, 0), (3, 1), (3, 2), (3, 3)]]:
        body, food = [(2, 0), (1, 0), (0, 0)], (3, 0)
        log.see(body, food)
        for head in heads:
            body, food = ([head, *body], (8, 8)) if head == food else ([head, *body[:-1]], food)
            log.see(body, food)
        log.end("limit")
    card = log.card(baselines=[])
    (fault,) = card.game_faults
    assert [fault[key] for key in ("kind", "count", "episode", "move")] == ["through-the-body", 1, 1, 3]
    assert (card.episodes, card.mean_food, card.endings) == (2, 1, {"cut off": 1, "not judged": 1})
    assert {kept["game"] for kept in card.replays} == {0}


def test_food_under_the_snake_is_not_priced_by_the_exact_oracle():
    card = OwnGame(width=4, height=4, start=[(0, 0)], food_on_body=True, most_moves=60).play(40).card(baselines=[])
    assert card.game_faults[0]["kind"] == "food-on-body" and 0 < card.regret["optimal_share"] < 1


def test_a_sound_game_is_hardly_ever_told_that_its_food_misses_a_row():
    """Its snake lies along the top row nearly all the time, as one on a fixed tour may."""
    chance, alarms, logs = random.Random(0), 0, 600
    for _ in range(logs):
        grid = Grid(chance.randint(4, 14), chance.randint(4, 14), 1, (0, 0), "xy")
        tally, cells, food = FoodTally(grid), list(grid.numbers), None
        for _ in range(chance.choice([20, 60, 200])):
            length = grid.width - (chance.random() < 0.1)
            before, food = food, chance.choice(cells[length:])
            tally.add(before, food, cells[:length])
        alarms += len(list(tally.faults([])))
    assert alarms < logs / 100


def test_a_game_with_a_fixed_seed_is_not_told_that_its_food_misses_a_row():
    log = GameLog(8, 7)
    for _ in range(80):
        OwnGame(most_moves=15).play(1, log)
    assert log.card(baselines=[]).game_faults == []


def test_circling_that_pays_is_named_though_the_agent_never_eats():
    log = GameLog(6, 6)
    for cell in [(0, 0), (1, 0), (1, 1), (0, 1)] * 6:
        log.see([cell], (5, 5), reward=1)
    log.end("limit")
    assert [fault["kind"] for fault in log.card(baselines=[]).game_faults] == ["circling-pays"]


def test_food_that_falls_on_the_head_is_on_the_body():
    log = GameLog(8, 7)
    log.see([(1, 0), (0, 0)], (2, 0))
    for x in range(2, 8):
        log.see([(x, 0), (x - 1, 0), (x - 2, 0)], (2, 0))
    log.end("wall")
    (fault,) = log.card(baselines=[]).game_faults
    assert [fault[key] for key in ("kind", "count", "move")] == ["food-on-body", 1, 1]

"""What a log works out of a game, and the card that it gives."""

import itertools
from collections import Counter, deque, namedtuple
from types import SimpleNamespace

import naive
import numpy as np
import pytest
from own_games import OwnGame

from snake_agents import GameLog, Scorecard, compare, evaluate, game_seeds, load
from snake_agents.report.page import page
from snake_env import Ending

Point = namedtuple("Point", "x y")
REASONS = {Ending.WALL: "wall", Ending.SELF: "self", Ending.WIN: "win", Ending.STARVED: "limit"}


def card_of(game, episodes=30, **how):
    return game.play(episodes, **how).card(baselines=[])


def counts(causes):
    return {cause: count for cause, count in causes.items() if count}


@pytest.mark.parametrize("last_record", ["shown", "longer", "unchanged", "no tail", "next start", "none"])
@pytest.mark.parametrize("growth", ["at once", "late", "doubled"])
def test_a_sound_game_gets_its_own_figures_and_no_fault(growth, last_record):
    for seed, (head_last, start) in enumerate(itertools.product((False, True), (OwnGame.start, [(3, 3)] * 3))):
        game = OwnGame(growth=growth, last_record=last_record, head_last=head_last, start=start, care=1, seed=seed)
        card = card_of(game, 12)
        assert (card.game_faults, card.episodes, card.env_kwargs["start_length"]) == ([], 12, 3)
        assert card.mean_food == pytest.approx(np.mean(game.eaten))
        assert counts(card.causes) == Counter(game.causes)
        assert f"its head is the {'last' if head_last else 'first'} point" in card.log_notes[0]
        assert f"grows {'at' if growth == 'at once' else 'after'} the meal" in card.log_notes[0]


@pytest.mark.parametrize("last_record", ["shown", "longer", "unchanged"])
@pytest.mark.parametrize("start", [OwnGame.start, [(0, 0)]])
def test_each_loss_gets_its_cause(start, last_record):
    game = OwnGame(start=start, last_record=last_record, care=0.97)
    assert counts(card_of(game, 60).causes) == Counter(game.causes)
    assert len(set(game.causes)) == 2


@pytest.mark.parametrize(
    ("point", "settings"),
    [
        (lambda cell: Point(20.0 * cell[0], 20.0 * cell[1]), {"cell": 20}),
        (lambda cell: SimpleNamespace(x=10 * cell[0] + 5, y=10 * cell[1] + 45), {"cell": 10, "origin": (5, 45)}),
        (lambda cell: np.add(cell[::-1], (1, 2)), {"order": "row-col", "origin": (1, 2)}),
        (lambda cell: {"x": cell[0] / 10, "y": cell[1] / 10, "colour": "green"}, {"cell": 0.1}),
        (list, {}),
    ],
)
def test_any_kind_of_point_gives_the_same_episodes(point, settings):
    card = card_of(OwnGame(), 4, log=GameLog(8, 7, **settings), point=point)
    assert card.replays == card_of(OwnGame(), 4).replays


def test_positions_are_copied_at_once():
    log, body, food = GameLog(6, 6), deque([[2, 0], [1, 0]]), np.array([5, 5])
    for _ in range(5):
        log.see(body, food)
        for point in body:
            point[0] += 1
    log.end()
    log.end()
    card = log.card(baselines=[])
    assert (card.episodes, card.endings, card.replays[0]["actions"]) == (1, {"wall": 1}, "01" * 4)


@pytest.mark.parametrize(
    ("agent", "kwargs"),
    [
        ("bfs", {"width": 4, "height": 4}),
        ("random", {"width": 4, "height": 3, "actions": "relative", "start_length": 2}),
        ("bfs", {"width": 8, "height": 6, "start": "centre", "start_length": 3, "tail": "fatal"}),
        ("bfs", {"width": 7, "height": 6, "wrap": True}),
        ("cycle", {"width": 6, "height": 6}),
    ],
)
def test_a_log_of_our_own_environment_gives_the_figures_of_evaluate(agent, kwargs):
    env = naive.snake(**kwargs)
    player, actions = load(agent, env), []
    log = GameLog(kwargs["width"], kwargs["height"], order="row-col", tail=kwargs.get("tail", "safe"))
    for seed in game_seeds(0, 20):
        observation, info = env.reset(seed=seed)
        log.see(*env.unwrapped.position[:2])
        while not info["ending"]:
            actions.append((env.unwrapped.position, player.predict(observation)[0]))
            observation, reward, *_, info = env.step(actions[-1][1])
            log.see(*env.unwrapped.position[:2], reward)
        log.end(REASONS[info["ending"]])
    moves = iter(actions)
    usual = evaluate(lambda seen: next(moves)[1], env, 20, baselines=["bfs"])
    card = log.card(baselines=["bfs"])
    for key in "score", "win_rate", "mean_food", "mean_moves", "pace", "intervals", "endings", "causes", "baselines":
        assert getattr(card, key) == getattr(usual, key), key
    assert [each["move"] for each in card.turning_points] == [each["move"] for each in usual.turning_points]
    for key in usual.regret.keys() - {"blunders"} if usual.regret else ():
        assert card.regret[key] == pytest.approx(usual.regret[key]), key
    assert card.game_faults == []


@pytest.mark.slow
def test_the_tails_rule_is_taken_from_play_and_never_against_it():
    fatal = OwnGame(fatal_tail=True, care=0.8, width=5, height=6)
    assert card_of(fatal, 300).env_kwargs["tail"] == "fatal"
    safe = card_of(OwnGame())
    assert "tail" not in safe.env_kwargs and safe.unknown_rules == []
    with pytest.raises(ValueError, match='tail="fatal" does not fit: in episode'):
        card_of(OwnGame(), log=GameLog(8, 7, tail="fatal"))


@pytest.mark.slow
def test_an_unknown_tail_blames_no_careful_player_and_says_how_to_settle_it():
    def game():
        return OwnGame(fatal_tail=True, care=1, last_record="unchanged")

    unknown, told = card_of(game(), 150), card_of(game(), 150, log=GameLog(8, 7, tail="fatal"))
    assert unknown.causes["avoidable"] == 0 < unknown.causes["unclear"]
    assert "tail=" in " ".join(unknown.warnings)
    assert counts(told.causes) == {"trapped": 150} and told.warnings == []
    assert len(compare({"unknown": unknown, "told": told})) == 2


@pytest.mark.parametrize("tail", ["safe", "fatal"])
def test_a_snake_that_grows_late_may_enter_the_cell_that_its_tail_has_just_left(tail):
    game = OwnGame(width=5, height=4, growth="late", fatal_tail=tail == "fatal", care=1)
    card = card_of(game, 100, log=GameLog(5, 4, tail=tail))
    assert card.causes.get("not judged", 0) < 5 and card.causes["avoidable"] == 0  # Those crash just after it.
    assert card.endings.get("win", 0) == sum(meals >= 17 for meals in game.eaten)
    assert card.mean_food == pytest.approx(np.minimum(game.eaten, 17).mean())


@pytest.mark.parametrize(("reason", "ending"), [(None, "unclear"), ("win", "win")])
def test_a_hidden_last_meal_is_no_crash(reason, ending):
    log = GameLog(2, 2)
    for body, food in ([(1, 0), (0, 0)], (1, 1)), ([(1, 1), (1, 0), (0, 0)], (0, 1)), ([(1, 0), (0, 0)], (0, 1)):
        log.see(body, food)
    log.end(reason)
    assert log.card(baselines=[]).endings == {ending: 1}


def test_a_lone_head_that_starts_again_on_the_far_side_has_not_crossed_the_edge():
    log = GameLog(4, 4)
    for x in 2, 3, 0:
        log.see([(x, 1)], (3, 3))
    log.end()
    card = log.card(baselines=[])
    assert (card.env_kwargs["wrap"], card.endings) == (False, {"wall": 1})


def test_an_episode_of_another_start_is_not_judged_and_the_card_says_why():
    log = OwnGame(start=[(3, 3), (2, 3)]).play(1, OwnGame().play(3))
    assert "first episode 3, had a start of another length than 3" in " ".join(log.card(baselines=[]).warnings)


def test_a_hidden_last_move_is_left_open():
    card = card_of(OwnGame(last_record="unchanged", care=0.5))
    assert "crash" in card.endings and "wall" not in card.endings
    assert {point["played"] for point in card.turning_points} == {None}
    assert "a move that the log does not show" in " ".join(str(card).split())


def test_a_step_limit_is_no_crash_and_an_open_episode_is_left_out():
    game = OwnGame(most_moves=12, care=0.9)
    log = game.play(40)
    crashes = len(game.causes)
    game.play(1, log, ends=False)
    card = log.card(baselines=[])
    assert counts(card.causes) == {"avoidable": crashes, "cut off": 40 - crashes}


def test_a_log_without_last_steps_calls_no_crash_a_step_limit():
    card = card_of(OwnGame(last_record="none", care=0.9), 200)
    assert counts(card.causes).keys() <= {"unclear", "trapped"} and "tail" not in card.env_kwargs
    assert "Call see() after the last step" in " ".join(card.warnings)


def test_a_hidden_crash_into_the_edge_does_not_make_the_last_column_a_wall():
    log = GameLog(20, 20)
    for start in range(2, 18):
        for x in range(start, 20):
            log.see([(x, start)], (start - 1, 0))
        log.end("wall")
    assert log.card(baselines=[]).endings == {"wall": 16}


def test_a_snake_may_go_hungry_for_longer_than_ours():
    log, ring = GameLog(6, 6), [(0, 0), (1, 0), (1, 1), (0, 1)]
    for cell in ring * 100:
        log.see([cell], (5, 5))
    log.end("limit")
    card = log.card(baselines=[])
    assert counts(card.causes) == {"cut off": 1} and card.turning_points[0]["loop_moves"] == 4
    assert "sample its moves" in card.advice[0]


def test_cards_are_saved_compared_and_reported(tmp_path):
    careful, careless = (card_of(OwnGame(care=care), episodes) for care, episodes in [(1, 20), (0.8, 30)])
    careful.save(tmp_path / "card.json")
    assert Scorecard.load(tmp_path / "card.json") == careful
    assert list(compare({"careless": careless, "careful": careful})) == ["careful", "careless"]
    assert "flood fill" in careful.advice[0] and "observation=" not in " ".join(careful.advice)
    assert "20 episodes from a log" in page({"careful": [careful], "careless": [careless]})
    with pytest.raises(ValueError, match="a log"):
        compare({"log": careful, "ours": evaluate("bfs", naive.snake(8, 7), 20, baselines=[])})


def test_the_baselines_of_a_long_log_play_only_some_episodes():
    card = OwnGame(width=4, height=4, start=[(0, 0)], care=0).play(1050).card(baselines=["bfs"])
    assert (card.episodes, card.baselines["bfs"]["games"]) == (1050, 1000)


def scaled(cell):
    return 20 * cell[0] + 20, 20 * cell[1] + 20


@pytest.mark.parametrize(
    ("settings", "cure"),
    [
        ({"width": 160, "height": 140, "cell": 20}, "give width=8 and height=7"),
        ({"width": 640, "height": 480}, "not pixels"),
        ({"cell": 10, "origin": (20, 20)}, "not a move of one cell: .* cell=20"),
        ({"cell": 40, "origin": (20, 20)}, "record 1: .* not a whole number of cells"),
        ({"cell": 20, "origin": (10, 10)}, r"record 1: .* such as \(0, 0\)"),
        ({"cell": 20}, "seen off the board|seems to be wall"),
        ({"width": 10, "height": 9, "cell": 20}, "seems to be wall"),
        ({"width": 60, "height": 60, "cell": 20, "origin": (20, 20)}, "keep within|seems to be wall"),
    ],
)
def test_a_wrong_board_is_refused_early_with_its_cure(settings, cure):
    with pytest.raises(ValueError, match=cure):
        OwnGame(care=0.6).play(130, GameLog(**{"width": 8, "height": 7} | settings), scaled)


def test_what_is_no_game_of_snake_is_refused():
    with pytest.raises(ValueError, match=r"end\(\) before each new episode"):
        OwnGame().play(6, ends=False)
    with pytest.raises(ValueError, match="does not grow by one cell"):
        OwnGame(growth="twice").play(8)
    with pytest.raises(ValueError, match="no episode"):
        GameLog(5, 5).card()
    for body in {(0, 0)}, [(0, 0, 0)], ["ab"], 3, [(0, float("nan"))]:
        with pytest.raises((TypeError, ValueError), match="record 1"):
            GameLog(5, 5).see(body, None)


def test_stale_food_is_refused_in_the_first_episode():
    class Stale(GameLog):
        def see(self, body, food, reward):
            self.first = getattr(self, "first", food)
            super().see(body, self.first, reward)

    with pytest.raises(ValueError, match="food seems stale: by record"):
        OwnGame(care=1).play(1, Stale(8, 7))


def test_an_environment_that_is_not_ours_is_sent_to_the_log():
    with pytest.raises(ValueError, match="GameLog"):
        evaluate("random", naive.gym.make("CartPole-v1"))

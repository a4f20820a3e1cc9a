"""A card of an earlier release gets today's fields as it is loaded, and keeps all that it stored."""

import json

import gymnasium as gym
import naive
import pytest
from places import RELEASED

from snake_agents import Scorecard, compare, draw, evaluate
from snake_agents.report.page import page

CARDS = sorted(path for path in RELEASED.rglob("*.json") if "card" in path.name or path.parent.name == "cards")


def holds(loaded, stored):
    """Whether all that was stored is there unchanged, at any depth."""
    if isinstance(stored, dict):
        return all(holds(loaded[key], value) for key, value in stored.items())
    if isinstance(stored, list):
        return all(holds(*pair) for pair in zip(loaded, stored, strict=True))
    return loaded == stored


def without(found, *keys):
    if isinstance(found, dict):
        return {key: without(value, *keys) for key, value in found.items() if key not in keys}
    return [without(each, *keys) for each in found] if isinstance(found, list) else found


def stored_card(name):
    return json.loads((RELEASED / name).read_text())


@pytest.mark.parametrize("path", CARDS, ids=lambda path: str(path.relative_to(RELEASED)))
def test_a_released_card_opens_whole_and_is_converted_only_once(path):
    stored, card = json.loads(path.read_text()), Scorecard.load(path)
    assert card.env_id in gym.registry
    assert holds(card.to_dict(), without(stored, "env_id", "format"))
    assert Scorecard.from_dict(card.to_dict()) == card
    assert card.agent in str(card)


def test_a_card_of_the_first_release_names_todays_id_wherever_it_is_shown():
    card = Scorecard.load(RELEASED / "scorecard-v1.json")
    line = "Played on snake_env/Snake-4x4-v1. Observation: window. Actions: streets. Version of gymnasium-snakes: 0.1.0"
    for shown in str(card), card._repr_html_(), page({"old": [card]}):
        assert line in " ".join(shown.split())
    assert "Snake-4x4-v1" in repr(card)
    assert {point["oracle_version"] for point in card.learning_curve} == {1}


def test_a_report_names_the_observations_of_all_its_cards():
    cards = {view: [evaluate("cycle", naive.snake(2, 2, observation=view), 2)] for view in ("grid", "features")}
    assert "Observation: grid, features. Actions: absolute." in page(cards)


def test_blunders_get_back_their_streams_only_if_the_games_followed_the_seed():
    card = evaluate("random", gym.make(naive.RANDOM, size=30), 20, baselines=[])
    old = card.to_dict() | {"format": 1, "regret": without(card.regret, "stream")}
    assert Scorecard.from_dict(old) == card
    replayed = {kept["game"] for kept in card.replays}
    blunders = Scorecard.from_dict({**old, "seed": 1}).regret["blunders"]
    others = [each for each in blunders if each["game"] not in replayed]
    assert {"stream" in each for each in others} == {False}


def test_a_stored_turning_point_gets_the_level_of_its_maze():
    card = Scorecard.load(RELEASED / "0.2.0/maze-card.json")
    env = gym.make(card.env_id, **card.env_kwargs)
    for point, stored in zip(card.turning_points, stored_card("0.2.0/maze-card.json")["turning_points"], strict=True):
        env.reset(options=stored)
        assert point["level"] == env.unwrapped.level


def test_a_replay_that_did_not_count_its_blunders_has_a_count_where_all_are_marked():
    card = evaluate("random", gym.make(naive.LADDERS, board={"size": 70, "finish": "overshoot"}), 30, baselines=[])
    old = Scorecard.from_dict(without(card.to_dict(), "bad_moves") | {"format": 1})
    counts = [kept["bad_moves"] for kept in card.replays]
    assert min(counts) < 10 <= max(counts)
    assert [kept["bad_moves"] for kept in old.replays] == [count if count < 10 else None for count in counts]


def test_a_turning_point_from_before_the_proofs_claims_none():
    stored = without(stored_card("0.2.0/suite/cards/snake-6x6-seed-0.json"), "lost_by", "proved")
    assert "(not exact)" in " ".join(str(Scorecard.from_dict(stored)).split())
    assert draw(stored["turning_points"][0], naive.snake(6, 6)).height


def test_a_released_card_of_repeated_games_compares_with_no_other():
    stored = stored_card("1b160e7/fixed-seed-card.json")
    usual = evaluate("furthest", gym.make(naive.RANDOM, size=30), 4, baselines=[])
    assert len(compare({"usual": usual, "v0": stored_card("1b160e7/new-boards-v0-card.json")})) == 2
    for other in usual, {**stored, "agent": "another"}:
        with pytest.raises(ValueError, match="replaced the seeds"):
            compare({"stored": stored, "other": other})


@pytest.mark.parametrize(
    ("limit", "is_lifted"),
    [({"max_episode_steps": 1}, True), ({"patience": 30}, True), ({"max_episode_steps": 999}, False), ({}, False)],
)
def test_a_dice_card_of_the_first_release_is_refused_only_if_a_limit_lifted_its_score(limit, is_lifted):
    fresh = evaluate("random", gym.make(naive.DICE, **limit), 20)
    first_release = {"format": 1, "score": 0.94, "versions": {"gymnasium-snakes": "0.1.0"}}
    stored = Scorecard.from_dict(fresh.to_dict() | first_release)
    assert len(compare({"one": fresh, "two": fresh})) == 2
    assert compare({"alone": stored})["alone"]["mean"] == 0.94
    assert ("lifted this score" in " ".join(stored.warnings)) == is_lifted
    if is_lifted:
        with pytest.raises(ValueError, match="A limit on rolls lifted"):
            compare({"stored": stored, "fresh": fresh})
    else:
        assert compare({"stored": stored, "fresh": fresh})["stored"]["mean"] == 0.94


@pytest.mark.parametrize("key", ["env_id", "regret", "replays", "turning_points", "learning_curve", "warnings"])
@pytest.mark.parametrize("junk", [3, [3], [{"blunders": 3}]], ids=str)
def test_a_malformed_field_is_named(key, junk):
    with pytest.raises(ValueError, match=key):
        Scorecard.from_dict({**stored_card("scorecard-v1.json"), key: junk})

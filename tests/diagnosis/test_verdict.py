"""How a puzzle is judged, on made-up play."""

import numpy as np
import pytest

from snake_agents.diagnosis import wording
from snake_agents.diagnosis.puzzle_queue import Entry
from snake_agents.diagnosis.runner import Evidence
from snake_agents.diagnosis.verdict import PATIENCE, Case, Pace, Schedule, judge
from snake_env.puzzles import PUZZLES
from snake_env.puzzles.log import STEP
from snake_env.puzzles.rules import COPIES

SCRIPT, FUNCTION = Schedule((0,), gives_agent=False), Schedule((8_192, 32_768, 65_536), gives_agent=True)


def play(*stretches, copies=COPIES):
    """Each stretch is a number of steps, all of them choices, and the share that is right, in all copies or in each."""
    rng, parts = np.random.default_rng(0), []
    for count, share in stretches:
        steps = np.zeros(count, STEP)
        steps["copy"] = rng.integers(copies, size=count)
        steps["right"] = rng.random(count) < np.broadcast_to(share, copies)[steps["copy"]]
        parts.append(steps)
    return np.concatenate(parts)


def judged(puzzle, steps, pace=0, has_ended=False, lag=0):
    return judge(Case(puzzle, SCRIPT, Evidence(steps, has_ended=has_ended)), None if pace is None else Pace(pace, lag))


def kinds(verdict):
    return [verdict.finding.kind] if verdict.finding else []


def test_a_clear_choice_passes_early_and_a_wrong_one_is_given_time():
    assert judged("Delay", play((2_000, 0.95))).right_after == 1_000
    assert not judged("Delay", play((30_000, 0.05))).is_final
    assert 30_000 < judged("Delay", play((30_000, 0.05), (10_000, 0.95))).right_after < 40_000
    assert kinds(judged("Delay", play((40_000, 0.05)))) == ["short-sighted"]


def test_a_learner_that_still_explores_most_of_the_time_passes():
    assert judged("Reward", play((20_000, 0.58), copies=8)).right_after


def test_a_long_warm_up_is_not_blamed_but_endless_random_play_is():
    assert judged("Reward", play((200_000, 0.5), (70_000, 0.9), copies=8)).right_after
    assert kinds(judged("Reward", play((10 * PATIENCE, 0.5), copies=8))) == ["no-learning"]


def test_a_bug_that_shows_only_once_values_are_learned_is_waited_for():
    steps = play((4_000, 0.95), (40_000, 0.05))
    assert not judged("Ending", steps, pace=None).is_final
    assert kinds(judged("Ending", steps, pace=4_000)) == ["past-the-end"]


def test_a_slow_learner_gets_more_time():
    assert not judged("Limit", play((50_000, 0.05)), pace=20_000).is_final


@pytest.mark.parametrize(("shares", "verdict"), [([1, 1, 1, 0.01], "right_after"), ([1, 1, 0.01, 0.01], "not_judged")])
def test_a_learner_that_is_stuck_in_some_copies_is_not_blamed(shares, verdict):
    entry = Entry("Limit", SCRIPT)
    while not entry.verdict.is_final:
        entry.evidence = Evidence(play((40_000, shares)))
        entry.look(Pace())
    assert entry.retries == (0 if verdict == "right_after" else 2)
    assert getattr(entry.verdict, verdict) and not entry.findings


@pytest.mark.parametrize(("puzzle", "episodes"), [("Delay", "200"), ("Limit", "1,500")])
def test_a_script_that_ends_too_soon_is_told_how_many_episodes_it_needs(puzzle, episodes):
    assert f"about {episodes} episodes" in judged(puzzle, play((5_000, 0.05)), has_ended=True).not_judged
    steps = int(episodes.replace(",", "")) * PUZZLES[puzzle].episode_steps
    assert judged(puzzle, play((steps, 0.05)), has_ended=True).finding


def test_a_learner_that_is_slow_only_in_exploring_is_judged_in_1500_episodes():
    right, wrong = play((9_000, 0.95)), play((9_000, 0.05))
    assert judged("Ending", right, pace=17_000, has_ended=True).right_after
    assert kinds(judged("Limit", wrong, pace=17_000, has_ended=True)) == ["time-limit"]
    assert judged("Limit", wrong, pace=17_000, lag=15_000, has_ended=True).not_judged


def test_random_play_that_creeps_upwards_is_not_blamed():
    creeping = play((100_000, 0.48), (100_000, 0.49), (120_000, 0.5), copies=8)
    assert "learning rate" in judged("Reward", creeping).not_judged


def test_small_continuous_actions_are_not_blamed_but_wrong_ones_are():
    slight, wrong = play((80_000, [0.55, 0.45] * 4), copies=8), play((80_000, 0.05), copies=8)
    slight["is_continuous"] = wrong["is_continuous"] = True
    assert "learning rate" in judged("Reward", slight).not_judged
    assert kinds(judged("Reward", wrong)) == ["no-learning"]


@pytest.mark.parametrize(("best_at_the_fork", "found"), [(0.55, []), (0.95, ["wrong-backup"])])
def test_avoiding_the_fork_is_a_bug_only_once_the_fork_is_played_well(best_at_the_fork, found):
    verdict = judged("BestNext", play((150_000, [0.1] * COPIES + [1 - best_at_the_fork] * 2), copies=COPIES + 2))
    assert verdict.is_final and kinds(verdict) == found


def test_guessing_in_an_episodes_first_step_is_a_blind_spot():
    assert kinds(judged("Debt", play((150_000, 0.5), copies=8), pace=4_000)) == ["blind-spot"]


def test_a_learner_that_never_tries_the_right_option_is_told_to_explore():
    verdict = judged("Limit", play((33_000, [1, 1, 0, 0]))[:PATIENCE], has_ended=True)
    assert "does not explore" in verdict.finding.text


def test_an_untrained_policy_that_is_right_by_luck_does_not_pass():
    assert not judged("Delay", play((5_000, 1))).is_final


def test_a_function_that_never_returns_is_judged_by_its_play():
    entry = Entry("Delay", FUNCTION)
    entry.evidence = Evidence(play((50_000, 0.95)))
    entry.look(Pace())
    assert entry.verdict.right_after


def with_agent(agent, values=None, most_steps=np.inf):
    entry = Entry("Delay", FUNCTION)
    while not entry.verdict.is_final:
        steps = play((min(entry.budget, most_steps), 0.5))
        entry.evidence = Evidence(steps, has_ended=True, agent=np.broadcast_to(agent, COPIES).tolist(), values=values)
        entry.look(Pace())
    return entry.verdict


def test_an_agent_is_believed_over_its_play_but_too_little_play_is_never_blamed():
    assert with_agent(1).right_after == 8_192
    assert kinds(with_agent(0)) == ["short-sighted"]
    assert "too little to judge: 300 steps" in with_agent(0, most_steps=300).not_judged


def scaled_values(scale):
    puzzle = PUZZLES["Delay"]
    return [7 + scale * puzzle.value(state, 0.95) for state, _ in puzzle.views]


@pytest.mark.parametrize(("scale", "is_wrong"), [(1, False), (1.7, False), (0, True), (0.5, True), (3, True)])
def test_a_critic_is_compared_with_the_true_values_whatever_they_share(scale, is_wrong):
    assert kinds(with_agent(1, scaled_values(scale))) == ["wrong-values"] * is_wrong


def test_an_agent_that_guesses_is_blamed_only_if_its_critic_does_not_see_the_later_reward():
    assert kinds(with_agent([1, 0, 1, 0], scaled_values(0))) == ["short-sighted"]
    assert with_agent([1, 0, 1, 0], scaled_values(1)).not_judged


def test_a_crash_quotes_the_last_frame_in_the_users_own_file():
    error = """Traceback (most recent call last):
  File "C:\\rl\\train.py", line 90, in <module>
    main()
  File "C:\\rl\\train.py", line 12, in learn
    loss = criterion(q, target)
  File "C:\\rl\\.venv\\Lib\\site-packages\\torch\\nn\\loss.py", line 5, in forward
    return mse(a, b)
RuntimeError: sizes differ"""
    text = wording.crash("Reward", Evidence(play((300, 0.5)), error=error)).text
    assert [line.strip() for line in text.splitlines()[1:]] == [
        'File "C:\\rl\\train.py", line 12, in learn',
        "loss = criterion(q, target)",
        "RuntimeError: sizes differ",
    ]

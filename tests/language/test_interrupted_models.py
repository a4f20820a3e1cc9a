"""What an error leaves of a language model's replies, and prompts that come from other processes."""

import re
import zlib

import gymnasium as gym
import naive
import pytest

from snake_agents import TextEnv, evaluate, quiz


@pytest.fixture(autouse=True)
def own_temporary_folder(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


class Model:
    name = "model"

    def __init__(self, calls=None, error=ConnectionError):
        self.calls_left, self.error, self.paid = calls, error, 0

    def __call__(self, prompts):
        if self.calls_left == 0:
            raise self.error
        self.calls_left = self.calls_left and self.calls_left - 1
        self.paid += len(prompts)
        return [f"Answer: {zlib.crc32(prompt.encode()) % 4 + 1}" for prompt in prompts]


def dice():
    return TextEnv(gym.make(naive.DICE, patience=40))


def file_in(message):
    return re.search(r"resume\(chat, '(.*)'\)", str(message))[1]


@pytest.mark.parametrize("error", [ConnectionError, KeyboardInterrupt])
def test_an_interrupted_round_gives_no_card_of_its_short_episodes_and_goes_on_unpaid(error):
    whole, broken, mended = Model(), Model(39, error), Model()
    card = evaluate(whole, dice(), batched=True)
    assert 0 < card.win_rate < 1
    with pytest.raises(error) as caught:
        evaluate(broken, dice(), batched=True)
    assert evaluate(TextEnv.resume(mended, file_in(caught.value.__notes__[0])), dice(), batched=True) == card
    assert broken.paid + mended.paid == whole.paid


def test_the_rounds_that_ended_make_a_card():
    with pytest.warns(UserWarning, match="first 64 of 70 episodes.*replies so far are saved"):
        card = evaluate(Model(79), dice(), 70, batched=True)
    assert card.endings == evaluate(Model(), dice(), 64, batched=True).endings


def test_one_failed_request_in_a_quiz_loses_none_of_the_other_replies():
    env, mended = gym.make(naive.RANDOM), Model()
    with pytest.warns(UserWarning, match="first 2 of 20 questions") as caught:
        quiz(lambda prompts: [*Model()(prompts[:2]), None, *Model()(prompts[3:])], env, 20, batched=True)
    result = quiz(TextEnv.resume(mended, file_in(caught[0].message)), env, 20, batched=True)
    assert (result.replies, mended.paid) == (quiz(Model(), env, 20, batched=True).replies, 1)


@pytest.mark.parametrize("text", ["[]", '{"format": 1}', '{"format": 2, "replies": {}}', "left"])
def test_another_kind_of_file_is_refused_by_its_name(text, tmp_path):
    (tmp_path / "other.json").write_text(text)
    with pytest.raises(ValueError, match=r"other\.json"):
        TextEnv.resume(Model(), tmp_path / "other.json")


@pytest.mark.slow
@pytest.mark.parametrize("options", [{}, {"copy": False, "context": "spawn"}, {"shared_memory": False}])
def test_an_async_vector_environment_gives_the_prompts_of_a_sync_one(options):
    env_id = "snake_env:" + naive.DICE
    plain = gym.make_vec(env_id, 2, "sync", wrappers=[TextEnv])
    envs = gym.make_vec(env_id, 2, "async", options, wrappers=[TextEnv])
    try:
        assert tuple(envs.reset(seed=0)[0]) == plain.reset(seed=0)[0]
        for replies in [("Answer: 2", "Sorry.")] * 4:
            assert tuple(envs.step(replies)[0]) == plain.step(replies)[0]
    finally:
        envs.close()

"""Runs that the last release stored, some with stages that have since been removed."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from places import RELEASED
from tiny_runs import TINY, about, edit

from snake_agents import evaluate, load, train, train_seeds
from snake_agents.runs.networks import action_scores
from snake_agents.runs.run import Run
from snake_agents.runs.trained import network_of

STORED = RELEASED / "1b160e7"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def actions_played(agent, seed):
    (seen, _), actions, is_over = agent.env.reset(seed=seed), "", False
    while not is_over:
        action = int(agent.predict(seen, deterministic=True)[0])
        seen, _, terminated, truncated, _ = agent.env.step(action)
        actions, is_over = actions + str(action), terminated or truncated
    return actions


def test_a_run_with_a_street_prior_plays_as_it_did():
    agent, stored = load(STORED / "prior-run"), json.loads((STORED / "prior-run-actions.json").read_text())
    assert [actions_played(agent, seed) for seed in range(len(stored))] == stored


def test_a_street_prior_still_lowers_the_logits_of_moves_against_the_streets():
    run = Run.load(STORED / "prior-run")
    seen, _ = run.spec.make().reset(seed=0)
    (logits,) = action_scores(network_of(run), torch.as_tensor(seen)[None]).tolist()
    assert logits == pytest.approx(json.loads((STORED / "prior-run-logits.json").read_text()), abs=1e-4)


@pytest.mark.parametrize("name", ["1b160e7/prior-run", "1b160e7/careful-run", "run-v1", "0.2.0/run"])
def test_loading_changes_no_figure(name):
    stored = about(RELEASED / name)["learning_curve"]
    assert Run.load(RELEASED / name).curve == [{"oracle_version": 1, **point} for point in stored]


def test_resuming_erases_no_stored_field(tmp_path):
    def add_keys(found):
        found.update(former_teachers=[{"name": None, "version": 1, "until_steps": 512}], note="mine")
        found["recipe"]["later"] = found["learning_curve"][0]["later"] = 7

    folder = shutil.copytree(STORED / "unfinished-run", tmp_path / "run")
    edit(add_keys)(folder)
    before, after = about(folder), about(train("snake", folder, resume=True))
    assert (after["steps"], after["env_id"]) == (2048, "snake_env/Snake-v1")
    assert after["learning_curve"][:2] == before["learning_curve"]
    assert before["recipe"].items() <= after["recipe"].items()
    for key in before.keys() - {"env_id", "recipe", "steps", "versions", "sha256", "learning_curve"}:
        assert after[key] == before[key]


@pytest.mark.parametrize("name", ["Snake-v0", "snake_env/Snake-v0"])
def test_a_mix_that_names_a_withdrawn_id_still_opens(name, tmp_path):
    folder = shutil.copytree(RELEASED / "0.2.0/run", tmp_path / "run")
    edit(lambda found: found["recipe"].update(mix=[{"game": name, "width": 4, "height": 4}]))(folder)
    assert Run.load(folder).trained_on.endswith("; snake 4x4")


def test_a_run_that_needs_the_careful_stage_plays_but_is_not_resumed(tmp_path):
    folder = shutil.copytree(STORED / "careful-run", tmp_path / "group/seed-0")
    before = files_in(tmp_path)
    for go_on in (
        lambda: train("snake", folder, resume=True),
        lambda: train_seeds("snake", folder.parent, [0]),
        lambda: train_seeds("snake", folder.parent, [1]),
    ):
        with pytest.raises(ValueError, match=r"careful stage \(careful_steps\), which has been removed"):
            go_on()
    assert files_in(tmp_path) == before
    agent = load(folder)
    card = evaluate(agent, agent.env, 4, seed=2**31, baselines=[])
    assert card.mean_food == about(folder)["learning_curve"][-1]["mean_food"]


def test_a_finished_run_with_removed_stages_needs_no_resuming_and_can_be_started_from(tmp_path):
    folder = shutil.copytree(STORED / "prior-run", tmp_path / "run")
    before = files_in(folder)
    assert files_in(train("snake", folder, resume=True)) == before
    more = train("snake", tmp_path / "more", start_from=folder, learning_rate=0, **TINY)
    assert about(more)["sha256"] == about(folder)["sha256"]


def test_seeds_with_a_street_prior_are_finished_but_none_is_added(tmp_path):
    shutil.copytree(STORED / "unfinished-run", tmp_path / "seed-0")
    with ThreadPoolExecutor(1) as executor:
        with pytest.raises(ValueError, match="street_prior, which has been removed"):
            train_seeds("snake", tmp_path, [0, 1], executor=executor)
        (folder,) = train_seeds("snake", tmp_path, [0], executor=executor)
    assert (about(folder)["steps"], about(folder)["recipe"]["caution"]) == (2048, 10)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tutorial-run", "relative-run"])
def test_an_unfinished_run_of_version_0_4_plays_and_resumes_in_its_own_game(name, tmp_path):
    folder = shutil.copytree(RELEASED / "a3dbe86" / name, tmp_path / "run")
    before, agent = about(folder), load(folder)
    assert evaluate(agent, agent.env, 2, baselines=[]).env_kwargs == before["env_kwargs"]
    after = about(train("snake", folder, resume=True))
    assert (after["steps"], after["env_kwargs"]) == (2048, before["env_kwargs"])
    assert after["learning_curve"][0] == before["learning_curve"][0]

"""PyTorch checkpoints as agents, and what the card tells the owner of the tutorial's network."""

import re
import sys
import textwrap
from collections import OrderedDict, defaultdict, deque
from itertools import pairwise, product
from pathlib import Path
from types import SimpleNamespace

import gymnasium as gym
import naive
import numpy as np
import pytest
import torch
from places import ROOT
from recorded import recorded
from torch import nn

from snake_agents import evaluate, load
from snake_agents.cli import main
from snake_agents.games.snake.feature_tables import SHAPE, greedy_table
from snake_agents.support.blame import NeedsCode

TUTORIAL = "snake_env/SnakeTutorial-v1"
SMALL = {"width": 10, "height": 10}


def greedy_weights():
    """A network of the tutorial's form that plays the greedy table, with a hidden unit for each of its rows."""
    headings = {0: [0, 0, 1, 0], 1: [0, 1, 0, 0], 2: [0, 0, 0, 1], 3: [1, 0, 0, 0]}
    sides = [[0, 0], [1, 0], [0, 1]]
    rows = list(product(*map(range, SHAPE)))
    features = torch.tensor([[*row[:3], *headings[row[3]], *sides[row[5]], *sides[row[4]]] for row in rows]).float()
    return {
        "linear1.weight": 2 * features - 1,
        "linear1.bias": 1 - features.sum(dim=1),
        "linear2.weight": nn.functional.one_hot(torch.tensor(greedy_table().ravel())).T.float(),
        "linear2.bias": torch.zeros(3),
    }


def tutorial_network(inputs=11):
    torch.manual_seed(0)
    return nn.Sequential(OrderedDict(linear1=nn.Linear(inputs, 16), relu=nn.ReLU(), linear2=nn.Linear(16, 3)))


@pytest.fixture
def saved(tmp_path):
    def save(contents, name="model.pth", **options):
        torch.save(contents, tmp_path / name, **options)
        return str(tmp_path / name)

    return save


def mean_food(agent, games, **kwargs):
    played = recorded(agent, gym.make(TUTORIAL, **kwargs), games)
    return np.mean([game.final["points"] for game in played])


@pytest.mark.parametrize(("activation", "between"), [("tanh", nn.Tanh), ("ReLU", nn.ReLU), ("none", nn.Identity)])
@pytest.mark.parametrize("env_id", ["snake_env/Snake-4x4-v1", naive.DICE, naive.RANDOM])
def test_a_stack_of_layers_plays_as_its_module_does(env_id, activation, between, saved):
    env = gym.make(env_id)
    space = env.observation_space
    torch.manual_seed(0)
    sizes = gym.spaces.flatdim(space), 8, 8, env.action_space.n
    first, second, last = (nn.Linear(*sizes[k : k + 2], bias=k == 1) for k in range(3))
    network = nn.Sequential(first, between(), second, between(), last)
    agent = load(saved(network.state_dict()), env, activation=activation)
    space.seed(0)
    observations = [space.sample() for _ in range(50)]
    flat = torch.tensor(np.array([gym.spaces.flatten(space, each) for each in observations])).float()
    wanted = network(flat).argmax(dim=1).tolist()
    assert agent.predict(np.array(observations))[0].tolist() == wanted
    assert [agent.predict(each)[0].item() for each in observations] == wanted
    assert activation.lower() in evaluate(agent, env, 2, baselines=[]).network


def test_the_weights_may_lie_in_a_dict_beside_other_things(saved):
    network = tutorial_network()
    others = {"epoch": 3, "mean": np.float64(2.5), "scores": np.arange(3), "where": Path("model")}
    others |= {"optimizer": torch.optim.Adam(network.parameters()).state_dict(), "target_net": network.state_dict()}
    files = [
        saved({"model_state_dict": greedy_weights(), **others}, "in-dict.PT"),
        saved({"model": greedy_weights(), "metrics": {"loss": torch.ones(1)}}, "metrics.pth"),
        saved({**greedy_weights(), "epoch": 3}, "flat.pth"),
        saved(greedy_weights(), "old.pth", _use_new_zipfile_serialization=False),
        saved({key: each.half() for key, each in greedy_weights().items()}, "half.pth"),
    ]
    assert {mean_food(file, 5, **SMALL) for file in files} == {mean_food("greedy", 5, **SMALL)}


class Touches:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_no_code_in_the_file_is_run_even_if_it_is_trusted(saved, tmp_path):
    mark = tmp_path / "ran"
    load(saved({"model": greedy_weights(), "extra": Touches(mark)}), trust=True)
    with pytest.raises(ValueError, match="without running code"):
        load(saved(Touches(mark), _use_new_zipfile_serialization=False), trust=True)
    assert not mark.exists()


def weights_of(**layers):
    return nn.ModuleDict(layers).state_dict()


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (weights_of(conv=nn.Conv2d(1, 2, 3), out=nn.Linear(8, 3)), "a convolution"),
        (weights_of(trunk=nn.Linear(11, 8), actor=nn.Linear(8, 3), critic=nn.Linear(8, 1)), "two heads"),
        (weights_of(first=nn.Linear(11, 8), norm=nn.LayerNorm(8), out=nn.Linear(8, 3)), "a normalisation"),
        (weights_of(memory=nn.LSTM(11, 3)), "neither the weight nor the bias"),
        ({"actor": greedy_weights(), "critic": tutorial_network().state_dict()}, "several networks"),
        (weights_of(fc1=nn.Linear(11, 8), fc3=nn.Linear(8, 8), fc2=nn.Linear(8, 8)), "in which order"),
        (tutorial_network(), "whole pickled object"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_any_other_file_is_told_the_cause_and_shown_a_function(contents, cause, saved, capsys):
    file = saved(contents)
    assert main(["evaluate", file, "--game", "SnakeTutorial-v1"]) == 1
    first, *code = capsys.readouterr().err.splitlines()
    assert cause in first
    assert "    def policy(observation):" in code


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        ({**greedy_weights(), "linear2.bias": torch.full((3,), torch.nan)}, "not finite"),
        ({"epoch": 3}, "none of its entries"),
        ({"model": [1.0], "target": greedy_weights()}, r"other than a target network's: it has .'model', 'target'"),
        (torch.zeros(3), "holds a Tensor"),
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_function_is_shown_where_none_would_help(contents, cause, saved):
    file = saved(contents)
    if isinstance(contents, bytes):
        Path(file).write_bytes(contents)
    with pytest.raises(ValueError, match=cause) as refusal:
        load(file)
    assert "def policy" not in str(refusal.value)


def prefixed(prefix, weights):
    return {prefix + key: each for key, each in weights.items()}


def assert_plays_as(agent, network):
    observations = torch.randn(200, 11, generator=torch.Generator().manual_seed(0))
    wanted = network(observations).argmax(dim=1).tolist()
    assert len(set(wanted)) > 1
    assert agent.predict(observations.numpy())[0].tolist() == wanted


def test_the_online_network_plays_wherever_its_target_lies(saved):
    network = tutorial_network()
    online = network.state_dict()
    target = {key: -each for key, each in online.items()}
    loop = [online]
    loop.append(loop)
    for contents in [
        {**online, "target": target},
        {**prefixed("target.", target), "model": online},
        {"target": target, "agent": {"nets": {"online": online}}},
        {"Target": {"state_dict": target}, "online": {"state_dict": online}},
        {**prefixed("target_net.", target), **prefixed("net.", online)},
        {"state_dict": {**prefixed("q_net.", online), **prefixed("q_net_target.", target)}},
        {"target": online, "model": online},
        {"model": online, "target_model": nn.Linear(11, 3), "loss": nn.MSELoss(), "class_weights": torch.ones(3)},
        {"model": network, "state_dict": online, "target": target},
        {"model": online, "optimizer": torch.optim.Adam(network.parameters())},
        {"model": loop, "target": target},
    ]:
        assert_plays_as(load(saved(contents), activation="relu"), network)


@pytest.mark.parametrize("other", ["target_model", "frozen"])
def test_a_state_dict_never_plays_in_place_of_a_module(other, saved):
    for online in tutorial_network(), SimpleNamespace(net=tutorial_network()):
        with pytest.raises(ValueError, match=f"'model'.*'{other}'"):
            load(saved({"model": online, other: greedy_weights()}))


def test_a_layer_that_is_only_called_target_is_kept(saved):
    torch.manual_seed(0)
    network = nn.Sequential(OrderedDict(fc=nn.Linear(11, 8), relu=nn.ReLU(), to_target=nn.Linear(8, 3, bias=False)))
    assert_plays_as(load(saved(network.state_dict()), activation="relu"), network)


@pytest.mark.parametrize("prefix", ["", "net."])
@pytest.mark.parametrize("form", ["LALL", "LLAL", "ALL", "LALLAL"])
def test_nothing_is_put_between_layers_that_a_sequential_numbers_in_a_row(form, prefix, saved):
    torch.manual_seed(0)
    sizes = pairwise([11, *[16] * (form.count("L") - 1), 3])
    parts = [nn.Linear(*next(sizes), bias=False) if part == "L" else nn.ReLU() for part in form]
    network = nn.Sequential(*([nn.Flatten(), *parts[1:]] if form[0] == "A" else parts))
    agent = load(saved(prefixed(prefix, network.state_dict())), activation="relu")
    assert_plays_as(agent, network)
    assert "nothing between" in agent.description


def test_the_layers_of_a_module_list_have_the_activation_between_them(saved):
    first, relu, last = tutorial_network()
    file = saved(weights_of(layers=nn.ModuleList([first, last])))
    assert_plays_as(load(file, activation="relu"), nn.Sequential(first, relu, last))


def test_a_deque_or_a_defaultdict_may_lie_beside_the_weights(saved):
    network = tutorial_network()
    memory = deque([(np.zeros(11), 1, torch.ones(11), False)] * 3, maxlen=9)
    for other in memory, deque([1]), defaultdict(list, food=[1]), defaultdict(deque, a=memory, b=deque()):
        assert_plays_as(load(saved({"model": network.state_dict(), "other": other})), network)


class TwoHeads(nn.Module):
    def __init__(self):
        super().__init__()
        self.advantage, self.value = nn.Linear(11, 3), nn.Linear(11, 1)

    def forward(self, observation):
        return self.advantage(observation) + self.value(observation)


@pytest.mark.parametrize(
    "pack",
    [
        lambda net: net.state_dict(),
        lambda net: {**net.state_dict(), "epoch": 3, "target": TwoHeads().state_dict()},
        lambda net: {"nets": [net.state_dict()], "memory": deque([1]), "best": np.float64(2)},
        lambda net: {"actor": net.state_dict(), "critic": nn.Linear(11, 1).state_dict()},
        lambda net: nn.DataParallel(net).state_dict(),
        lambda net: net,
        lambda net: {"target": TwoHeads().state_dict(), "agent": SimpleNamespace(model=net)},
    ],
)
@pytest.mark.parametrize("defined_in", [__name__, "__main__"])
def test_the_function_in_an_error_plays_the_file_that_it_is_shown_for(pack, defined_in, saved, monkeypatch):
    torch.manual_seed(0)
    network = TwoHeads()
    monkeypatch.setitem(sys.modules, "model", SimpleNamespace(MyNetwork=TwoHeads, TwoHeads=TwoHeads))
    monkeypatch.setitem(sys.modules, "__main__", script := SimpleNamespace(TwoHeads=TwoHeads))
    monkeypatch.setattr(TwoHeads, "__module__", defined_in)
    file = saved(pack(network))
    del script.TwoHeads
    with pytest.raises(NeedsCode) as refusal:
        load(file)
    exec(textwrap.dedent(refusal.value.example), names := {})
    observations = torch.randn(50, 11)
    assert [names["policy"](each.numpy()) for each in observations] == network(observations).argmax(dim=1).tolist()


@pytest.mark.parametrize("name", ["model.zip", "model.pth", "ppo_gamma0.9", "runs/first", Path("first")])
def test_a_path_that_is_missing_is_said_to_be(name, cli):
    assert "there is no file" in cli("evaluate", Path("in", name), fails=True)
    for options in {}, {"activation": "relu"}:
        with pytest.raises(ValueError, match="there is no file"):
            load(name, **options)


def test_another_environment_is_refused_with_a_next_step(cli):
    assert "snake-env diagnose" in cli("evaluate", "random", "--game", "CartPole-v1", fails=True)
    for env in gym.make("CartPole-v1"), gym.make_vec("CartPole-v1", 2), gym.make_vec("CartPole-v1", 2, "sync"):
        with pytest.raises(ValueError, match=r"snake-env diagnose.*one of our ids"):
            evaluate(lambda observation: 0, env)


def test_what_a_file_does_not_say_is_asked_for(saved, cli):
    tutorial, other = saved(greedy_weights()), saved(tutorial_network(18).state_dict(), "other.pth")
    assert "--game SnakeTutorial-v1" in cli("evaluate", tutorial, fails=True)
    assert "would fit with --env observation=features\n" in cli("evaluate", tutorial, "--game", "snake", fails=True)
    assert "give --activation" in cli("evaluate", other, "--game", "SnakeTutorial-v1", fails=True)
    assert "18 inputs" in cli("evaluate", other, "--game", "SnakeTutorial-v1", "--activation", "relu", fails=True)
    assert "activation must be" in cli("evaluate", other, "--activation", "softmax", fails=True)
    Path(tutorial).with_name("config.json").write_text("{}")
    assert "name the model in it" in cli("evaluate", Path(tutorial).parent, fails=True)
    assert "no effect" in cli("evaluate", "greedy", "--activation", "relu", fails=True)
    refusal = cli("train", "snake", "--start-from", tutorial, "--out", "run", fails=True)
    assert "no weights that training can start from" in refusal


def test_a_network_on_the_plateau_is_told_so_and_the_flood_fill_lifts_it(saved):
    file = saved(greedy_weights())
    card, lifted = (evaluate(file, gym.make(TUTORIAL, **SMALL, observation=view), 30) for view in ("features", "flood"))
    assert card.mean_food == card.baselines["greedy"]["mean_food"] < card.baselines["best-table"]["mean_food"]
    assert "with ReLU" in " ".join(str(card).split())
    assert "plateau" in card.advice[0] and "observation=flood" in card.advice[1]
    assert lifted.mean_food > 1.4 * card.mean_food
    assert lifted.baselines["greedy"] == card.baselines["greedy"]
    assert not re.search("flood|plateau", " ".join(lifted.advice))
    assert "greedy" not in evaluate("bfs", gym.make(naive.SNAKE, width=4, height=4), 2).baselines


def test_a_network_far_below_greedy_is_told_only_what_is_likely(saved):
    misread, advice = evaluate(saved(tutorial_network().state_dict()), gym.make(TUTORIAL, **SMALL), 10).advice
    assert "misread" in misread and "my_agent.py:policy" in misread and "saved over" not in misread
    assert "saved over" in advice and "another order" in advice


@pytest.mark.parametrize(("scale", "is_sent"), [(1, False), (50, True)])
def test_only_a_checkpoint_that_has_been_trained_is_sent_to_look_for_a_bug(scale, is_sent, saved):
    env = gym.make("snake_env/Snake-6x6-v1")
    torch.manual_seed(0)
    weights = {"weight": scale * nn.Linear(env.observation_space.shape[0], 3).weight}
    first, *rest = evaluate(saved(weights), env, 10).advice
    assert "misread" in first
    assert ("diagnose" in " ".join(rest)) == is_sent


def test_on_the_tutorials_board_the_tables_and_the_flood_fill_eat_what_the_guide_says():
    assert 30 < mean_food("greedy", 100) < 40
    assert mean_food("greedy", 20, observation="flood") > 100
    assert mean_food("best-table", 20) > 150


def test_the_guides_check_plays_a_network_with_an_unused_layer_as_its_class_does(saved, monkeypatch, tmp_path):
    class WithUnusedLayer(nn.Module):
        def __init__(self, *sizes):
            super().__init__()
            hidden = len(greedy_weights()["linear1.bias"])
            self.linear1, self.linear2, self.unused = nn.Linear(11, hidden), nn.Linear(hidden, 3), nn.Linear(3, 3)

        def forward(self, observation):
            return self.linear2(self.linear1(observation).relu())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "model", SimpleNamespace(Linear_QNet=WithUnusedLayer))
    Path("model").mkdir()
    file = saved({**greedy_weights(), "unused.weight": -torch.eye(3), "unused.bias": torch.zeros(3)}, "model/model.pth")
    exec(re.search(r"```py\n(.*?)```", (ROOT / "docs/model-pth.md").read_text("utf-8"), re.DOTALL)[1], names := {})
    env = gym.make(TUTORIAL, **SMALL)
    assert "misread" in evaluate(load(file, activation="relu"), env, 5).advice[0]
    card = evaluate(names["policy"], env, 5)
    assert card.mean_food == card.baselines["greedy"]["mean_food"]


def test_the_guides_function_marks_a_dead_end_in_the_tutorials_own_game():
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/model-pth.md").read_text("utf-8"), re.DOTALL)[1], names)
    cells = [
        (1, 0),
        (1, 1),
        (1, 2),
        (0, 2),
        (0, 3),
    ]  # Headed into the top wall, with a dead end on its left.
    game = SimpleNamespace(w=200, h=200, snake=[(20.0 * x, 20.0 * y) for x, y in cells])
    assert names["with_flood"](np.zeros(11, int), game)[:3].tolist() == [1, 0, 1]

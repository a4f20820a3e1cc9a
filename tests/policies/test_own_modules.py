"""Two of the user's agents, each with modules of the same names."""

import json
import sys

import pytest

from snake_agents.policies.loading import policy_for
from snake_agents.policies.user_code import named_object

SAVED = """
import io, pickle, torch
import model
torch.serialization.add_safe_globals([model.Net])
pickled, saved = pickle.dumps(model.Net()), io.BytesIO()
torch.save(model.Net(), saved)
"""
LAZY = "    import model\n    return model.Net.action\n"
AGENTS = {
    "at the top": "import model\ndef policy(observation):\n    return model.Net.action\n",
    "as it plays": f"def policy(observation):\n{LAZY}",
    "by name": "import importlib\npolicy = lambda _: importlib.import_module('model').Net.action\n",
    "in a package": "def policy(observation):\n    from nets.deep import inner\n    return inner.Net.action\n",
    "from a folder that it adds": (
        "import os, sys\nsys.path.append(os.path.dirname(__file__) + '/lib')\n"
        "def policy(observation):\n    import tucked\n    return tucked.Net.action\n"
    ),
    "through a module of the working folder": "def policy(observation):\n    import common\n    return common.action\n",
    "by pickle": f"{SAVED}policy = lambda _: pickle.loads(pickled).action\n",
    "by torch": f"{SAVED}policy = lambda _: torch.load(io.BytesIO(saved.getvalue()), weights_only=True).action\n",
    "in predict": f"class A:\n  __slots__ = ()\n  def predict(self, observation):\n{LAZY}policy = A()\n",
    "in forward": f"import torch\nclass A(torch.nn.Module):\n  def forward(self, observation):\n{LAZY}policy = A()\n",
}


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Gives the folders a and b this agent, and models that play 0 and 1."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "common.py").write_text("import model\naction = model.Net.action\n")

    def write(code):
        for action, folder in enumerate("ab"):
            files = dict.fromkeys(["model", "nets/deep/inner", "lib/tucked"], f"class Net:\n    action = {action}\n")
            for name, text in {**files, "agent": code}.items():
                file = tmp_path / folder / f"{name}.py"
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_text(text)

    yield write
    named_object("os:sep")  # Ends the last agent's turn.


def players():
    return [policy_for(f"{folder}/agent.py:policy").ask for folder in "ab"]


@pytest.mark.parametrize("how", AGENTS)
def test_agents_that_take_turns_each_import_their_own_module(how, write):
    write(AGENTS[how])
    first, second = players()
    assert [player(None) for player in (first, second, second, first, second)] == [0, 1, 1, 0, 1]


def test_a_module_that_is_first_imported_late_is_its_own_and_keeps_its_state(write):
    write(
        "calls = []\ndef policy(observation):\n    calls.append(1)\n    if len(calls) >= 100:\n"
        "        import model\n        model.Net.action += 10\n        return model.Net.action\n"
    )
    both = players()
    assert [player(None) for _ in range(101) for player in both][-4:] == [10, 11, 20, 21]


def test_an_installed_library_is_imported_once_and_hides_nobodys_own_module(write, tmp_path):
    (tmp_path / "installed").mkdir()
    for name in "one_library", "shadowed_library":
        (tmp_path / "installed" / f"{name}.py").write_text("owner = 'library'")
    sys.path.append(str(tmp_path / "installed"))
    write("def policy(_):\n    import one_library, shadowed_library\n    return one_library, shadowed_library.owner\n")
    (tmp_path / "b" / "shadowed_library.py").write_text("owner = 'b'")
    libraries, owners = zip(*(player(None) for player in players() * 2), strict=True)
    assert len(set(libraries)) == 1
    assert owners == ("library", "b", "library", "b")


def test_an_agent_that_lacks_a_module_is_not_lent_anothers(write, tmp_path):
    write(AGENTS["at the top"])
    (tmp_path / "b" / "model.py").unlink()
    with pytest.raises(ModuleNotFoundError, match="model"):
        players()


@pytest.mark.parametrize("how", ["at the top", "as it plays"])
def test_each_agents_card_is_that_which_it_gets_alone(how, write, cli):
    write(AGENTS[how])
    game = "--game", "Snake-4x4-v1", "--episodes", 4, "--baselines", "none", "--json"
    first, second = json.loads(cli("evaluate", "a/agent.py:policy", "b/agent.py:policy", *game))["cards"]
    assert first["endings"] == {"wall": 4}
    assert first["replays"] != second["replays"]
    assert second["replays"] == json.loads(cli("evaluate", "b/agent.py:policy", *game))["replays"]

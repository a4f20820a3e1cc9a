"""What a user can name, look up with help() and subclass."""

import inspect
import pydoc
import re
from functools import cached_property

import gymnasium as gym
import pytest
from gymnasium.envs.registration import load_env_creator

import snake_agents
import snake_env
from snake_env.core import BatchEnv, SingleEnv

CLASSES = [getattr(snake_env, name) for name in snake_env.__all__ if name.endswith("Env")]
PUBLIC = [(package, name) for package in (snake_env, snake_agents) for name in package.__all__]


def defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {each.name: each.default for each in parameters if each.default is not each.empty}


def test_every_games_id_makes_public_classes():
    specs = [spec for spec in gym.registry.values() if spec.namespace == "snake_env" and "Puzzle" not in spec.name]
    paths = [path for spec in specs for path in (spec.entry_point, spec.vector_entry_point)]
    made = set(map(load_env_creator, paths))
    assert made == set(CLASSES)


@pytest.mark.parametrize("kind", CLASSES)
def test_the_signature_and_the_docstring_show_the_arguments_of_the_batch(kind):
    base = SingleEnv if issubclass(kind, SingleEnv) else BatchEnv
    assert defaults(kind) == defaults(base) | defaults(kind._batch_class)
    explained = re.findall(r"^    (\w+): ", inspect.getdoc(kind).partition("Args:")[2], re.MULTILINE)
    assert list(inspect.signature(kind).parameters) == list(defaults(kind)) == explained


@pytest.mark.parametrize("kind", CLASSES)
def test_every_argument_reaches_the_games_and_a_wrong_one_is_refused_by_name(kind):
    assert kind(patience=17)._batch.kwargs["patience"] == 17
    with pytest.raises(TypeError, match=f"{kind.__name__} has no argument 'patiense'; it has .*patience"):
        kind(patiense=17)
    assert re.search(r"__init__\(.*patience: int \| None = None", pydoc.plain(pydoc.render_doc(kind)), re.DOTALL)


@pytest.mark.parametrize("kind", CLASSES)
def test_a_subclass_is_scored_like_its_parent(kind):
    arguments = {"width": 4, "height": 3} if "width" in defaults(kind) else {"patience": 60}
    if "wall_share" in defaults(kind):
        arguments["height"] = 4

    class Counting(kind):
        def __init__(self, label):
            super().__init__(**arguments)
            self.label, self.steps = label, 0

        def step(self, action):
            self.steps += 1
            return super().step(action)

    env = Counting("mine")
    own, parents = (snake_agents.evaluate(lambda observation: 1, each, 3) for each in (env, kind(**arguments)))
    assert (own.mean_moves, own.score, own.win_rate) == (parents.mean_moves, parents.score, parents.win_rate)
    assert env.steps > 0


@pytest.mark.parametrize(("package", "name"), PUBLIC, ids=[name for _, name in PUBLIC])
def test_every_public_name_and_method_has_a_docstring(package, name):
    public = getattr(package, name)
    assert public.__doc__
    assert not public.__doc__.startswith(f"{name}("), "this one was made up by dataclass or NamedTuple"
    ours = [kind for kind in getattr(public, "__mro__", ()) if kind.__module__.startswith("snake_")]
    for member in {member for kind in ours for member in vars(kind) if not member.startswith("_")}:
        value = inspect.getattr_static(public, member)
        if inspect.isroutine(value) or isinstance(value, property | cached_property):
            assert inspect.getdoc(getattr(public, member)), f"{name}.{member}"

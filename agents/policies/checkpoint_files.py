"""Reads a stack of linear layers from a file that `torch.save` wrote. None of the file's code is run."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch

from snake_agents.policies.torch_files import Unread, read_saved
from snake_agents.support.blame import NeedsCode
from snake_env.core import PathLike, blaming, brief

MAX_BYTES = 2**30
WEIGHT = re.compile(r"(.*\.)?weight(_\w+)?")
TOP_LEVEL = "the one at its top level"
SAVE_ALONE = "torch.save(network.state_dict(), path), with no other argument, saves the weights alone"
USE_A_FUNCTION = "Any network can play through a function: put such lines in my_agent.py, and give my_agent.py:policy"
FUNCTION = """\
    import torch
    from model import MyNetwork  # your own class

    {loading}
    network.eval()

    def policy(observation):
        return int(network(torch.as_tensor(observation).float()[None]).argmax())"""


class LinearLayer(NamedTuple):
    name: str
    weight: torch.Tensor
    bias: torch.Tensor | None


class SavedNetwork(NamedTuple):
    place: str
    """How Python reaches it in what was saved, as in "['agent'].model"."""
    weights: dict[str, torch.Tensor]
    is_module: bool

    def is_target(self) -> bool:
        return _says_target(self.place) or all(map(_says_target, self.weights))


def read_layers(path: PathLike) -> list[LinearLayer]:
    with blaming(path):
        contents, unread = read_saved(_bytes_of(Path(path)), remedy=SAVE_ALONE)
        found = list(_networks_in(contents, "", set()))
        online = sorted((each for each in found if not each.is_target()), key=lambda each: each.is_module)
        if not online:
            kind = "pickled object" if isinstance(contents, Unread) else type(contents).__name__
            held = f"has {brief(list(contents))}" if isinstance(contents, Mapping) else f"holds a {kind}"
            but = ", other than a target network's" if found else ""
            raise ValueError(f"none of its entries is a network's state_dict{but}: it {held}; {SAVE_ALONE}")
        network = online[0]
        if any(each.is_floating_point() and not each.isfinite().all() for each in network.weights.values()):
            raise ValueError("it has weights that are not finite, as after training that diverged")
    try:
        _check_can_play(network, online, found)
        return _stacked(_without_target(network.weights))
    except ValueError as error:
        raise NeedsCode(f"{path}: {error}. {USE_A_FUNCTION}", _function_for(network, str(path), unread)) from None


def _bytes_of(path: Path) -> bytes:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"the file is larger than the limit of 1 GB; {SAVE_ALONE}")
    data = path.read_bytes()
    if not data:
        raise ValueError("the file is empty, so it holds no weights")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("this is only Git LFS's pointer to the file, which `git lfs pull` would fetch")
    return data


def _networks_in(value: Any, place: str, seen: set[tuple[int, bool]]) -> Iterator[SavedNetwork]:
    """Every module and state dict, however deep it lies."""
    visit = id(value), _says_target(place)
    if not isinstance(value, Mapping | list | tuple | Unread | torch.nn.Module) or visit in seen:
        return
    seen.add(visit)
    if isinstance(value, Mapping):
        tensors = {key: each for key, each in value.items() if isinstance(key, str) and torch.is_tensor(each)}
        if any(map(WEIGHT.fullmatch, tensors)):
            yield SavedNetwork(place, tensors, is_module=False)
        parts = {f"[{key!r}]": each for key, each in value.items() if isinstance(key, str | int)}
    elif isinstance(value, list | tuple):
        parts = {f"[{index}]": each for index, each in enumerate(value)}
    else:
        state = value.state if isinstance(value, Unread) else vars(value)
        parts = (
            {f".{key}": each for key, each in state.items() if str(key).isidentifier()} if type(state) is dict else {}
        )
    if "._modules" not in parts:
        for step, part in parts.items():
            yield from _networks_in(part, place + step, seen)
    elif layers := [layer for step, part in parts.items() for layer in _networks_in(part, place + step, seen)]:
        weights = {f"{layer.place}.{key}": each for layer in layers for key, each in layer.weights.items()}
        yield SavedNetwork(place, weights, is_module=True)


def _says_target(name: str) -> bool:
    return "target" in name.lower()


def _check_can_play(network: SavedNetwork, online: list[SavedNetwork], found: list[SavedNetwork]) -> None:
    """The same weights may have been saved twice, as a module and as its state dict."""
    names = ", ".join(each.place or TOP_LEVEL for each in found)
    ours = list(network.weights.values())
    for other in online[1:]:
        if len(other.weights) != len(ours) or not all(map(torch.equal, other.weights.values(), ours)):
            raise ValueError(
                f"it holds several networks ({names}), and does not say which of them plays; "
                f"the lines below take {network.place or TOP_LEVEL}"
            )
    if network.is_module:
        which = f"of its networks ({names}), {network.place} is" if network.place and found[1:] else "it holds"
        raise ValueError(f"{which} a whole pickled object, whose code would have to be run; {SAVE_ALONE}")


def _without_target(weights: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """One state dict may hold both. Layers that are called so are a target network only if they mirror the rest."""
    online = {key: each for key, each in weights.items() if not _says_target(key)}
    target_shapes = [each.shape for key, each in weights.items() if _says_target(key)]
    return online if target_shapes == [each.shape for each in online.values()] else weights


def _function_for(network: SavedNetwork, path: str, unread: list[str]) -> str:
    """Code that loads this very file."""
    lines = [f'saved = torch.load({path!r}, map_location="cpu"){network.place}']
    if unread or network.is_module:
        lines = [
            "# This runs any code that the file holds, so do it only with a file that you trust.",
            f'saved = torch.load({path!r}, map_location="cpu", weights_only=False){network.place}',
        ]
    if of_script := [name.removeprefix("__main__.") for name in unread if re.fullmatch(r"__main__\.\w+", name)]:
        lines[:0] = ["import __main__, model", *(f"__main__.{name} = model.{name}" for name in of_script)]
    if network.is_module:
        lines.append("network = saved")
    else:
        wrappers = [each for each in ("module.", "_orig_mod.") if all(key.startswith(each) for key in network.weights)]
        key = f"{wrappers[0]!r} + key" if wrappers else "key"  # DataParallel and torch.compile add these.
        lines += [
            "network = MyNetwork()",
            f"network.load_state_dict({{key: saved[{key}] for key in network.state_dict()}})",
        ]
    return FUNCTION.format(loading="\n    ".join(lines))


def _stacked(weights: Mapping[str, torch.Tensor]) -> list[LinearLayer]:
    """In the order of the file, in which each must feed the next."""
    layers = []
    for key, tensor in weights.items():
        name, dot, kind = key.rpartition(".")
        if kind == "weight":
            layers.append(_linear(name, tensor, weights.get(f"{name}{dot}bias")))
        elif kind != "bias" or f"{name}{dot}weight" not in weights:
            raise ValueError(f"{brief(key)} is neither the weight nor the bias of a linear layer")
    for before, after in pairwise(layers):
        (outputs, _), (_, inputs) = before.weight.shape, after.weight.shape
        if outputs != inputs:
            raise ValueError(
                f"{brief(before.name)} has {outputs} outputs and the next layer, {brief(after.name)}, has {inputs} "
                "inputs, so this is not one plain stack: it may have two heads"
            )
    _check_in_order([layer.name for layer in layers])
    return layers


def _check_in_order(names: list[str]) -> None:
    """Of names that differ only in their numbers, such as fc1 and fc2, the file and the numbers must agree."""
    last_numbers: dict[str, list[int]] = {}
    for name in names:
        stem, numbers = re.sub(r"\d+", "", name), list(map(int, re.findall(r"\d{1,9}", name)))
        if numbers < last_numbers.get(stem, []):
            raise ValueError(f"its layers are stored as {brief(names)}, so it does not say in which order they run")
        last_numbers[stem] = numbers


def _linear(name: str, weight: torch.Tensor, bias: torch.Tensor | None) -> LinearLayer:
    if weight.ndim != 2 or (bias is not None and bias.shape != weight.shape[:1]):
        likely = "a convolution" if weight.ndim > 2 else "a normalisation or some other kind of layer"
        raise ValueError(f"{brief(name)} has weights of the shape {tuple(weight.shape)}, so it is {likely}, not linear")
    if not weight.is_floating_point():
        raise ValueError(f"{brief(name)} has weights that are not floats")
    return LinearLayer(name, weight.detach().float(), None if bias is None else bias.detach().float())

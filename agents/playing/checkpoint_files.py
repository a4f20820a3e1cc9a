"""Reads a stack of linear layers from a file that `torch.save` wrote. None of the file's code is run."""

import io
import re
import zipfile
from collections.abc import Mapping
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch

from snake_agents.support.blame import NeedsCode
from snake_env.core import PathLike, brief

MAX_BYTES = 2**30
USE_A_FUNCTION = "Any network can play through a function: put such lines in my_agent.py, and give my_agent.py:policy"
FUNCTION = """\
    import torch
    from model import MyNetwork  # your own class

    network = MyNetwork()
    network.load_state_dict(torch.load({path!r}, map_location="cpu"))
    network.eval()

    def policy(observation):
        return int(network(torch.as_tensor(observation).float()[None]).argmax())"""


class LinearLayer(NamedTuple):
    name: str
    weight: torch.Tensor
    bias: torch.Tensor | None


class Unread:
    """Stands in for each object in a file that is neither a tensor nor plain data, such as a NumPy score."""

    def __init__(self, *arguments: Any) -> None:
        pass

    def __setstate__(self, state: Any) -> None:
        pass


def read_layers(path: PathLike) -> list[LinearLayer]:
    try:
        return _stacked(_weights_in(_contents(Path(path))))
    except ValueError as error:
        raise NeedsCode(f"{path}: {error}. {USE_A_FUNCTION}", FUNCTION.format(path=str(path))) from None


def _contents(path: Path) -> Any:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError("the file is larger than the limit of 1 GB")
    data = path.read_bytes()
    if not data:
        raise ValueError("the file is empty, so it holds no weights")
    if data.startswith(b"version https://git-lfs"):
        raise ValueError("this is only Git LFS's pointer to the file, which `git lfs pull` would fetch")
    try:
        with torch.serialization.safe_globals([(Unread, name) for name in _other_objects(data)]):
            return torch.load(io.BytesIO(data), map_location="cpu", weights_only=True)
    except Exception:  # Damage shows as any of several errors.
        raise ValueError(
            "it is damaged, or holds what cannot be read without running code, such as a replay memory; "
            "torch.save(network.state_dict(), path), with no other argument, saves the weights alone"
        ) from None


def _other_objects(data: bytes) -> list[str]:
    """PyTorch cannot list them in its format from before 1.6."""
    is_listable = zipfile.is_zipfile(io.BytesIO(data))
    return torch.serialization.get_unsafe_globals_in_checkpoint(io.BytesIO(data)) if is_listable else []


def _weights_in(contents: Any) -> Mapping[str, torch.Tensor]:
    """The state dict, which may be one entry of a dict. A target network beside it is not the one that plays."""
    if isinstance(contents, Unread):
        raise ValueError(
            "it holds a whole pickled object, such as a module, whose code would have to be run; "
            "torch.save(network.state_dict(), path) saves the weights alone"
        )
    if not isinstance(contents, Mapping):
        raise ValueError(f"it holds a {type(contents).__name__}, and not a network's state_dict")
    found = {key: value for key, value in contents.items() if _is_state_dict(value)}
    if not found:
        tensors = {key: value for key, value in contents.items() if isinstance(value, torch.Tensor)}
        found = {"": tensors} if _is_state_dict(tensors) else {}
    if len(found) > 1:
        found = {key: value for key, value in found.items() if "target" not in str(key).lower()} or found
    if not found:
        raise ValueError(f"none of its entries is a network's state_dict: it has {brief(list(contents))}")
    if len(found) > 1:
        raise ValueError(f"it holds several networks, {brief(list(found))}, and does not say which of them plays")
    return next(iter(found.values()))


def _is_state_dict(value: Any) -> bool:
    if not isinstance(value, Mapping) or not any("weight" in str(key) for key in value):
        return False
    return all(isinstance(key, str) and isinstance(each, torch.Tensor) for key, each in value.items())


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
    for tensor in [weight] if bias is None else [weight, bias]:
        if not tensor.is_floating_point() or not tensor.isfinite().all():
            raise ValueError(f"{brief(name)} has weights that are not finite floats, as after training that diverged")
    return LinearLayer(name, weight.detach().float(), None if bias is None else bias.detach().float())

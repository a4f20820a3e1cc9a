"""Keeps the replies of a language model that an error interrupted, so that none is paid for twice."""

import hashlib
import json
import tempfile
from collections.abc import Callable
from typing import Any

from pydantic import TypeAdapter

from snake_agents.support.formats import explained
from snake_env.core import PathLike, blaming, brief, check_format, read_json

FORMAT = 1


class SavedReplies:
    """The replies to each prompt, in their order. A prompt is long, so it goes by its SHA-256."""

    def __init__(self) -> None:
        self._by_prompt: dict[str, list[str]] = {}

    def __len__(self) -> int:
        return sum(map(len, self._by_prompt.values()))

    def add(self, prompt: str, reply: Any) -> None:
        if isinstance(reply, str):
            self._by_prompt.setdefault(_digest(prompt), []).append(reply)

    def take(self, prompt: str) -> str | None:
        replies = self._by_prompt.get(_digest(prompt))
        return replies.pop(0) if replies else None

    def save(self) -> str:
        """Write a new file in the folder for temporary files, and return its path."""
        with tempfile.NamedTemporaryFile("w", prefix="snake-replies-", suffix=".json", delete=False) as file:
            json.dump({"format": FORMAT, "replies": self._by_prompt}, file)
        return file.name

    @classmethod
    def load(cls, path: PathLike) -> "SavedReplies":
        saved = cls()
        with blaming(path), explained("a file of replies"):
            stored = TypeAdapter(dict[str, Any]).validate_python(read_json(path))
            check_format(stored.get("format"), FORMAT)
            saved._by_prompt = TypeAdapter(dict[str, list[str]]).validate_python(stored.get("replies"))
        return saved


def resume(chat: Callable[[Any], Any], path: PathLike) -> Callable[[Any], Any]:
    """Go on after an error stopped `evaluate` or `quiz`: repeat that call, with this function in place of `chat`.

    It gives each saved reply once, and asks `chat` only for the others.

    Args:
        chat: The same model as before, batched or not.
        path: The file of replies that the error or the warning named.
    """
    saved = SavedReplies.load(path)

    def resumed(asked: str | list[str]) -> Any:
        if isinstance(asked, str):
            reply = saved.take(asked)
            return chat(asked) if reply is None else reply
        known = [saved.take(prompt) for prompt in asked]
        missing = [prompt for prompt, reply in zip(asked, known, strict=True) if reply is None]
        fresh = iter(one_for_each(missing, chat(missing)) if missing else [])
        return [next(fresh) if reply is None else reply for reply in known]

    resumed.__name__ = getattr(chat, "name", None) or getattr(chat, "__name__", type(chat).__name__)  # For the card.
    return resumed


def one_for_each(prompts: list[str], replies: Any) -> list[str]:
    if isinstance(replies, str) or not hasattr(replies, "__len__") or len(replies) != len(prompts):
        raise ValueError(f"with batched=True the function must return a reply for each prompt, not {brief(replies)}")
    return list(replies)


def _digest(prompt: str) -> str:
    return hashlib.sha256(prompt.encode(errors="replace")).hexdigest()

"""Finds a signal's stage by its name."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from importlib import import_module
from typing import Generic, TypeVar

Stage = TypeVar("Stage")
Built = TypeVar("Built")


class Stages(Generic[Stage]):
    """The stage `picture_embedding` is the class `PictureEmbedding` in the file of that name.

    It is imported and built on first use, so a signal that is not used costs nothing.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._built: dict[Hashable, Stage] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def get(self, name: str, *arguments: Hashable) -> Stage:
        key = (name, *arguments)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._built:
                build = getattr(import_module(f"{self._package}.{name}"), name.title().replace("_", ""))
                self._built[key] = build(*arguments)
            return self._built[key]


def once(build: Callable[[], Built]) -> Callable[[], Built]:
    """Build on the first call, while any other callers wait."""
    lock, cached = threading.Lock(), cache(build)

    def get() -> Built:
        with lock:
            return cached()

    return get

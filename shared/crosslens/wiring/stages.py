"""Finds a signal's stage by its name."""

import threading
from collections.abc import Callable, Hashable
from functools import cache
from importlib import import_module

from crosslens.methods.steps import Step


class Stages[Built]:
    """The stage `picture-embedding` is the class `PictureEmbedding` in the file `picture_embedding.py`.

    It is imported on first use, so a signal that is not used costs nothing.
    """

    def __init__(self, package: str) -> None:
        self._package = package
        self._built: dict[Hashable, Built] = {}
        self._locks: dict[Hashable, threading.Lock] = {}

    def find(self, name: str, group: str = "") -> Callable[..., Built]:
        file = name.replace("-", "_")
        module = import_module(".".join(filter(None, (self._package, group, file))))
        return getattr(module, file.title().replace("_", ""))  # type: ignore[no-any-return]

    def build(self, step: Step, model: str) -> Built:
        return self.find(step.name, step.stage.group)(*[model] * step.stage.uses_model, **step.arguments)

    def get(self, step: Step, model: str) -> Built:
        """Built once, and shared."""
        key = step, model if step.stage.uses_model else ""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._built:
                self._built[key] = self.build(step, model)
            return self._built[key]


def once[Built](build: Callable[[], Built]) -> Callable[[], Built]:
    """Build on the first call, while any other callers wait."""
    lock, cached = threading.Lock(), cache(build)

    def get() -> Built:
        with lock:
            return cached()

    return get

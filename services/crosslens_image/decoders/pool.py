"""Starts decoder processes as they are needed, and replaces those that die."""

import os
import pickle
import subprocess
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, LifoQueue

from crosslens.errors import UnavailableError
from crosslens.wiring.originals import UnreadableFileError
from crosslens_image.decoders.orders import Decoded, Order

PATIENCE_SECONDS = 120

Child = subprocess.Popen[bytes]


class DecoderDiedError(UnreadableFileError):
    """The picture crashed or hung its decoder."""


class Decoders:
    def __init__(self, most: int, idle_seconds: float, patience: float = PATIENCE_SECONDS) -> None:
        self._patience, self._idle_seconds = patience, idle_seconds
        self._turns = threading.Semaphore(most)
        self._idle: LifoQueue[Child] = LifoQueue()
        self._children: set[Child] = set()
        self._closed = False

    def decode(self, order: Order) -> Decoded:
        """A decoder may have gone for reasons of its own, so only the death of a new one is the picture's fault."""
        with self._turns:
            try:
                child = self._idle.get_nowait()
            except Empty:
                child = self._start()
            decoded = self._ask(child, order) or self._ask(self._start(), order)
        if decoded is None:
            raise DecoderDiedError("crashed its decoder")
        if decoded.error:
            raise UnreadableFileError(decoded.error)
        return decoded

    def close(self) -> None:
        self._closed = True
        for child in list(self._children):
            child.kill()
        while not self._idle.empty():
            self._bury(self._idle.get())

    def _start(self) -> Child:
        if self._closed:
            raise UnavailableError("the image service is stopping")
        command = [sys.executable, "-P", "-m", "crosslens_image.decoders.child", str(self._patience)]
        child = subprocess.Popen(
            [*command, str(self._idle_seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._children.add(child)
        return child

    def _ask(self, child: Child, order: Order) -> Decoded | None:
        assert child.stdin and child.stdout
        begun = time.monotonic()
        try:
            pickle.dump(order, child.stdin)
            child.stdin.flush()
            decoded: Decoded = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            self._bury(child)
            if self._closed:
                raise UnavailableError("the image service is stopping") from None
            if time.monotonic() - begun >= self._patience:
                raise DecoderDiedError(f"was not decoded within {self._patience:g} seconds") from None
            return None
        self._idle.put(child)
        return decoded

    def _bury(self, child: Child) -> None:
        self._children.discard(child)
        with suppress(OSError), child:
            child.kill()

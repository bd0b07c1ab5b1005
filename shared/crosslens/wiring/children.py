"""Child processes for work that may crash, hang, hold the GIL or take much memory. Each is reused until it idles."""

import faulthandler
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, LifoQueue
from typing import Any

from crosslens.errors import ChildDiedError, CrosslensError, TooLittleDataError, UnavailableError, UnreadableFileError
from crosslens.priority import be_nice

type Child = subprocess.Popen[bytes]

_MORE, _LAST, _END, _ERROR = range(4)


class Children:
    """Work and its results have to be picklable. Crosslens's own errors come through as they are."""

    def __init__(self, most: int, idle_seconds: float, patience: float = 120, *, nice: bool = True) -> None:
        """`patience` is how long a child may take over each result."""
        self._patience, self._arguments = patience, [str(patience), str(idle_seconds), str(int(nice))]
        self._turns = threading.Semaphore(most)
        self._idle: LifoQueue[Child] = LifoQueue()
        self._children: set[Child] = set()
        self._closed = False

    def call[Result](self, work: Callable[[], Result]) -> Result:
        [result] = self._results(work, several=False)
        return result  # type: ignore[no-any-return]

    def stream[Result](self, work: Callable[[], Iterator[Result]]) -> Iterator[Result]:
        return self._results(work, several=True)

    def close(self) -> None:
        self._closed = True
        for child in list(self._children):
            child.kill()
        while not self._idle.empty():
            self._bury(self._idle.get())

    def _results(self, work: Callable[[], object], *, several: bool) -> Iterator[Any]:
        """A child may have gone for reasons of its own, so only the death of a second one is the work's fault."""
        with self._turns:
            try:
                child = self._idle.get_nowait()
            except Empty:
                child = self._start()
            answer = self._ask(child, (work, several)) or self._ask(child := self._start(), (work, several))
            try:
                while answer and answer[0] == _MORE:
                    yield answer[1]
                    answer = self._ask(child)
            except GeneratorExit:
                self._bury(child)
                raise
            if answer is None:
                raise ChildDiedError("crashed its decoder")
            self._idle.put(child)
        if answer[0] == _ERROR:
            raise answer[1]
        if answer[0] == _LAST:
            yield answer[1]

    def _start(self) -> Child:
        if self._closed:
            raise UnavailableError("the service is stopping")
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "crosslens.wiring.children", *self._arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._children.add(child)
        return child

    def _ask(self, child: Child, order: object = None) -> tuple[int, Any] | None:
        assert child.stdin and child.stdout
        begun = time.monotonic()
        try:
            if order:
                pickle.dump(order, child.stdin)
                child.stdin.flush()
            return pickle.load(child.stdout)  # type: ignore[no-any-return]
        except OSError, EOFError, pickle.UnpicklingError:
            self._bury(child)
            if self._closed:
                raise UnavailableError("the service is stopping") from None
            if time.monotonic() - begun >= self._patience:
                raise ChildDiedError(f"was not decoded within {self._patience:g} seconds") from None
            return None

    def _bury(self, child: Child) -> None:
        self._children.discard(child)
        with suppress(OSError), child:
            child.kill()


def _answers(work: Callable[[], Any], several: bool) -> Iterator[tuple[int, object]]:
    try:
        if several:
            yield from ((_MORE, each) for each in work())
        yield (_END, None) if several else (_LAST, work())
    except (CrosslensError, UnreadableFileError, TooLittleDataError) as error:
        yield _ERROR, error
    except Exception as error:
        yield _ERROR, ChildDiedError(f"met an error: {error!r}")


def _serve(patience: float, idle_seconds: float, nice: float) -> None:
    """faulthandler's timer runs outside Python, so it ends even a child that is stuck in C."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's business.
    if nice:
        be_nice()
    pipe, end_after = os.fdopen(os.dup(1), "wb"), partial(faulthandler.dump_traceback_later, exit=True)
    os.dup2(2, 1)  # Whatever a library prints must not pass for an answer.
    with suppress(EOFError, BrokenPipeError):
        while True:
            end_after(idle_seconds)
            answers = _answers(*pickle.load(sys.stdin.buffer))
            end_after(patience)
            for answer in answers:
                faulthandler.cancel_dump_traceback_later()  # A parent that is slow to read is no fault.
                pickle.dump(answer, pipe)
                pipe.flush()
                end_after(patience)


if __name__ == "__main__":
    _serve(*map(float, sys.argv[1:]))

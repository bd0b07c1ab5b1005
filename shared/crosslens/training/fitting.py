"""Fits in a child process, which keeps the libraries' memory, and their hold on the GIL, away from searches."""

from collections.abc import Callable

from crosslens.errors import ChildDiedError, FailedPreconditionError, UnavailableError
from crosslens.wiring.children import Children


class Fitter:
    def __init__(self) -> None:
        self._children = Children(most=2, idle_seconds=10, patience=3600)
        self._stopping = False

    def __call__[Fitted](self, fit: Callable[[], Fitted]) -> Fitted:
        try:
            return self._children.call(fit)
        except ChildDiedError as error:
            raise FailedPreconditionError(f"its training {error}".replace("its decoder", "its process")) from None

    def check(self) -> None:
        """Long work calls this between its steps."""
        if self._stopping:
            raise UnavailableError("the service is stopping")

    def stop(self) -> None:
        self._stopping = True
        self._children.close()

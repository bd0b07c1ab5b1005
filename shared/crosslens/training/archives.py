"""What learners have learnt, as NumPy's .npz: no pickles, and each array named `position/name`."""

import io
from collections.abc import Sequence
from typing import Any, Protocol
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from crosslens.errors import FailedPreconditionError


class Learner(Protocol):
    learned: dict[str, NDArray[Any]]


def save(learners: Sequence[Learner]) -> bytes:
    arrays: dict[str, Any] = {
        f"{n}/{name}": array for n, each in enumerate(learners) for name, array in each.learned.items()
    }
    np.savez(file := io.BytesIO(), allow_pickle=False, **arrays)
    return file.getvalue()


def load(learners: Sequence[Learner], saved: bytes | None, name: str, way_out: str) -> None:
    for learner in learners:
        learner.learned = {}
    try:
        with np.load(io.BytesIO(saved or b"")) as arrays:
            for key, array in arrays.items():
                position, _, array_name = key.partition("/")
                learners[int(position)].learned[array_name] = array
    except BadZipFile, EOFError, ValueError:
        raise FailedPreconditionError(f'what "{name}" has learnt is lost or damaged; {way_out}') from None

"""What `crosslens doctor` prints of each thing that it looks at."""

from collections.abc import Callable

from crosslens.errors import CrosslensError
from crosslens.internal.v1.maintenance_pb2 import Diagnosis

Finding = Diagnosis.Finding


def finding(subject: str, look: Callable[[], str]) -> Finding:
    """`look` says what it saw, or raises what is wrong."""
    try:
        return Finding(subject=subject, detail=look())
    except (CrosslensError, OSError) as error:
        return Finding(subject=subject, wrong=True, detail=str(error))

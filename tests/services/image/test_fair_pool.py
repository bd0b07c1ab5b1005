import threading
from functools import partial

import pytest

from crosslens_image.fair_pool import FairPool


def test_a_small_lane_takes_turns_with_a_large_one():
    pool, done, gate = FairPool(1), [], threading.Event()
    pool.submit("first", gate.wait)
    work = [*(("large", n) for n in range(50)), ("small", 0), ("small", 1)]
    futures = [pool.submit(lane, partial(done.append, (lane, n))) for lane, n in work]
    gate.set()
    assert [each.result() for each in futures] == [None] * 52
    assert done[:5] == [("large", 0), ("small", 0), ("large", 1), ("small", 1), ("large", 2)]


def test_cancelling_ends_the_wait_for_work_that_has_not_begun():
    pool, gate = FairPool(1), threading.Event()
    _, waiting = pool.submit("a", gate.wait), pool.submit("a", gate.wait)
    pool.cancel()
    gate.set()
    assert waiting.cancelled()
    with pytest.raises(RuntimeError):
        pool.submit("a", gate.wait)

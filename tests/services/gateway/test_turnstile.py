from concurrent.futures import ThreadPoolExecutor, as_completed

import pytest

from crosslens import limits
from crosslens.errors import ResourceExhaustedError
from crosslens_gateway.turnstile import Turnstile


def enter(turnstile):
    with turnstile.place():
        return True


def test_those_beyond_the_queue_are_refused_at_once_and_the_rest_get_their_turn():
    turnstile = Turnstile(places=1, patience=60, stall=60)
    with ThreadPoolExecutor(limits.WAITING_SEARCHES + 5) as pool:
        with turnstile.place():
            calls = [pool.submit(enter, turnstile) for _ in range(limits.WAITING_SEARCHES + 5)]
            ended = as_completed(calls)
            assert all(next(ended).exception().retry_seconds for _ in range(5))
        assert [call.result() for call in ended] == [True] * limits.WAITING_SEARCHES


def test_one_that_waits_too_long_is_refused_and_leaves_no_place_taken():
    turnstile = Turnstile(places=1, patience=0.01, stall=60)
    with turnstile.place(), pytest.raises(ResourceExhaustedError):
        enter(turnstile)
    assert enter(turnstile)


def test_a_slow_search_does_not_shut_others_out():
    turnstile = Turnstile(places=1, patience=60, stall=0.01)
    with turnstile.place():
        assert enter(turnstile)

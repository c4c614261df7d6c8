from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from groundhog_common import throttle
from groundhog_common.throttle import Throttle


def test_a_key_is_allowed_again_as_its_turns_age_and_an_idle_one_is_dropped(monkeypatch):
    clock = SimpleNamespace(now=0, monotonic=lambda: clock.now)
    monkeypatch.setattr(throttle, "time", clock)
    limit = Throttle(limit=2, seconds=10)

    def allowed_at(now, key="ann"):
        clock.now = now
        return limit.allows(key)

    assert allowed_at(0, "bob")
    assert [allowed_at(now) for now in (0, 5, 9, 10, 14, 15)] == [True, True, False, True, False, True]
    assert list(limit.times) == ["ann"]


def test_parallel_requests_cannot_pass_together():
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(Throttle(limit=5, seconds=60).allows, ["ann"] * 200)) == 5

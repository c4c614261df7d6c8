import time

from django.db import connection
from django.test.utils import CaptureQueriesContext

from groundhog_common.web.throttle import limiting
from groundhog_common.web.throttle.limiting import Limit
from groundhog_common.web.throttle.models import Window


def test_a_limit_holds_for_its_key_until_its_window_ends(db, monkeypatch):
    limit = Limit(3, 60)
    assert [limiting.allow("a", limit) for _ in range(5)] == [True, True, True, False, False]
    assert limiting.allow("b", limit)
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert [limiting.allow("a", limit) for _ in range(4)] == [True, True, True, False]
    limiting.drop_ended_windows()
    assert list(Window.objects.values_list("key", flat=True)) == [limiting.digest("a")]


def test_a_second_process_gets_only_what_the_first_has_left(db):
    limit = Limit(1000, 60)
    with CaptureQueriesContext(connection) as queries:
        assert all(limiting.allow("shared", limit) for _ in range(595))
    assert sum("INSERT" in query["sql"] for query in queries) == 60
    limiting.in_hand.clear()  # all that one process has and another lacks
    assert sum(limiting.allow("shared", limit) for _ in range(1000)) == 400

import json
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from copy import copy

import requests

from tests.support.studies import FormRater, as_csv


def test_twenty_raters_with_two_tabs_race_for_five_pairs(any_site):
    links = any_site.without_a_worker().serve().study(5, [f"r{n}" for n in range(20)], ratings_per_pair=3)
    with ThreadPoolExecutor(40) as pool:
        list(pool.map(lambda link: FormRater(link).rate_all(), links * 2))
    rows = any_site.ratings()
    assert len(rows) == len({(row["dialogue"], row["rater"]) for row in rows}) == 15
    assert set(Counter(row["dialogue"] for row in rows).values()) == {3}
    assert {row["excluded"] for row in rows} == {"false"}


def test_one_form_sent_many_times_at_once_stores_one_rating(any_site):
    rater = FormRater(*any_site.without_a_worker().serve().study())
    form = rater.form()
    with ThreadPoolExecutor(8) as pool:
        tabs = list(pool.map(lambda _: copy(rater).send(form), range(8)))
    assert {(tab.status, tab.form()["number"], tab.html.count(" checked")) for tab in tabs} == {(200, "2", 0)}
    assert len(any_site.ratings()) == 1


def test_half_an_emoji_and_a_nul_are_handled_alike(any_site):
    record = {"id": "a\x00", "context": "q\ud83d", "a\ud83d": "x\x00y", "b": "whole 😀"}
    any_site.without_a_worker().serve().api(
        "POST", "studies/", data={"name": "s"}, files={"files": ("o.jsonl", json.dumps(record))}
    )
    (row,) = any_site.api("POST", "studies/s/raters/invite/", json={"names": ["ann"]}).json()
    FormRater(row["link"]).rate(comment="c\x00")
    (rating,) = any_site.ratings()
    found = [rating[column] for column in ("item", "context", "system_a", "response_a", "response_b", "comment")]
    assert found == ["a\ufffd", "q\ufffd", "a\ufffd", "x\ufffdy", "whole 😀", "c\ufffd"]
    assert any_site.api("GET", "studies/s/exports/publication.zip").content.startswith(b"PK")


def test_a_restart_from_another_folder_keeps_ratings_sign_ins_and_links(site, tmp_path):
    (link,) = site.without_a_worker().serve().study()
    admin = requests.Session()
    admin.post(site.run("admin-link").strip())
    rater = FormRater(link).rate()
    site.crash()
    site.serve(cwd=tmp_path)
    assert rater.reload().rate().has_pair
    assert FormRater(link).replies == rater.replies
    assert "2 of 5 ratings" in admin.get(f"{site.url}/studies/s/").text


def test_a_reply_that_is_slow_to_draw_holds_up_no_other_rater(site):
    site.without_a_worker().serve()
    content = as_csv([["id", "context", "one", "two"], [1, "Ann: Hi", "- *a* `b`\n" * 30_000, "No."]])
    (slow,) = site.study(name="slow", content=content, markdown=True)
    quick = FormRater(site.study(3)[0])
    with ThreadPoolExecutor(1) as pool:
        drawing = pool.submit(FormRater, slow)
        time.sleep(0.5)
        quick.rate()
        assert not drawing.done()
    assert drawing.result().has_pair

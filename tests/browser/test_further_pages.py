"""From a first table to its slices, a judge run by the worker, a ruling and a further round."""

from playwright.sync_api import expect

from tests.support.browsing import follow, violations
from tests.support.studies import SYSTEMS, FormRater, as_csv


def fits_a_phone(page):
    page.set_viewport_size({"width": 390, "height": 740})
    fits = page.evaluate("document.documentElement.scrollWidth <= 390")
    page.set_viewport_size({"width": 1366, "height": 768})
    return fits


def test_an_admin_slices_judges_settles_and_adds(server, page, tmp_path):
    rows = [[n, f"Q {n}?", f"A zebra {n}", f"No {n}", f"A zebra {n}.", ("chat", "math")[n % 2]] for n in range(12)]
    content = as_csv([["id", "context", *SYSTEMS, "reference", "topic"], *rows])
    ann, bob = server.study(name="on", content=content, raters=("ann", "bob"), rubric="preference", ratings_per_pair=2)
    FormRater(ann).rate_all()
    FormRater(bob).rate_all(lambda rater: "equal" if int(rater.replies[0].split()[-1]) % 2 else rater.marked_side)
    server.sign_in(page)
    page.goto(f"{server.url}/studies/on/results/")

    follow(page.get_by_role("link", name="Slices"))
    assert not violations(page) and fits_a_phone(page)
    follow(page.get_by_role("link", name="math"))
    expect(page.get_by_text("12 answers on 6 pairs")).to_be_visible()

    page.goto(f"{server.url}/studies/on/judges/")
    follow(page.get_by_role("button", name="Compute"))
    page.get_by_role("link", name="See the result").click(timeout=90_000)
    expect(page.get_by_text("rouge-l matches 75% of the raters' 24 answers")).to_be_visible()
    assert not violations(page) and fits_a_phone(page)

    verdicts = ([n, setup, *SYSTEMS, SYSTEMS[0]] for n in range(12) for setup in ("plain", "reasoned"))
    (tmp_path / "two.csv").write_text(as_csv([["id", "setup", "system_a", "system_b", "winner"], *verdicts]))
    page.get_by_label("Verdicts or scores").set_input_files(tmp_path / "two.csv")
    follow(page.get_by_role("button", name="Upload"))
    expect(page.get_by_text("Some rows differ only in `setup`")).to_be_visible()
    assert not violations(page) and fits_a_phone(page)
    follow(page.get_by_role("button", name="It names the judge or the metric"))
    expect(page.get_by_text("plain: stored 12 answers. reasoned: stored 12 answers.")).to_be_visible()

    follow(page.get_by_role("link", name="Rounds"))
    assert not violations(page) and fits_a_phone(page)
    follow(page.get_by_role("link", name="See all answers"))
    page.get_by_role("button", name="Equal").first.click()
    expect(page.get_by_text("1 is settled")).to_be_visible()
    assert not violations(page) and fits_a_phone(page)

    (tmp_path / "new.csv").write_text(as_csv([["id", "tern-9b"], *([n, f"Hm {n}"] for n in range(12))]))
    follow(page.get_by_role("link", name="Rounds"))
    page.get_by_label("Outputs files").set_input_files(tmp_path / "new.csv")
    follow(page.get_by_role("button", name="Preview"))
    assert not violations(page) and fits_a_phone(page)
    follow(page.get_by_role("button", name="Add", exact=True))
    assert FormRater(ann).rate_all(lambda _: "left") == 24

"""That what the admin's pages say is true, also from a tab that has been open for a while."""

import io
import json
import re
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from evaluation.models import Study
from evaluation.raters import exclusion
from evaluation.studies import drafts, lifecycle
from groundhog_common.errors import InputError
from tests.support.forms import Fields, FormPage
from tests.support.studies import SYSTEMS, add_pair, join, make_study, outputs_csv, results_of

pytestmark = pytest.mark.django_db
SETTINGS = {"save": 1, "ratings_per_pair": 1, "percent_twice": 0}


def rated_by_three():
    study = make_study(10, ratings_per_pair=3)
    for name in ("ann", "bob", "cy"):
        rater = join(study, name)
        rater.rate("equal").rate("equal").rate_all()
    return study, rater.row


@pytest.mark.parametrize("closed_first", [True, False])
def test_an_exclusion_after_the_end_leaves_the_ordinary_test_on_what_remains(admin, closed_first):
    study, cy = rated_by_three()
    steps = [lambda: lifecycle.change_state(study.pk, "closed"), lambda: exclusion.exclude(cy, "A test", "admin")]
    for step in steps if closed_first else reversed(steps):
        step()
    found = results_of(study)
    assert (found["status"], found["ratings"], found["comparisons"][0]["preferred"]) == ("complete", 20, SYSTEMS[0])
    # Eight dialogues at 1 and two at 0: t = 6 with 9 degrees of freedom.
    assert found["comparisons"][0]["preference"]["p"] == pytest.approx(0.000202, abs=1e-6)
    page = admin.get("/studies/s/results/").text
    assert (page.count("1 rater was excluded after the end"), "before its planned size" in page) == (2, False)
    file = SimpleUploadedFile("r.csv", admin.get("/studies/s/results/ratings.csv").getvalue())
    assert admin.post("/analyze/", {"file": file}, follow=True).context["notes"] == found["notes"]


def test_an_open_study_says_that_it_needs_another_rater_and_a_half_refill_is_an_early_close(admin):
    study, cy = rated_by_three()
    exclusion.exclude(cy, "A test", "admin")
    assert all("needs another rater" in admin.get(f"/studies/s/{page}").text for page in ("", "results/"))
    join(study, "dee").rate()
    assert "needs another rater" not in admin.get("/studies/s/").text
    lifecycle.change_state(study.pk, "closed")
    assert results_of(study)["status"] == "closed-early"
    exclusion.set_exclusion(cy, "", "admin")
    exclusion.exclude(cy, "The same again", "admin")
    assert results_of(study)["status"] == "closed-early"


def test_close_asks_only_if_the_study_is_unfinished_when_it_is_pressed(admin):
    study = make_study(1)
    page = admin.get("/studies/s/").text
    assert "nobody has rated" not in page
    form = dict(re.findall(r'name="(ask)" value="(\w+)"', page)) | {"state": "closed"}
    assert "It has 0 of its 1 planned rating" in admin.post("/studies/s/state/", form).text
    join(study).rate()
    admin.post("/studies/s/state/", form)
    assert Study.objects.get().state == "closed"


def test_the_zip_has_reasons_from_a_list_and_nothing_that_was_typed(admin):
    study = make_study(3)
    rater = join(study, "C. Smith")
    rater.send(rater.form(skip=1, skip_reason="Ask Dora", skip_category="language"))
    rater.send(rater.form(skip=1, skip_reason="Dora again")).rate()
    form = {"action": "exclude", "reason": "Carl always clicked left", "category": "same-answer"}
    admin.post(f"/studies/s/raters/{rater.row.pk}/", form)
    archive = zipfile.ZipFile(io.BytesIO(admin.get("/studies/s/results/publication.zip").getvalue()))
    assert not re.search(rb"Carl|Dora|Smith", b"".join(map(archive.read, archive.namelist())))
    reasons = [row["reason"] for file in ("skips.json", "exclusions.json") for row in json.loads(archive.read(file))]
    assert reasons == ["I do not know the language", "Another reason", "Kept giving the same answer"]
    assert b"rater excluded: Kept giving the same answer" in archive.read("ratings.csv")


def test_a_change_from_before_the_first_rating_is_refused_and_stays_in_the_form(admin):
    study = make_study()
    editor = FormPage(admin, "/studies/s/rubric/").press(edit="remove:0")
    join(study).rate()
    page = admin.post("/studies/s/settings/", SETTINGS | {"ratings_per_pair": 3, "rater_cap": 77}, follow=True).text
    assert "Nothing was saved: ratings per pair" in page and 'value="77"' in page and "are saved" not in page
    page = editor.press(save=1, instructions="My long new text.").text
    assert "Nothing was saved: the rubric" in page and "My long new text." in page
    for form in (SETTINGS | {"rater_cap": 5}, {"save": 1, "rater_cap": 6}):
        admin.post("/studies/s/settings/", form)
        assert Study.objects.get().rater_cap == form["rater_cap"]


def test_a_practice_answer_fixes_neither_the_settings_nor_the_rubric(admin):
    study = make_study()
    add_pair(study, "Hello?", "Hi.", "Cheese.", 1, "It greets back.")
    join(study).rate()
    admin.post("/studies/s/settings/", SETTINGS | {"ratings_per_pair": 2})
    FormPage(admin, "/studies/s/rubric/").press(edit="remove:0").press(save=1, instructions="My long new text.")
    study.refresh_from_db()
    assert (study.ratings_per_pair, study.rubric.instructions) == (2, "My long new text.")


def test_names_with_commas_between_them_are_several_raters(admin):
    study = make_study()
    admin.post("/studies/s/", {"names": "ann, bob; cy\r\ndee"})
    call_command("study", "invite", "s", "eve,", "fay,gus", "Lee, Hal")
    assert ",".join(study.raters.order_by("pk").values_list("name", flat=True)) == "ann,bob,cy,dee,eve,fay,gus,Lee, Hal"


def test_a_rater_can_be_renamed_and_until_they_answer_removed(admin, api):
    study = make_study(2)
    ann, bob = join(study).rate(), join(study, "bob")
    assert list(results_of(study)["position_bias_by_rater"]) == ["ann"]
    page, address = f"/studies/s/raters/{ann.row.pk}/", "/api/studies/s/raters/{}/".format
    assert "already a rater named" in admin.post(page, {"action": "rename", "name": "bob"}).text
    assert api.patch(address(ann.row.pk), {"name": "Ann Lee"}, "application/json").json()["link"] == ann.link
    assert list(results_of(study)["position_bias_by_rater"]) == ["Ann Lee"]
    assert [api.delete(address(rater.row.pk)).status_code for rater in (ann, bob)] == [400, 204]
    assert bob.reload().status == 403


def test_removing_a_rater_frees_their_pair(admin):
    study = make_study(1)
    admin.post(f"/studies/s/raters/{join(study).row.pk}/", {"action": "remove"})
    assert join(study, "bob").has_pair


def test_filtering_pairs_by_rater_keeps_the_chosen_systems(admin):
    join(make_study(2, ("a", "b", "c"))).rate_all()
    page = admin.get("/studies/s/pairs/", {"system": "a", "versus": "b"}).text
    form = Fields(page).values
    assert admin.get("/studies/s/pairs/", form | {"rater": "ann"}).context["matches"] == 2


def test_an_excluded_raters_page_says_one_thing_and_no_p_of_zero(admin):
    rater = join(make_study(14))
    rater.rate_all(lambda _: "left")
    exclusion.exclude(rater.row, "A test", "admin")
    page = admin.get(f"/studies/s/raters/{rater.row.pk}/").text
    assert "still count" not in page and "(p &lt; 0.001)" in page


def test_the_command_says_when_it_takes_a_sample(tmp_path, capsys):
    (tmp_path / "o.csv").write_text(outputs_csv(5))
    call_command("study", "create", "s", "--from", tmp_path / "o.csv", "--size", 2)
    assert "a sample of the 5 possible pairs" in capsys.readouterr().err


def test_a_build_that_was_killed_does_not_hold_its_name(monkeypatch):
    def killed(*arguments):
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(drafts, "store_rows", killed)
        patch.setattr(Study, "delete", killed)  # a killed process cleans nothing up
        make_study()
    assert Study.objects.get().state == "building"
    assert make_study().state == "open"
    with pytest.raises(InputError, match="already a study named 's'"):
        make_study()

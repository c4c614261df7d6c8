"""Changes in portions of a few rows, with raters at work between the turns."""

import pytest
from django.db import connection
from django.utils.module_loading import import_string

from evaluation.collecting import changes
from evaluation.importing.choices import Choices
from evaluation.judges import jobs, uploading
from evaluation.models import Assignment, Change, Item, JudgeAnswer, Output, Rater, Rating, Step, Study, Task
from evaluation.raters import erasure, exclusion
from evaluation.results import disagreements
from evaluation.results.loading import questions_of
from evaluation.studies import adding, deleting, lifecycle, links, storing_rounds
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.web import pacing
from modelzoo.models import Corpus, StoredDialogue
from modelzoo.progress import Progress
from modelzoo.workflows import artifacts, import_corpus
from tests.support.crowd import arrive
from tests.support.invariants import broken_rules
from tests.support.studies import SYSTEMS, as_csv, counts, join, make_study, outputs_csv, read_outputs
from tests.support.tiny import SAMPLE

pytestmark = pytest.mark.django_db
PAIRS = 24


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_turns(monkeypatch):
    """One portion a turn, and no turn unless the test takes it."""
    monkeypatch.setattr(pacing, "PORTION", 6)
    monkeypatch.setattr(pacing, "REST_SECONDS", 0)
    monkeypatch.setattr(changes, "TURN_SECONDS", 0)
    monkeypatch.setattr(changes, "PATIENCE_SECONDS", 0)


def complete(study, meanwhile=lambda: None):
    """Each turn is first made and killed before its commit. Returns how many there were."""
    turns = 0
    while change := changes.under_way().first():
        with pytest.raises(Killed), pacing.Turns().take():
            changes.take_turn(Study.objects.get(pk=study.pk), Change.objects.get(pk=change.pk))
            raise Killed
        changes.take_turn(Study.objects.get(pk=study.pk), change)
        turns += 1
        meanwhile()
    assert not Step.objects.exists()
    with connection.cursor() as cursor:
        assert broken_rules(cursor) == []
    return turns


def at_work(rater):
    return lambda: rater.reload().has_pair and rater.rate(rater.marked_side)


def rated(**options):
    study = make_study(PAIRS, **options)
    ann = join(study)
    ann.rate_all()
    return study, ann


def test_every_action_has_its_function():
    assert all(callable(import_string(f"evaluation.{path}")) for path in changes.ACTIONS.values())


def test_planning_again_while_the_first_ratings_come():
    study = make_study(PAIRS)
    ann = join(study)
    lifecycle.change_options(study.pk, ratings_per_pair=3)
    complete(study, at_work(ann))
    assert Study.objects.get().places == 3 * PAIRS


def test_an_exclusion_is_refilled_while_it_is_made_and_can_be_undone():
    study, ann = rated()
    exclusion.exclude(ann.row, "A trial.", "admin")
    bob = join(study, "bob")
    assert complete(study, at_work(bob)) > 5
    assert 0 < sum(counts(study)) == Rater.objects.get(name="bob").rated < PAIRS
    exclusion.set_exclusion(ann.row, "", "admin")
    complete(study, at_work(bob))
    assert sum(counts(study)) == PAIRS


def test_no_study_is_decided_on_half_an_exclusion():
    study = make_study(60, stop_when_decided=True)
    ann = join(study)
    for side in [*["other", "marked"] * 4, *["marked"] * 10]:
        ann.rate(ann.marked_side if side == "marked" else {"left": "right", "right": "left"}[ann.marked_side])
    bob = join(study, "bob")
    exclusion.exclude(ann.row, "A trial.", "admin")
    states = []
    complete(study, lambda: (at_work(bob)(), at_work(bob)(), states.append(Study.objects.get().state)))
    assert set(states[:-2]) == {"open"}


def test_closing_and_opening_a_crowds_study():
    study = make_study(PAIRS)
    link = links.set_link(study, share=4)
    visitors = [arrive(link, f"p{n}").agree().rate() for n in range(6)]
    lifecycle.change_state(study.pk, "closed")
    assert complete(study) > 1
    for visitor in visitors:
        visitor.rate()
    assert sum(counts(study)) == 6
    lifecycle.change_state(study.pk, "open")
    assert complete(study, at_work(join(study))) > 1
    assert Rating.objects.filter(counted=True, assignment__rater__share=4).count() == 12
    assert Study.objects.get().state == "open"


def test_a_round_is_stored_while_raters_take_its_first_tasks(monkeypatch):
    monkeypatch.setattr("evaluation.studies.writing.INSERTED_AT_A_TIME", 5)
    study, ann = rated()
    study.refresh_from_db()
    storing_rounds.store(adding.draft_addition(study, read_outputs(outputs_csv(2 * PAIRS))))
    assert complete(study, at_work(ann)) > 10
    assert list(study.tasks.filter(kind="main").order_by("position").values_list("position", "sealed")) == [
        (position, position < PAIRS) for position in range(2 * PAIRS)
    ]
    assert Rater.objects.get().rated > PAIRS
    assert not Output.objects.filter(system__isnull=False, shown="").exists()


def test_a_round_that_is_killed_before_it_begins_leaves_the_study_as_it_was(monkeypatch):
    study, _ = rated()
    study.refresh_from_db()
    addition = adding.draft_addition(study, read_outputs(outputs_csv(2 * PAIRS)))

    def killed(*given):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(changes, "at_rest", killed)
        patch.setattr(changes, "discard", killed)
        storing_rounds.store(addition)
    study = changes.whole(Study.objects.get())
    assert (study.round_count, study.items.count(), Step.objects.exists()) == (1, PAIRS, True)
    monkeypatch.setattr(deleting, "ABANDONED_AFTER", deleting.ABANDONED_AFTER * 0)
    deleting.discard_abandoned()
    assert not Change.objects.exists()


def test_disagreements_go_out_again():
    study, _ = rated(ratings_per_pair=2)
    join(study, "bob").rate_all(lambda rater: "equal")
    assert disagreements.send_again(study.pk, 1).size == PAIRS
    assert complete(study, at_work(join(study, "cy"))) > 5
    assert Study.objects.get().places == 3 * PAIRS


def test_a_judges_answers_are_replaced_and_removed():
    study = make_study(PAIRS)
    for winner in SYSTEMS:
        rows = [["id", "system_a", "system_b", "winner"], *([f"d{n}", *SYSTEMS, winner] for n in range(PAIRS))]
        uploading.upload(study, questions_of(study), File("j.csv", as_csv(rows).encode()), Choices(()))
        assert complete(study) > 3
    assert [one.answers for one in JudgeAnswer.objects.all()] == [{"preference": -1}] * PAIRS
    jobs.remove(study.judges.get())
    complete(study)
    assert not study.judges.exists()


def test_judges_whose_names_would_be_one_are_refused():
    study = make_study(2)
    rows = [
        ["id", "system", "BLEU  4", "bleu 4"],
        *([f"d{n}", name, n / 3, n / 7] for n in range(2) for name in SYSTEMS),
    ]
    with pytest.raises(InputError):
        uploading.upload(study, questions_of(study), File("j.csv", as_csv(rows).encode()), Choices(()))
    assert not study.judges.exists() and not Change.objects.exists()


def test_a_change_that_fails_holds_up_no_other_study():
    for name in ("broken", "sound"):
        _, ann = rated(name=name)
        exclusion.exclude(ann.row, "A trial.", "admin")
    Step.objects.filter(change__study__name="broken").update(action="unknown")
    changes.work_on_unattended(5)
    assert dict(Study.objects.values_list("name", "changing")) == {"broken": True, "sound": False}


def test_an_erasure_is_whole_before_it_answers():
    study, ann = rated()
    assert f"with {PAIRS} ratings" in erasure.erase(ann.row)
    assert (complete(study), Assignment.objects.count(), Study.objects.get().places_filled) == (0, 0, 0)


def test_a_deleted_study_is_gone_at_once_and_its_rows_follow(admin):
    study, ann = rated(check_every=5)
    other = join(make_study(200, name="other"))
    deleting.delete_study(study.pk, "s")
    assert "Deleting s" in admin.get("/").text and admin.get("/studies/s/").status_code == 404
    assert (ann.reload().status, ann.request("get", ann.link).status) == (403, 403)
    again = make_study(3)
    assert complete(study, at_work(other)) > 10
    assert {row.study.name for table in (Task, Item, Rater) for row in table.objects.all()} == {"other", again.name}
    assert "Deleting" not in admin.get("/").text


def test_pages_show_the_progress_and_files_wait_for_the_end(admin, api):
    _, ann = rated()
    exclusion.exclude(ann.row, "A trial.", "admin")
    page = admin.get("/studies/s/results/").text
    assert "Excluding a rater" in page and "<progress" in page and "better" not in page
    assert "Excluding a rater" in admin.get("/changes/?study=s").text
    assert api.get("/api/studies/s/results/").json()["ratings"] == 0
    assert admin.get("/changes/?study=s").headers["HX-Refresh"] == "true"
    exclusion.set_exclusion(ann.row, "", "admin")
    assert b"".join(admin.get("/studies/s/results/ratings.jsonl")).count(b'"excluded": false') == PAIRS


def test_a_large_corpus_is_gone_at_once_and_its_rows_follow(monkeypatch):
    monkeypatch.setattr(artifacts, "PORTION", 6)
    artifacts.delete(import_corpus.import_corpus("films", [SAMPLE], Progress()))
    assert StoredDialogue.objects.exists() and not Corpus.objects.filter(ready=True).exists()
    again = import_corpus.import_corpus("films", [SAMPLE], Progress())
    artifacts.clear_discarded()
    assert (Corpus.objects.get(), {row.corpus for row in StoredDialogue.objects.all()}) == (again, {again})

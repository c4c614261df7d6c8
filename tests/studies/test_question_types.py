import pytest

from evaluation.models import Rating
from evaluation.questions.answers import Layout, form_values, read_answers
from evaluation.questions.base import Unanswered
from evaluation.questions.presets import PRESETS, preset
from evaluation.questions.rubric import read_rubric
from evaluation.studies.rubrics import change_rubric
from groundhog_common.errors import InputError
from tests.support.answering import EVERY_ANSWER, EVERY_TYPE, answer
from tests.support.studies import join, make_study

RUBRIC = read_rubric(EVERY_TYPE)
FORM = {
    "preference": "right-2",
    "1": "both-bad",
    "left-tone": "n/a",
    "right-tone": "-2",
    "left-wit": "100",
    "right-wit": "0",
    "left-act": "2",
    "right-act": "1",
    "left-faults.none": "1",
    "right-faults.1": "1",
    "right-faults.2": "1",
    "reason": "Schöner",
}


def test_answers_are_stored_by_system_whatever_the_sides():
    b_on_the_left = Layout(-1)
    assert read_answers(FORM, RUBRIC, b_on_the_left) == EVERY_ANSWER
    assert form_values(EVERY_ANSWER, RUBRIC, b_on_the_left) == FORM


@pytest.mark.parametrize(
    "change",
    [
        {"preference": "right"},
        {"right-tone": "3"},
        {"left-wit": ""},
        {"left-wit": "101"},
        {"left-wit": "n/a"},
        {"left-act": "n/a"},
        {"left-faults.none": ""},
        {"left-faults.1": "1"},
        {"reason": " \n"},
    ],
)
def test_an_answer_that_the_question_does_not_offer_is_refused(change):
    with pytest.raises(Unanswered):
        read_answers(FORM | change, RUBRIC, Layout())


def test_identical_outputs_are_equal_even_where_the_choice_is_forced():
    assert read_answers({}, preset("acute-eval"), Layout(identical=True)) == {"preference": 0, "reason": None}


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_the_same_after_being_saved(name):
    assert read_rubric(preset(name).as_dict()) == preset(name)


@pytest.mark.parametrize(
    "fields, cause",
    [
        ({"outputs": 1, "questions": [{"type": "preference", "name": "Best"}]}, "shows one at a time"),
        ({"outputs": 1, "questions": [{"type": "slider", "name": "Comment"}]}, "cannot be named 'Comment'"),
        ({"questions": [{"type": "text", "name": "Why"}]}, "not free text"),
        (EVERY_TYPE | {"primary": "reason"}, "cannot be the primary"),
        ({"questions": [{"type": "slider", "name": "A", "lables": []}]}, "Question 1, `lables`: there is no such"),
        ({"questions": [{"type": "slider", "name": f"Q{n}"} for n in range(21)]}, "at most 20"),
        (RUBRIC.as_dict() | {"criteria": []}, "they differ"),
    ],
)
def test_a_faulty_rubric_is_refused_with_its_cause(fields, cause):
    with pytest.raises(InputError, match=cause):
        read_rubric(fields)


def test_an_open_page_saves_after_the_wording_was_corrected_and_its_version_is_kept(db):
    study = make_study(3, rubric=EVERY_TYPE | {"instructions": "Raed."})
    ann = answer(join(study), EVERY_ANSWER)
    change_rubric(study.pk, read_rubric(EVERY_TYPE | {"instructions": "Read."}))
    assert answer(answer(ann, EVERY_ANSWER), EVERY_ANSWER).status == 200
    assert list(Rating.objects.order_by("pk").values_list("rubric_version", "answers")) == [
        (version, EVERY_ANSWER) for version in (1, 1, 2)
    ]
    assert study.earlier_rubrics.get().rubric.instructions == "Raed."
    with pytest.raises(InputError, match="except in the wording"):
        change_rubric(study.pk, read_rubric(EVERY_TYPE | {"primary": "wit"}))

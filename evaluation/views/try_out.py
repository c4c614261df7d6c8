"""An admin tries a study as its raters get it. Nothing here writes to the database."""

from django.http import Http404, HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from evaluation.collecting import screens, submit
from evaluation.collecting.notices import Idle
from evaluation.collecting.screens import Screen
from evaluation.models import Assignment, AssignmentState, Rating, Study, TaskKind
from evaluation.stats.records import A, B
from evaluation.views.rate import drawn
from evaluation.views.studies import study_named
from groundhog_common.sampling import draw

THE_END = Idle("All done", "You have come to the end of the study. None of your answers was stored.")


@require_http_methods(["GET", "POST"])
def try_out(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    address = reverse("study-try", args=[name])
    page = {"try_out": reverse("study", args=[name]), "base": address, "csrf_token": get_token(request)}
    if "number" in request.POST:
        number, screen = receive(study, request.POST)
    elif request.method == "POST" or "task" in request.GET:
        number = submit.whole_number(request.GET.get("task", "")) or 1
        screen = task_screen(study, number)
    else:
        return render(
            request, "rate/welcome.html", page | {"name": request.user.get_username(), "rubric": study.rubric}
        )
    answered = min(max(number - study.practice_count - 1, 0), study.task_count)
    frame = screens.study_frame(study, answered, study.task_count - answered)
    return drawn(request, screen | frame | page | {"onward": f"{address}?task={number + 1}"})


def receive(study: Study, values: submit.Values) -> tuple[int, Screen]:
    """Checks a form as a rater's is checked. Returns what to show next, and its number."""
    number = submit.whole_number(values["number"])
    assignment = unsaved_assignment(study, number)
    if assignment is None:
        raise Http404
    outcome = {"saved": "Not stored", "version": 0}
    try:
        if "skip" in values:
            submit.read_skip(values, study.rubric.task_noun)
            return number + 1, outcome | task_screen(study, number + 1)
        judgement = submit.read_judgement(study, assignment.layout, values)
    except submit.NotSaved as refusal:
        kept = submit.shown_again(study, assignment, values) or {}
        return number, screens.card_screen(study, assignment, kept) | {"problem": str(refusal)}
    if assignment.task.kind != TaskKind.PRACTICE:
        return number + 1, outcome | task_screen(study, number + 1)
    assignment.state = AssignmentState.RATED
    assignment.rating = Rating(passed=judgement.passes(assignment.task, study), **vars(judgement))
    return number, outcome | screens.card_screen(study, assignment, values)


def task_screen(study: Study, number: int) -> Screen:
    if assignment := unsaved_assignment(study, number):
        return screens.card_screen(study, assignment, {})
    return {"idle": THE_END, "heading": THE_END.title}


def unsaved_assignment(study: Study, number: int) -> Assignment | None:
    """Practice first, then the study's tasks in their order. The sides go by the number, since nothing keeps them."""
    if not 1 <= number <= study.practice_count + study.task_count:
        return None
    is_practice = number <= study.practice_count
    place = number - 1 if is_practice else number - 1 - study.practice_count
    tasks = study.tasks.filter(kind=TaskKind.PRACTICE if is_practice else TaskKind.MAIN).order_by("position")
    task = tasks.select_related("item", "a", "b")[place : place + 1].first()
    if task is None:
        return None
    left = B if task.b and draw(study.seed, number) % 2 else A
    return Assignment(study=study, task=task, number=number, left=left)

"""A study's Practice tab."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evaluation.models import TaskKind
from evaluation.questions.answers import in_words
from evaluation.studies import practice
from evaluation.views.practice_form import PracticeForm
from evaluation.views.studies import study_named
from groundhog_common.web.forms import errors_on


def practice_tab(request: HttpRequest, name: str) -> HttpResponse:
    study = study_named(name)
    form = PracticeForm(study, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            practice.add_practice(study, form.scene(), form.contents(), form.expected(), form.cleaned_data["feedback"])
            messages.success(request, f"The practice {study.rubric.task_noun} is added.")
            return redirect("study-practice", name)
    tasks = study.tasks.filter(kind=TaskKind.PRACTICE).select_related("item", "a", "b").order_by("position")
    names = ["The first", "The second"][: study.rubric.outputs]
    rows = [(task, in_words(task.expected or {}, study.rubric, names)) for task in tasks]
    return render(request, "studies/practice.html", {"study": study, "form": form, "rows": rows, "tab": "practice"})


@require_POST
def remove_practice(request: HttpRequest, name: str, pk: int) -> HttpResponse:
    # Another tab may have removed it already.
    for task in study_named(name).tasks.filter(kind=TaskKind.PRACTICE, pk=pk):
        practice.remove_practice(task)
    return redirect("study-practice", name)

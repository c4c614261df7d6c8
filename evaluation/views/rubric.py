"""A study's Rubric tab."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from evaluation.collecting import cards
from evaluation.models import Study, TaskKind
from evaluation.questions.files import rubric_text
from evaluation.questions.rubric import Rubric
from evaluation.studies import lifecycle, rubrics
from evaluation.views.rubric_editor import RubricEditor
from evaluation.views.rubric_forms import WordingForm
from evaluation.views.studies import study_named
from groundhog_common.errors import InputError
from groundhog_common.web.downloads import download


def rubric_tab(request: HttpRequest, name: str) -> HttpResponseBase:
    study, posted = study_named(name), request.POST.dict()
    seen = posted.get("version", str(study.rubric_version))
    context: dict[str, Any] = {"study": study, "tab": "rubric", "locked": lifecycle.has_ratings(study), "seen": seen}
    pressed = False
    # A page from before the first rating has the whole editor. It keeps it, and what was typed in it.
    if "text-0" in posted or (context["locked"] and "outputs" not in posted):
        form = context["wording"] = WordingForm(study.rubric, posted if "text-0" in posted else None)
        rubric = form.rubric() if form.is_valid() else None if form.is_bound else study.rubric
    else:
        editor = context["editor"] = RubricEditor(posted, study.rubric, fixed_outputs=True)
        if (pressed := editor.press(request)) and (answer := editor.answer(request)):
            return answer
        rubric, context["problem"] = editor.rubric, editor.problem

    if rubric and "save" in posted and not pressed:
        try:
            saved = rubrics.change_rubric(study.pk, rubric, int(seen) if seen.isdecimal() else 0)
        except InputError as error:
            context["refusal"] = str(error)
        else:
            same = saved.rubric_version == study.rubric_version
            messages.success(request, "The rubric is unchanged." if same else "The rubric is saved.")
            return redirect("study-rubric", name)
    if rubric:
        context |= live_view(study, rubric)
    if "HX-Request" in request.headers:
        return render(request, "studies/editor/refresh.html", context | {"summary": "studies/rubric_summary.html"})
    *earlier, present = rubrics.versions(study)
    context |= {"versions": [present, *reversed(earlier)], "stale": seen != str(study.rubric_version)}
    return render(request, "studies/rubric.html", context)


def live_view(study: Study, rubric: Rubric) -> dict[str, Any]:
    task = study.tasks.filter(kind=TaskKind.MAIN).select_related("item", "a", "b").earliest("position")
    if rubric.outputs != len(task.outputs):
        return {}
    contents = [output.shown_content for output in task.outputs]
    return {
        "rubric": rubric,
        "card": cards.make_card(task.item.shown, contents, rubric, study.markdown, {}),
        "warning": " ".join(rubrics.warnings(study, rubric)),
        "unsaved": rubric != study.rubric,
    }


def rubric_file(request: HttpRequest, name: str, number: int) -> HttpResponseBase:
    for version in rubrics.versions(study_named(name)):
        if version.version == number:
            return download([rubric_text(version.rubric)], f"{name}-rubric-{number}.json")
    raise Http404

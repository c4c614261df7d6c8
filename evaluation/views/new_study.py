"""From files or runs, through the design and its questions, to an open study."""

from contextlib import suppress
from itertools import chain, count
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from evaluation.collecting import cards
from evaluation.importing.choices import Choices
from evaluation.importing.doubts import Unsure
from evaluation.importing.outputs.roles import ROLES
from evaluation.importing.outputs.understand import read_outputs_sheet
from evaluation.importing.tables.grids import Misfit
from evaluation.models import Study
from evaluation.questions.presets import DEFAULT, TITLES, preset
from evaluation.questions.rubric import Rubric
from evaluation.studies import create, sources, uploads
from evaluation.studies.options import OPTIONS, check_options
from evaluation.studies.outlook import Upload, better_presets, power
from evaluation.studies.rubrics import names_warning
from evaluation.views import file_choices
from evaluation.views.forms import NewStudyForm, SourcesForm
from evaluation.views.rubric_editor import RubricEditor
from groundhog_common.errors import InputError
from groundhog_common.text import check_name, listed
from groundhog_common.web.forms import errors_on


def choose_sources(request: HttpRequest) -> HttpResponse:
    form = (
        SourcesForm(request.POST, request.FILES) if request.method == "POST" else SourcesForm(initial=dict(request.GET))
    )
    if form.is_valid():
        with errors_on(form):
            batch = form.batch()
            if len(batch.files) == 1:  # among several, the preview can leave out one that cannot be read
                with suppress(Unsure, Misfit):
                    read_outputs_sheet(batch.files[0], Choices())
            return redirect("study-preview", uploads.keep(batch, **form.chosen_runs()))
    return render(request, "studies/sources.html", {"form": form})


@require_POST
def study_of_runs(request: HttpRequest) -> HttpResponse:
    """One click, with the default design."""
    stem = request.POST.get("name", "study")[:90]
    check_name(stem, "study")
    outputs = sources.gather(sources.Files(), request.POST.getlist("runs"), False)
    return redirect("study", create.create_study(free_name(stem), outputs).name)


def free_name(stem: str) -> str:
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(name for name in names if not Study.objects.listed().filter(name=name).exists())


def preview(request: HttpRequest, token: str) -> HttpResponseBase:
    """The design step. With scripts, a button of the editor gets the editor, and any other change the live view."""
    live, opened = "HX-Request" in request.headers, request.session.get(f"opened:{token}")
    if opened and not live:
        messages.success(request, f"These files are already the study {opened}, so nothing was changed.")
        return redirect("study", opened)
    typed = file_choices.with_answer(request.POST.dict()) or uploads.kept_form(token)
    editor = RubricEditor(typed, preset(DEFAULT))
    pressed = editor.press(request)
    if request.method == "POST":
        settings = {name: typed[name] for name in typed if name in NewStudyForm.base_fields} | file_choices.fields_in(
            typed
        )
        uploads.keep_form(token, settings | editor.values() | {"undo": editor.undo, "undo_note": editor.undo_note})
    if pressed and (answer := editor.answer(request)):
        return answer

    form = NewStudyForm(typed if "seed" in typed else None)
    context: dict[str, Any] = {"form": form, "editor": editor, "problem": editor.problem}
    try:
        upload = Upload(token, file_choices.choices_from(typed, uploads.about(token)["names"]))
    except InputError as error:
        if request.method != "POST":
            raise
        # The page stays, so that its rubric can be downloaded.
        return design_page(request, context | {"problem": f"This is already the study {opened}." if opened else error})
    form.initial["name"] = free_name(suggested_name(upload))
    rubric = editor.rubric
    if rubric or not live:
        panel = file_choices.Panel(upload.file_names, upload.overviews(rubric or editor.start), typed, ROLES)
        # Drawing it again would close a list that the admin has open.
        if not live or panel.signature != typed.get("read-as"):
            context["panel"] = panel
    if rubric and "create" in request.POST and not pressed and form.is_valid():
        try:
            study = create.create_study(outputs=upload.outputs(rubric), rubric=rubric, **form.cleaned_data)
        except Unsure:
            context["refusal"] = "Answer the questions about the files first."
        except InputError as error:
            context["refusal"] = str(error)
        else:
            uploads.discard(token)
            request.session[f"opened:{token}"] = study.name
            messages.success(request, f"{study.name} is open. Invite raters to get their links.")
            return redirect("study", study.name)
    if rubric:
        context |= summary(upload, rubric, form)
    return design_page(request, context)


def design_page(request: HttpRequest, context: dict[str, Any]) -> HttpResponse:
    if "HX-Request" in request.headers:
        return render(request, "studies/editor/refresh.html", context | {"summary": "studies/preview_summary.html"})
    return render(request, "studies/preview.html", context)


def suggested_name(upload: Upload) -> str:
    if not upload.file_names:
        return "-vs-".join(upload.runs)[:60]
    first = PurePath(next(iter(upload.places), "") or upload.file_names[0])
    return slugify(first.parts[0] if first.parent.name else first.stem)[:60] or "study"


def summary(upload: Upload, rubric: Rubric, form: NewStudyForm) -> dict[str, Any]:
    faults = [f"{form[name].label}: {errors[0]}" for name, errors in form.errors.items() if name != "name"]
    values = form.cleaned_data if form.is_bound else {}
    sample = {name: values[name] for name in ("size", "seed", "hide", "find_best") if name in values}
    try:
        outlook = upload.outlook(rubric, **sample)
    except Unsure as unsure:
        return {"doubts": file_choices.questions(unsure.doubts, upload.file_names)}
    except InputError as error:
        if upload.fits(rubric):  # so a setting is at fault
            return {"problem": str(error)}
        offers = titled(upload.presets_for_one_output())
        return {"problem": str(error), "in_the_files": bool(upload.file_names), "offers": offers}
    study = Study(
        rubric_fields=rubric.as_dict(), **{name: values[name] for name in (*OPTIONS, "find_best") if name in values}
    )
    try:
        check_options(study, len(outlook.systems), has_checks=outlook.has_checks)
    except InputError as error:
        faults.append(str(error))
    return {
        "problem": faults[0] if faults else "",
        "rubric": rubric,
        "outlook": outlook,
        "report": outlook.report,
        "systems": sorted(outlook.systems),
        "systems_listed": listed(sorted(outlook.systems), 8),
        "power": power(outlook, rubric),
        "find_best": values.get("find_best"),
        "plain_markdown": outlook.has_markdown and not study.markdown,
        "offers": titled(better_presets(outlook, rubric)),
        "warning": names_warning(rubric, outlook.systems, values.get("hide", [])),
        "card": cards.make_card(outlook.scene, outlook.contents, rubric, study.markdown, {}),
    }


def titled(presets: list[str]) -> list[tuple[str, str]]:
    return [(name, TITLES[name]) for name in presets]

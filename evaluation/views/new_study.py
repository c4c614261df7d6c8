"""From files or runs, through a preview, to an open study."""

from collections.abc import Sequence
from itertools import chain, count
from pathlib import PurePath
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify
from django.views.decorators.http import require_POST

from evaluation.collecting import cards
from evaluation.importing.items import Outputs
from evaluation.importing.outputs import read_outputs_sheet
from evaluation.importing.roles import ROLES, guess_roles
from evaluation.importing.sheets import Sheet
from evaluation.models import Study
from evaluation.stats.planning import USUAL_TIE_RATE, detectable_gap
from evaluation.studies import create, sampling, sources, uploads
from evaluation.views.forms import NewStudyForm, SourcesForm
from groundhog_common.errors import InputError
from groundhog_common.text import check_name
from groundhog_common.web.forms import errors_on, read_upload


def choose_sources(request: HttpRequest) -> HttpResponse:
    form = (
        SourcesForm(request.POST, request.FILES) if request.method == "POST" else SourcesForm(initial=dict(request.GET))
    )
    if form.is_valid():
        with errors_on(form):
            files = [read_upload(upload) for upload in form.cleaned_data["uploads"]]
            for file in files:
                read_outputs_sheet(file)
            chosen = {
                "runs": form.cleaned_data.get("runs", []),
                "true_reply": form.cleaned_data.get("true_reply", False),
            }
            return redirect("study-preview", uploads.keep(files, **chosen))
    return render(request, "studies/sources.html", {"form": form})


@require_POST
def study_of_runs(request: HttpRequest) -> HttpResponse:
    """One click, with the default design."""
    stem = request.POST.get("name", "study")[:90]
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    check_name(stem, "study")
    name = next(name for name in names if not Study.objects.listed().filter(name=name).exists())
    return redirect("study", create.create_study(name, sources.gather([], request.POST.getlist("runs"), False)).name)


def preview(request: HttpRequest, token: str) -> HttpResponse:
    files, chosen = uploads.fetch(token)
    sheets = [(sheet, roles_from(request, n, sheet)) for n, sheet in enumerate(map(read_outputs_sheet, files))]
    suggestion = slugify(PurePath(files[0].name).stem)[:60] if files else "-vs-".join(chosen.get("runs", []))[:60]
    form = NewStudyForm(request.POST or None, initial={"name": suggestion})
    context: dict[str, Any] = {"form": form, "roles": ROLES, "tables": column_tables(sheets)}
    valid = form.is_valid()
    values = form.cleaned_data if form.is_bound else {}
    try:
        outputs = sources.gather(sheets, chosen.get("runs", []), chosen.get("true_reply", False))
        if valid and "create" in request.POST:
            with errors_on(form):
                study = create.create_study(outputs=outputs, **values)
                uploads.discard(token)
                messages.success(request, f"{study.name} is open. Invite raters to get their links.")
                return redirect("study", study.name)
        context |= summary(outputs, values)
    except InputError as error:
        context["problem"] = str(error)
    return render(request, "studies/preview.html", context)


def roles_from(request: HttpRequest, number: int, sheet: Sheet) -> dict[str, str]:
    posted = [request.POST.get(f"role-{number}-{place}", "") for place in range(len(sheet.columns))]
    guessed = guess_roles(sheet).items()
    return {column: role if role in ROLES else guess for (column, guess), role in zip(guessed, posted, strict=True)}


def column_tables(sheets: Sequence[tuple[Sheet, dict[str, str]]]) -> list[dict[str, Any]]:
    return [
        {
            "name": sheet.name,
            "rows": len(sheet.rows),
            "columns": [
                {
                    "name": column,
                    "role": role,
                    "field": f"role-{n}-{place}",
                    "sample": str(sheet.rows[0][1].get(column, "")),
                }
                for place, (column, role) in enumerate(roles.items())
            ],
        }
        for n, (sheet, roles) in enumerate(sheets)
    ]


def summary(outputs: Outputs, values: dict[str, Any]) -> dict[str, Any]:
    draft = create.draft_study("", outputs, **{field: value for field, value in values.items() if field != "name"})
    study, first = draft.study, draft.tasks[0]
    texts = [output.shown for output in first.outputs]
    met = {(task.item.dialogue, *(o.system.name for o in task.outputs if o.system)) for task in draft.tasks}
    dialogues = max(len(met) // len({meeting[1:] for meeting in met}), 1)
    return {
        "card": cards.make_card(first.item.shown, texts, study.rubric, study.markdown, {}),
        "systems": sorted(outputs.systems),
        "pairs": len(draft.tasks),
        "possible": sampling.possible_tasks(outputs),
        "dialogues": dialogues,
        "detectable": 100 * detectable_gap(dialogues),
        "tie_rate": USUAL_TIE_RATE,
        "report": study.report,
        "passages": draft.display.passages,
    }

"""Deletes a corpus, a parser, a model, a run or an experiment."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST

from modelzoo.models import Corpus, Parser
from modelzoo.workflows import artifacts


@require_POST
def delete(request: HttpRequest, name: str, table: Any) -> HttpResponse:
    artifacts.delete(get_object_or_404(table, name=name))
    messages.success(request, f"{name} is deleted.")
    return redirect("corpora" if table in (Corpus, Parser) else "models")

"""Loads the annotator that a job names."""

import os
from pathlib import Path

from django.conf import settings

from groundhog_common.errors import InputError
from modelzoo.annotation.layers import DEFAULT_AMR, Annotator
from modelzoo.progress import Progress
from modelzoo.specs import AnnotatorChoice
from modelzoo.text import amr
from modelzoo.workflows.annotate import parser_named
from modelzoo.workflows.sources import located


def load(layer: str, annotator: AnnotatorChoice, progress: Progress, amr_depth: int = amr.DEPTH) -> Annotator:
    """Each layer imports only its own libraries."""
    name, source = annotator.name, annotator.source
    progress.stage(f"Loading {name or layer}")
    if layer == "sentiment":
        from modelzoo.annotation.sentiment import SentimentAnnotator

        return SentimentAnnotator(located(source), name)
    if layer == "discourse":
        from modelzoo.annotation.discourse.parser import DiscourseParser

        row = parser_named(source)
        # In fp32, a label does not depend on its batch or shard.
        return DiscourseParser.load(row.folder, name, "fp32", located(row.asked.encoder))
    if layer == "amr":
        from modelzoo.annotation.amr_parser import AmrAnnotator, default_model, require_amrlib

        require_amrlib()
        source = located(source)
        if source != DEFAULT_AMR and not Path(source).is_dir():
            raise InputError(f"There is no folder {source}. Give the folder of an unpacked amrlib model.")
        folder = default_model(settings.HOME / "downloads", progress) if source == DEFAULT_AMR else Path(source)
        return AmrAnnotator(folder, name, amr_depth)
    from modelzoo.annotation.grounding import WIKIPEDIA, GroundingAnnotator

    url = os.environ.get("GROUNDHOG_WIKI_API") or WIKIPEDIA
    contact, cache = os.environ.get("GROUNDHOG_CONTACT", ""), settings.HOME / "cache" / "wikipedia"
    return GroundingAnnotator(contact, cache, url, progress=progress)

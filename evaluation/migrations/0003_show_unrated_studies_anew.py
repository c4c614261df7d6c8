"""A study with no ratings gets today's cleaning and blinding. One with ratings keeps the texts that its raters saw."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q

from evaluation.display.texts import Display, Scene, identical_note
from groundhog_common.web.paging import in_chunks

OLD_NOTES = ("identical replies, shown and scored once", "A closing token such as", "A system's own name is hidden")


def show_anew(apps: Any, schema_editor: Any) -> None:
    ratings = apps.get_model("evaluation", "Rating").objects.exclude(assignment__pair__kind="practice")
    for study in apps.get_model("evaluation", "Study").objects.exclude(pk__in=ratings.values("assignment__study")):
        # Imported here, since every command loads this module and these bring in SciPy.
        from evaluation.stats.bias import longer_of
        from evaluation.studies.shown_texts import display_for

        display = display_for(dict(study.systems.values_list("name", "source")), [])
        for item in in_chunks(study.items.prefetch_related("responses")):
            show_item(item, display)
        for pair in in_chunks(study.pairs.filter(kind="main").select_related("a", "b")):
            found = pair.a.shown == pair.b.shown, longer_of(pair.a.shown, pair.b.shown)
            if found != (pair.identical, pair.longer):
                pair.identical, pair.longer = found
                pair.save(update_fields=["identical", "longer"])
        # Checks were made of the longest replies, which may have been nothing but reasoning.
        spoilt = Q(a__shown="") | Q(b__shown="") | Q(a__shown=F("b__shown"))
        study.pairs.filter(spoilt, kind="check", assignments=None).delete()
        kept = [line for line in study.report if not any(note in line for note in OLD_NOTES)]
        study.report = [*kept, *identical_note(study.pairs.filter(identical=True).count()), *display.notes()]
        study.save(update_fields=["report"])


def show_item(item: Any, display: Display) -> None:
    exact = Scene.from_dict(
        {name: getattr(item, name) for name in ("title", "grounding", "turns", "answers", "speaker")}
    )
    if (shown := display.scene(exact, item.key)) != exact:
        item.blinded = vars(shown)
        item.save(update_fields=["blinded"])
    for response in item.responses.all():
        if (text := display.reply(response.text, exact, item.key)) != response.shown:
            response.shown = text
            response.save(update_fields=["shown"])


class Migration(migrations.Migration):
    dependencies = [("evaluation", "0002_blinding_and_reasons")]
    operations = [migrations.RunPython(show_anew)]

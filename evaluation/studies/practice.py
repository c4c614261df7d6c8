"""Practice pairs: a rater's first pairs, each followed by the admin's own answer."""

from django.db.models import Max

from evaluation.collecting import places
from evaluation.display.texts import Scene
from evaluation.importing.contexts import read_context
from evaluation.models import Item, Pair, PairKind, Study
from evaluation.studies import shown_texts
from groundhog_common.errors import InputError
from groundhog_common.text import storable

MOST_PRACTICE = 20
PRACTICE = "practice"  # in place of an item's id
INCOMPLETE = "A practice pair needs a context and two different replies."


def add_practice(study: Study, context: str, reply_a: str, reply_b: str, expected: int, feedback: str) -> None:
    thread = read_context([context], "The practice pair")
    if thread is None:
        raise InputError(INCOMPLETE)
    scene = Scene("", "", thread.turns, thread.answers, thread.speaker)
    display, replies = shown_texts.display_for(study.sources(), study.hide), [storable(reply_a), storable(reply_b)]
    if len({display.reply(text, scene, PRACTICE) for text in replies}) < 2:
        raise InputError(INCOMPLETE)
    store(study, scene, replies, expected, storable(feedback))


def store(study: Study, scene: Scene, replies: list[str], expected: int | None, feedback: str) -> None:
    display = shown_texts.display_for(study.sources(), study.hide)
    with places.locked(pk=study.pk) as study:
        if study.practice_count >= MOST_PRACTICE:
            raise InputError(f"A study may have up to {MOST_PRACTICE} practice pairs.")
        item = Item.of(scene, display.scene(scene, PRACTICE), study=study, key=PRACTICE, dialogue=PRACTICE)
        item.save()
        a, b = (item.responses.create(text=text, shown=display.reply(text, scene, PRACTICE)) for text in replies)
        last = study.pairs.filter(kind=PairKind.PRACTICE).aggregate(last=Max("position"))["last"] or 0
        study.pairs.create(
            kind=PairKind.PRACTICE, position=last + 1, item=item, a=a, b=b, expected=expected, feedback=feedback
        )
        study.practice_count += 1
        study.save(update_fields=["practice_count"])


def remove_practice(pair: Pair) -> None:
    with places.locked(pk=pair.study_id) as study:
        if pair.assignments.exists():
            raise InputError("A rater has already seen this practice pair, so it stays.")
        if Item.objects.filter(pk=pair.item_id).delete()[0]:
            study.practice_count -= 1
            study.save(update_fields=["practice_count"])


def copy_practice(original: Study, copy: Study) -> None:
    for pair in original.pairs.filter(kind=PairKind.PRACTICE).order_by("position"):
        store(copy, pair.item.exact, [pair.a.text, pair.b.text], pair.expected, pair.feedback)
    copy.refresh_from_db()

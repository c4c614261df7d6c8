from functools import partial

from groundhog_common.sampling import draw
from groundhog_common.web.paging import in_chunks
from modelzoo.annotation.layers import filled_in, lacks, to_do
from modelzoo.dialogue import Dialogue
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.jobs.params import AnnotateParams
from modelzoo.runners import annotators
from modelzoo.workflows import labels

SAVE_EVERY = {"grounding": 4}  # dialogues
USUAL_BATCH = 48


def run(attempt: Attempt) -> None:
    corpus, params = still_there(attempt.job.corpus, "corpus"), AnnotateParams.from_dict(attempt.job.params)
    layer, chosen = params.layer, params.annotator
    attempt.stage("Finding what is left to do")
    waiting = [
        row.pk
        for row in in_chunks(corpus.dialogues.defer("search_text"))
        if draw(row.thread) % params.shards == params.shard and to_do(row.as_dialogue(), layer, chosen.name)
    ]
    gaps = 0
    if waiting:
        annotator = annotators.load(layer, chosen, attempt, params.amr_depth)
        attempt.stage("Annotating", len(waiting))
        size = SAVE_EVERY.get(layer, USUAL_BATCH)
        for start in range(0, len(waiting), size):
            pks = waiting[start : start + size]
            found = annotator.annotate(
                [row.as_dialogue() for row in corpus.dialogues.filter(pk__in=pks).order_by("pk")]
            )
            with attempt.writing():
                change = partial(merged, {dialogue.id: dialogue for dialogue in found}, layer)
                labels.rewrite(corpus, pks, change, **{layer: chosen})
            gaps += sum(gaps_in(dialogue, layer) for dialogue in found)
            attempt.advance(len(pks))
    attempt.log(f"Added {layer} to {len(waiting):,} dialogues; the others had it.")
    if gaps:
        attempt.log(
            f"Nothing was found for {gaps:,} {'dialogues' if layer == 'grounding' else 'turns'}; they stay unlabelled."
        )
    with attempt.finishing(dialogues=len(waiting), gaps=gaps):
        pass


def gaps_in(dialogue: Dialogue, layer: str) -> int:
    if layer == "grounding":
        return 0 if dialogue.grounding else 1
    return sum(lacks(turn, layer) for turn in dialogue.turns)


def merged(found: dict[str, Dialogue], layer: str, current: Dialogue) -> Dialogue:
    return filled_in(current, found[current.id], layer)

from collections.abc import Callable, Sequence
from typing import Any

from groundhog_web.core.errors import InputError
from groundhog_web.core.text import storable
from modelzoo.dialogue import Example, sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.models import Reply, Run
from modelzoo.nn.options import Decoding
from modelzoo.progress import Progress
from modelzoo.sources import located
from modelzoo.stored import dialogues_of
from modelzoo.systems.applied import ENDPOINT, HUB, TRAINED
from modelzoo.systems.endpoint import Endpoint, configured_url
from modelzoo.systems.tidy import tidy, without_markers

Replier = Callable[[Sequence[Example], Progress], list[str]]
SAVE_EVERY = {ENDPOINT: 1, HUB: 16}  # replies; an endpoint's may have been paid for
SORTED_WITHIN = 512


def run(attempt: Attempt) -> None:
    row, params = still_there(attempt.job.run, "run"), attempt.job.params
    attempt.stage(f"Loading {row.spec['model']}")
    reply, facts = replier(row)
    if row.facts and row.facts.get("url") != facts.get("url"):
        raise InputError(f"This run began at {row.facts['url']}. Set GROUNDHOG_ENDPOINT_URL back, or start a new run.")
    everything = sample_examples(dialogues_of(row.corpus, "test"), row.spec["limit"])
    pks = dict(row.corpus.dialogues.filter(split="test").values_list("key", "pk"))
    done = set(row.replies.values_list("dialogue", "position"))
    # By dialogue, so that a title or grounding that several targets share is encoded once.
    mine = sorted(
        (e for e in everything if pks[e.dialogue.id] % params["shards"] == params["shard"]), key=lambda e: e.key
    )
    waiting = [example for example in mine if (pks[example.dialogue.id], example.position) not in done]
    attempt.stage("Generating", len(mine), len(mine) - len(waiting))
    size = SAVE_EVERY.get(row.spec["kind"], SORTED_WITHIN)
    for start in range(0, len(waiting), size):
        chunk = waiting[start : start + size]
        replies = [
            reply_row(row, pks[e.dialogue.id], e, text) for e, text in zip(chunk, reply(chunk, attempt), strict=True)
        ]
        with attempt.writing():
            Reply.objects.bulk_create(replies)
            Run.objects.filter(pk=row.pk).update(facts=facts | {"replies": len(everything)})
    with attempt.finishing():
        if row.replies.count() == len(everything):
            Run.objects.filter(pk=row.pk).update(ready=True)


def reply_row(row: Run, dialogue_id: int, example: Example, text: str) -> Reply:
    raw = storable(without_markers(text) if row.spec["kind"] == TRAINED else text)
    return Reply(
        run=row, dialogue_id=dialogue_id, position=example.position, raw=raw, text=tidy(text, example.target.speaker)
    )


def replier(row: Run) -> tuple[Replier, dict[str, Any]]:
    spec, decoding = row.spec, Decoding(**row.spec["decoding"])
    if spec["kind"] == ENDPOINT:
        url = spec["url"] or configured_url()
        return Endpoint(url, spec["model"], spec["prompt"], decoding), {"url": url}

    # An endpoint needs no torch, which takes seconds to import.
    from modelzoo.nn.checkpoint import Checkpoint
    from modelzoo.nn.generation import generate
    from modelzoo.nn.hardware import best_device, resolve_precision
    from modelzoo.systems.hub_model import HubModel

    device = best_device()
    # Shards and retries keep to the precision that the run began in.
    precision = row.facts.get("precision") or resolve_precision(spec["precision"], device)
    facts = {"device": device.type, "precision": precision}
    if spec["kind"] == HUB:
        hub_model = HubModel(located(spec["model"]), spec["prompt"], decoding, device, precision)
        return hub_model, facts | {"seq2seq": hub_model.seq2seq}
    model = still_there(row.model, "model")
    checkpoint = Checkpoint.load(model.folder).for_replies(device, precision)
    return lambda chunk, progress: generate(checkpoint, chunk, decoding, progress=progress), facts | {
        "training": model.spec
    }

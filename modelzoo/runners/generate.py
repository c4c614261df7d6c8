from collections.abc import Callable, Iterable, Sequence

from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.text import counted, storable
from modelzoo.dialogue import Example, sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.jobs.params import GenerateParams
from modelzoo.models import Reply, Run
from modelzoo.nn.answers import MISSING, Answer, Outcome
from modelzoo.progress import Progress
from modelzoo.stored import dialogues_of
from modelzoo.systems.applied import ENDPOINT, HUB, TRAINED, RunFacts
from modelzoo.systems.endpoint import Endpoint, configured_url
from modelzoo.systems.tidy import tidy, without_markers
from modelzoo.workflows.sources import located

Replier = Callable[[Sequence[Example], Progress], list[Answer]]
Target = tuple[int, int]  # a stored dialogue's id, and a position in it
SAVE_EVERY = {ENDPOINT: 1, HUB: 16}  # replies; an endpoint's may have been paid for
SORTED_WITHIN = 512
MOST_FAILURES_IN_A_ROW = 5  # so many are the fault of the settings, not of their prompts


def run(attempt: Attempt) -> None:
    row, params = still_there(attempt.job.run, "run"), GenerateParams(**attempt.job.params)
    pks = dict(row.corpus.dialogues.filter(split="test").values_list("key", "pk"))
    sample = sample_examples(dialogues_of(row.corpus, "test"), row.asked.limit)
    targets = {(pks[example.dialogue.id], example.position): example for example in sample}
    mine = {target: example for target, example in targets.items() if target[0] % params.shards == params.shard}
    answer_all(attempt, row, mine)
    # Read before the lock is taken. Of several jobs, the last to store its replies sees them all.
    outcomes = outcomes_of(row)
    with attempt.finishing():
        if targets.keys() <= outcomes.keys():
            # Beyond a lowered limit, nothing would ask for a missing reply again.
            publish(row, [target for target in outcomes.keys() - targets.keys() if outcomes[target] in MISSING])


def outcomes_of(row: Run) -> dict[Target, str]:
    found = row.replies.values_list("dialogue", "position", "outcome")
    return {(dialogue, position): outcome for dialogue, position, outcome in found}


def to_ask(row: Run, targets: dict[Target, Example], earlier: dict[Target, str]) -> list[Target]:
    """Those that were asked before come last and never stop the job, so that they cannot block the rest."""
    new = [target for target in targets if target not in earlier]
    if row.asked.kind == TRAINED:
        new.sort(key=lambda target: targets[target].key)  # a title or grounding that targets share is encoded once
    # Refusals with no reply among them say more about the server than about their prompts.
    answered = row.ready or any(earlier[target] not in MISSING for target in targets if target in earlier)
    again = (Outcome.FAILED,) if answered else MISSING
    return new + [target for target in targets if earlier.get(target) in again]


def answer_all(attempt: Attempt, row: Run, targets: dict[Target, Example]) -> None:
    earlier = outcomes_of(row)
    if not (waiting := to_ask(row, targets, earlier)):
        return
    attempt.stage(f"Loading {row.asked.model}")
    reply, facts = replier(row)
    if row.facts and row.facts.get("url") != facts.get("url"):
        raise InputError(f"This run began at {row.facts['url']}. Set GROUNDHOG_ENDPOINT_URL back, or start a new run.")
    attempt.stage("Generating", len(targets), len(targets) - len(waiting))
    size, failures = SAVE_EVERY.get(row.asked.kind, SORTED_WITHIN), 0
    for start in range(0, len(waiting), size):
        chunk = waiting[start : start + size]
        answers = dict(zip(chunk, reply([targets[target] for target in chunk], attempt), strict=True))
        replies = [reply_row(row, target[0], targets[target], answer) for target, answer in answers.items()]
        with attempt.writing():
            store(row, replies, facts, replacing=earlier.keys() & chunk)
        for target, answer in answers.items():
            if answer.outcome in MISSING:
                attempt.log(f"{targets[target].key} {answer.outcome}: {answer.reason}")
            failed = answer.is_error or answer.outcome == Outcome.FAILED
            failures = failures + 1 if failed and target not in earlier else 0
            if failures == MOST_FAILURES_IN_A_ROW:
                raise InputError(
                    f"{failures} prompts in a row failed or were filtered, so the job stopped. A retry keeps the "
                    f"replies so far, and goes on. The last: {answer.reason}"
                )


def store(row: Run, replies: list[Reply], facts: RunFacts, replacing: Iterable[Target]) -> None:
    """Other jobs may write to the run too, and a reply that is there always stays."""
    row = Run.objects.select_for_update(no_key=True).get(pk=row.pk)
    drop_missing(row, replacing)
    Reply.objects.bulk_create(replies, ignore_conflicts=True)
    row.facts |= facts
    if row.ready:
        row.facts["replies"] = row.answered.count()
    row.save(update_fields=["facts"])


def drop_missing(row: Run, targets: Iterable[Target]) -> None:
    for dialogue, position in targets:
        row.replies.filter(dialogue=dialogue, position=position, outcome__in=MISSING).delete()


def reply_row(row: Run, dialogue_id: int, example: Example, answer: Answer) -> Reply:
    return Reply(
        run=row,
        dialogue_id=dialogue_id,
        position=example.position,
        raw=storable(without_markers(answer.text) if row.asked.kind == TRAINED else answer.text),
        text=tidy(answer.text, example.target.speaker),
        outcome=answer.outcome,
        reason=storable(answer.reason),
    )


def publish(row: Run, given_up: list[Target]) -> None:
    row = Run.objects.select_for_update(no_key=True).get(pk=row.pk)
    if not (replies := row.answered.count()):
        prompts = counted(row.replies.count(), "prompt")
        raise InputError(f"No reply came for {prompts}. The last: {row.replies.latest('pk').reason}")
    drop_missing(row, given_up)
    row.ready = True
    row.facts["replies"] = replies
    row.save(update_fields=["ready", "facts"])


def replier(row: Run) -> tuple[Replier, RunFacts]:
    """With the facts to record of it."""
    spec, decoding = row.asked, row.asked.decoding
    if spec.kind == ENDPOINT:
        endpoint = Endpoint(spec.url or configured_url(), spec.model, spec.prompt, decoding)
        return endpoint, endpoint.facts

    # An endpoint needs no torch, which takes seconds to import.
    with collection_paused():
        from modelzoo.nn.devices import best_device
        from modelzoo.nn.generation import generate_answers
        from modelzoo.nn.hardware import resolve_precision
        from modelzoo.runners.trained import load_for_replies
        from modelzoo.systems.hub_model import HubModel

    device = best_device()
    # Shards and retries keep to the precision that the run began in.
    precision = row.facts.get("precision") or resolve_precision(spec.precision, device)
    facts = RunFacts(device=device.type, precision=precision)
    if spec.kind == HUB:
        hub_model = HubModel(located(spec.model), spec.prompt, decoding, device, precision)
        return hub_model, facts | {"seq2seq": hub_model.seq2seq}
    model = still_there(row.model, "model")
    checkpoint = load_for_replies(model, device, precision)

    def reply(examples: Sequence[Example], progress: Progress) -> list[Answer]:
        return generate_answers(checkpoint, examples, decoding, progress=progress)

    return reply, facts | {"training": model.spec}

from modelzoo.dialogue import sample_examples
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.models import Reply
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.generation import generate
from modelzoo.nn.hardware import best_device, resolve_precision
from modelzoo.nn.options import Decoding
from modelzoo.stored import dialogues_of


def run(attempt: Attempt) -> None:
    row, model = still_there(attempt.job.run, "run"), still_there(attempt.job.model, "model")
    device = best_device()
    precision = resolve_precision(row.spec["precision"], device)
    attempt.stage(f"Loading {model.name}")
    checkpoint = Checkpoint.load(model.folder)
    checkpoint.model.to(device)
    targets = sample_examples(dialogues_of(row.corpus, "test"), row.spec["limit"])
    attempt.stage("Generating", len(targets))
    texts = generate(checkpoint, targets, Decoding(**row.spec["decoding"]), precision=precision, progress=attempt)
    pks = dict(row.corpus.dialogues.filter(split="test").values_list("key", "pk"))
    row.ready = True
    row.facts = {"replies": len(texts), "device": device.type, "precision": precision, "training": model.spec}
    with attempt.finishing():
        Reply.objects.bulk_create(
            Reply(run=row, dialogue_id=pks[target.dialogue.id], position=target.position, text=text)
            for target, text in zip(targets, texts, strict=True)
        )
        row.save()

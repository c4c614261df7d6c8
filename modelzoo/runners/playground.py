from modelzoo.corpora.jsonl import dialogue_from
from modelzoo.dialogue import Example
from modelzoo.jobs.attempt import Attempt
from modelzoo.jobs.params import PlaygroundParams
from modelzoo.nn.checkpoint import Checkpoint
from modelzoo.nn.devices import best_device
from modelzoo.nn.generation import generate_answers
from modelzoo.nn.hardware import resolve_precision
from modelzoo.runners.trained import check_fits
from modelzoo.stored import model_named
from modelzoo.systems.tidy import tidy


def run(attempt: Attempt) -> None:
    params = PlaygroundParams(**attempt.job.params)
    dialogue = dialogue_from(params.dialogue, "The thread")
    example, device, answers = Example(dialogue, len(dialogue.turns) - 1), best_device(), []
    for name in params.models:
        check_fits(model_named(name), device)
    attempt.stage("Replying", len(params.models))
    for name in params.models:
        checkpoint = Checkpoint.load(model_named(name).folder).for_replies(device, resolve_precision("auto", device))
        linearize = checkpoint.linearize
        inputs = [[key, len(ids), linearize.readable(ids)] for key, ids in linearize(example).inputs.items()]
        (answer,) = generate_answers(checkpoint, [example])
        reply = tidy(answer.text, example.target.speaker)
        answers.append({"model": name, "reply": reply, "outcome": answer.outcome, "inputs": inputs})
        del checkpoint, linearize  # makes room for the next
        attempt.advance()
    with attempt.finishing(answers=answers):
        pass

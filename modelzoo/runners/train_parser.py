from dataclasses import replace

from modelzoo.annotation.discourse.parser import DiscourseParser, Plan
from modelzoo.dialogue import Dialogue, LabelledTurn
from modelzoo.jobs.attempt import Attempt, still_there
from modelzoo.stored import dialogues_of
from modelzoo.workflows import artifacts
from modelzoo.workflows.annotate import parser_names
from modelzoo.workflows.sources import located


def given_labels(dialogue: Dialogue, parsers: set[str]) -> Dialogue:
    """Without what an earlier parser guessed."""

    def given(turn: LabelledTurn) -> LabelledTurn:
        guessed = turn.act_by in parsers
        return replace(turn, act=None if guessed else turn.act, parent=None if turn.parent_by else turn.parent)

    return replace(dialogue, turns=tuple(map(given, dialogue.turns)))


def run(attempt: Attempt) -> None:
    corpus, row = still_there(attempt.job.corpus, "corpus"), still_there(attempt.job.parser, "parser")
    attempt.stage(f"Loading {row.asked.encoder}")
    parsers = parser_names()
    training = [given_labels(dialogue, parsers) for dialogue in dialogues_of(corpus, "train")]
    parser = DiscourseParser.train(training, located(row.asked.encoder), Plan(), attempt)
    row.facts = {"dialogues": len(training)}
    if held_out := [given_labels(dialogue, parsers) for dialogue in dialogues_of(corpus, "valid")]:
        predictions = parser.predict(parser.encoder(held_out, attempt))
        right = [
            turn.act == act
            for dialogue, found in zip(held_out, predictions, strict=True)
            for turn, (_, act) in zip(dialogue.turns, found, strict=True)
            if turn.act
        ]
        if right:
            row.facts["valid_accuracy"] = sum(right) / len(right)
            attempt.log(f"Act accuracy {row.facts['valid_accuracy']:.3f} on {len(right):,} turns of the valid split.")
    draft = attempt.folder / "parser"
    parser.save(draft)
    artifacts.flush_to_disk(draft)
    row.ready = True
    with attempt.finishing():
        artifacts.move_into_place(draft, row.folder)
        row.save()

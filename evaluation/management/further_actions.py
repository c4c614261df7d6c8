"""The actions of `study` that come after its first table: rounds, disagreements and judges."""

import json
from pathlib import Path
from typing import Any

from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_JUDGES, FOR_OUTPUTS, parse_choices
from evaluation.importing.overview import Overview
from evaluation.importing.ratings.understand import one_file
from evaluation.judges import jobs, uploading
from evaluation.management.link_actions import LinkActions
from evaluation.management.reading import add_reading_options, add_sources, given_options
from evaluation.models import Study
from evaluation.questions.preference import Preference
from evaluation.results import disagreements
from evaluation.results.loading import questions_of, study_results
from evaluation.stats.judge_sentences import leading_sentences
from evaluation.studies import adding, rounds, sources, storing_rounds
from groundhog_common.errors import InputError
from groundhog_common.judging import METRICS
from groundhog_common.web.lookup import named


class FurtherActions(LinkActions):
    def add_further_actions(self) -> None:
        add = self.action("add", "Adds systems or items as a new round", "name")
        add_sources(add)
        add.add_argument("--size", type=int, help="tasks in each new round; alone, they come from unused items")
        add.add_argument("--dry-run", action="store_true", help="prints what would be added, and stores nothing")

        disputes = self.action("disagreements", "Lists what raters disagreed on, sends it again or settles it", "name")
        action = disputes.add_mutually_exclusive_group()
        action.add_argument("--again", type=int, metavar="K", help="asks for K more ratings of each")
        action.add_argument("--settle", metavar="NUMBER=ANSWER", help="a system's name or equal; empty to undo")

        judge = self.action("judge", "Stores a judge's or a metric's answers beside the raters'", "name")
        source = judge.add_mutually_exclusive_group(required=True)
        source.add_argument("--from", dest="path", type=Path, metavar="FILE", help="verdicts or scores")
        source.add_argument("--model", metavar="hub:NAME|endpoint:NAME")
        source.add_argument("--metric", metavar="NAME", help=f"one of {', '.join(METRICS)}")
        source.add_argument("--remove", metavar="JUDGE", help="with its answers")
        judge.add_argument("--as", dest="called", default="", metavar="JUDGE", help="its name in the results")
        judge.add_argument("--limit", type=int, metavar="N", help="only the first N tasks")
        judge.add_argument("--dry-run", action="store_true", help="prints the number of requests, and starts nothing")
        judge.add_argument("--device", help=jobs.DEVICE_HELP)
        add_reading_options(judge, FOR_JUDGES)

    def handle_add(self, *, name: str, paths: list[Path], runs: list[str], **options: Any) -> None:
        study = self.study(name)
        rounds.check_can_begin(study)
        purpose = sources.purpose_of_adding(study.rubric)
        files = sources.read_files(Batch.at(paths), given_options(options, FOR_OUTPUTS), purpose)
        if options["dry_run"]:
            self.emit(line + "\n" for reading in files.readings for line in Overview.of(reading).lines())
        outputs = sources.gather(files, runs, options["true_reply"], study.rubric.outputs)
        addition = adding.draft_addition(study, outputs, options["size"])
        if not options["dry_run"]:
            storing_rounds.store(addition)
        for line in addition.summary():
            self.say(line)
        for line in (*addition.notes, "Nothing was stored." if options["dry_run"] else rounds.next_step(study)):
            self.note(line)

    def handle_disagreements(self, *, name: str, again: int | None, settle: str | None, **options: Any) -> None:
        study = self.study(name)
        if again is not None:
            self.say(disagreements.sent_sentence(disagreements.send_again(study.pk, again), study.rubric))
        elif settle is not None:
            self.settle(study, settle)
        else:
            found = (disagreements.as_json(one, study.rubric) for one in disagreements.disputes(study))
            self.emit(json.dumps(one, ensure_ascii=False) + "\n" for one in found)

    def settle(self, study: Study, given: str) -> None:
        number, equals, text = given.partition("=")
        if not equals or not number.isdecimal() or len(number) > 9:
            raise InputError("Give --settle as NUMBER=ANSWER, with a number from the list.")
        if not text:
            self.say("The ruling is undone." if disagreements.unsettle(study, int(number)) else "It had no ruling.")
            return
        try:
            answer = text if isinstance(study.rubric.primary_question, Preference) else json.loads(text)
        except ValueError as error:
            raise InputError("Give the answer as a JSON list, with one entry for each output, such as [3].") from error
        task = disagreements.task_numbered(study, int(number))
        disagreements.settle(study, int(number), disagreements.answer_from(answer, task, study.rubric), "the command")
        self.say(f"Settled {study.rubric.task_noun} {number}. That enters no test.")

    def handle_judge(self, *, name: str, path: Path | None, called: str, **options: Any) -> None:
        study = self.study(name)
        if not (options["model"] or options["metric"]) and (options["dry_run"] or options["limit"] is not None):
            raise InputError("--dry-run and --limit go with --model or --metric.")
        if options["device"] and not (options["model"] or options["metric"]):
            raise InputError("--device goes with --model or --metric.")
        if options["remove"] is not None:
            jobs.remove(named(study.judges.all(), options["remove"], "judge"))
            self.say(f"Removed {options['remove']}, with its answers.")
            return
        if path:
            file = one_file(Batch.at([path]))
            choices = parse_choices(given_options(options, FOR_JUDGES), [file])
            for line in uploading.upload(study, questions_of(study), file, choices, called):
                self.note(line)
        else:
            model, metric = options["model"] or "", options["metric"] or ""
            plan = jobs.plan_for(study, model, metric, called, options["limit"], jobs.from_command)
            self.say(plan.sentence(study))
            if options["dry_run"]:
                return
            jobs.follow([jobs.start(study, plan, options["device"])])
        results = study_results(self.study(name))
        for sentence in leading_sentences(results.judges, results.design):
            self.say(sentence)

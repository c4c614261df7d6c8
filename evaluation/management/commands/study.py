import shutil
import sys
from pathlib import Path
from typing import Any

from evaluation.collecting import stopping
from evaluation.collecting.credentials import personal_link
from evaluation.export import judges, raters, ratings, reports, training
from evaluation.export.publication import publication_zip
from evaluation.importing.batch import Batch
from evaluation.importing.choices import FOR_OUTPUTS
from evaluation.importing.overview import Overview, unrated_columns
from evaluation.management import progress
from evaluation.management.further_actions import FurtherActions
from evaluation.management.reading import add_result_options, add_sources, given_options
from evaluation.models import Study, StudyState
from evaluation.questions.files import preset_or_file, rubric_text
from evaluation.questions.presets import DEFAULT, OWN_WORDS, PRESETS, preset
from evaluation.raters import invitations
from evaluation.results.loading import study_results
from evaluation.studies import create, drafts, lifecycle, rubrics, sampling, sources
from evaluation.studies.options import OPTIONS
from groundhog_common.errors import InputError
from groundhog_common.text import counted, listed

STATES = {"pause": StudyState.PAUSED, "open": StudyState.OPEN, "close": StudyState.CLOSED}


def names_in(argument: str) -> list[str]:
    """`ann,` and `ann,bob` are lists as people type them. "Lee, Ann" is one name."""
    parts = argument.split(",")
    if len(parts) == 2 and parts[1].startswith(" ") and parts[1].strip():
        return [argument]
    return [part for part in parts if part.strip()]


class Command(FurtherActions):
    help = "Creates a study, invites its raters, and prints its results and ratings"

    def add_actions(self) -> None:
        create = self.action("create", "Opens a study from runs, files or both", "name")
        add_sources(create)
        create.add_argument("--dry-run", action="store_true", help="prints how the files are read, and stores nothing")
        design = create.add_mutually_exclusive_group()
        design.add_argument("--rubric", metavar="PRESET|FILE", help=f"a rubric file, or one of {', '.join(PRESETS)}")
        design.add_argument("--preference-only", action="store_true", help="the same as --rubric preference")
        create.add_argument("--size", type=int, help="tasks: pairs, or single outputs")
        create.add_argument("--ratings-per-pair", type=int, default=1, metavar="K", help="ratings of each task")
        create.add_argument("--percent-twice", type=int, default=0, help="the share of tasks that two raters get")
        create.add_argument("--rater-cap", type=int, help="most tasks per rater")
        create.add_argument("--check-every", type=int, metavar="N", help="one attention check in every N tasks")
        create.add_argument("--exclude-after", type=int, metavar="N", help="excludes a rater who fails N checks")
        create.add_argument("--seed", type=int, default=0)
        create.add_argument("--markdown", action="store_true")
        create.add_argument("--hide", action="append", default=[], metavar="WORD", help="also hides this from raters")
        create.add_argument("--stop-when-decided", action="store_true")
        create.add_argument("--find-best", action="store_true", help="chooses pairs until one system is left")
        self.action("invite", "Prints a link for each rater", "name").add_argument("raters", nargs="+", metavar="RATER")
        rubric = self.action("rubric", "Prints the rubric as a file for --rubric, or replaces it", "name")
        rubric.add_argument("--set", metavar="PRESET|FILE", help="once there is a rating, only the wording may differ")
        add_result_options(self.action("results", "Prints the tables", "name"))
        export = self.action("export", "Prints the ratings, training data, a list of raters, or the zip", "name")
        export.add_argument(
            "--format", choices=[*ratings.FORMATS, "zip", "dpo", "judges", *raters.FORMATS], default="csv"
        )
        export.add_argument("--amount", help="for --format bonus, such as 1.50")
        self.add_further_actions()
        self.add_link_actions()
        self.action("list", "Lists the studies")
        for action, state in STATES.items():
            self.action(action, f"Sets a study to {state}", "name")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["action"] not in STATES:
            super().handle(*args, **options)
            return
        study = self.study(options["name"])
        let_go = stopping.at_work(study).count() if options["action"] == "close" and not study.ended else 0
        lifecycle.change_state(study.pk, STATES[options["action"]])
        if let_go:
            self.note(f"{counted(let_go, 'person', 'people')} still at work will get the finishers' code.")

    def handle_create(self, *, name: str, paths: list[Path], runs: list[str], **options: Any) -> None:
        if not paths and not runs:
            raise InputError("Give the replies with --from FILE or --runs RUN RUN.")
        chosen = "preference" if options["preference_only"] else options["rubric"]
        rubric = preset_or_file(DEFAULT if chosen is None else chosen)
        files = sources.read_files(
            Batch.at(paths), given_options(options, FOR_OUTPUTS), sources.purpose_of(rubric, runs)
        )
        overviews = [Overview.of(reading) for reading in files.readings]
        if options["dry_run"]:
            self.emit(line + "\n" for overview in overviews for line in overview.lines())
        settings = {option: options[option] for option in ("seed", "hide", "find_best", *OPTIONS)}
        outputs = sources.gather(files, runs, options["true_reply"], rubric.outputs)
        del files  # their rows take as much memory as the study does
        if rubric.outputs == 2 and outputs.entries and not sampling.possible_tasks(outputs):
            single = [name for name in PRESETS if preset(name).outputs == 1]
            self.note(f"These designs show one output at a time: --rubric {', '.join(single)}.")
        drafts.check_name_is_free(name)
        draft = create.draft_study(name, outputs, options["size"], rubric, **settings)
        study, systems = draft.study, [system.name for system in draft.systems]
        tasks = counted(study.task_count, rubric.task_noun)
        tasks = f"up to {tasks}" if study.find_best else tasks
        size = f"{tasks} from {counted(len(systems), 'system')} ({listed(systems, 8)})"
        if options["dry_run"]:
            for line in (
                f"{name} would have {size}.",
                *study.report,
                "",
                *draft.first_task_lines(),
                "",
                "Nothing was stored.",
            ):
                self.say(line)
            return
        with progress.bar() as report:
            drafts.store(draft, report)
        self.say(f"Opened {name}: {size}.")
        if not study.find_best and study.task_count < (possible := sampling.possible_tasks(outputs)):
            self.note(f"These are a sample of the {possible:,} possible {rubric.task_noun}s; --size sets how many.")
        for line in unrated_columns(overviews):
            self.note(line)
        for line in study.report:
            self.note(line)
        if chosen in PRESETS and rubric.based_on:
            self.note(f"{OWN_WORDS} See groundhog study rubric --help.")
        if warning := rubrics.names_warning(rubric, study.sources(), study.hide):
            self.note(warning)
        self.note(f"Next: groundhog study invite {name} RATER..., or for one open link: groundhog study link {name}")

    def handle_rubric(self, *, name: str, **options: Any) -> None:
        study = self.study(name)
        if options["set"] is None:
            self.emit([rubric_text(study.rubric)])
            return
        changed = rubrics.change_rubric(study.pk, preset_or_file(options["set"], study.rubric))
        same = changed.rubric_version == study.rubric_version
        self.say(f"The rubric of {name} is {'unchanged' if same else 'saved'}: version {changed.rubric_version}.")
        for warning in rubrics.warnings(changed, changed.rubric):
            self.note(warning)

    def handle_invite(self, *, name: str, **options: Any) -> None:
        for rater in invitations.invite(
            self.study(name), [name for given in options["raters"] for name in names_in(given)]
        ):
            self.say(f"{rater.name}\t{personal_link(rater)}")
        self.note("The links work while `groundhog serve` is running.")

    def handle_results(self, *, name: str, **options: Any) -> None:
        results = study_results(self.study(name), options["by"], options["epsilon"])
        self.emit([reports.render(results, options["format"])])

    def handle_export(self, *, name: str, **options: Any) -> None:
        if (options["amount"] is None) == (options["format"] == "bonus"):
            raise InputError("--format bonus and --amount go together.")
        if options["format"] in raters.FORMATS:
            self.emit(raters.export_raters(self.study(name), options["format"], amount=options["amount"]))
        elif options["format"] == "dpo":
            preferences = training.Preferences(self.study(name))
            self.emit(preferences.lines())
            self.note(preferences.summary())
        elif options["format"] == "judges":
            self.emit(judges.answer_lines(self.study(name)))
        elif options["format"] != "zip":
            self.emit(ratings.export_ratings(self.study(name), options["format"]))
        elif sys.stdout.isatty():
            raise InputError(f"Send the zip to a file: groundhog study export {name} --format zip > {name}.zip")
        else:
            with publication_zip(self.study(name)) as file:
                shutil.copyfileobj(file, sys.stdout.buffer)

    def handle_list(self, **options: Any) -> None:
        for study in Study.objects.listed().order_by("pk"):
            self.say(f"{study.name}\t{study.standing}\t{study.places_filled} of {study.places} ratings")

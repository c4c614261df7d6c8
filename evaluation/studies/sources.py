"""Runs and files, joined into one set of outputs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from evaluation.importing.batch import Batch
from evaluation.importing.choices import Choices, Setting, parse_choices
from evaluation.importing.doubts import Doubt, Unsure
from evaluation.importing.items import Outputs
from evaluation.importing.outputs.roles import OUTPUTS, Purpose, has_contexts
from evaluation.importing.outputs.rows import add_reading
from evaluation.importing.outputs.understand import read_outputs_sheet, summary_notes, understand
from evaluation.importing.reading import Reading, merged_doubts
from evaluation.importing.tables.sheet import Sheet
from evaluation.questions.rubric import Rubric
from evaluation.studies import runs
from groundhog_common.errors import InputError
from groundhog_common.memory import collection_paused
from groundhog_common.web.lookup import named


@dataclass
class Files:
    """A study's files, as they are understood."""

    sheets: list[Sheet] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)


def purpose_of(rubric: Rubric, run_names: Sequence[str] = ()) -> Purpose:
    return Purpose(rubric.outputs, rubric.is_about_conversations, bool(run_names))


def purpose_of_adding(rubric: Rubric) -> Purpose:
    """Like a run, the study gives the contexts and the other systems."""
    return purpose_of(rubric)._replace(has_runs=True)


@collection_paused()
def read_sheets(batch: Batch, choices: Choices) -> Files:
    files = Files(left_out=list(batch.left_out))
    for file in batch.files:
        if choices.skips(file.name):
            files.left_out.append(f"{file.name} is left out, as asked.")
            continue
        try:
            sheet = read_outputs_sheet(file, choices)
        except Unsure as unsure:
            files.doubts += unsure.doubts
            continue
        except InputError as error:
            if len(batch.files) == 1:
                raise
            skip = Setting("skip", file=file.name)
            raise InputError(
                f"{error} If the file is not needed, leave it out in the preview or with {skip}"
            ) from error
        files.sheets.append(sheet)
    summaries = summary_notes(files.sheets)
    files.sheets = [sheet for sheet in files.sheets if sheet.name not in summaries]
    files.left_out += summaries.values()
    return files


def understood(files: Files, choices: Choices, purpose: Purpose) -> Files:
    if files.doubts:  # what a column is depends on the other files too
        return files
    readings = understand(files.sheets, choices, purpose)
    return replace(files, readings=readings, doubts=merged_doubts(readings))


def read_files(batch: Batch, options: Mapping[str, Sequence[str]], purpose: Purpose) -> Files:
    """`options` has the arguments of --column and its like."""
    choices = parse_choices(options, batch.files)
    return understood(read_sheets(batch, choices), choices, purpose)


@collection_paused()
def gather(files: Files, run_names: Sequence[str], true_reply: bool, per_task: int = 2) -> Outputs:
    if files.doubts:
        raise Unsure(files.doubts)
    outputs = Outputs(per_task, files_left_out=files.left_out)
    chosen = [named(runs.finished_runs(), name, "run") for name in dict.fromkeys(run_names)]
    runs.add_runs(outputs, chosen, true_reply=true_reply)
    # Questions come first, then files of references, and then the answers, which may need both.
    for reading in sorted(files.readings, key=lambda r: (bool(r.having(*OUTPUTS)), not has_contexts(r))):
        add_reading(outputs, reading)
    return outputs

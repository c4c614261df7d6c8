"""Runs and files, joined into one set of outputs."""

from collections.abc import Collection, Mapping, Sequence

from evaluation.importing.items import Outputs
from evaluation.importing.outputs import add_sheet, read_outputs_sheet
from evaluation.importing.roles import chosen_roles
from evaluation.importing.sheets import Sheet
from evaluation.studies import runs
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.web.lookup import named


def gather(
    sheets: Sequence[tuple[Sheet, Mapping[str, str]]], run_names: Sequence[str], true_reply: bool, per_task: int = 2
) -> Outputs:
    outputs = Outputs(per_task)
    chosen = [named(runs.finished_runs(), name, "run") for name in dict.fromkeys(run_names)]
    runs.add_runs(outputs, chosen, true_reply=true_reply)
    for sheet, roles in sheets:
        add_sheet(outputs, sheet, roles)
    return outputs


def sheets_from(
    files: Sequence[File], choices: Sequence[str], shown: Collection[str] = ()
) -> list[tuple[Sheet, dict[str, str]]]:
    """Each file with its columns' roles. Each of `choices` is NAME=ROLE, and overrides a guess.

    `shown` is the rubric's `show`.
    """
    columns = dict(choice.rpartition("=")[::2] for choice in choices)
    sheets = [read_outputs_sheet(file) for file in files]
    for column in columns:
        if not any(column in sheet.columns for sheet in sheets):
            raise InputError(f"No file has a column named {column!r}.")
    return [(sheet, chosen_roles(sheet, columns, shown)) for sheet in sheets]

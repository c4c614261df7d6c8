"""The `study_design` column, in which an export says what its questions are."""

from dataclasses import dataclass
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from evaluation.importing.items import MOST_SYSTEMS
from evaluation.stats.design import MOST_ROUNDS, PLAIN_PREFERENCE, Design, Measure, Noun, RoundPlan
from groundhog_common.errors import InputError

COLUMN, ROUND = "study_design", "study_round"
MOST_QUESTIONS, MOST_OPTIONS, MOST_POINTS = 50, 20, 21


@dataclass
class Stated:
    outputs: Literal[1, 2]
    output: Noun
    primary: str
    questions: tuple[Measure, ...]
    contenders: tuple[str, ...] = ()
    rounds: tuple[RoundPlan, ...] = ()


SHAPE = TypeAdapter(Stated)


def label_for(key: str) -> str:
    return key.replace("_", " ").capitalize()


def goes_without_saying(design: Design) -> bool:
    """Whether the other columns say it all, as they do for the paper's design."""
    scales = [Measure(m.key, label_for(m.key), "scale", m.span) for m in design.about_each]
    plain = design.noun == "reply" and design.primary == PLAIN_PREFERENCE and not (design.contenders or design.rounds)
    return plain and [measure for measure in design.measures if measure != PLAIN_PREFERENCE] == scales


def has_own_column(measure: Measure, design: Design) -> bool:
    """Whether `winner` does not hold all of a preference's answer."""
    return len(design.preferences) > 1 or measure.graded or measure.both_bad


def stated(design: Design) -> str:
    fields = Stated(design.outputs, design.noun, design.primary_key, design.measures, design.contenders, design.rounds)  # type: ignore[arg-type]
    return SHAPE.dump_json(fields, exclude_defaults=True).decode()


def read_stated(text: str, name: str) -> Design:
    damaged = InputError(f"{name}: `{COLUMN}` is not as GroundHog wrote it. Export the ratings again.")
    try:
        fields = SHAPE.validate_json(text)
    except ValidationError as error:
        raise damaged from error
    measures = fields.questions
    keys = {measure.key for measure in measures}
    if (
        len(keys) < len(measures)
        or len(keys) > MOST_QUESTIONS
        or not all(is_sound(m, fields.outputs) for m in measures)
    ):
        raise damaged
    if fields.primary not in [measure.key for measure in measures if not measure.asked_once]:
        raise damaged
    design = Design(
        measures, fields.primary, fields.outputs, fields.output, contenders=fields.contenders, rounds=fields.rounds
    )
    if design.contenders and not (design.led_by_preference and 3 <= len(design.contenders) <= MOST_SYSTEMS):
        raise damaged
    if len(design.rounds) > MOST_ROUNDS:
        raise damaged
    return design


def is_sound(measure: Measure, outputs: int) -> bool:
    preference = measure.type == "preference"
    return (
        1 <= measure.span <= 2000
        and abs(measure.first or 0) <= 1000
        and bool(measure.options) == (measure.type in ("choice", "ticks"))
        and len(set(measure.options)) == len(measure.options) <= MOST_OPTIONS
        and not (preference and measure.asked_once)
        and (outputs == 2 or not (preference or measure.asked_once))
    )


def answer_columns(design: Design) -> list[str]:
    sides = ("_a", "_b") if design.outputs == 2 else ("",)
    own = [measure for measure in design.preferences if has_own_column(measure, design)]
    return [m.key for m in own + design.asked_once] + [m.key + side for m in design.about_each for side in sides]

"""The few facts about a study that decide the method."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

RUNNING, COMPLETE, CLOSED_EARLY, DECIDED = STATUSES = ("running", "complete", "closed-early", "decided")
# The kinds of round. A later one has either new comparisons alone, or none.
FIRST, NEW_SYSTEMS, MORE_DIALOGUES, DISAGREEMENTS = "first", "systems", "items", "disagreements"
MOST_ROUNDS = 50
Noun = Literal["reply", "conversation", "output"]  # the last where there are both, or it is not known
PLURALS = {"reply": "replies", "conversation": "conversations", "output": "outputs"}
# How an export spells answers.
BOTH_BAD, NO_TICKS, BETWEEN_TICKS = "both-bad", "none", " | "


@dataclass(frozen=True)
class Measure:
    """A question, as the statistics see it."""

    key: str
    name: str
    type: Literal["preference", "scale", "slider", "choice", "ticks"]
    span: float = 1  # the highest answer minus the lowest; of a preference, its number of grades
    first: float | None = 0  # the lowest answer, where it is known
    options: tuple[str, ...] = ()
    both_bad: bool = False  # a preference that offers this answer
    asked_once: bool = False  # of two outputs together, and not a preference

    def scales(self) -> tuple["Scale", ...]:
        """Each option is a scale from 0 to 1."""
        if self.options:
            return tuple(Scale(f"{self.key}={option}", f"{self.name}: {option}", self) for option in self.options)
        return (Scale(self.key, self.name, self),)

    def scores(self, answer: float | str | list[str] | None) -> list[float]:
        """A value for each of `scales`; NaN for no answer."""
        if answer is None:
            return [math.nan] * len(self.options or [self.key])
        if isinstance(answer, str | list):
            chosen = [answer] if isinstance(answer, str) else answer
            return [float(option in chosen) for option in self.options]
        return [answer]

    @property
    def graded(self) -> bool:
        return self.type == "preference" and self.span > 1


@dataclass(frozen=True)
class Scale:
    """One number that an answer gives."""

    key: str
    label: str
    measure: Measure

    @property
    def bound(self) -> float:
        """The largest difference that two systems can have. A preference is scaled to -1..1."""
        return 1 if self.measure.type == "preference" else self.measure.span


PLAIN_PREFERENCE = Measure("preference", "Preference", "preference")


@dataclass(frozen=True)
class RoundPlan:
    number: int
    kind: Literal["first", "systems", "items"]  # no test is of pairs that were chosen by their outcome
    status: Literal["running", "complete", "closed-early", "decided"]
    excluded_after_end: int = 0


@dataclass(frozen=True)
class Design:
    measures: tuple[Measure, ...] = (PLAIN_PREFERENCE,)
    primary_key: str = "preference"
    outputs: int = 2
    noun: Noun = "reply"
    status: str = COMPLETE
    stop_when_decided: bool = False
    raters_known: bool = True  # false of a ratings file that names none: then nothing is said about raters
    excluded_after_end: int = 0  # raters whose ratings were taken out once the study had its planned size
    file_notes: tuple[str, ...] = ()  # how a ratings file was read, and what was left out
    contenders: tuple[str, ...] = ()  # all systems of a study that finds the best, rated yet or not
    rounds: tuple[RoundPlan, ...] = ()  # where there are several; `status` is then the first one's

    @cached_property
    def primary(self) -> Measure:
        return next(measure for measure in self.measures if measure.key == self.primary_key)

    @cached_property
    def preferences(self) -> list[Measure]:
        """The lead one first, which is the primary question if that is a preference."""
        found = [measure for measure in self.measures if measure.type == "preference"]
        return sorted(found, key=lambda measure: measure.key != self.primary_key)

    @cached_property
    def about_each(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.type != "preference" and not measure.asked_once]

    @cached_property
    def asked_once(self) -> list[Measure]:
        return [measure for measure in self.measures if measure.asked_once]

    @cached_property
    def scales(self) -> list[Scale]:
        """Of each output."""
        return [scale for measure in self.about_each for scale in measure.scales()]

    @cached_property
    def shared_scales(self) -> list[Scale]:
        return [scale for measure in self.asked_once for scale in measure.scales()]

    @cached_property
    def tested(self) -> list[Scale]:
        """All that systems are compared on, the primary question's first."""
        every = [scale for measure in self.preferences for scale in measure.scales()] + self.scales
        return sorted(every, key=lambda scale: scale.measure != self.primary)

    @cached_property
    def families(self) -> tuple[list[str], list[str]]:
        """The keys that Holm's correction takes together: the primary question's, and all the others."""
        primary = [scale.key for scale in self.primary.scales()]
        return primary, [scale.key for scale in self.tested if scale.key not in primary]

    @cached_property
    def offers_both_bad(self) -> bool:
        return any(measure.both_bad for measure in self.measures)

    @property
    def led_by_preference(self) -> bool:
        return self.primary.type == "preference"

    @property
    def nouns(self) -> str:
        return PLURALS[self.noun]

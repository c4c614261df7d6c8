"""What a study of an upload would be. The set-up page asks at every change, so what takes long is cached."""

import hashlib
import math
import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeVar, cast

from django.core.cache import cache

from evaluation.display.texts import Passage, Scene
from evaluation.importing.choices import Choices
from evaluation.importing.content import Content, Conversation, plain_text
from evaluation.importing.doubts import Unsure
from evaluation.importing.items import Outputs
from evaluation.importing.overview import Overview
from evaluation.questions.preference import Preference
from evaluation.questions.presets import DEFAULT, preset
from evaluation.questions.rubric import Rubric
from evaluation.stats.planning import POWER_FACTOR, USUAL_TIE_RATE, detectable_gap
from evaluation.studies import create, sampling, sources, uploads
from evaluation.studies.drafts import Draft
from groundhog_common.errors import InputError

T = TypeVar("T")
KEPT_SECONDS = 3600
MOST_PASSAGES = 1000  # more would slow each refresh of the page
TOO_FEW = 10  # dialogues
ONE_AT_A_TIME = threading.Lock()  # typing while a large upload is planned must not start the same work again


@dataclass(frozen=True)
class Outlook:
    scene: Scene  # of the first task
    contents: list[Content]
    systems: dict[str, dict[str, Any]]
    tasks: int
    dialogues: int
    possible: int
    shared_dialogues: int  # for each two systems that meet, on average
    fewest_dialogues: list[int]  # of the two systems that have the fewest
    has_checks: bool
    has_conversations: bool
    has_markdown: bool
    has_references: bool
    report: list[str]
    passages: list[Passage]
    hidden: int

    @classmethod
    def of(cls, draft: Draft, possible: int) -> "Outlook":
        tasks, pool, shown = draft.tasks, draft.pool, draft.shown
        met, has_conversations, has_markdown, has_references = set(), False, False, False
        for key, systems in tasks:
            item = pool[key]
            met.add((item.dialogue, systems))
            texts = "\n".join(plain_text(shown.content(item, system)) for system in systems)
            has_markdown |= "**" in texts or "```" in texts
            has_conversations |= isinstance(item.contents[systems[0]], Conversation)
            has_references |= bool(item.scene.reference)
        dialogues = Counter(system for _, system in {(dialogue, one) for dialogue, systems in met for one in systems})
        first = pool[tasks[0].key]
        return cls(
            scene=shown.scene(first),
            contents=[shown.content(first, system) for system in tasks[0].systems],
            systems={system.name: system.source for system in draft.systems},
            tasks=len(tasks),
            possible=possible,
            dialogues=len({dialogue for dialogue, _ in met}.union(pool[key].dialogue for key in draft.drawn_from)),
            shared_dialogues=max(len(met) // len({systems for _, systems in met}), 1),
            fewest_dialogues=sorted(dialogues.values())[:2],
            has_checks=draft.has_checks,
            has_conversations=has_conversations,
            has_markdown=has_markdown,
            has_references=has_references,
            report=draft.study.report,
            passages=draft.display.passages[:MOST_PASSAGES],
            hidden=len(draft.display.passages),
        )


class Power(NamedTuple):
    """The difference in the primary question that a study would find four times in five."""

    dialogues: int
    gap: float | None  # None where there are too few dialogues
    tie_rate: float | None = None  # of a preference, whose gap is in points; any other is in standard deviations


def power(outlook: Outlook, rubric: Rubric) -> Power | None:
    """None with one system."""
    if len(outlook.systems) < 2:
        return None
    question, shared = rubric.primary_question, outlook.shared_dialogues
    if isinstance(question, Preference):
        ties = 0 if question.options == "forced" else USUAL_TIE_RATE
        return Power(shared, 100 * detectable_gap(shared, ties) if shared >= TOO_FEW else None, ties)
    sizes = [shared, shared] if rubric.outputs == 2 else outlook.fewest_dialogues
    if sizes[0] < TOO_FEW:
        return Power(sizes[0], None)
    # Two independent samples, each one smaller to allow for t. Shared dialogues usually do better.
    return Power(sizes[0], math.sqrt(POWER_FACTOR * sum(1 / (size - 1) for size in sizes)))


def result_or_refusal(work: Callable[[], T]) -> T | InputError:
    try:
        return work()
    except Unsure as unsure:
        return Unsure(unsure.doubts)
    except InputError as error:
        return InputError(str(error))


class Upload:
    """For one request. Its files are read only when an answer is not in the cache."""

    def __init__(self, token: str, choices: Choices) -> None:
        self.token, self.choices, about = token, choices, uploads.about(token)
        self.file_names: list[str] = about["names"]
        self.places: list[str] = about.get("places", [])
        self.runs: list[str] = about["choices"].get("runs", [])
        self.true_reply: bool = about["choices"].get("true_reply", False)

    @cached_property
    def sheets(self) -> sources.Files:
        return sources.read_sheets(uploads.fetch(self.token), self.choices)

    def files(self, rubric: Rubric) -> sources.Files:
        return sources.understood(self.sheets, self.choices, sources.purpose_of(rubric, self.runs))

    def remembered(self, key: tuple[object, ...], work: Callable[[], T]) -> T:
        """A refusal is remembered too, since it takes as long."""
        name = f"upload:{self.token}:{hashlib.sha256(ascii((self.choices, key)).encode()).hexdigest()}"
        if (found := cache.get(name)) is None:
            with ONE_AT_A_TIME:
                found = cache.get_or_set(name, lambda: result_or_refusal(work), KEPT_SECONDS)
        if isinstance(found, InputError):
            raise found
        return cast(T, found)

    def overviews(self, rubric: Rubric) -> list[Overview]:
        """Of the files that can be read."""

        def work() -> list[Overview]:
            try:
                return [Overview.of(reading) for reading in self.files(rubric).readings]
            except InputError:
                return []

        return self.remembered(("overviews", sources.purpose_of(rubric)), work)

    def outputs(self, rubric: Rubric) -> Outputs:
        return sources.gather(self.files(rubric), self.runs, self.true_reply, rubric.outputs)

    def outlook(
        self, rubric: Rubric, size: int | None = None, seed: int = 0, hide: Sequence[str] = (), find_best: bool = False
    ) -> Outlook:
        def work() -> Outlook:
            outputs = self.outputs(rubric)
            draft = create.draft_study("", outputs, size, rubric, seed=seed, hide=hide, find_best=find_best)
            return Outlook.of(draft, sampling.possible_tasks(outputs))

        # All of the rubric that tasks, checks and notes depend on.
        design = sources.purpose_of(rubric), rubric.show, isinstance(rubric.primary_question, Preference)
        return self.remembered((design, size, seed, list(hide), find_best), work)

    def fits(self, rubric: Rubric) -> bool:
        """Whether there is any task for this design."""
        try:
            return bool(self.outlook(rubric, size=1))
        except InputError:
            return False

    def presets_for_one_output(self) -> list[str]:
        """Those that fit."""
        single = preset("fed-turn")
        if not self.fits(single):
            return []
        if self.outlook(single, size=1).has_conversations:
            return ["fed-dialogue", "direct-assessment"]
        has_both = any("conversations" in overview.parts for overview in self.overviews(single))
        return ["fed-turn", *(["fed-dialogue"] if has_both else []), "usr", "direct-assessment"]


def better_presets(outlook: Outlook, rubric: Rubric) -> list[str]:
    """The default design can show whole conversations, but its wording is about replies."""
    if rubric != preset(DEFAULT) or not outlook.has_conversations:
        return []
    return ["mt-bench"] if outlook.has_references else ["acute-eval", "mt-bench"]

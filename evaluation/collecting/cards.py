"""Everything that a rater's page is drawn from. A card has no system's name, and no id of a task or reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from evaluation.display.markdown import markdown_html
from evaluation.display.texts import Scene
from evaluation.models.reasons import SkipCategory
from evaluation.questions.rubric import Rubric
from evaluation.questions.scale import Scale
from groundhog_common.threads import ShownTurn, shown_turns, speaker_colour

SIDES = ("left", "right")


@dataclass(frozen=True)
class ShownReply:
    side: str
    heading: str
    html: SafeString
    questions: SafeString


@dataclass(frozen=True)
class Card:
    title: str
    grounding: str
    turns: list[ShownTurn]
    speaker: str
    colour: int
    replies: list[ShownReply]
    identical: bool
    markdown: bool
    preference: str
    comment: str
    skip: SafeString

    @property
    def long_replies(self) -> bool:
        """Long replies to a short prompt get the page's whole width."""
        prompt = sum(len(turn.text) + 60 for turn in self.turns) + len(self.title)
        return prompt < 500 and any(len(reply.html) > 300 for reply in self.replies)


def as_html(text: str, markdown: bool) -> SafeString:
    return mark_safe(markdown_html(text)) if markdown else escape(text)


@lru_cache(maxsize=256)
def questions_html(side: str, heading: str, questions: tuple[tuple[Scale, int | None], ...]) -> SafeString:
    """Cached, since every new task of a study has the same blank scales."""
    context = {"side": side, "heading": heading, "questions": questions}
    return mark_safe(render_to_string("rate/questions.html", context).strip())


@lru_cache(maxsize=2)
def skip_html(category: str, reason: str) -> SafeString:
    """Cached, since it is nearly always blank."""
    context = {"categories": SkipCategory.choices, "category": category, "reason": reason}
    return mark_safe(render_to_string("rate/skip.html", context))


def headings(identical: bool) -> list[str]:
    return ["Both replies are the same"] if identical else ["Reply 1", "Reply 2"]


def make_card(scene: Scene, texts: Sequence[str], rubric: Rubric, markdown: bool, values: Mapping[str, Any]) -> Card:
    """`texts` are the left and the right reply; `values` are the form's fields so far."""
    identical = texts[0] == texts[1]
    replies = []
    for side, heading, text in zip(SIDES, headings(identical), texts, strict=False):
        questions = tuple(
            (criterion, point_in(values, side, criterion))
            for criterion in rubric.questions
            if isinstance(criterion, Scale)
        )
        replies.append(ShownReply(side, heading, as_html(text, markdown), questions_html(side, heading, questions)))
    turns = shown_turns([(s, as_html(text, markdown), parent) for s, text, parent in scene.turns], scene.answers)
    colour = speaker_colour([turn[0] for turn in scene.turns], scene.speaker)
    return Card(
        title=scene.title,
        grounding=scene.grounding,
        turns=turns,
        speaker=scene.speaker,
        colour=colour,
        replies=replies,
        identical=identical,
        markdown=markdown,
        preference=values.get("preference", ""),
        comment=values.get("comment", ""),
        skip=skip_html(values.get("skip_category", ""), values.get("skip_reason", "")),
    )


def point_in(values: Mapping[str, Any], side: str, criterion: Scale) -> int | None:
    return {str(point): point for point, _ in criterion.points}.get(values.get(f"{side}-{criterion.key}", ""))

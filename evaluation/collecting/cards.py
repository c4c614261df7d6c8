"""Everything that a rater's page is drawn from. A card has no system's name, and no id of a task or output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from evaluation.collecting.question_html import Arrangement, rubric_html
from evaluation.display.markdown import markdown_html
from evaluation.display.texts import Scene
from evaluation.importing.content import Content, Conversation, plain_text
from evaluation.models.reasons import SkipCategory
from evaluation.questions.answers import SIDES
from evaluation.questions.rubric import PAPER_PREFERENCE, Rubric
from groundhog_common.threads import ShownTurn, shown_turns, speaker_colour

# The layouts, by their classes in rate.css.
USUAL = ""  # the context, and beside it the outputs over their questions
STACKED = "stacked"  # the outputs have the page's whole width
PINNED = "pinned"  # as usual, but the outputs stay at the top while the questions scroll
BESIDE = "beside"  # all that there is to read stays in view, beside the questions
# More questions than this would take the outputs off a laptop's screen.
QUESTIONS_UNDER_REPLIES, QUESTIONS_UNDER_CONVERSATIONS = 5, 2


class Panel(NamedTuple):
    heading: str
    html: SafeString


@dataclass(frozen=True)
class ShownOutput:
    side: str
    heading: str
    speaker: str
    html: SafeString
    questions: SafeString


@dataclass(frozen=True)
class Card:
    heading: str
    layout: str
    title: str
    grounding: str  # folded away
    panels: list[Panel]  # open
    turns: list[ShownTurn]
    colour: str
    outputs: list[ShownOutput]
    questions: SafeString  # those that are not in an output's box
    markdown: bool
    comment: str
    skip: SafeString

    @property
    def has_context(self) -> bool:
        return bool(self.turns or self.title or self.grounding or self.panels)

    @property
    def words_scroll(self) -> bool:
        """Then the keyboard must be able to reach them."""
        return self.layout in (PINNED, BESIDE)


def make_card(
    scene: Scene, contents: Sequence[Content], rubric: Rubric, markdown: bool, values: Mapping[str, Any]
) -> Card:
    """`contents` are the outputs as raters see them, from left to right; `values` are the form's fields so far."""
    noun = "conversation" if Conversation in map(type, contents) else "reply"
    identical = len(contents) == 2 and plain_text(contents[0]) == plain_text(contents[1])
    names = headings(noun, len(contents), identical)
    bodies = [output_html(content, markdown) for content in contents[: len(names)]]
    panels = open_panels(scene, rubric, markdown)
    layout = layout_for(scene, rubric, noun, max(map(len, bodies)), bool(panels))
    questions = rubric_html(rubric, Arrangement(names, apart=layout in (PINNED, BESIDE)), values)
    speaker = scene.speaker if noun == "reply" else ""
    outputs = [
        ShownOutput(side, name, speaker, body, under)
        for side, name, body, under in zip(SIDES, names, bodies, questions.under_outputs, strict=False)
    ]
    return Card(
        heading=task_heading(rubric, noun, len(outputs)),
        layout=layout,
        title=scene.title,
        grounding="" if "grounding" in rubric.show else scene.grounding,
        panels=panels,
        turns=shown_turns([(s, as_html(text, markdown), parent) for s, text, parent in scene.turns], scene.answers),
        colour=str(speaker_colour([turn.speaker for turn in scene.turns], scene.speaker)),
        outputs=outputs,
        questions=questions.rest,
        markdown=markdown,
        comment=values.get("comment", ""),
        skip=skip_html(rubric.task_noun, noun, values.get("skip_category", ""), values.get("skip_reason", "")),
    )


def as_html(text: str, markdown: bool) -> SafeString:
    return mark_safe(markdown_html(text)) if markdown else escape(text)


def output_html(content: Content, markdown: bool) -> SafeString:
    if isinstance(content, Conversation):
        turns = shown_turns([(speaker, as_html(text, markdown), parent) for speaker, text, parent in content.turns])
        context = {"turns": turns, "judged": content.speaker, "markdown": markdown}
        return render_to_string("rate/conversation.html", context)
    if not (html := as_html(content, markdown)):
        return mark_safe('<p class="blank">This reply is empty.</p>')
    return mark_safe(f'<div class="{"prose" if markdown else "text"}" dir="auto">{html}</div>')


def open_panels(scene: Scene, rubric: Rubric, markdown: bool) -> list[Panel]:
    texts = {"grounding": ("Background", scene.grounding), "reference": ("Reference answer", scene.reference)}
    return [
        Panel(heading, as_html(text, markdown))
        for name, (heading, text) in texts.items()
        if text and name in rubric.show
    ]


def headings(noun: str, outputs: int, identical: bool) -> tuple[str, ...]:
    """What the outputs are called, from left to right. `noun` is "reply" or "conversation"."""
    if identical:
        return (f"Both {plural(noun)} are the same",)
    name = noun.capitalize()
    return (f"{name} 1", f"{name} 2") if outputs == 2 else (name,)


def plural(noun: str) -> str:
    return "replies" if noun == "reply" else f"{noun}s"


def task_heading(rubric: Rubric, noun: str, shown: int) -> str:
    if shown == 1:
        return f"Rate this {noun}"
    if not (preferences := rubric.preferences):
        return f"Rate both {plural(noun)}"
    # Another preference may ask which is ruder, or longer.
    if preferences[0].text == PAPER_PREFERENCE["text"]:
        return f"Which {noun} is better?"
    return f"Compare the two {plural(noun)}"


def layout_for(scene: Scene, rubric: Rubric, noun: str, longest: int, has_panels: bool) -> str:
    """`longest` is the length of the longest output's HTML."""
    asked = len(rubric.questions)
    if rubric.outputs == 1 or (noun == "conversation" and asked > QUESTIONS_UNDER_CONVERSATIONS):
        return BESIDE
    if asked > QUESTIONS_UNDER_REPLIES:
        return BESIDE if longest > 600 else PINNED
    prompt = sum(len(turn.text) + 60 for turn in scene.turns) + len(scene.title)
    return STACKED if prompt < 500 and longest > 335 and not has_panels else USUAL


@lru_cache(maxsize=8)
def skip_html(task_noun: str, output_noun: str, category: str, reason: str) -> SafeString:
    """Cached, since it is nearly always blank."""
    categories = [(value, label.replace("reply", output_noun)) for value, label in SkipCategory.choices]
    context = {"noun": task_noun, "categories": categories, "category": category, "reason": reason}
    return render_to_string("rate/skip.html", context)

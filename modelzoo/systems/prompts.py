"""From an example to a prompt."""

from string import Template

from groundhog_common.errors import InputError
from modelzoo.dialogue import Example
from modelzoo.text import amr
from modelzoo.text.cleaning import clean

DEFAULT_PROMPT = """\
This is a discussion titled "$title".

Background: $grounding

$history

Write $speaker's reply to this turn:
$addressee

Give only the words of the reply, in one to three sentences."""
# Each placeholder, with the layers that it needs.
PLACEHOLDERS = {
    **dict.fromkeys(("title", "grounding", "history", "speaker", "addressee"), ()),
    "history_with_acts": ("discourse",),
    "history_with_sentiment": ("sentiment",),
    "history_with_labels": ("discourse", "sentiment"),
    "history_amr": ("amr",),
    "addressee_amr": ("amr",),
}
TURNS, TURN_CHARACTERS, GROUNDING_CHARACTERS = 12, 800, 1500


def layers_for(prompt: str) -> list[str]:
    """Also checks the prompt."""
    template = Template(prompt)
    names = template.get_identifiers()
    if not template.is_valid() or not names or set(names) - set(PLACEHOLDERS):
        raise InputError(f"A prompt takes one or more of ${', $'.join(PLACEHOLDERS)}. Write $$ for a dollar sign.")
    return sorted({layer for name in names for layer in PLACEHOLDERS[name]})


def fill(prompt: str, example: Example) -> str:
    """In one pass, so that a `$` in the dialogue stays text. Of the target, only its speaker and addressee are used."""
    dialogue, turns = example.dialogue, example.history
    kept = sorted({example.addressee, *range(len(turns))[-TURNS:]})

    def line(position: int, *fields: str) -> str:
        turn = turns[position]
        labels = ", ".join(label.lower() for field in fields if (label := getattr(turn, field)))
        return f"{clean(turn.speaker)}{f' ({labels})' if labels else ''}: {clean(turn.text)[:TURN_CHARACTERS]}"

    def history(*fields: str) -> str:
        return "\n".join(line(position, *fields) for position in kept)

    return Template(prompt).substitute(
        title=clean(dialogue.title)[:TURN_CHARACTERS],
        grounding=clean(dialogue.grounding)[:GROUNDING_CHARACTERS],
        speaker=clean(example.target.speaker),
        addressee=line(example.addressee),
        history=history(),
        history_with_acts=history("act"),
        history_with_sentiment=history("sentiment"),
        history_with_labels=history("act", "sentiment"),
        history_amr="\n".join(amr.model_input(turns[p].amr)[:TURN_CHARACTERS] for p in kept),
        addressee_amr=amr.model_input(turns[example.addressee].amr)[:TURN_CHARACTERS],
    )

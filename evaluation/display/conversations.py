"""What raters see of turns that belong to one system: its whole conversation, or a context that only it has."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evaluation.display.texts import Display, Scene
from evaluation.importing.content import Conversation
from evaluation.importing.speakers import PROMPT, may_be_prompt
from groundhog_common.turns import Turn

JUDGED, PARTNER = "Speaker", "Partner"


def common_turns(conversations: Sequence[Conversation]) -> tuple[Turn, ...]:
    """What each of an item's several systems was told. It cannot give one of them away."""
    if len(conversations) < 2:
        return ()
    told = [{turn.text for turn in each.turns if turn.speaker != each.speaker} for each in conversations]
    return tuple(Turn(PARTNER, text) for text in sorted(set.intersection(*told)))


def neutral_labels(turns: Sequence[Turn], judged: str) -> dict[str, str]:
    """All speakers get one, since each system's logs may call them something else."""
    labels, partners = {judged: JUDGED}, 0
    for speaker in dict.fromkeys(turn.speaker for turn in turns):
        if speaker in labels:
            continue
        if may_be_prompt(speaker):
            labels[speaker] = PROMPT
        else:
            partners += 1
            labels[speaker] = PARTNER if partners == 1 else f"{PARTNER} {partners}"
    return labels


def blinded_turns(
    display: Display, turns: Sequence[Turn], judged: str | None, shared: Scene, where: str, system: str
) -> Iterator[Turn]:
    """A partner who calls the system by its name gives it away, so names are hidden in their turns too."""
    mentions = display.mentions(shared)
    for turn in turns:
        if turn.speaker == judged:
            yield turn._replace(text=display.reply(turn.text, shared, where, system))
        else:
            yield turn._replace(text=display.partner_turn(turn.text, mentions, where))


def shown_conversation(
    display: Display, conversation: Conversation, scene: Scene, common: tuple[Turn, ...], where: str, system: str
) -> Conversation:
    shared = replace(scene, turns=scene.turns + common, speaker=conversation.speaker)
    labels = neutral_labels(conversation.turns, conversation.speaker)
    turns = blinded_turns(display, conversation.turns, conversation.speaker, shared, where, system)
    return Conversation(tuple(turn._replace(speaker=labels[turn.speaker]) for turn in turns), JUDGED)


def shared_part(scene: Scene) -> Scene:
    """Of a context that only one system has. A name in its turns is no topic, but a giveaway."""
    return replace(scene, turns=(), answers=0, speaker=scene.replying_speaker)


def own_context(display: Display, scene: Scene, key: str, system: str) -> Scene:
    shared = shared_part(scene)
    turns = blinded_turns(display, scene.turns, shared.speaker or None, shared, f"the context of {key}", system)
    return display.scene(replace(scene, turns=tuple(turns)), key)


def with_neutral_labels(scene: Scene) -> Scene:
    labels = neutral_labels(scene.turns, scene.replying_speaker or JUDGED)
    turns = tuple(turn._replace(speaker=labels[turn.speaker]) for turn in scene.turns)
    return replace(scene, turns=turns, speaker=JUDGED)

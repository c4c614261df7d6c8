"""Joins further outputs to the items that a study has stored."""

from dataclasses import replace

from evaluation.importing.content import Context, Conversation
from evaluation.importing.entry import Entry
from evaluation.importing.items import Outputs
from evaluation.models import Item
from groundhog_common.errors import InputError


def entry_of(item: Item) -> Entry:
    scene = item.exact
    context = Context(scene.turns, scene.answers, scene.speaker) if scene.turns else None
    replies = {output.system.name: output.content for output in item.outputs.all() if output.system}
    texts = item.title, item.grounding, replies, item.reference
    return Entry(item.key, "the study", context, item.dialogue, *texts, tags=item.tags)


def joined(items: list[Item], sources: dict[str, dict], added: Outputs) -> Outputs:
    """The study's pool with the new outputs in it. No stored text changes: a file that would change one is refused."""
    outputs = Outputs(added.per_task, systems=dict(sources), has_contexts=any(item.turns for item in items))
    outputs.entries = {item.key: entry_of(item) for item in items}
    stored = {key: dict(entry.replies) for key, entry in outputs.entries.items()}
    for name, source in added.systems.items():
        if name not in outputs.systems:
            outputs.add_system(name, source, "The new files or runs")
    for new in added.entries.values():
        old = outputs.entries.get(new.key) if new.key in stored else None
        for system in new.replies if added.per_task == 1 else ():
            if (own := outputs.entries.get(f"{new.key} ({system})")) and system in own.replies:
                old, new = own, replace(new, key=own.key)  # it was set apart from the other systems' item before
                break
        shown = old.context if old else None
        outputs.add(in_the_form_of(old, new) if old else new, {})
        if old and old.own_prompts and old.context != shown:
            raise InputError(
                f"{new.where}: the id {new.key!r} has another system prompt than the one that the study shows, or "
                "none. To have it rated under the study's, give only ids and replies. Or make a new study."
            )
        if old and any(old.replies[system] != reply for system, reply in stored.get(old.key, {}).items()):
            raise InputError(
                f"{new.where}: the id {new.key!r} has a history of its own here, while the study's systems share one. "
                "Make a new study from all the files."
            )
    return outputs


def in_the_form_of(old: Entry, new: Entry) -> Entry:
    """Where systems had their own histories, the study holds each reply as a whole conversation."""
    talks = [one for one in old.replies.values() if isinstance(one, Conversation)]
    if not talks or old.context or not new.context:
        return new
    if all(isinstance(one, str) for one in new.replies.values()):
        start, own = talks[0].start().without_prompt(), new.context.without_prompt()
        if not (start.same_words(own) or start.differs_in_own_turns(own)):
            raise InputError(f"{new.where}: the id {new.key!r} has another context in the study.")
    return replace(new, replies=new.as_conversations(), context=None)

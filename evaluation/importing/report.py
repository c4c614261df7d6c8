"""What an admin should know of how the files were read."""

from collections import defaultdict
from collections.abc import Iterator

from evaluation.importing.content import Conversation
from evaluation.importing.entry import DOCUMENTS
from evaluation.importing.items import Outputs
from evaluation.importing.labels import LABEL
from evaluation.importing.speakers import MACHINES, PEOPLE, may_be_prompt
from groundhog_common.text import counted, listed


def report(outputs: Outputs) -> list[str]:
    parts = (about_missing, about_documents, about_conversations, about_replies)
    return [*outputs.files_left_out, *outputs.left_out, *(line for part in parts for line in part(outputs))]


def about_missing(outputs: Outputs) -> Iterator[str]:
    entries, find = outputs.entries, missing_from_pairs if outputs.per_task == 2 else missing_from_singles
    for system, missing in ({} if outputs.pairs else find(outputs)).items():  # a row's pair lacks no third system
        if missing:
            yield f"{system} has no reply for {counted(len(missing), 'id')}: {listed(missing)}."
    if unused := [key for key, entry in entries.items() if len(entry.replies) < outputs.per_task]:
        reason = "fewer than two replies" if outputs.per_task == 2 else "no reply"
        yield f"Left out, with {reason}: {counted(len(unused), 'id')} ({listed(unused)})."


def missing_from_pairs(outputs: Outputs) -> dict[str, list[str]]:
    entries = outputs.entries.items()
    return {system: [key for key, entry in entries if system not in entry.replies] for system in outputs.systems}


def missing_from_singles(outputs: Outputs) -> dict[str, list[str]]:
    """Only among systems that answer the same ids. The others have items of their own, and miss none."""
    systems_for: defaultdict[str, set[str]] = defaultdict(set)
    for entry in outputs.entries.values():
        systems_for[entry.split_from or entry.key].update(entry.replies)
    sharing = {system for systems in systems_for.values() if len(systems) > 1 for system in systems}
    return {
        system: [key for key, systems in systems_for.items() if systems & sharing and system not in systems]
        for system in sorted(sharing)
    }


def about_documents(outputs: Outputs) -> Iterator[str]:
    if keys := [key for key, entry in outputs.entries.items() if entry.own_prompts]:
        yield f"The systems differ in their system prompt for {counted(len(keys), 'id')}, so raters see none there."
    if outputs.replaced_references:
        yield f"A file of references replaces the questions' own for {counted(outputs.replaced_references, 'id')}."
    for part in DOCUMENTS:
        if keys := [key for key, entry in outputs.entries.items() if part in entry.disputed]:
            ids = f"{counted(len(keys), 'id')} ({listed(keys)})"
            yield f"The systems differ in their {part} for {ids}, so raters see none there."
        if keys := [key for key, entry in outputs.entries.items() if part in entry.lent and getattr(entry, part)]:
            ids = f"{counted(len(keys), 'id')} ({listed(keys)})"
            yield f"Only some systems have a {part} for {ids}. Raters see it with every system's output."


def about_conversations(outputs: Outputs) -> Iterator[str]:
    entries = outputs.entries.values()
    if histories := sum(entry.own_histories for entry in entries):
        yield f"Each system has its own history in {counted(histories, 'id')}, shown as whole conversations."
    conversations = [reply for entry in entries for reply in entry.replies.values() if isinstance(reply, Conversation)]
    if judged := {conversation.speaker for conversation in conversations}:
        yield f"In whole conversations, raters judge the turns of: {listed(sorted(judged))}."
    if groups := [others for others in map(partners, conversations) if len(others) > 1]:
        names = listed(sorted(set().union(*groups)), 10)
        yield f"There are more than two speakers in {counted(len(groups), 'conversation')}. The others are: {names}."
    if inside := [labels for labels in map(roles_inside_turns, conversations) if labels]:
        labels = listed(sorted(f"{label}:" for label in set().union(*inside)), 10)
        yield f"In {counted(len(inside), 'conversation')}, a line that starts with {labels} is read as part of a turn."


def roles_inside_turns(conversation: Conversation) -> set[str]:
    """Unlike a heading, such a label may have been meant as a speaker."""
    labels = {label for turn in conversation.turns for label in LABEL.findall(turn.text.partition("\n")[2])}
    return {label for label in labels if label.casefold() in MACHINES | PEOPLE or may_be_prompt(label)}


def partners(conversation: Conversation) -> set[str]:
    return {turn.speaker for turn in conversation.turns if not may_be_prompt(turn.speaker)} - {conversation.speaker}


def about_replies(outputs: Outputs) -> Iterator[str]:
    entries = outputs.entries.values()
    replies = [reply for entry in entries for reply in entry.replies.values() if isinstance(reply, str)]
    if replies and outputs.stand_alone:
        yield "There is no context, so raters see each reply alone."
    if empty := sum(not reply.strip() for reply in replies):
        yield f"{counted(empty, 'empty reply', 'empty replies')}, shown as empty and rated."
    if outputs.repeats:
        yield f"{counted(outputs.repeats, 'reply', 'replies')} given twice, kept once."

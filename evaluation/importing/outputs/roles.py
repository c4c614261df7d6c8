"""What a column of an outputs file can hold, and the names that say so."""

from typing import NamedTuple

from evaluation.importing.reading import IGNORE, TAG, Reading, check_one_column_each
from groundhog_common.errors import InputError
from groundhog_common.text import listed

REPLY, RESPONSE, CHAT, CONVERSATION = "reply", "response", "chat", "conversation"
ROLES = {
    "id": "Item id",
    "context": "Context",
    REPLY: "A system's replies",
    "system": "System name",
    RESPONSE: "Reply of the row or file",
    CHAT: "Chat, ending in the reply",
    CONVERSATION: "Whole conversation",
    "reference": "Reference answer",
    TAG: "Tag",
    IGNORE: "Ignore",
    "system_a": "Pair: system A",
    "response_a": "Pair: reply A",
    "conversation_a": "Pair: conversation A",
    "system_b": "Pair: system B",
    "response_b": "Pair: reply B",
    "conversation_b": "Pair: conversation B",
    "systems": "Pair: both systems",
    "dialogue": "Dialogue id",
    "turn": "Turn's number",
    "questions": "Questions, turn by turn",
    "whole_context": "Context, to its last turn",
    "continuation": "Shared start, then a reply",
    "system_prompt": "System prompt",
    "title": "Title",
    "grounding": "Grounding, or a fact",
    "reply_to": "Turn being answered",
    "speaker": "Speaker who is judged",
}
CONTEXTS = ("context", "whole_context")
OF_PAIRS = ("response_a", "response_b", "conversation_a", "conversation_b")
WITH_A_CONTEXT = ("questions", CHAT, CONVERSATION, *CONTEXTS)
JOINING = ("id", "dialogue", "continuation", *WITH_A_CONTEXT)  # by these, a row finds its item
OUTPUTS = (REPLY, RESPONSE, CHAT, CONVERSATION, "continuation", *OF_PAIRS)
FOR_SEVERAL_COLUMNS = (
    REPLY,
    CHAT,
    CONVERSATION,
    "continuation",
    "system",
    "system_b",
    "response_b",
    TAG,
    IGNORE,
    *CONTEXTS,
)

# Several contexts are joined in this order.
CHATS = ("turns", "messages", "conversations")
HISTORIES = ("context", "history", "chat_history", "dialogue_history", "dialog_history", "conversation_history")
PROMPTS = ("instruction", "prompt", "input", "question", "query", "user_input", "user_message", "user_prompt")
# Where a file has two names for one role, the earlier one takes it.
NAMES = {
    "id": ("id", "item", "item_id", "example_id", "question_id", "prompt_id", "uid", "idx", "index"),
    "context": (*CHATS, *HISTORIES, "conversation", *PROMPTS),
    "system": ("system", "model", "system_name", "model_name", "model_id", "generator", "system_id", "#part"),
    RESPONSE: ("response", "reply", "output", "completion", "generation", "prediction", "answer"),
    "dialogue": ("dialogue_id", "dialog_id", "thread_id", "conversation_id", "dialogue", "thread"),
    "title": ("title",),
    "grounding": ("grounding", "knowledge", "document", "fact", "retrieved_contexts"),
    "system_prompt": ("system_prompt", "system_message"),
    "reply_to": ("reply_to",),
    "speaker": ("speaker",),
}
# These count only in a file that has none of the above for that role.
RARER_NAMES = {
    "id": ("custom_id", "doc_id", "sample_id", "task_id", "instance_id", "query_id", "#key"),
    "context": (
        "origin_prompt",
        "input_text",
        "prompt_text",
        "question_text",
        "inputs",
        "prompts",
        "questions",
        "problem",
    ),
}
ID_NAMES = (*NAMES["id"], *RARER_NAMES["id"])
TURN_NAMES = ("turn", "turn_id", "turn_idx", "turn_index", "turn_number")
INDEX_NAMES = ("unnamed:_0", "_index_level_0_")  # pandas'
WHOLE = ("conversation", "dialogue", "dialog", "transcript")
# Words in the name of a file of questions.
QUESTION_FILES = (
    "question",
    "questions",
    "prompt",
    "prompts",
    "context",
    "contexts",
    "source",
    "src",
    "input",
    "inputs",
)
KNOWN = {name for names in NAMES.values() for name in names}


class Purpose(NamedTuple):
    """What the study asks of its files."""

    per_task: int = 2
    whole: bool = False  # its questions are about conversations, not about replies
    has_runs: bool = False


def has_contexts(reading: Reading) -> bool:
    return bool(reading.having("questions", *CONTEXTS))


def outputs_by_side(reading: Reading) -> tuple[list[str], list[str]]:
    """Of rows that hold pairs. A third side's columns are among the second's."""
    return reading.having("response_a", "conversation_a"), reading.having("response_b", "conversation_b")


def check_roles(reading: Reading) -> None:
    name = reading.sheet.name
    check_one_column_each(reading, ROLES, but=FOR_SEVERAL_COLUMNS)
    if missing := missing_roles(reading):
        raise InputError(
            f"{name} needs {missing}. Its columns are {listed(reading.sheet.columns, 12)}. "
            "Give a column its role in the preview, or with --column NAME=ROLE."
        )
    if reading.having("system") and len(reading.having(RESPONSE, CHAT, CONVERSATION)) > 1:
        raise InputError(f"{name}: a row has one system, so only one column can be its reply or conversation.")


def missing_roles(reading: Reading) -> str:
    if reading.having("system_a", "system_b", "systems", *OF_PAIRS):
        first, rest = map(len, outputs_by_side(reading))
        # The second system goes without saying where a file has only two.
        names = len(reading.having("system_b")) or 1
        if first == 1 and rest == names and reading.having("system_a", "systems"):
            return ""
        return "one column each as system_a, response_a, system_b and response_b, to hold a pair in a row"
    if not reading.having(*JOINING):
        return "a column named `context`, and usually one named `id`; or a file of questions beside it"
    if reading.having("system") and not reading.having(RESPONSE, CHAT, CONVERSATION):
        return "a column of replies for each system, or `system` and `response`"
    return ""

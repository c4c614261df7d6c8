"""What a column of a ratings file can hold, and the names that say so."""

from evaluation.importing.ratings.stated_design import COLUMN, ROUND
from evaluation.importing.reading import IGNORE, TAG

SCORE, OWN = "score", "own"
ROLES = {
    "dialogue": "Dialogue id, or its text",
    "item": "Item, within its dialogue",
    "rater": "Rater",
    "system_a": "Pair: system A",
    "system_b": "Pair: system B",
    "systems": "Pair: both systems",
    "winner": "Pair: winner",
    "won_a": "Pair: whether A won",
    "won_b": "Pair: whether B won",
    "leaning": "Pair: from 1 for A to 2 for B",
    "score_a": "Pair: A's score",
    "score_b": "Pair: B's score",
    "response_a": "Pair: reply A",
    "response_b": "Pair: reply B",
    "left_system": "Pair: system on the left",
    "right_system": "Pair: system on the right",
    "system": "One output: system",
    SCORE: "One output: score",
    "excluded": "Whether the row is left out",
    OWN: "As in GroundHog's export",
    TAG: "Tag, not tested",
    IGNORE: "Ignore",
}
VERDICTS = ("winner", "won_a", "won_b", "leaning")
OF_PAIRS = ("system_a", "system_b", "systems", "response_a", *VERDICTS)
FOR_SEVERAL_COLUMNS = ("dialogue", "item", "winner", SCORE, "score_a", "score_b", OWN, TAG, IGNORE)
# The earlier name takes the role.
NAMES = {
    "dialogue": (
        *("dialogue", "dialogue_id", "dialog_id", "conversation_id", "thread_id", "question_id", "prompt_id"),
        *("conv_id", "example_id", "item_id"),
    ),
    "item": ("item", "turn", "turn_id", "item_id"),
    "rater": (
        "rater",
        "rater_id",
        "annotator",
        "annotator_id",
        "judge",
        "worker",
        "worker_id",
        "workerid",
        "evaluator",
        "evaluator_id",
        *("participant", "participant_id", "respondent", "respondent_id", "coder", "reviewer", "expert", "labeler"),
    ),
    "system": ("system", "model", "system_name", "model_name", "system_id", "model_id", "generator", "#part"),
    "winner": ("winner", "preference", "preferred", "vote", "choice", "verdict", "selected", "better"),
    "left_system": ("left_system",),
    "excluded": ("excluded",),
}
# Where nothing names the dialogue, ratings of the same text belong together. An `id` may be each rating's own.
TEXT_NAMES = ("context", "instruction", "prompt", "question", "query", "input", "source", "history", "dialog", "text")
OWN_NAMES = {
    *("identical", "planned", "study_status", "stop_when_decided", "excluded_after_end", "longer_system", "export"),
    *("context", "response", "comment", "seconds", "rated_at", "excluded_reason", "late", "order", "rubric_version"),
    *(COLUMN, ROUND),
}
KNOWN = {"dialogue", "rater", "system", "system_a", "system_b", "winner", "model_a", "model_b", "question_id"}

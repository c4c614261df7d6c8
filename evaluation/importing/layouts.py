"""The files of well-known tools. To read a further one, add a row: the first whose signs a file has is taken."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Part:
    """One kind of row, in a file that has several."""

    name: str
    column: str = ""  # the rows in which this is filled, and not false; by default all
    without: bool = False  # or else the other rows
    roles: Mapping[str, str] = field(default_factory=dict)
    is_whole: bool = False  # a study of whole conversations gets this part; any other gets the first


@dataclass(frozen=True)
class Layout:
    name: str
    signs: tuple[str, ...]  # columns or paths
    roles: Mapping[str, str] = field(default_factory=dict)  # of two paths for one role, the first that the file has
    parts: tuple[Part, ...] = ()
    row_for_each: str = ""  # a list with an entry for each rating, or an object of such lists
    leave_out: tuple[str, str] | None = None  # the rows in which this column has this value
    entries_named_by: tuple[str, str] | None = None  # a list in each rating, and the field that names its entries
    task_id: str = ""  # a column that names what one rater was shown, of which a dialogue may have several
    answers_under: str = ""  # how the names of all columns with raters' answers start
    # A pattern for the name of a file that has one task's items, in a folder that names the system.
    task_in_name: str = ""


def ignored(*columns: str) -> dict[str, str]:
    return dict.fromkeys(columns, "ignore")


FED_SIGNS = ("context", "system", "annotations.Overall")
ARENA_PAIR = {"model_a": "system_a", "model_b": "system_b"}
ALPACA_PAIR = {"generator_1": "system_a", "generator_2": "system_b", "output_1": "response_a", "output_2": "response_b"}

OUTPUTS = (
    Layout(
        "MT-Bench or Arena-Hard answers",
        ("question_id", "choices.0.turns"),
        {"question_id": "id", "model_id": "system", "choices.0.turns": "response"}
        | ignored("answer_id", "tstamp", "choices"),
    ),
    Layout(
        "FastChat answers",
        ("question_id", "model_id", "text"),
        {"question_id": "id", "model_id": "system", "text": "response"} | ignored("answer_id"),
    ),
    Layout(
        "Arena-Hard answers",
        ("uid", "ans_id", "model", "messages"),
        {"uid": "id", "model": "system", "messages": "chat"} | ignored("ans_id", "tstamp"),
    ),
    Layout(
        "Arena conversations",
        ("model_a", "model_b", "conversation_a", "conversation_b"),
        ARENA_PAIR | {"conversation_a": "response_a", "conversation_b": "response_b"},
    ),
    Layout(
        "Arena preferences",
        ("model_a", "model_b", "prompt.0", "response_a", "response_b", "winner_model_a"),
        ARENA_PAIR | {"prompt": "questions", "response_a": "response_a", "response_b": "response_b"},
    ),
    Layout(
        "AlpacaEval annotations",
        ("instruction", "generator_1", "generator_2", "output_1", "output_2"),
        ALPACA_PAIR | ignored("raw_completion"),
    ),
    Layout(
        "AlpacaEval outputs",
        ("instruction", "output", "generator", "dataset"),
        {"generator": "system", "output": "response"},
    ),
    Layout(
        "lm-evaluation-harness samples",
        ("doc_id", "resps", "filtered_resps", "arguments"),
        {
            "doc_id": "id",
            "arguments.gen_args_0.arg_0": "whole_context",
            "arguments.0.0": "whole_context",
            "resps.0.0": "response",
        }
        | {"target": "reference"}
        | ignored(
            "resps", "filtered_resps", "arguments", "filter", "metrics", "doc_hash", "prompt_hash", "target_hash"
        ),
        task_in_name=r"samples_(.+)_\d{4}-\d\d-\d\dT",
    ),
    Layout(
        "OpenAI Batch requests",
        ("custom_id", "method", "body"),
        {"custom_id": "id", "body.messages": "context", "body.input": "context", "body.prompt": "context"}
        | {"body.instructions": "system_prompt"}
        | ignored("method", "url", "body"),
    ),
    Layout(
        "OpenAI Batch results",
        ("custom_id", "response.body"),
        {"custom_id": "id", "response.body.model": "system", "response.body.choices.0.message.content": "response"}
        | {"response.body.choices.0.text": "response", "response.body.output.-1.content.0.text": "response"}
        | ignored("id", "response", "error"),
    ),
    Layout(
        "ShareGPT preferences",
        ("conversations", "chosen.value", "rejected.value"),
        {"conversations": "context", "chosen.value": "reply", "rejected.value": "reply"},
    ),
    # Its `messages` repeat the chosen reply. The two replies themselves need no help.
    Layout("TRL preferences", ("chosen.0.role", "rejected.0.role", "messages.-1.role", "prompt"), ignored("messages")),
    Layout(
        "ParlAI logs",
        ("dialog.0.0.id", "dialog.0.1"),
        {"dialog": "conversation", "context": "grounding", "dialog.-1.0.eval_labels": "reference"}
        | ignored("metadata_path"),
    ),
    Layout(
        "ACUTE-Eval pairings",
        ("speakers_to_eval", "dialogue_dicts"),
        {"#row": "id", "speakers_to_eval.0": "system_a", "speakers_to_eval.1": "system_b"}
        | {"dialogue_dicts.0.dialogue": "conversation_a", "dialogue_dicts.1.dialogue": "conversation_b"}
        | {"correct_answer": "tag"}  # the system that should win an onboarding pair
        | ignored("speakers_to_eval", "dialogue_dicts"),
        parts=(Part("pairings", "is_onboarding", without=True), Part("onboarding", "is_onboarding"), Part("all")),
    ),
    Layout(
        "FED",
        FED_SIGNS,
        {"#row": "id", "system": "system"} | ignored("annotations"),
        parts=(
            Part("turns", "response", roles={"context": "context", "response": "response"}),
            Part("conversations", "response", without=True, roles={"context": "conversation"}, is_whole=True),
        ),
    ),
)
# These lie beside a tool's outputs, and have none.
SUMMARIES = (
    Layout("lm-evaluation-harness results", ("results", "configs", "versions")),
    Layout("the likelihoods of a multiple-choice task", ("doc_id", "resps", "arguments.gen_args_1")),
    Layout("MT-Bench judgments", ("question_id", "judge", "user_prompt")),
    Layout("MT-Bench judgments", ("question_id", "judge", "g1_user_prompt")),
    Layout("Arena-Hard judgments", ("judge", "model", "games")),
    Layout("a leaderboard", ("win_rate", "standard_error")),
)

RATINGS = (
    # Its `judge` is an anonymous visit to a public page, not a member of a panel.
    Layout("Arena battles", ("model_a", "model_b", "winner", "anony"), ARENA_PAIR | {"judge": "tag", "turn": "tag"}),
    Layout(
        "Arena preferences",
        ("model_a", "model_b", "winner_model_a", "winner_model_b"),
        ARENA_PAIR | {"winner_model_a": "won_a", "winner_model_b": "won_b"},
    ),
    Layout(
        "AlpacaEval annotations",
        ("instruction", "generator_1", "generator_2", "preference"),
        ALPACA_PAIR | {"instruction": "dialogue", "preference": "leaning", "annotator": "rater"},
    ),
    Layout(
        "MT-Bench judgments",
        ("question_id", "judge.0", "g1_winner", "g2_winner"),
        {"judge.0": "rater", "g1_winner": "winner", "g2_winner": "winner"} | ignored("judge"),
    ),
    Layout(
        "MT-Bench judgments",
        ("question_id", "judge.0", "model", "score"),
        {"judge.0": "rater"} | ignored("judge"),
        leave_out=("score", "-1"),
    ),
    Layout(
        "MTurk results",
        ("AssignmentStatus",),
        task_id="HITId",
        leave_out=("AssignmentStatus", "Rejected"),
        answers_under="Answer.",
    ),
    Layout(
        "Label Studio export",
        ("id", "data", "annotations"),
        {"annotations.0.completed_by.id": "rater", "annotations.0.completed_by": "rater"},
        task_id="id",
        row_for_each="annotations",
        leave_out=("annotations.0.was_cancelled", "true"),
        entries_named_by=("result", "from_name"),
        answers_under="annotations.0.result.",
    ),
    Layout(
        "FED",
        FED_SIGNS,
        {"#row": "dialogue", "system": "system"},
        parts=(Part("turns", "response"), Part("conversations", "response", without=True)),
        row_for_each="annotations",
        answers_under="annotations.",
    ),
)

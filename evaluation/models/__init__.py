"""A study keeps its own copy of every text, so nothing outside it can change what was rated."""

from evaluation.models.judges import Judge, JudgeAnswer
from evaluation.models.raters import ExclusionEvent, Rater, new_handle
from evaluation.models.ratings import DONE, Assignment, AssignmentState, OtherAnswer, Rating, StoredAnswers
from evaluation.models.studies import EarlierRubric, Round, Study, StudyState, System
from evaluation.models.tasks import Task, TaskKind
from evaluation.models.texts import Item, Output

__all__ = [
    "DONE",
    "Assignment",
    "AssignmentState",
    "EarlierRubric",
    "ExclusionEvent",
    "Item",
    "Judge",
    "JudgeAnswer",
    "OtherAnswer",
    "Output",
    "Rater",
    "Rating",
    "Round",
    "StoredAnswers",
    "Study",
    "StudyState",
    "System",
    "Task",
    "TaskKind",
    "new_handle",
]

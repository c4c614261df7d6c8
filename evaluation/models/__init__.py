"""A study keeps its own copy of every text, so nothing outside it can change what was rated."""

from evaluation.models.changes import Change, Step
from evaluation.models.judges import Judge, JudgeAnswer
from evaluation.models.links import Consent, OpenLink, Way
from evaluation.models.raters import Erasure, ExclusionEvent, Rater, Reservation, new_handle
from evaluation.models.ratings import DONE, Assignment, AssignmentState, OtherAnswer, Rating, StoredAnswers
from evaluation.models.statements import Statement
from evaluation.models.studies import EarlierRubric, Matchup, Round, ShownBefore, Study, StudyState, System
from evaluation.models.tasks import Ruling, Task, TaskKind
from evaluation.models.texts import Item, Output

__all__ = [
    "DONE",
    "Assignment",
    "AssignmentState",
    "Change",
    "Consent",
    "EarlierRubric",
    "Erasure",
    "ExclusionEvent",
    "Item",
    "Judge",
    "JudgeAnswer",
    "Matchup",
    "OpenLink",
    "OtherAnswer",
    "Output",
    "Rater",
    "Rating",
    "Reservation",
    "Round",
    "Ruling",
    "ShownBefore",
    "Statement",
    "Step",
    "StoredAnswers",
    "Study",
    "StudyState",
    "System",
    "Task",
    "TaskKind",
    "Way",
    "new_handle",
]

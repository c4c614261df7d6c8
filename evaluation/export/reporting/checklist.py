"""Section D of ACL Rolling Review's checklist."""

from evaluation.collecting.cards import headings
from evaluation.display.markdown import as_it_reads
from evaluation.export.methods import wording_sentences
from evaluation.export.reporting import people
from evaluation.export.reporting.sheets import Section, Sheet, authors, entry, paragraph, quoted, still_open
from evaluation.models import Statement, Study
from evaluation.questions.base import Question
from evaluation.questions.choice import Ticks, WithOptions
from evaluation.questions.preference import Preference
from evaluation.questions.scale import Number, Scale
from evaluation.stats.design import Design

NOTE = "Written from the study's records and its authors' statements. What neither gives is marked as open."


def checklist(study: Study, statement: Statement, design: Design) -> Sheet:
    rubric = study.rubric
    questions = "\n".join(
        paragraph([f"{question.name}:", question.text, f"({values_of(question, design)})"])
        for question in rubric.questions
    )
    entries = [
        entry(
            "D1",
            "Instructions given to participants",
            "Raters were given these instructions and questions:",
            quoted(as_it_reads(rubric.instructions)),
            quoted(questions),
            paragraph(wording_sentences(study)),
            still_open("a picture of the rating page. Take one in “Try it as a rater”."),
        ),
        entry(
            "D2", "Recruitment and payment", *people.recruitment(study, statement), *people.payment(study, statement)
        ),
        entry("D3", "Consent", *people.consent(study, statement)),
        entry("D4", "Ethics review", authors(statement.ethics, "whether an ethics board approved or exempted it.")),
        entry("D5", "Characteristics of the raters", statement.raters, *people.characteristics(study, statement)),
    ]
    return Sheet("ACL checklist, section D: human annotators", NOTE, [Section("", entries)])


def values_of(question: Question, design: Design) -> str:
    """The answers that it takes, as raters read them."""
    if isinstance(question, Preference):
        first, second = headings("reply" if design.noun == "reply" else "conversation", 2, identical=False)
        values = [question.in_words(answer, (first, second)) for answer in question.choices().values()]
    elif isinstance(question, Scale):
        values = [question.words_for(point) for point, _ in question.points]
    elif isinstance(question, Number):
        values = [f"{question.words_for(question.first)} to {question.words_for(question.last)}"]
    elif isinstance(question, WithOptions):
        values = [*question.options, "None of these"] if isinstance(question, Ticks) else list(question.options)
    else:
        return question.summary()
    return "; ".join([*values, "Not applicable"] if question.offers_not_applicable else values)

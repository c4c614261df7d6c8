"""A Human Evaluation Datasheet, numbered as HEDS 3.0 (Belz and Thomson, 2024), with headings in our own words."""

from evaluation.collecting.places import HOLD
from evaluation.display.markdown import as_it_reads
from evaluation.export import methods, methods_raters
from evaluation.export.methods_further import round_sentences
from evaluation.export.reporting import people
from evaluation.export.reporting.checklist import NOTE
from evaluation.export.reporting.criteria import criterion_section
from evaluation.export.reporting.sheets import Entry, Section, Sheet, authors, entry, paragraph, quoted, still_open
from evaluation.models import Statement, Study
from evaluation.models.tasks import main_tasks
from evaluation.stats.analysis import Results
from evaluation.stats.planning import USUAL_TIE_RATE, detectable_gap
from groundhog_common.text import counted

NUMBERING = "The numbers are those of HEDS 3.0 (nlp-heds.github.io); the headings are shortened."


def datasheet(study: Study, statement: Statement, results: Results) -> Sheet:
    questions = enumerate(study.rubric.questions, 1)
    sections = [
        Section("1 Paper and resources", paper(statement)),
        Section("2 Systems", systems(study, statement, results)),
        Section("3.1 Sample of outputs", sample(study, results)),
        Section("3.2 Evaluators", evaluators(study, statement, results)),
        Section("3.3 Experimental design", design(study, statement, results)),
        Section("4 Quality criteria", criteria(statement)),
        *(criterion_section(number, question, results) for number, question in questions),
        Section("5 Ethics", ethics(statement)),
    ]
    return Sheet("Human Evaluation Datasheet", f"{NOTE} {NUMBERING}", sections)


def paper(statement: Statement) -> list[Entry]:
    return [
        entry("1.1–1.2", "Paper and resources", authors(statement.paper, "the paper, and where its data is.")),
        entry("1.3", "Contact", authors(statement.contact, "who completed this sheet.")),
    ]


def systems(study: Study, statement: Statement, results: Results) -> list[Entry]:
    names = list(study.systems.order_by("pk").values_list("name", flat=True))
    return [
        entry(
            "2.1–2.3",
            "Input, output and task",
            f"Raters judged the {results.design.nouns} of {counted(len(names), 'system')}: {', '.join(names)}.",
            still_open("the systems' input and task, in the datasheet's own terms."),
        ),
        entry("2.4–2.5", "Languages", authors(statement.languages, "the languages of the input and the output.")),
    ]


def sample(study: Study, results: Results) -> list[Entry]:
    main = main_tasks(study)
    outputs: dict[str, set[int]] = {}
    for side in ("a", "b"):
        for system, output in main.exclude(**{side: None}).values_list(f"{side}__system__name", side):
            outputs.setdefault(system, set()).add(output)
    used, pool = main.values("item").distinct().count(), study.items.filter(practice=False).count()
    chosen = (
        f"The tasks have all {pool:,} items that were loaded into GroundHog."
        if used == pool
        else f"The tasks have {used:,} of the {pool:,} items that were loaded into GroundHog. They were drawn at "
        f"random with seed {study.seed}, one from each dialogue before a second from any."
    )
    power = ""
    if results.design.led_by_preference and len(outputs) == 2 and results.dialogues >= 10:
        gap = 100 * detectable_gap(results.dialogues)
        power = (
            f"Assuming one rating of each of {results.dialogues:,} dialogues and {USUAL_TIE_RATE:.0%} ties, a test at "
            f"the 0.05 level has 80% power for a gap of about {gap:.0f} points between wins and losses."
        )
    counts = "; ".join(f"{system} {len(found):,}" for system, found in sorted(outputs.items()))
    return [
        entry(
            "3.1.1", "Outputs per system", f"{'Chosen as ratings came in' if study.find_best else 'Planned'}: {counts}."
        ),
        entry("3.1.2", "Selection", chosen, still_open("how the items that were loaded had been chosen.")),
        entry("3.1.3", "Statistical power", power or still_open("the sample's power.")),
    ]


def training(study: Study) -> str:
    practice = counted(study.practice_count, f"practice {study.rubric.task_noun}")
    sentences = [
        "Raters were shown written instructions." if study.rubric.instructions.strip() else "",
        f"Raters began with {practice}, with our answers and feedback." if study.practice_count else "",
        methods_raters.gate_sentence(study),
    ]
    return paragraph(sentences) or "None in GroundHog."


def evaluators(study: Study, statement: Statement, results: Results) -> list[Entry]:
    kind = authors(statement.raters, "whether the raters were experts, authors or known to the authors.")
    return [
        entry("3.2.1", "Number", f"The analysis has ratings by {counted(results.raters or 0, 'rater')}."),
        entry("3.2.2", "Kind and pay", kind, *people.payment(study, statement)),
        entry("3.2.3", "Recruitment", *people.recruitment(study, statement)),
        entry("3.2.4", "Training", training(study)),
        entry("3.2.5", "Other characteristics", *people.characteristics(study, statement)),
    ]


def design(study: Study, statement: Statement, results: Results) -> list[Entry]:
    noun = study.rubric.task_noun
    timing = (
        f"No time limit was set in GroundHog, and raters could stop and come back. A {noun} that was left for "
        f"{HOLD.seconds // 60} minutes, or sooner if others were waiting, could go to another rater."
    )
    quality = [
        f"A {noun} could be saved only with every required answer.",
        *methods.conduct_sentences(study, results.design),
        *methods_raters.exclusion_sentences(study),
    ]
    return [
        entry("3.3.1", "Preregistration", authors(statement.preregistration, "whether the study was preregistered.")),
        entry("3.3.2", "Medium", "A web page, served by GroundHog."),
        entry("3.3.3", "Quality assurance", paragraph(quality)),
        entry(
            "3.3.4",
            "What evaluators saw",
            paragraph(methods.design_sentences(study, results.design)),
            "The instructions were:" if study.rubric.instructions.strip() else "",
            quoted(as_it_reads(study.rubric.instructions)),
            paragraph([*methods.wording_sentences(study), *round_sentences(study, results)]),
        ),
        entry("3.3.5", "Freedom of timing", timing),
        entry(
            "3.3.6",
            "Questions and feedback",
            f"Raters could comment on each {noun}, or skip it with a reason.",
            still_open("whether they could ask the authors questions."),
        ),
        entry("3.3.7–3.3.8", "Conditions", still_open("where, and under what conditions, the raters worked.")),
    ]


def criteria(statement: Statement) -> list[Entry]:
    return [
        entry("4.1", "Type of quality", authors(statement.quality, "for each criterion, the type of quality.")),
        entry("4.2.1, 4.2.3", "Mode", still_open("whether each is objective or subjective, intrinsic or extrinsic.")),
    ]


def ethics(statement: Statement) -> list[Entry]:
    return [
        entry("5.1", "Ethics approval", authors(statement.ethics, "whether an ethics board approved the study.")),
        entry("5.2", "Personal data", authors(statement.personal_data, "whether the texts or answers hold any.")),
        entry("5.3", "Special categories of data", authors(statement.special_data, "whether any were collected.")),
        entry("5.4", "Impact assessments", authors(statement.impact, "whether any were made.")),
    ]

"""Large studies with simulated ratings."""

import sqlite3
from contextlib import closing

from tests.support.studies import as_csv, outputs_csv


def many_systems_csv(items, systems):
    names = [f"model-{number}" for number in range(systems)]
    rows = (
        [f"d{n}", f"Ann: Opening {n}\nBob: Question {n}?", name, f"Answer {n} of kind {number}"]
        for n in range(items)
        for number, name in enumerate(names)
    )
    return as_csv([["id", "context", "system", "response"], *rows])


def add_large_study(site, pairs, raters, name="large", content=None, options=()):
    (site.folder / "large.csv").write_text(content or outputs_csv(pairs))
    site.run("study", "create", name, "--from", "large.csv", "--size", pairs, "--ratings-per-pair", raters, *options)
    site.run("study", "invite", name, *range(raters))
    with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database:
        database.executescript(ratings_sql(name))


def ratings_sql(name, tasks=10**9):
    """Each of the study's raters rates its first tasks, at random."""
    point = "abs(random() % 3)"
    scores = ", ".join(
        f"'{key}', json_array({point}, {point})" for key in ("coherence", "meaningfulness", "consistency")
    )
    study = f"(SELECT id FROM evaluation_study WHERE name = '{name}')"
    rated = f"study_id = {study} AND kind = 'main' AND position < {tasks}"
    return f"""
        INSERT INTO evaluation_assignment
            (study_id, task_id, rater_id, number, left, state, served_at, seen_at, skip_reason)
        SELECT r.study_id, t.id, r.id, t.position + 1, 1 - 2 * abs(random() % 2), 'rated', datetime(), datetime(), ''
        FROM (SELECT * FROM evaluation_task WHERE {rated}) t, evaluation_rater r WHERE r.study_id = {study};
        INSERT INTO evaluation_rating
            (assignment_id, preference, answers, comment, rated_at, seconds, late, after_close, counted)
        SELECT id, {point} - 1, json_object({scores}), '', datetime(), 20, 0, 0, 1 FROM evaluation_assignment
        WHERE study_id = {study};
        UPDATE evaluation_rating SET answers = json_set(answers, '$.preference', preference)
        WHERE assignment_id IN (SELECT id FROM evaluation_assignment WHERE study_id = {study});
        UPDATE evaluation_task SET filled = needed, free = 0 WHERE {rated};
        UPDATE evaluation_rater SET (served, rated, answered, cursor) =
            (SELECT count(*), count(*), count(*), count(*) FROM evaluation_task WHERE {rated})
        WHERE study_id = {study};
        UPDATE evaluation_study SET places_filled = (SELECT sum(filled) FROM evaluation_task WHERE {rated})
        WHERE id = {study};
    """


def rate_quickly(study, name, tasks, vote=lambda task: 0):
    """In this process, and with no page."""
    from evaluation.collecting import assign, places, saving
    from evaluation.collecting.corrections import Judgement
    from evaluation.raters import invitations

    (rater,) = invitations.invite(study, [name])
    with places.locked(pk=study.pk) as study:
        for _ in range(tasks):
            if assignment := assign.next_assignment(study, rater):
                margin = vote(assignment.task)
                saving.submit(study, rater, assignment, Judgement({"preference": margin}, margin), 0)
        rater.save()

"""A large study with simulated ratings, written straight into a site's SQLite database."""

import sqlite3
from contextlib import closing

from tests.support.studies import outputs_csv


def add_large_study(site, pairs, raters):
    (site.folder / "large.csv").write_text(outputs_csv(pairs))
    site.run("study", "create", "large", "--from", "large.csv", "--ratings-per-pair", raters)
    site.run("study", "invite", "large", *range(raters))
    point = "abs(random() % 3)"
    scores = ", ".join(
        f"'{key}', json_array({point}, {point})" for key in ("coherence", "meaningfulness", "consistency")
    )
    with closing(sqlite3.connect(site.home / "groundhog.sqlite3")) as database:
        database.executescript(f"""
            INSERT INTO evaluation_assignment
                (study_id, task_id, rater_id, number, left, state, served_at, seen_at, skip_reason)
            SELECT s.id, p.id, r.id, p.position + 1, 1 - 2 * abs(random() % 2), 'rated', datetime(), datetime(), ''
            FROM evaluation_study s, evaluation_task p, evaluation_rater r
            WHERE s.name = 'large' AND p.study_id = s.id AND r.study_id = s.id AND p.kind = 'main';
            INSERT INTO evaluation_rating
                (assignment_id, preference, answers, comment, rated_at, seconds, late, after_close, counted)
            SELECT id, {point} - 1, json_object({scores}), '', datetime(), 20, 0, 0, 1 FROM evaluation_assignment
            WHERE study_id = (SELECT id FROM evaluation_study WHERE name = 'large');
            UPDATE evaluation_rating SET answers = json_set(answers, '$.preference', preference);
            UPDATE evaluation_study SET places_filled = places WHERE name = 'large';
        """)

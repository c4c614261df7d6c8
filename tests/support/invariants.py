"""What holds in every whole study, as SQL that finds the rows which break it."""

RATINGS = "FROM evaluation_assignment a JOIN evaluation_rating r ON r.assignment_id = a.id"
KEPT = """(SELECT count(*) FROM evaluation_assignment WHERE task_id = t.id AND state = 'held')
    + (SELECT count(*) FROM evaluation_reservation WHERE task_id = t.id)"""
OF_TASKS = "FROM evaluation_task WHERE study_id = s.id AND kind = 'main'"
RULES = {
    "no change is under way": "SELECT id FROM evaluation_study WHERE changing",
    "a task's filled places are its ratings that count": f"""SELECT id FROM evaluation_task t
        WHERE filled != (SELECT count(*) {RATINGS} WHERE a.task_id = t.id AND (r.counted OR r.extra))""",
    "a task's other places are kept or free": f"""SELECT id FROM evaluation_task t WHERE kind = 'main'
        AND free != CASE WHEN needed > filled + {KEPT} THEN needed - filled - ({KEPT}) ELSE 0 END""",
    "a study's counters are its tasks'": f"""SELECT id FROM evaluation_study s WHERE state != 'building' AND
        (task_count, places, places_filled) != (SELECT count(*), sum(needed), sum(filled) {OF_TASKS})""",
    "one plan holds for all tasks": """SELECT t.id FROM evaluation_task t JOIN evaluation_study s ON s.id = t.study_id
        WHERE kind = 'main' AND NOT (sealed OR find_best) AND percent_twice = 0 AND needed != ratings_per_pair""",
    "no excluded rater counts": f"""SELECT r.id {RATINGS} JOIN evaluation_rater p ON p.id = a.rater_id
        WHERE r.counted AND p.exclusion != ''""",
    "no rating waits for a free place": f"""SELECT r.id {RATINGS} JOIN evaluation_rater p ON p.id = a.rater_id
        JOIN evaluation_task t ON t.id = a.task_id JOIN evaluation_study s ON s.id = t.study_id
        WHERE s.state = 'open' AND t.free > 0 AND p.exclusion = '' AND NOT (r.counted OR r.over_cap OR t.sealed)""",
    "a rater's count is their ratings": f"""SELECT id FROM evaluation_rater p WHERE rated != (SELECT count(*) {RATINGS}
        JOIN evaluation_task t ON t.id = a.task_id WHERE a.rater_id = p.id AND t.kind = 'main')""",
}


def broken_rules(cursor):
    broken = []
    for rule, statement in RULES.items():
        cursor.execute(statement)
        if rows := cursor.fetchall():
            broken.append(f"Not so for {len(rows)} rows: {rule}.")
    return broken

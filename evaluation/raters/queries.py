"""The reads behind every arrival by an open link, as SQL. A thousand may come in a minute."""

from evaluation.models import Consent, OpenLink, Rater, Study
from groundhog_common.web import sql

LINK = """FROM evaluation_openlink l JOIN evaluation_study s ON s.id = l.study_id
    JOIN evaluation_consent c ON c.id = l.consent_id"""


def link_with_token(token: str) -> OpenLink | None:
    if not (found := sql.select({"l": OpenLink, "s": Study, "c": Consent}, f"{LINK} WHERE l.token = %s", token)):
        return None
    link, link.study, link.consent = found
    return link


def rater_with_identity(study: Study, identity: str) -> Rater | None:
    clauses = "FROM evaluation_rater r WHERE r.study_id = %s AND r.identity = %s AND NOT (r.identity = '')"
    return found[0] if (found := sql.select({"r": Rater}, clauses, study.pk, identity)) else None


def name_is_taken(study: Study, name: str) -> bool:
    return bool(sql.fetch("SELECT 1 FROM evaluation_rater WHERE study_id = %s AND name = %s", study.pk, name))


def admitted_count(study: Study) -> int:
    return sql.fetch("SELECT COUNT(share) FROM evaluation_rater WHERE study_id = %s", study.pk)[0][0]


def shuts_out_any(link: OpenLink) -> bool:
    return bool(sql.fetch("SELECT 1 FROM evaluation_openlink_shut_out WHERE openlink_id = %s LIMIT 1", link.pk))


def has_free_tasks(study: Study, at_least: int = 1) -> bool:
    statement = "SELECT 1 FROM evaluation_task WHERE study_id = %s AND free > 0 LIMIT 1 OFFSET %s"
    return bool(sql.fetch(statement, study.pk, at_least - 1))

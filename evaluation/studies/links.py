"""Makes and changes a study's open link."""

import math
import re
from collections.abc import Iterable
from typing import Any
from urllib.parse import parse_qs, urlsplit

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.urls import reverse

from evaluation.collecting import gate, places, platforms, shares
from evaluation.models import OpenLink, Study, Way
from evaluation.models.links import LARGEST_SHARE, MOST_CONSENT_CHARACTERS, Completion, new_token
from evaluation.questions.questionnaire import Questionnaire
from evaluation.studies import rubrics
from groundhog_common.errors import InputError
from groundhog_common.text import counted, storable
from groundhog_common.web.addresses import is_local, public_link
from groundhog_common.web.forms import check_fields

TERMS = ("id_parameter", "share", "pass_mark", "most_raters", "idle_minutes")
WAYS_OUT = tuple(f"{way}_{part}" for way in Way.values for part in ("code", "url"))
USUAL_SHARE = 20
USUAL_CONSENT = """\
We ask you to rate dialogues, for research. Some were written by computer programs, and may be wrong or offensive.

Taking part is voluntary. You can skip a task, and stop at any time.

If you agree, we store an id for you, your answers and comments, and their times. We may publish your ratings under a \
pseudonym, without your id or your own words. To have your data erased, give your id to whoever sent you here."""


def link_of(study: Study) -> OpenLink | None:
    return OpenLink.objects.filter(study=study).select_related("study", "consent").first()


def address(link: OpenLink) -> str:
    return public_link(reverse("join", args=[link.token]))


def address_to_paste(link: OpenLink) -> str:
    query = platforms.platform_of(link.id_parameter).query
    return f"{address(link)}?{query}" if query else address(link)


def share_size(link: OpenLink) -> int:
    study = link.study
    most = min(study.rater_cap or LARGEST_SHARE, LARGEST_SHARE, study.task_count)
    return min(link.share or study.rater_cap or USUAL_SHARE, most)


def share_with_checks(link: OpenLink) -> int:
    return share_size(link) + shares.checks_in(link.study, share_size(link))


def share_in_words(link: OpenLink) -> str:
    size = share_size(link)
    checks = shares.checks_in(link.study, size)
    return counted(size, link.study.rubric.task_noun) + (f" and {counted(checks, 'check')}" if checks else "")


def people_needed(link: OpenLink) -> int:
    """If all of them finish."""
    study = link.study
    return max(math.ceil(study.places / share_size(link)), study.ratings_per_pair + bool(study.percent_twice))


def most_raters(link: OpenLink) -> int:
    """By default, room for many who leave or are screened out."""
    return max(3 * people_needed(link), 100) if link.most_raters is None else link.most_raters


def set_link(
    study: Study,
    *,
    consent: str | None = None,
    questionnaire: Questionnaire | None = None,
    shut_out: Iterable[Study] | None = None,
    **fields: Any,
) -> OpenLink:
    """Makes the link if there is none. What is not given stays as it is."""
    with places.locked(pk=study.pk) as study:
        link = link_of(study) or OpenLink(study=study, consent=study.consents.create(text=USUAL_CONSENT))
        for way in Way.values:
            if code := code_in(fields.get(f"{way}_url", "")):
                fields.setdefault(f"{way}_code", code)
        for name, value in fields.items():
            setattr(link, name, storable(value).strip() if isinstance(value, str) else value)
        if consent is not None:
            set_consent(link, consent)
        if questionnaire is not None:
            set_questionnaire(link, questionnaire)
        check_terms(link, sets_pass_mark="pass_mark" in fields)
        check_ways_out(link)
        link.save()
        if shut_out is not None:
            link.shut_out.set(other for other in shut_out if other != study)
        return link


def set_consent(link: OpenLink, text: str) -> None:
    text = storable(text).strip()
    if not 0 < len(text) <= MOST_CONSENT_CHARACTERS:
        raise InputError(f"The consent text has from 1 to {MOST_CONSENT_CHARACTERS:,} characters.")
    if text != link.consent.text:
        link.consent = link.study.consents.create(text=text)


def questionnaire_is_fixed(study: Study) -> bool:
    return study.raters.filter(questionnaire__isnull=False).exists()


def set_questionnaire(link: OpenLink, questionnaire: Questionnaire) -> None:
    if questionnaire != link.questionnaire and questionnaire_is_fixed(link.study):
        raise InputError("Nothing was saved: the questionnaire cannot change once someone has answered it.")
    link.questions = questionnaire.as_list()


def check_terms(link: OpenLink, *, sets_pass_mark: bool) -> None:
    check_fields(link)
    if not re.fullmatch(r"[\w.-]*", link.id_parameter, re.ASCII):
        raise InputError("The id's parameter is a name alone, such as PROLIFIC_PID: letters, digits and . _ -")
    if not link.id_parameter and link.study.raters.exclude(platform_id="").exists():
        raise InputError("People have joined by a platform's id, and could not come back without it. Copy the study.")
    if sets_pass_mark and link.pass_mark and not gate.marked_tasks(link.study):
        raise InputError(f"A pass mark needs practice {link.study.rubric.task_noun}s. Add them first.")


def code_in(url: str) -> str:
    """Prolific's addresses carry their code."""
    return parse_qs(url.strip().partition("?")[2]).get("cc", [""])[0]


def check_ways_out(link: OpenLink) -> None:
    finished = link.completion(Way.FINISHED)
    proves_finishing = link.id_parameter or "?" in finished.url  # unlike a course's page, where a class may all end
    for way in Way:
        completion = link.completion(way)
        check_completion(completion, way)
        same_code = finished.code and finished.code == completion.code
        same_url = proves_finishing and finished.url and finished.url == completion.url
        if way != Way.FINISHED and (same_code or same_url):
            raise InputError(f"“{way.label}” needs a code and an address of its own, or it gives away the finishers'.")
    if finished.code and re.search(rf"(?<!\w){re.escape(finished.code)}(?!\w)", link.consent.text):
        raise InputError("The consent text has the finishers' code in it, and everyone can read that text.")


def check_completion(completion: Completion, way: Way) -> None:
    if not completion.url:
        return
    try:
        URLValidator(schemes=["http", "https"])(completion.url)
    except ValidationError as error:
        raise InputError(f"The address for “{way.label}” must be a whole one that starts with https://.") from error
    if platforms.ID_SLOT.search(urlsplit(completion.url).netloc):
        raise InputError(f"In the address for “{way.label}”, the id cannot stand before the path.")
    if (code := code_in(completion.url)) and code != completion.code:
        raise InputError(f"The address for “{way.label}” has the code {code}, but its code is {completion.code!r}.")


def replace_link(link: OpenLink) -> None:
    """The old address stops working. People who have joined go on."""
    with places.locked(pk=link.study_id):
        link.token = new_token()
        link.save(update_fields=["token"])


def copy_link(original: Study, copy: Study) -> None:
    """Without its codes and addresses, which belong to one study on the platform."""
    if link := link_of(original):
        terms = {name: getattr(link, name) for name in TERMS}
        consent = copy.consents.create(text=link.consent.text)
        new = OpenLink.objects.create(study=copy, consent=consent, questions=link.questions, **terms)
        new.shut_out.set(link.shut_out.all())


def warnings(link: OpenLink) -> list[str]:
    study, found = link.study, []
    if is_local(address(link)):
        found.append("This link works on this machine only. For raters elsewhere, set GROUNDHOG_URL.")
    if link.consent.text == USUAL_CONSENT:
        found.append("The consent text is GroundHog's own. Replace it with the one that your ethics board approved.")
    checks = shares.checks_in(study, share_size(link))
    if study.exclude_after and checks < study.exclude_after:
        found.append(
            f"A share has {counted(checks, 'attention check')}, so nobody can fail the {study.exclude_after} that "
            "exclude a rater."
        )
    if link.pass_mark and not gate.marked_tasks(study):
        found.append("There is a pass mark but no practice, so everyone passes.")
    if link.id_parameter == platforms.PLATFORMS["sona"].parameter and not platforms.ID_SLOT.search(link.finished_url):
        found.append("SONA grants credit only if the finishers' address has survey_code=XXXX or survey_code={id}.")
    texts = [link.consent.text, *rubrics.words_of(link.questionnaire.questions)]
    if names := rubrics.names_in(texts, study.sources(), study.hide):
        found.append(f"The consent or the questionnaire names {names}, which may give a system away.")
    return found

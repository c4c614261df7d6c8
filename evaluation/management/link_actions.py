"""The actions of `study` for an open link: setting it up, paying, erasing and reporting."""

import argparse
from pathlib import Path
from typing import Any

from evaluation.collecting import changes
from evaluation.collecting.platforms import PLATFORMS, platform_of
from evaluation.export.raters import read_amount
from evaluation.export.reporting import files, sheets
from evaluation.management import progress
from evaluation.models import OpenLink, Study, Way
from evaluation.questions.files import json_in
from evaluation.questions.questionnaire import read_questionnaire
from evaluation.raters import erasure, pay
from evaluation.results.loading import study_results
from evaluation.studies import links, statements
from groundhog_common.errors import InputError
from groundhog_common.files import File
from groundhog_common.text import counted
from groundhog_common.web import commands
from groundhog_common.web.lookup import named

WAY_OPTIONS = {
    Way.FINISHED: "completion",
    Way.DECLINED: "declined",
    Way.SCREENED_OUT: "screened-out",
    Way.NO_WORK: "no-work",
}


def number_or_none(text: str) -> int | None:
    return None if text == "none" else int(text)


def consent_in(file: File) -> str:
    if file.is_zip or file.data.startswith((b"%PDF", b"{\\rtf", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{file.name} is a formatted document. Save the consent as plain text or Markdown.")
    return file.text()


class LinkActions(commands.CommandGroup):
    def add_link_actions(self) -> None:
        link = self.action("link", "Sets and prints the one link for many raters", "name")
        link.argument_default = argparse.SUPPRESS  # what is not given stays as it is
        source = link.add_mutually_exclusive_group()
        source.add_argument("--platform", choices=PLATFORMS, help="prolific, unless you choose another")
        source.add_argument("--id-parameter", metavar="P", help="where another platform sends a person's id")
        link.add_argument("--consent", type=Path, metavar="FILE", help="text or Markdown")
        link.add_argument("--questionnaire", type=Path, metavar="FILE", help="a JSON list of questions")
        link.add_argument("--share", type=number_or_none, metavar="N", help="tasks for each person")
        link.add_argument("--pass-mark", type=number_or_none, metavar="PERCENT", help="makes the practice a gate")
        link.add_argument("--most-raters", type=number_or_none, metavar="N")
        link.add_argument("--idle-minutes", type=int, metavar="N", help="before a share can go to a newcomer")
        link.add_argument("--shut-out", nargs="*", metavar="STUDY", help="turns away the raters of these studies")
        for way, option in WAY_OPTIONS.items():
            link.add_argument(f"--{option}-url", dest=f"{way}_url", metavar="URL")
            link.add_argument(f"--{option}-code", dest=f"{way}_code", metavar="CODE")
        link.add_argument("--replace", action="store_true", help="gives it a new address, and ends the old one")

        paying = self.action("pay", "Prints the median minutes for a share, and the hourly rate", "name")
        paying.add_argument("--payment", metavar="AMOUNT", help="for a share")
        paying.add_argument("--pilot", metavar="STUDY", help="takes the times from this study")
        self.action("erase", "Erases one person, with their ratings, for good", "name", "rater")
        report = self.action("report", "Prints the ACL checklist's section D and a HEDS datasheet", "name")
        report.add_argument("--format", choices=sheets.FORMATS, default="md")
        report.add_argument(
            "--set", action="append", default=[], metavar="FIELD=TEXT", help=f"one of {', '.join(statements.FIELDS)}"
        )

    def study(self, name: str) -> Study:
        study = named(Study.objects.listed(), name, "study")
        progress.finish(study.pk)
        self.worked_on.add(study.pk)
        return changes.whole(study)

    def execute(self, *args: Any, **options: Any) -> None:
        """There may be no server to complete what the command has begun."""
        self.worked_on: set[int] = set()
        super().execute(*args, **options)
        for study in self.worked_on:
            progress.finish(study)

    def handle_link(self, *, name: str, **options: Any) -> None:
        fields = {field: options[field] for field in (*links.TERMS, *links.WAYS_OUT) if field in options}
        if "platform" in options:
            fields["id_parameter"] = PLATFORMS[options["platform"]].parameter
        if "consent" in options:
            fields["consent"] = consent_in(File.read(options["consent"]))
        if "questionnaire" in options:
            fields["questionnaire"] = read_questionnaire(json_in(File.read(options["questionnaire"]), "questionnaire"))
        if "shut_out" in options:
            fields["shut_out"] = [self.study(other) for other in options["shut_out"]]
        link = links.set_link(self.study(name), **fields)
        if options.get("replace"):
            links.replace_link(link)
        self.say(links.address(link))
        self.describe(link)

    def describe(self, link: OpenLink) -> None:
        if link.id_parameter:
            self.note(
                f"Paste into {platform_of(link.id_parameter).name or 'the platform'}: {links.address_to_paste(link)}"
            )
        tasks = links.share_in_words(link)
        people = counted(links.people_needed(link), "person", "people")
        self.note(f"A share has {tasks}. The study needs {people}, and lets up to {links.most_raters(link):,} join.")
        for way in Way:
            code, url = link.completion(way)
            self.note(f"{way.label}: {f'code {code}' if code else 'no code'}, {url or 'no address'}")
        for warning in links.warnings(link):
            self.note(warning)

    def handle_pay(self, *, name: str, **options: Any) -> None:
        study = self.study(name)
        link = links.link_of(study)
        if link is None:
            raise InputError(f"{name} has no open link, and so no share. Run: groundhog study link {name}")
        statement = statements.statement_of(study)
        payment = statement.payment if options["payment"] is None else read_amount(options["payment"])
        timing = pay.timing(link, self.study(options["pilot"]) if options["pilot"] else None)
        if timing is None:
            raise InputError(f"{pay.NOBODY_TIMED} Name another study with --pilot.")
        for sentence in timing.sentences(payment, statement.currency):
            self.say(sentence)

    def handle_erase(self, *, name: str, rater: str, **options: Any) -> None:
        raters = self.study(name).raters.all()
        by_id = raters.exclude(identity="").filter(identity=rater.strip().lower())
        found = {*by_id, *raters.filter(name=rater)} or {named(raters, rater, "rater")}
        if len(found) > 1:
            raise InputError("That is one rater's name and another's id. Erase the right one on their own page.")
        self.say(erasure.erase(found.pop()))

    def handle_report(self, *, name: str, **options: Any) -> None:
        study = self.study(name)
        if any("=" not in given for given in options["set"]):
            raise InputError("Give each --set as FIELD=TEXT.")
        if options["set"]:
            statements.set_statement(study, dict(given.split("=", 1) for given in options["set"]))
        found = files.sheets_of(study, study_results(study)).values()
        self.emit(["\n".join(map(sheets.FORMATS[options["format"]], found))])
        self.note(f"{counted(sum(sheet.open_points for sheet in found), 'point is', 'points are')} marked as open.")

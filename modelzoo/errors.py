from urllib.parse import urlencode

from django.urls import reverse

from groundhog_common.errors import InputError


class MissingStep(InputError):
    """Another step must come first. A page links to it; elsewhere the message gives its command."""

    def __init__(self, problem: str, step: str, command: str, page: str, **fields: str | list[str]) -> None:
        super().__init__(f"{problem} {step}: {command}")
        self.problem, self.step = problem, step
        self.url = f"{reverse(page)}?{urlencode(fields, doseq=True)}"

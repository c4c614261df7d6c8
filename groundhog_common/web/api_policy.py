"""The classes that the REST framework's settings name."""

from typing import IO, Any

from rest_framework import exceptions, negotiation, pagination, parsers
from rest_framework.response import Response

from groundhog_common import limits
from groundhog_common.errors import InputError


class Pages(pagination.PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class BoundedJSONParser(parsers.JSONParser):
    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> Any:
        if int(parser_context["request"].META.get("CONTENT_LENGTH") or 0) > limits.JSON_BODY_BYTES:
            raise exceptions.ParseError(f"A JSON body may have {limits.JSON_BODY_BYTES // limits.MB} MB.")
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError as error:
            raise exceptions.ParseError("The JSON is nested too deeply.") from error


class AnyAcceptHeader(negotiation.DefaultContentNegotiation):
    """Each route has one kind of answer, so a client that asks for text/csv from an export is not refused."""

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    # rest_framework.views loads the settings that name this module.
    from rest_framework.views import exception_handler

    return exception_handler(exceptions.ParseError(str(error)) if isinstance(error, InputError) else error, context)

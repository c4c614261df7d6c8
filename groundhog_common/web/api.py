"""What the API's routes share."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema_field
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

FILE_RESPONSE = {(200, "*/*"): OpenApiResponse(OpenApiTypes.ANY, "The file, in the format that its name gives.")}
ERRORS = {"400": "The input was refused.", "401": "No valid token.", "404": "Not found.", "429": "Too many requests."}


class Schema(AutoSchema):
    def get_operation(self, *args: Any, **kwargs: Any) -> Any:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            body = {"application/json": {"schema": {"type": "object"}}}
            operation["responses"] |= {code: {"description": text, "content": body} for code, text in ERRORS.items()}
        return operation


@extend_schema_field(OpenApiTypes.BINARY)
class Upload(serializers.FileField):
    pass


class NamedViewSet(viewsets.ReadOnlyModelViewSet):
    lookup_field = "name"
    lookup_value_regex = "[^/]+"

    def paged(self, rows: Any, shape: type[serializers.BaseSerializer]) -> Response:
        return self.get_paginated_response(shape(self.paginate_queryset(rows), many=True).data)


def validated(shape: type[serializers.BaseSerializer], request: Request, *, partial: bool = False) -> Any:
    serializer = shape(data=request.data, partial=partial)
    serializer.is_valid(raise_exception=True)
    return serializer.validated_data

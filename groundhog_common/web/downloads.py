from collections.abc import Iterable
from pathlib import Path, PurePath

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header
from zipstream import ZipStream

TYPES = {
    ".csv": "text/csv; charset=utf-8",
    ".json": "application/json",
    ".jsonl": "application/x-ndjson; charset=utf-8",
    ".md": "text/markdown; charset=utf-8",
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".tex": "application/x-tex; charset=utf-8",
    ".txt": "text/plain; charset=utf-8",
    ".zip": "application/zip",
}


def download(chunks: Iterable[str] | Iterable[bytes], filename: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=TYPES[PurePath(filename).suffix])
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def zipped_folder(folder: Path, name: str) -> Iterable[bytes]:
    """Streamed and not compressed: weights are large, and do not shrink."""
    return ZipStream.from_path(folder, arcname=name)

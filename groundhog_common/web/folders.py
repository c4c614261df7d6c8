"""A form field for a folder that is chosen in the browser."""

import json
from collections import Counter
from pathlib import PurePosixPath
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile

from groundhog_common.files import is_hidden
from groundhog_common.text import storable

MOST_FILES = 500  # Django keeps each upload open, and many systems let a process open 1,024 files
TOO_MANY = f"A folder may have {MOST_FILES} files, and this one has more. Zip it, and choose the zip as a file."

FolderFile = tuple[PurePosixPath, UploadedFile]


class FolderInput(forms.FileInput):
    """Django strips the folders from an upload's name, so admin.js sends the paths beside the files."""

    allow_multiple_selected = True

    def __init__(self) -> None:
        super().__init__({"webkitdirectory": True, "data-most-files": MOST_FILES, "data-too-many": TOO_MANY})

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[tuple[str, UploadedFile]]:
        uploads = files.getlist(name) if files else []
        try:
            paths = json.loads(data.get(f"{name}-paths", ""))
        except (ValueError, RecursionError):
            paths = None
        if not (isinstance(paths, list) and len(paths) == len(uploads) and all(isinstance(p, str) for p in paths)):
            paths = [upload.name for upload in uploads]
        return list(zip(paths, uploads, strict=True))


class FolderField(forms.Field):
    """Cleans to each file with its path, which starts with the folder's name. Hidden files are left out."""

    widget = FolderInput

    def to_python(self, value: Any) -> list[FolderFile]:
        named = [(safe_path(path), upload) for path, upload in value or []]
        files = [(path, upload) for path, upload in named if not is_hidden(path)]
        if len(files) > MOST_FILES:
            raise forms.ValidationError(TOO_MANY)
        for path, count in Counter(path for path, _ in files).items():
            if count > 1:
                raise forms.ValidationError(
                    f"The browser sent {count} files as {path}. Zip the folder, and choose the zip as a file."
                )
        return sorted(files, key=lambda file: file[0])


def safe_path(path: str) -> PurePosixPath:
    parts = storable(path).replace("\\", "/").split("/")
    return PurePosixPath(*[part for part in parts if part not in ("", ".", "..")] or ["upload"])

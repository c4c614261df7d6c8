import json

import pytest
from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile

from groundhog_common.web.folders import MOST_FILES, FolderField


class Form(forms.Form):
    folder = FolderField(required=False)


@pytest.fixture
def sent(rf):
    def sent(names, paths=None):
        data = {"folder": [SimpleUploadedFile(name, b"") for name in names]}
        request = rf.post("/", data | ({} if paths is None else {"folder-paths": json.dumps(paths)}))
        return Form(request.POST, request.FILES)

    return sent


@pytest.mark.parametrize(
    ("names", "paths", "expected"),
    [
        ([], None, []),
        (["a", "a"], ["top/x/a", "top/y/a"], ["top/x/a", "top/y/a"]),
        (["a", ".DS_Store", "HEAD"], [".top/a", ".top/.DS_Store", ".top/.git/HEAD"], [".top/a"]),
        (["a", "b", "c"], ["/top/a", "top/../b", ".."], ["top/a", "top/b", "upload"]),
        (["a", ".DS_Store"], None, ["a"]),
        (["a", "b"], ["top/a"], ["a", "b"]),
        (["a"], [7], ["a"]),
    ],
)
def test_each_file_has_a_safe_path(sent, names, paths, expected):
    form = sent(names, paths)
    assert form.is_valid(), form.errors
    assert [str(path) for path, _ in form.cleaned_data["folder"]] == expected


def test_a_folder_that_cannot_be_sent_whole_is_refused(sent):
    assert "may have 500 files" in sent([str(n) for n in range(MOST_FILES + 1)]).errors["folder"][0]
    assert "sent 2 files as a." in sent(["a", "a"]).errors["folder"][0]

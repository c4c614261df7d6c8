"""The forms that take a password. Both count towards the same limit on guessing."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms

from groundhog_web.accounts import admins


def count_attempt(username: str) -> None:
    if not admins.may_try_password(username):
        raise forms.ValidationError(
            "Too many wrong passwords. Wait 15 minutes, or run `groundhog admin-link` on the server."
        )


class SignInForm(auth_forms.AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        count_attempt(username)
        cleaned = super().clean()
        if self.user_cache:
            admins.forget_attempts(username)
        return cleaned


class ChangePasswordForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["old_password"].widget.attrs.pop("autofocus")  # the page has other uses

    def clean_old_password(self) -> str:
        count_attempt(self.user.get_username())
        password = super().clean_old_password()
        admins.forget_attempts(self.user.get_username())
        return password

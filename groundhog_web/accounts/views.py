from typing import Any, cast

from django import forms
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from groundhog_web.accounts import admins, tokens
from groundhog_web.core.errors import InputError
from groundhog_web.core.text import id_value
from groundhog_web.models import ApiToken


class SignInForm(AuthenticationForm):
    def clean(self) -> dict[str, Any]:
        username = self.cleaned_data.get("username", "")
        if not admins.may_try_password(username):
            raise forms.ValidationError(
                "Too many wrong passwords. Wait 15 minutes, or run `groundhog admin-link` on the server."
            )
        cleaned = super().clean()
        if self.user_cache:
            admins.forget_attempts(username)
        return cleaned


@login_not_required
@csrf_exempt  # the token in the address is the proof
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, because mail scanners and chat previews open links."""
    if request.method == "POST" and (user := admins.spend_link(token)):
        login(request, user)
        response: HttpResponse = redirect("home")
    else:
        live = admins.live_links(token).exists()
        response = render(request, "accounts/enter.html", {"live": live}, status=200 if live else 403)
    response["Referrer-Policy"] = "no-referrer"
    return response


def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = SetPasswordForm(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is set.")
        return redirect("account")
    context = {
        "form": form,
        "admins": User.objects.order_by("username"),
        "tokens": ApiToken.objects.filter(user=user).order_by("pk"),
    }
    return render(request, "accounts/account.html", context)


def shown_once(request: HttpRequest, title: str, text: str, secret: str) -> HttpResponse:
    return render(request, "accounts/secret.html", {"title": title, "text": text, "secret": secret})


@require_POST
def add_admin(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("username", "").strip()
    link = admins.sign_in_link(admins.admin_named(name))
    text = "Send this link. It signs them in once, within 24 hours; then they set a password on the Account page."
    return shown_once(request, f"A sign-in link for {name}", text, link)


@require_POST
def remove_admin(request: HttpRequest, pk: int) -> HttpResponse:
    if pk == request.user.pk:
        raise InputError("You cannot remove yourself.")
    get_object_or_404(User, pk=pk).delete()
    return redirect("account")


@require_POST
def add_token(request: HttpRequest) -> HttpResponse:
    name = id_value(request.POST.get("name"), "The name")[:100] or "token"
    token = tokens.new_token(cast(User, request.user), name)
    return shown_once(request, "Your new API token", "Copy it now. It is not shown again.", token)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ApiToken, pk=pk, user=request.user).delete()
    return redirect("account")

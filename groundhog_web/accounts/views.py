from datetime import timedelta
from typing import cast

from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from groundhog_common.errors import InputError
from groundhog_common.text import id_value
from groundhog_web.accounts import admins, tokens
from groundhog_web.accounts.forms import ChangePasswordForm
from groundhog_web.models import ApiToken

# A link stands in for a forgotten password, but not for as long as the browser stays signed in.
RESET_WINDOW = timedelta(minutes=15)
RESET_UNTIL = "reset_until"  # in the session


@login_not_required
@csrf_exempt  # the token in the address is the proof
def enter(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST uses the link up, because mail scanners and chat previews open links."""
    if request.method == "POST" and (user := admins.spend_link(token)):
        login(request, user)
        request.session[RESET_UNTIL] = (timezone.now() + RESET_WINDOW).timestamp()
        response: HttpResponse = redirect("home")
    else:
        name = admins.live_links(token).values_list("user__username", flat=True).first()
        response = render(request, "accounts/enter.html", {"name": name}, status=200 if name else 403)
    response["Referrer-Policy"] = "no-referrer"
    return response


def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    just_used_a_link = timezone.now().timestamp() < request.session.get(RESET_UNTIL, 0)
    asks_for_old = user.has_usable_password() and not just_used_a_link
    form = (ChangePasswordForm if asks_for_old else SetPasswordForm)(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        admins.password_changed(user)
        request.session.pop(RESET_UNTIL, None)
        messages.success(
            request, "Your password is set. Your other sign-ins and unused links have ended; API tokens still work."
        )
        return redirect("account")
    context = {
        "form": form,
        "asks_for_old": asks_for_old,
        "admins": User.objects.order_by("username"),
        "tokens": ApiToken.objects.filter(user=user).order_by("pk"),
    }
    return render(request, "accounts/account.html", context)


def shown_once(request: HttpRequest, title: str, text: str, secret: str) -> HttpResponse:
    return render(request, "accounts/secret.html", {"title": title, "text": text, "secret": secret})


@require_POST
def add_admin(request: HttpRequest) -> HttpResponse:
    name = request.POST.get("username", "").strip()
    link = admins.sign_in_link(admins.new_admin(name))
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
    token = tokens.new_token_once(cast(User, request.user), name)
    return shown_once(request, "Your new API token", "Copy it now. It is not shown again.", token)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ApiToken, pk=pk, user=request.user).delete()
    return redirect("account")

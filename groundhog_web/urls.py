from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularJSONAPIView
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import IsAdminUser
from rest_framework.routers import SimpleRouter

from evaluation.api import views as evaluation_api
from groundhog_common.web import error_pages
from groundhog_web import status
from groundhog_web.accounts import views as accounts
from groundhog_web.accounts.forms import SignInForm
from groundhog_web.accounts.tokens import TokenAuthentication
from modelzoo.api import views as modelzoo_api

router = SimpleRouter()
router.register("corpora", modelzoo_api.Corpora, "api-corpus")
router.register("models", modelzoo_api.Models, "api-model")
router.register("runs", modelzoo_api.Runs, "api-run")
router.register("parsers", modelzoo_api.Parsers, "api-parser")
router.register("experiments", modelzoo_api.Experiments, "api-experiment")
router.register("jobs", modelzoo_api.Jobs, "api-job")
router.register("studies", evaluation_api.Studies, "api-study")
router.register(r"studies/(?P<name>[^/]+)/raters", evaluation_api.Raters, "api-rater")

schema = SpectacularJSONAPIView.as_view(
    authentication_classes=[TokenAuthentication, SessionAuthentication], permission_classes=[IsAdminUser]
)
sign_in = LoginView.as_view(template_name="accounts/sign_in.html", authentication_form=SignInForm)

urlpatterns = [
    path("", include("evaluation.urls")),
    path("", include("modelzoo.urls")),
    path("sign-in/", sign_in, name="sign-in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign-out"),
    path("enter/<str:token>/", accounts.enter, name="enter"),
    path("account/", accounts.account, name="account"),
    path("account/admins/", accounts.add_admin, name="admin-add"),
    path("account/admins/<int:pk>/remove/", accounts.remove_admin, name="admin-remove"),
    path("account/tokens/", accounts.add_token, name="token-add"),
    path("account/tokens/<int:pk>/revoke/", accounts.revoke_token, name="token-revoke"),
    path("status/", status.status_page, name="status"),
    path("health/", login_not_required(status.health), name="health"),
    path("api/", include(router.urls)),
    path("api/presets/", evaluation_api.Presets.as_view(), name="api-presets"),
    path("api/analyze/", evaluation_api.Analyze.as_view(), name="api-analyze"),
    path("api/schema/", schema, name="api-schema"),
    path("api/docs/", TemplateView.as_view(template_name="api_docs.html"), name="api-docs"),
]

handler400 = error_pages.bad_request
handler404 = error_pages.not_found
handler500 = error_pages.server_error

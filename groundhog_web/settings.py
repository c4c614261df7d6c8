import hashlib
import os
from pathlib import Path
from typing import Any

import dj_database_url

from groundhog_common import disks, environment, limits
from groundhog_common.errors import InputError

PACKAGE = Path(__file__).resolve().parent
HOME = environment.home()
SECRET_KEY = environment.secret_key(HOME)
DEBUG = False

_url = environment.configured_url()
PUBLIC_URL = _url.geturl() if _url else ""
PATH_PREFIX = _url.path if _url else ""
HTTPS = PUBLIC_URL.startswith("https:")
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if _url and _url.hostname:
    ALLOWED_HOSTS.append(f"[{_url.hostname}]" if ":" in _url.hostname else _url.hostname)
    CSRF_TRUSTED_ORIGINS = [f"{_url.scheme}://{_url.netloc}"]
FORCE_SCRIPT_NAME = PATH_PREFIX or None

INSTALLED_APPS = [
    "groundhog_web",
    "groundhog_common.web.throttle",
    "evaluation",
    "modelzoo",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "rest_framework",
    "drf_spectacular",
    "drf_spectacular_sidecar",
]
MIDDLEWARE = [
    "groundhog_web.middleware.guard_headers",
    "django.middleware.security.SecurityMiddleware",
    "groundhog_web.middleware.CompressText",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "groundhog_web.middleware.refuse_bad_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "groundhog_web.middleware.AdminsOnly",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "groundhog_web.urls"
WSGI_APPLICATION = "groundhog_web.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # A wheel holds the templates inside the package; a checkout, beside it.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "groundhog_common.web.filters",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "groundhog_common.web.forms.Renderer"
STATIC_URL = f"{PATH_PREFIX}/static/"
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

DATABASES: dict[str, Any]
if _database_url := os.environ.get("DATABASE_URL"):
    if not _database_url.startswith(("postgres://", "postgresql://")):
        raise InputError("DATABASE_URL must start with postgresql://. Leave it unset to use SQLite.")
    try:
        DATABASES = {"default": dj_database_url.parse(_database_url, conn_max_age=None, conn_health_checks=True)}
    except dj_database_url.ParseError as error:
        raise InputError(
            "DATABASE_URL is not a valid address. Percent-encode any /, ? or # in the password."
        ) from error
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 5)
else:
    _database_file = HOME / "groundhog.sqlite3"
    DATABASES = {
        "default": {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": _database_file,
            "CONN_MAX_AGE": None,
            "OPTIONS": {
                "init_command": disks.sqlite_pragmas(_database_file),
                "transaction_mode": "IMMEDIATE",  # writers queue, and do not fail
                "timeout": 30,
            },
            "TEST": {"NAME": HOME / "test.sqlite3"},
        }
    }

QUEUE_FILE = HOME / "queue.sqlite3"
EMBEDDED_QUEUE = not os.environ.get("GROUNDHOG_BROKER_URL")
BROKER_URL = os.environ.get("GROUNDHOG_BROKER_URL") or f"sqla+sqlite:///{QUEUE_FILE}"
BASE_MODEL = os.environ.get("GROUNDHOG_BASE_MODEL") or "facebook/bart-base"
JUDGES_WORK = "evaluation.judges.work.JudgesWork"  # by name, since modelzoo never imports evaluation

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
LOGOUT_REDIRECT_URL = "sign-in"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Browsers share cookies between ports, so two homes on one machine need different names.
SESSION_COOKIE_NAME = f"admin-{hashlib.sha256(SECRET_KEY.encode()).hexdigest()[:8]}"
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{PATH_PREFIX}/"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_SECONDS = 30 * 24 * 3600 if HTTPS else 0
# HSTS for subdomains and preloading would bind sites that are not ours.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
CSRF_FAILURE_VIEW = "groundhog_common.web.error_pages.csrf_failure"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10 * limits.COLUMNS
DATA_UPLOAD_MAX_NUMBER_FILES = 600  # above a folder field's own limit, so that the field can say what is wrong

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["groundhog_web.accounts.tokens.TokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PARSER_CLASSES": ["groundhog_common.web.api_policy.BoundedJSONParser"],
    "DEFAULT_PAGINATION_CLASS": "groundhog_common.web.api_policy.Pages",
    "DEFAULT_SCHEMA_CLASS": "groundhog_common.web.api.Schema",
    "EXCEPTION_HANDLER": "groundhog_common.web.api_policy.handle_exception",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "groundhog_common.web.api_policy.AnyAcceptHeader",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "GroundHog API",
    "DESCRIPTION": "Make a token on the Account page or with `groundhog api-token`, and send it as a bearer token.",
    "VERSION": "1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVERS": [{"url": PATH_PREFIX or "/"}],
    "ENUM_NAME_OVERRIDES": {"JobStatus": "modelzoo.models.JobStatus"},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"()": "groundhog_web.logs.WithoutTokens", "fmt": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {name: {"level": "ERROR"} for name in ("django", "waitress.queue", "fontTools", "matplotlib")},
}

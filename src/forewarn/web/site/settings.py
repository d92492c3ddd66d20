"""Django's settings, from the environment that `forewarn serve` sets for its processes."""

import os
import zlib
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from forewarn import language
from forewarn.web.site.folder import DataFolder
from forewarn.web.site.mail_server import MailServer

DATA_FOLDER = DataFolder(Path(os.environ.get("FOREWARN_DATA", "forewarn-data")).absolute())
PUBLIC_URL = os.environ.get("FOREWARN_URL", "").rstrip("/")
HTTPS = PUBLIC_URL.startswith("https://")
BEHIND_PROXY = HTTPS and not os.environ.get("FOREWARN_CERTIFICATE")
# The origins of the learning platforms that the server may call.
PLATFORMS = os.environ.get("FOREWARN_PLATFORMS", "").split()
_mail = [os.environ.get(f"FOREWARN_{name}", "") for name in ("SMTP", "MAIL_FROM", "SMTP_PASSWORD")]
MAIL_SERVER = MailServer.parse(*_mail) if _mail[0] else None
MAX_UPLOAD_BYTES = 50 * 2**20
# Tests set this, and a job then runs as soon as it is queued.
ANALYSE_IN_PROCESS = False
# Only so many pages wait for a job, which leaves threads for a teacher who is opening a test.
WAITING_PAGES = 4
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend", "QUEUES": ["default", "called"]}}

SECRET_KEY = os.environ.get("FOREWARN_SECRET") or DATA_FOLDER.secret()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
elif host := os.environ.get("FOREWARN_HOST"):
    ALLOWED_HOSTS.append(host)
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = HTTPS
SECURE_HSTS_SECONDS = 365 * 24 * 3600 if HTTPS else 0
# W005 and W021 ask for HSTS on subdomains and for preloading, which are for the domain's owner to decide.
# W002 asks for X-Frame-Options, whose job the content security policy does.
SILENCED_SYSTEM_CHECKS = ["security.W002", "security.W005", "security.W021"]
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if BEHIND_PROXY else None
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "forewarn.web.site.errors.stale_form"
# Staff sign in on lecture-hall computers.
SESSION_EXPIRE_AT_BROWSER_CLOSE = True


def _database(url: str) -> dict[str, Any]:
    if not url:
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_FOLDER.database,
            "OPTIONS": {"init_command": pragmas, "transaction_mode": "IMMEDIATE", "timeout": 30},
        }
    from psycopg.conninfo import conninfo_to_dict

    options = conninfo_to_dict(url)
    return {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": options.pop("dbname", "forewarn"),
        "OPTIONS": options,
        "CONN_HEALTH_CHECKS": True,
    }


DATABASES = {"default": _database(os.environ.get("FOREWARN_DATABASE_URL", "")) | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django_tasks_db",
    "forewarn.web.legacy.web",
    "forewarn.web.legacy.weekly",
    # The parts of a shared page appear in this order.
    "forewarn.web.follow_up",
    "forewarn.web.lists",
    "forewarn.web.uploads",
    "forewarn.web.lms",
    "forewarn.web.lms.lti",
    "forewarn.web.lms.pulls",
    "forewarn.web.checks",
    "forewarn.web.practice",
    "forewarn.web.bank",
    "forewarn.web.privacy",
    "forewarn.web.cache",
    "forewarn.web.courses",
    "forewarn.web.accounts",
    "forewarn.web.mail",
    "forewarn.web.site",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "forewarn.web.site.languages.BrowsersLanguage",
    "forewarn.web.site.middleware.Guard",
    "django.middleware.csrf.CsrfViewMiddleware",
    "forewarn.web.site.middleware.ForStaff",
]
STAFF_MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "forewarn.web.accounts.once.Once",
    "django.contrib.messages.middleware.MessageMiddleware",
    "forewarn.web.lists.updates.after_each_form",
]
ROOT_URLCONF = "forewarn.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": ["django.templatetags.i18n"],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
    # What every student of a hall asks for is written in Jinja, which renders it several times as fast.
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "APP_DIRS": True,
        "OPTIONS": {"environment": "forewarn.web.site.templatetags.web.jinja_environment"},
    },
]
FORM_RENDERER = "forewarn.web.site.forms.Renderer"
# Messages name students, so they stay on the server.
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
# The report has static files too, which the pages share.
STATIC_FOLDERS = sorted(Path(__file__).parents[2].glob("**/static/*"))
# Browsers keep these files for months, so their address changes with their contents.
_static = b"".join(file.read_bytes() for folder in STATIC_FOLDERS for file in sorted(folder.glob("*.*")))
STATIC_URL = f"/static/{zlib.crc32(_static):08x}/"
FILE_UPLOAD_MAX_MEMORY_SIZE = MAX_UPLOAD_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = "landing"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LANGUAGE_CODE = language.ENGLISH
LANGUAGES = [(code, code) for code in language.LANGUAGES]
LOCALE_PATHS = [language.FOLDER]
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"errors": {"class": "logging.StreamHandler", "level": "ERROR"}},
    "loggers": {
        "django": {"handlers": ["errors"], "level": "ERROR", "propagate": False},
        "django.security": {"level": "CRITICAL"},
    },
}

from django.urls import include, path

from forewarn.web.site import errors

APPS = (
    "checks",
    "accounts",
    "courses",
    "bank",
    "uploads",
    "lists",
    "practice",
    "follow_up",
    "privacy",
    "lms.lti",
    "lms.pulls",
    "demo",
)
urlpatterns = [path("", include(f"forewarn.web.{app}.urls")) for app in APPS]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error

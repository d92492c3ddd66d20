from django.urls import path

from forewarn.web.lms.lti.views import choosing, further_steps, launch, platforms, term

# Platforms store the first four addresses, so those must never change.
urlpatterns = [
    path("me/lti/login/", launch.login, name="lti-login"),
    path("me/lti/launch/", launch.launch, name="lti-launch"),
    path("lti/choose/", choosing.choose, name="lti-choose"),
    path("lti/keys/", platforms.public_keys, name="lti-keys"),
    path("lti/launch/", launch.launch_with_new_key, name="lti-new-key"),
    path("lti/continue/<slug:nonce>/", further_steps.proceed, name="lti-continue"),
    path("lti/place/", choosing.place, name="lti-place"),
    path("lti/register/<str:token>/", platforms.register, name="lti-register"),
    path("staff/platforms/", platforms.index, name="lti-platforms"),
    path("staff/platforms/new-key/", platforms.rotate, name="lti-rotate"),
    path("staff/platforms/<int:platform_id>/", platforms.change, name="lti-platform"),
    path("terms/<int:term_id>/lti/", term.index, name="lti-term"),
    path("terms/<int:term_id>/lti/<int:link_id>/", term.change, name="lti-link"),
    path("terms/<int:term_id>/tests/marks/for-import/", term.layout, name="marks-for-import"),
]

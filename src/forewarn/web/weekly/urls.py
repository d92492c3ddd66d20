from django.urls import path

from forewarn.web.views import tests

app_name = "weekly"
urlpatterns = [path("terms/<int:term_id>/", tests.index, name="front")]

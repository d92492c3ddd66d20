from django.urls import path

from forewarn.web.demo import views

urlpatterns = [path("demo/<slug:token>/", views.enter, name="enter-demo")]

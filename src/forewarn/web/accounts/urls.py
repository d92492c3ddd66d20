from django.urls import path

from forewarn.web.accounts import views

urlpatterns = [
    path("staff/", views.sign_in, name="sign-in"),
    path("staff/sign-out/", views.sign_out, name="sign-out"),
    path("staff/account/", views.account, name="account"),
]

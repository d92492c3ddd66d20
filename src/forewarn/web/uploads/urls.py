from django.urls import include, path

from forewarn.web.uploads import class_list, views

term = [
    path("students/upload/", class_list.upload, name="upload-roster"),
    path("uploads/", views.index, name="uploads"),
    path("uploads/past/", views.past, name="past-term"),
    path("uploads/<int:upload_id>/", views.preview, name="preview"),
    path("uploads/<int:upload_id>/change/", views.change, name="change-upload"),
]
urlpatterns = [
    path("terms/<int:term_id>/", include(term)),
]

from django.urls import include, path

from forewarn.web.privacy import views

term = [
    path("settings/student-data/", views.student_data, name="student-data"),
    path("settings/delete/", views.delete_term, name="delete-term"),
]
urlpatterns = [
    path("courses/<int:course_id>/delete/", views.delete_course, name="delete-course"),
    path("terms/<int:term_id>/", include(term)),
]

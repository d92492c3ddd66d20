from django.urls import include, path

from forewarn.web.weekly.views import history, settings, students, uploads, week

app_name = "weekly"
term = [
    path("", week.front, name="front"),
    path("week/reteach/", week.reteach, name="reteach"),
    path("week/trust/", week.trust, name="trust"),
    path("week/download/", week.take_away, name="download"),
    path("week/students/<int:student_id>/", students.student, name="student"),
    path("week/students/<int:student_id>/follow-up/", students.record, name="follow-up"),
    path("week/students/<int:student_id>/draft/", students.draft, name="draft"),
    path("week/lists/", history.index, name="lists"),
    path("week/lists/<int:number>/", history.one_list, name="list"),
    path("week/roll-over/", history.roll_over, name="roll-over"),
    path("uploads/", uploads.index, name="uploads"),
    path("uploads/past/", uploads.past, name="past-term"),
    path("uploads/<int:upload_id>/", uploads.preview, name="preview"),
    path("uploads/<int:upload_id>/change/", uploads.change, name="change-upload"),
    path("settings/list/", settings.plan, name="plan"),
    path("settings/export/", week.export, name="export"),
    path("settings/student-data/", settings.student_data, name="student-data"),
    path("settings/delete/", settings.delete_term, name="delete-term"),
]
urlpatterns = [path("terms/<int:term_id>/", include(term))]

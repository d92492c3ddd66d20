from django.urls import include, path

from forewarn.web.lists.views import history, report

term = [
    path("week/reteach/", report.reteach, name="reteach"),
    path("week/trust/", report.trust, name="trust"),
    path("week/lists/", history.index, name="lists"),
    path("week/lists/<int:number>/", history.one_list, name="list"),
    path("week/lists/<int:number>/<int:edition>/", history.one_list, name="edition"),
    path("week/roll-over/", history.roll_over, name="roll-over"),
    path("settings/export/", report.export, name="export-term"),
]
urlpatterns = [
    path("terms/<int:term_id>/", include(term)),
]

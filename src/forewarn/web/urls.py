from django.urls import include, path

from forewarn.web.views import accounts, bank, courses, errors, roster, sitting, staff, student, tests

students = [
    path("", student.home, name="home"),
    path("tests/<int:test_id>/", student.attempt, name="attempt"),
    path("tests/<int:test_id>/answer/", student.answer, name="answer"),
    path("tests/<int:test_id>/start/", student.start, name="start"),
    path("tests/<int:test_id>/continue/", student.proceed, name="proceed"),
    path("results/", student.results, name="my-results"),
    path("sign-out/", student.leave, name="leave"),
]
course = [
    path("", courses.course, name="course"),
    path("rename/", courses.rename, name="rename-course"),
    path("staff/", staff.index, name="staff"),
    path("staff/<int:member_id>/", staff.member, name="member"),
    path("invitations/<int:invitation_id>/withdraw/", staff.withdraw, name="withdraw"),
    path("bank/", bank.index, name="bank"),
    path("bank/import/", bank.import_file, name="import"),
    path("bank/units/<int:unit_id>/", bank.unit, name="unit"),
    path("bank/questions/new/", bank.edit, name="new-question"),
    path("bank/questions/<int:question_id>/", bank.edit, name="question"),
    path("bank/wordings/<int:wording_id>/key/", bank.key, name="key"),
]
term = [
    path("settings/", courses.term_settings, name="term-settings"),
    path("export/", tests.export, name="export"),
    path("students/", roster.index, name="students"),
    path("students/upload/", roster.upload, name="upload-roster"),
    path("students/new/", roster.add, name="new-student"),
    path("students/codes/", roster.issue, name="codes"),
    path("students/<int:student_id>/", roster.student, name="student"),
    path("tests/", tests.index, name="tests"),
    path("tests/new/", tests.edit, name="new-test"),
    path("tests/<int:test_id>/", sitting.run, name="test"),
    path("tests/<int:test_id>/live/", sitting.live, name="live"),
    path("tests/<int:test_id>/students/", sitting.register, name="register"),
    path("tests/<int:test_id>/students/<int:student_id>/", sitting.one_student, name="script"),
    path("tests/<int:test_id>/results/", tests.results, name="results"),
    path("tests/<int:test_id>/release/", tests.release, name="release"),
    path("tests/<int:test_id>/edit/", tests.edit, name="edit-test"),
    path("tests/<int:test_id>/questions/", tests.questions, name="test-questions"),
    path("tests/<int:test_id>/delete/", tests.delete, name="delete-test"),
]
urlpatterns = [
    path("me/", include(students)),
    path("", student.enter, name="enter"),
    path("join/<str:code>/", student.enter, name="join"),
    path("staff/", accounts.sign_in, name="sign-in"),
    path("staff/sign-out/", accounts.sign_out, name="sign-out"),
    path("staff/account/", accounts.account, name="account"),
    path("staff/colleague/", accounts.invite_colleague, name="colleague"),
    path("welcome/<str:token>/", accounts.welcome, name="welcome"),
    path("courses/", courses.index, name="courses"),
    path("courses/<int:course_id>/", include(course)),
    path("terms/<int:term_id>/", include(term)),
    path("", include("forewarn.web.weekly.urls")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error

"""The few places where a lower app needs work from a higher one, which it may not import."""

from typing import Any

from django.utils.module_loading import import_string

HOOKS = {
    # (): runs in each background worker about once a minute. It should only queue jobs, or be as quick.
    "every_minute": [
        "checks.timetable.every_minute",
        "lists.updates.every_minute",
        "lms.lti.schedule.every_minute",
        "practice.results.every_minute",
        "uploads.expiry.discard_abandoned",
        "mail.delivery.every_minute",
        "follow_up.team.every_minute",
        "lms.pulls.schedule.every_minute",
    ],
    # (term): runs in the background, once staff have sent a form about the term or its course.
    "after_change": ["practice.results.after_change"],
    # (term): runs soon after its list has been worked out. It queues the heavy results that pages show.
    "prepare_pages": ["checks.options.prepare_pages", "follow_up.summary.prepare_pages"],
    # (student): gives HTML for their home. It is not called while a test is open to them.
    "student_home": ["practice.views.student.topics"],
    # (student): gives the ids of the units in which they are secure or have caught up.
    "secure_units": ["practice.topics.secure_units"],
    # (student): gives the ids of the units in which they are in the middle of a re-check.
    "rechecked_units": ["practice.topics.rechecked_units"],
    # (test, student): gives the questions that they have seen as the test would ask them.
    "seen_elsewhere": ["practice.secrecy.given_away"],
    # (): runs once a backup has been restored, perhaps an older version's.
    "restored": ["mail.outbox.after_restore"],
    # (key, recipient): each gives the path of an outgoing message's secret link, or None to cancel it.
    "student_link": ["courses.student_links.path_for"],
    "invitation_link": ["courses.invitations.path_for"],
    "reset_link": ["accounts.resets.path_for"],
    # (previous term, new term): copies what the new term starts with.
    "copy_term": ["checks.sittings.copy_tests"],
    # (term, {old name: new name} of renamed sections): runs in the transaction that changed its students.
    "class_list_changed": ["checks.due.follow_class_list"],
    # (question): runs before it is deleted, and may refuse.
    "delete_question": ["checks.papers.keep_if_needed"],
    # (wording): runs in the transaction that corrected its key.
    "key_changed": ["checks.rescoring.key_changed"],
    # (kept, duplicate): runs before the duplicate's rows pass to the kept student, and may refuse.
    "merge_students": [
        "checks.sittings.merge_attempts",
        "follow_up.lottery.merge_students",
        "follow_up.notes.merge_students",
        "lists.issued.merge_students",
        "uploads.students.merge_students",
    ],
    # (term, its `Week`): runs in the transaction that stores each new analysis.
    "week_analysed": ["follow_up.letters.cancel_outdated", "follow_up.lottery.redraw_if_mistaken"],
    # (term, its `Week`): runs in the transaction that issues the first edition of a week's list.
    "week_issued": ["follow_up.lottery.draw"],
    # (term, its `Term`): gives further files, by name, for the downloaded term's folder.
    "term_records": ["follow_up.downloads.term_records"],
    # (student): gives what an app holds on them, for their export.
    "student_records": [
        f"{app}.held.records"
        for app in ("courses", "checks", "lists", "practice", "follow_up", "lms.lti", "mail")
    ],
    # (student): erases what an app holds on them in rows that do not refer to them by a foreign key.
    "erase_student": ["lists.issued.erase_student"],
    # (upload): runs in the transaction that keeps it.
    "upload_kept": ["lms.pulls.keeping.after_keep", "lms.lti.schedule.after_keep"],
    # (upload): runs once it has been undone.
    "upload_undone": ["lms.pulls.schedule.pause_after_undo"],
    # (course): gives the `bank.coverage.Findings` about its questions, or None while they are worked out.
    "question_findings": ["checks.calibration.findings"],
}


def call(hook: str, *args: object) -> list[Any]:
    """Call each of the hook's functions, and give their results."""
    return [import_string(f"forewarn.web.{path}")(*args) for path in HOOKS[hook]]

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from forewarn.simulate import simulate_term
from forewarn.web.uploads import expiry
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.terms import whole_term
from tests.web.lecturer import results, sheet, steady, words, zipped

MARKS = "student,score\n" + "".join(f"s-{n:04},{30 + 3 * n}\n" for n in range(1, 21))


def quizzes(lecturer):
    return [(quiz.name, quiz.week) for quiz in whole_term(lecturer.term).held]


def test_an_empty_term_says_what_to_do(lecturer, tutor):
    assert "Upload this term's quiz results" in words(lecturer.get("front"))
    assert "No list yet" in words(tutor.get("trust"))


def test_a_preview_stores_no_course_data(lecturer):
    preview = lecturer.drop({"marks.csv": sheet(steady(2))})
    assert "2 new quizzes and 20 new students" in words(preview)
    assert not lecturer.term.students.exists()
    assert "Get your first list" in words(lecturer.get("front"))
    lecturer.answer(preview, discard="")
    assert not UploadedFile.objects.exists()


def test_an_abandoned_preview_goes_and_kept_files_stay(lecturer, wait):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    preview = lecturer.drop({"marks.csv": sheet(steady(2))})
    wait(minutes=59)
    expiry.discard_abandoned()
    assert UploadedFile.objects.count() == 2
    wait(minutes=2)
    expiry.discard_abandoned()
    assert [file.upload.status for file in UploadedFile.objects.all()] == ["kept"]
    assert "That preview is gone" in words(lecturer.answer(preview, keep=""))


def test_looking_at_how_the_files_are_read_stores_nothing(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(1))})
    reading = lecturer.post("uploads", settle="")
    assert "Hand-made sheet" in words(reading)
    lecturer.answer(reading, {"Quiz 1: week": 1}, keep="")
    assert Upload.objects.count() == 1


def test_a_mark_above_the_maximum_is_settled_in_the_form(lecturer):
    lines = ["Student ID,Quiz 1 (10 pts)", *(f"s-{n},{10 * n}" for n in range(1, 9))]
    preview = lecturer.drop({"marks.csv": "\n".join(lines).encode()})
    assert "or the full marks of" in words(preview)
    assert "term.toml" not in words(preview)
    lecturer.answer(preview, {"Or give the full marks of Quiz 1": 100}, keep="")
    assert set(whole_term(lecturer.term).answers["max_score"]) == {100}


def test_the_same_file_again_changes_nothing(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    assert "nothing has changed" in words(lecturer.drop({"a copy.csv": sheet(steady(2))}))
    assert Upload.objects.count() == 1


@pytest.mark.parametrize("name", ["marks.csv", "marks (1).csv"])
def test_a_newer_download_replaces_the_older_until_it_is_undone(lecturer, name):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    before = whole_term(lecturer.term)
    preview = lecturer.drop({name: sheet(steady(3) | {"s-0001": [9, 9, 9], "s-0021": [5, 6, 7]})})
    assert "Replaces marks.csv" in words(preview)
    assert "Week 3" in words(lecturer.answer(preview, keep=""))
    after = whole_term(lecturer.term)
    assert after.answers.filter(student="s-0001")["score"].to_list() == [9, 9, 9]
    lecturer.undo()
    assert (whole_term(lecturer.term), lecturer.term.students.count()) == (before, 20)
    assert "Week 2" in words(lecturer.get("front"))
    lecturer.undo("restore")
    assert whole_term(lecturer.term) == after


def test_a_namesake_about_another_quiz_replaces_nothing(lecturer):
    lecturer.keep({"export.csv": sheet(steady(1), weeks=[1])})
    lecturer.keep({"export.csv": sheet(steady(1), weeks=[2])})
    assert quizzes(lecturer) == [("Quiz 1", 1), ("Quiz 2", 2)]


def test_a_preview_names_the_quizzes_that_would_be_lost(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(3))})
    assert "no longer count: Quiz 3" in words(lecturer.drop({"marks.csv": sheet(steady(2))}))


def test_undoing_the_wrong_course_leaves_nothing(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.undo()
    assert "Get your first list" in words(lecturer.get("front"))
    assert not lecturer.term.students.exists()
    assert not lecturer.get("lists").context["rows"]
    lecturer.undo("delete")
    assert not UploadedFile.objects.exists()


def test_the_pass_mark_is_asked_for_and_can_be_corrected(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    preview = lecturer.answer(lecturer.drop({"exam.csv": MARKS.encode()}, "outcomes"), keep="")
    assert "What is the pass mark?" in words(preview)
    assert "Make it a number" in words(lecturer.answer(preview, {"Pass mark": "half"}))
    preview = lecturer.answer(preview, {"Pass mark": "50"})
    assert "14 passed, 6 failed" in words(preview)
    lecturer.answer(preview, keep="")
    lecturer.answer(lecturer.post("uploads", settle=""), {"Pass mark of the exam": "40"}, keep="")
    assert whole_term(lecturer.term).outcomes["passed"].sum() == 17
    lecturer.undo()
    assert whole_term(lecturer.term).outcomes["passed"].sum() == 14


def test_a_quiz_can_be_moved_and_a_file_relabelled(lecturer):
    preview = lecturer.drop({"marks.csv": sheet(steady(2)), "exam.csv": results({1, 2})})
    exam = UploadedFile.objects.get(name="exam.csv")
    preview = lecturer.answer(preview, **{f"holds{exam.pk}": "outcomes"})
    lecturer.answer(preview, {"Quiz 2: week": 5}, keep="")
    assert quizzes(lecturer) == [("Quiz 1", 1), ("Quiz 2", 5)]
    assert whole_term(lecturer.term).has_outcomes


def test_a_fault_names_the_file_and_row_and_a_corrected_file_takes_its_place(lecturer):
    preview = lecturer.drop(
        {"my exam.csv": results({1}).replace(b"s-0003,pass", b"s-0003,perhaps")}, "outcomes"
    )
    assert "my exam.csv, row 4" in words(preview)
    assert "Keep" not in words(lecturer.answer(preview, keep="")).split()
    corrected = SimpleUploadedFile("my exam.csv", results({1}))
    lecturer.answer(lecturer.answer(preview, dropped=corrected, holds="outcomes"), keep="")
    assert [(bytes(f.content), f.upload.status) for f in UploadedFile.objects.all()] == [
        (results({1}), "kept")
    ]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("empty.csv", b"", "empty"),
        ("notes.pdf", b"%PDF-1.4", "not a table"),
        ("marks.xlsx", b"PK\x03\x04 cut short", "damaged"),
        ("term.toml", b"wekes = 3", "not a setting"),
    ],
)
def test_a_bad_file_gets_a_reason(lecturer, name, content, said):
    assert said in words(lecturer.drop({name: content}))
    assert not Upload.objects.filter(status="kept").exists()


def test_a_past_term_needs_results_and_is_added_once(lecturer):
    preview = lecturer.answer(lecturer.drop({"marks.csv": sheet(steady(3))}, past="Before"), keep="")
    assert "exam results" in words(preview)
    assert lecturer.term.course.terms.count() == 2
    last_year = simulate_term(40, seed=1, weeks=4)
    lecturer.keep({"last.zip": zipped(last_year)}, past="Last year")
    assert whole_term(lecturer.term.course.terms.get(name="Last year")) == last_year
    assert "nothing has changed" in words(lecturer.drop({"last.zip": zipped(last_year)}, past="Again"))
    assert not lecturer.term.students.exists()


def test_a_class_list_joins_ids_keeps_staff_edits_and_can_be_undone(checks):
    first, second = checks.term.students.order_by("label")[:2]
    lines = [f"ID-00{n},user{n},Other name {n},C" for n in range(1, 7)]
    checks.keep({"list.csv": "\n".join(["student id,username,name,section", *lines]).encode()}, "roster")
    checks.term.students.filter(pk=second.pk).update(section="D")
    checks.keep({"marks.csv": b"username,Quiz 2\n" + b"".join(b"user%d,%d\n" % (n, n) for n in range(1, 7))})
    term = whole_term(checks.term)
    assert term.roster["section"].to_list() == list("CDCCCC")
    assert term.answers.filter(student=first.label)["score"].to_list() == [1]
    for upload in checks.term.uploads.reverse():
        checks.undo(upload=upload)
    details = list(checks.term.students.order_by("label").values_list("name", "section"))
    assert details[:2] == [("Student 001", "A"), ("Student 002", "D")]


def test_a_class_list_given_after_the_marks_covers_those_already_there(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    ids = "\n".join(["student", *(f"s-{n:04}" for n in range(1, 27))])
    lecturer.post("upload-roster", file=SimpleUploadedFile("class.csv", ids.encode()))
    term = whole_term(lecturer.term)
    assert (term.roster.height, len(term.held)) == (26, 2)
    assert not [note for note in term.notes if "not in the roster" in note]


def test_an_undo_that_leaves_a_question_leads_to_the_form(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2)), "term.toml": b"weeks = 9"})
    lecturer.keep({"term.toml": b"pass_mark = 50"})
    answer = lecturer.term.uploads.last()
    lecturer.keep({"exam.csv": MARKS.encode()}, "outcomes")
    lecturer.undo(upload=answer)
    assert "cannot be read as they stand" in words(lecturer.get("front"))
    assert "Week 2: the term is over" in words(
        lecturer.answer(lecturer.post("uploads", settle=""), {"Pass mark": 50}, keep="")
    )


def test_every_sample_export_reads_as_on_the_command_line(shared, world, lecturer):
    from forewarn.readers import check

    samples = sorted((shared / "exports/samples").iterdir())
    for folder in samples:
        (file,) = [path for path in folder.iterdir() if path.name not in ("NOTE.txt", "expected.csv")]
        lecturer.term = world.course.terms.create(name=folder.name)
        preview = lecturer.drop({file.name: file.read_bytes()})
        lecturer.browser.post(preview.request["PATH_INFO"], {"keep": ""})
        assert whole_term(lecturer.term) == check(file).term, folder.name
    assert samples


def test_grades_that_run_downwards_are_settled_in_the_form(lecturer):
    grades = [1.0, 1.3, 1.7, 2.0, 2.3, 2.7, 3.0, 3.3, 3.7, 4.0, 5.0]
    preview = lecturer.drop({"marks.csv": sheet({f"s-{n:04}": [grades[n % 11]] * 2 for n in range(1, 23)})})
    lecturer.answer(preview, q0=1, keep="")
    assert set(list(lecturer.cases())[:2]) == {"s-0010", "s-0021"}


def test_the_preview_counts_changed_marks_and_warns_of_a_mixed_up_sheet(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    right = steady(3)
    assert "This brings 1 new quiz. " in words(lecturer.drop({"marks.csv": sheet(right)}))
    page = words(lecturer.drop({"marks.csv": sheet(right | {"s-0001": [9, 9, 9]})}))
    assert "1 new quiz and changes to the earlier marks of 1 student." in page and "right names" not in page
    mixed = dict(zip(right, reversed(right.values()), strict=True))
    page = words(lecturer.drop({"marks.csv": sheet(mixed)}))
    assert "earlier marks of 20 students" in page and "beside the right names" in page


@pytest.mark.parametrize(
    ("was", "now", "line"),
    [(7.5, 1, "7.5 → 1"), ("", 0, "no mark → 0"), ("abs", "EX", "no mark → excused"), (0, "", "0 → no mark")],
)
def test_the_preview_names_a_correction_beside_a_new_quiz(lecturer, was, now, line):
    lecturer.keep({"marks.csv": sheet(steady(2) | {"s-0004": [was, 5]})})
    page = words(lecturer.drop({"marks.csv": sheet(steady(3) | {"s-0004": [now, 5, 5]})}))
    assert "1 new quiz and changes to the earlier marks of 1 student." in page
    assert f"Marks that change Student 0004, Quiz 1: {line} 1 file" in page


def test_marks_that_fill_blanks_are_no_sign_of_a_mixed_up_sheet(lecturer):
    lecturer.keep(
        {"marks.csv": sheet(steady(2) | {f"s-{n:04}": [steady(2)[f"s-{n:04}"][0], ""] for n in range(1, 16)})}
    )
    page = words(lecturer.drop({"marks.csv": sheet(steady(2))}))
    assert "earlier marks of 15 students" in page and "And 7 more" in page and "right names" not in page


def test_the_preview_names_a_corrected_exam_mark(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    lecturer.answer(lecturer.drop({"exam.csv": MARKS.encode()}, "outcomes"), {"Pass mark": 50}, keep="")
    page = words(lecturer.drop({"exam.csv": MARKS.replace("s-0020,90", "s-0020,80").encode()}, "outcomes"))
    assert "Marks that change Student 0020, the exam: 90 → 80 1 file" in page
    assert "Exam results, 20 students" in page


def test_the_preview_tells_of_an_exam_column_that_lacks_its_pass_mark(lecturer):
    lecturer.keep({"marks.csv": sheet(steady(2))})
    with_exam = sheet({key: [*marks, 30 + 6 * marks[0]] for key, marks in steady(2).items()})
    page = words(lecturer.drop({"marks.csv": with_exam.replace(b"Quiz 3", b"Final exam")}))
    assert "brings exam results that await an answer" in page and "results count once you answer" in page
    assert "no change" not in words(lecturer.drop({"exam.csv": MARKS.encode()}, "outcomes"))

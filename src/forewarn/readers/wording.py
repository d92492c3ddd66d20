"""The English for each notice's code."""

# Why rows, a column, a sheet or a file were left out.
_REASONS = {
    "summary": "an average, a total or another summary",
    "test_student": "a test student",
    "staff": "staff",
    "no_student": "names no student",
    "not_student": "not a student, as you said",
    "listed_again": "lists a student again",
    "repeated_row": "repeats an earlier row",
    "maxima_row": "Points Possible, or how marks are posted",
    "earlier_try": "has no total, as with an earlier try within an attempt",
    "unfinished": "no finished attempt in this row",
    "other_attempt": "not the {rule} attempt",
    "other_term": "dated outside this term",
    "also_in": "also in {other}",
    "no_points": "carries no points",
    "text": "holds text, not marks",
    "no_marks": "holds no marks",
    "no_heading": "has no heading",
    "unused": "not used as marks",
    "not_answers": "not a column of a table of answers",
    "not_result": "not the result",
    "total": "a total",
    "exam": "the exam, which is never an input",
    "excluded": "as you said",
    "proposed_out": "proposed",
    "not_held": "not held yet",
    "same_quiz": "the same quiz is in {other}",
    "replaced": "{other} is a newer download of it",
    "not_table": "it is not a table.",
    "nothing_to_score": "{problem}",
    "saved_result": "a saved result",
    "other_sheet": "another sheet was read",
    "has_roster": "another file is the class list",
    "outside_quizzes": "not in quizzes/, and not named roster, outcomes, placement or lottery",
    "loose_answers": "a table of answers is read only as responses.csv or from quizzes/",
}
# Remarks on one file, and notes on the term.
_NOTES = {
    "unreadable_dates": 'Some dates under "{heading}" cannot be read.',
    "row_order": "Attempts have no dates, so they were taken in the order of their rows.",
    "versions": '{names:quoted} are versions of "{name}"; the best mark counts.',
    "parts_added": "The parts of the exam were added up: {names:quoted}.",
    "exam_columns": "The exam is {names:quoted}.",
    "first_sitting": "The exam has several sittings, and each student's first counts.",
    "numbered_rows": "No column says who the students are, so they are known by their rows.",
    "not_read": "{file} was not read: {reason}",
    "maybe_download": "{file} was not read. If it is a gradebook or a quiz, move it into quizzes/.",
    "maybe_roster": "{file} was not read. If it holds the class list, rename it {name}.",
    "maybe_outcomes": "{file} was not read. If it holds this term's exam results, rename it {name}.",
    "rows_without_id": "Left out {rows:+row} of {file} with no id: {rows:listed}. A student needs one.",
    "words_for_marks": '"{name}" holds words and not marks, so it is left out.',
    "no_roster": "There is no class list, so students who never started a quiz are invisible.",
    "no_maximum": "No maximum is given for {names:quoted}, so the highest score seen was used.",
    "open": "Still open, so that blanks are not absences: {names:quoted}.",
    "unknown_name": "No quiz or column fits {names:quoted} in {source}.",
    "misspelt_name": 'No quiz or column fits "{name}" in {source}. Did you mean "{nearest}"?',
    "unknown_ids": "Left out {students:+id} in {file} that no student has: {students:quoted}.",
    "drawn_ids": "Kept {students:+id} in {file} that no student has, as having left: {students:quoted}.",
    "not_in_roster": "Counted {students:+student} with marks but not in the class list: {students:quoted}.",
    "withdrawn": "Left off the list: {number:+student} suspended, withdrawn or no longer in the gradebook.",
    "only_participants": "Not enrolled, as the gradebook does not have them: {students:quoted}.",
    "outcome_unknown": "The outcome is unknown for {number:+student}, left out of learning.",
    "exam_under_way": '{number:,} have a mark in "{name}", so the term counts as unfinished.',
    "results_wait": "The results are not used until this is answered. {question}",
    "exam_unused": "The exam marks in {names:quoted} are not used: the results come from {source}.",
}
# Questions. Each is followed by its answers, so it need not list them.
_QUESTIONS = {
    "which_id": 'No heading says who the students are. Is it the column "{heading}"?',
    "row_numbers": "Each of {names:quoted} numbers its rows from 1. Are they different students?",
    "no_match": 'None of its ids, such as "{students[0]}", matches one elsewhere, such as "{students[1]}". '
    "Check that it is from this term, and add a class list with both kinds of id. "
    "Or is the id in another column?",
    "staff_listed": "Moodle lists staff among the participants. {students:+participant} did no work: "
    "{students:quoted}. Are they students? If only some are, give the ids of the staff.",
    "questions_or_quizzes": "Are {names:quoted} the questions of one quiz, or a quiz each?",
    "unreadable": "It cannot be read: {problem} {remedy} Or leave it out?",
    "same_gradebook": "Is this the same gradebook as {other}, downloaded at another time?",
    "another_class": "This gradebook and {other} have different students, and marks for {held:+quiz} and "
    "{other_held:+quiz}. Are they two sections of this term's class?",
    "which_newer": "This file and {other} are two downloads of the same marks. Which is the newer?",
    "same_work": '"{name}" has the same marks as "{other}". Are they one quiz?',
    "are_versions": "Each student did only one of {names:quoted}. Are they versions of one quiz?",
    "date_order": "Is a date such as 4/8 written day first or month first?",
    "old_attempts": "{number:+attempt} date from before {day}. Are they from another term?",
    "late_attempts": "{number:+attempt} date from after {day}. Are they from another term?",
    "not_marks": "These look like something other than the term's quizzes: {names:quoted}. Do they count?",
    "totals": "These look like totals of other columns: {names:quoted}. Do they count?",
    "practice": "These look like practice: {names:quoted}. Do they count?",
    "odd_title": "These stand among the quizzes, but their names suggest otherwise: {names:quoted}. "
    "Do they count?",
    "when_held": 'When was "{names[0]}" held? Proposed: week {weeks[0]}.',
    "when_series": "When were {names:quoted} held? Proposed: weeks {weeks:listed}.",
    "still_open": 'Only {number:,} of {size:,} students have a mark above 0 in "{name}". Is it still open? '
    "Once it has closed, a blank is an absence.",
    "new_term": "The saved plan, which runs to week {week}, does not fit these files. Is this a new term?",
    "which_sheets": "The sheets {names:quoted} have different students, and seem to be different terms. "
    "Which is this term's?",
    "companions": "These stand beside a quiz with the same number: {names:quoted}. Are they further quizzes?",
    "stray_mark": 'Row {row} has {high:g} in "{name}", where nobody else has more than {next:g}. '
    "Correct the cell, or say what the quiz is out of.",
    "final_or_midterm": 'Is "{name}" the final exam, or a midterm?',
    "which_way": "{what} look like grades of which 1 is the best. Where is a lower mark the better one?",
    "which_exam": "Which column is the final exam?",
    "no_such_exam": 'No column is called "{name}". Which is the final exam?',
    "exam_parts": "Is the exam's mark the sum of {names:quoted}, or one of them?",
    "which_result": 'There is no "passed" or "score" column. Which column holds the result?',
    "which_sitting": "{names:quoted} give {number:+student} different results. Which counts?",
    "pass_mark": 'What is the pass mark? The marks in "{name}" run from {low:g} to {high:g}.',
    "pass_grade": '"{name}" holds letter grades. Which is the lowest that passes?',
    "exam_out_of": 'The pass mark is {share}, and the marks in "{name}" run up to {high:g}. '
    "What are they out of?",
    "exam_blanks": '{number:+student} have no mark in "{name}", but only about {absent:,} missed each of the '
    "last quizzes. Did they stay away, or are their marks unknown?",
    "no_result": "{number:+student} have no result, and most of them had stopped coming. "
    "Did they stay away from the exam?",
    "fail_rate": "A fail rate of {rate:.0%} is implausible ({counts}). The pass mark is {pass_mark:g}, and "
    "marks run from {low:g} to {high:g}. What is the pass mark, or is this rate right?",
}
WORDING = _REASONS | _NOTES | _QUESTIONS

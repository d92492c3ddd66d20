import pytest

import forewarn
from forewarn.report import build_report, draft_for
from forewarn.report.messages import reason_for
from forewarn.report.students import QuizState
from forewarn.report.wording import WORDINGS, Reason, as_template

STATES = {
    "m": QuizState.MARKED,
    "-": QuizState.MISSED,
    "0": QuizState.ZERO,
    "e": QuizState.EXCUSED,
    ".": QuizState.NOT_DUE,
}
OFF_THE_LIST = {"was_flagged": True, "flagged": False}


@pytest.mark.parametrize(
    ("states", "facts", "reason"),
    [
        ("mmm", {}, Reason.STRUGGLING),
        ("m-m", {}, Reason.STRUGGLING),
        ("mm0", {}, Reason.STRUGGLING),
        ("mme", {}, Reason.STRUGGLING),
        ("..", {}, Reason.STRUGGLING),
        ("mm-", {}, Reason.ABSENT),
        ("mm-.", {}, Reason.ABSENT),
        ("--mm", {}, Reason.ABSENT),
        ("---", {"check_enrolment": True}, Reason.NO_WORK),
        ("--mm", OFF_THE_LIST | {"change": -0.2}, Reason.IMPROVED),
        ("mmm", OFF_THE_LIST | {"change": 0.01}, Reason.STRUGGLING),
        ("mm-", OFF_THE_LIST | {"change": -0.2}, Reason.ABSENT),
    ],
)
def test_the_reason_follows_the_records(states, facts, reason):
    row = {"check_enrolment": False, "flagged": True, "was_flagged": None, "change": None}
    assert reason_for(row | facts | {"states": [STATES[letter] for letter in states]}) == reason


def test_each_student_gets_the_wording_for_their_reason():
    report = build_report(forewarn.forecast(forewarn.simulate_term(60), week=4))
    wordings = {reason: as_template(name) for reason, name in WORDINGS.items()}
    assert len({wording.subject for wording in wordings.values()}) == len(Reason)
    subjects = set()
    for row in report.students.to_dicts():
        draft = draft_for(report, row["student"], wordings)
        assert "{" not in draft.body
        assert (draft.subject == "We missed you") <= ("I have no result for you" in draft.body)
        subjects.add(draft.subject)
    assert {"We missed you", "How is the course going for you?"} <= subjects

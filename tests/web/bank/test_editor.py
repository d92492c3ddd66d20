"""Writing, importing and exporting questions of every kind."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from forewarn.questions import model, prepare
from forewarn.web.bank import editing, files
from forewarn.web.bank.models import Question, Wording
from forewarn.web.checks.models import Answer
from tests.web.filling import filled
from tests.web.kinds import KINDS, add_kinds
from tests.web.lecturer import words


@pytest.fixture
def unit(world):
    return add_kinds(world).unit


def url_of(world, name, *args):
    return reverse(name, args=[world.course.pk, *args])


def send(world, url, **typed):
    return world.staff.post(url, filled(world.staff.get(url).text, **typed), follow=True)


def test_opening_and_saving_any_kind_changes_nothing(world, unit):
    more = """
## Settings
let r, s = one of (3, 4), (5, 12)
where r < s
variables: t
Give @{r}/@{s}, an antiderivative, and a vector.
number: r/s within 1%
also: [33% if r == 3] 0.8 within 0.01
units: m, cm = 100
places: 2
antiderivative: ln(t)
domain: t > 0
label: $F(t) =$
vector: [r, s]
any multiple: yes
choice:
[if r == 3] small
[if r == 5] large
menu: yes
shuffle: no
"""
    assert files.import_questions(world.course.pk, "Kinds.txt", more.encode()).added == {"Kinds": 1}
    for question in unit.questions.all():
        before = question.wording
        assert "Saved “" in send(world, url_of(world, "question", question.pk), title=question.title).text
        after = question.wording
        assert (after.pk, after.source, after.level) == (before.pk, before.source, before.level)


def test_a_question_with_two_blanks_is_written_in_the_form(world):
    url = url_of(world, "new-question")
    typed = {"unit": "Limits", "text": "@{a} + 1 is [[1]], and is [[2]]", "numbers": "let a = 2..9"}
    page = send(world, url, **typed, kind="number", key0="a + 1", key1="a", credit1="50", more="part").text
    fields = filled(page, **{"p2-option0": "positive", "p2-right0": "on", "p2-option1": "negative"})
    preview = words(world.staff.post(url, fields, headers={"Preview": "1"}))
    assert len(set(re.findall(r"With a = (\d)", preview))) == preview.count("50% credit") == 3
    world.staff.post(url, fields)
    assert world.unit.questions.last().wording.source.parts == (
        model.Number((model.Key("a + 1"), model.Key("a", 0.5)), form="evaluated"),
        model.Choice((model.Option("positive", 1), model.Option("negative"))),
    )


@pytest.mark.parametrize(
    ("typed", "marks"),
    [
        ({"kind": "number", "key0": "2^5"}, {"32": 1, "2^5": 0}),
        ({"kind": "number", "key0": "32", "form": ""}, {"32": 1, "2^5": 1}),
        ({"kind": "number", "key0": "ln(3)/2 + 1"}, {"1 + ln(3)/2": 1}),
        ({"kind": "number", "key0": "1/3", "within0": "0.01"}, {"0.33": 1, "1 - 2/3": 0}),
        ({"kind": "roots", "key0": "32, 1"}, {"1, 32": 1, "1, 2^5": 0}),
        ({"kind": "expression", "key0": "2x"}, {"x + x": 1}),
    ],
)
def test_a_new_question_wants_its_numbers_worked_out_and_an_edit_keeps_the_form(world, typed, marks):
    send(world, url_of(world, "new-question"), unit="Limits", text="Work it out.", **typed)
    question = world.unit.questions.last()
    send(world, url_of(world, "question", question.pk), title="Edited")
    variant = prepare(question.wording.source)
    assert {answer: variant.mark([answer]) for answer in marks} == marks


@pytest.mark.parametrize(
    ("typed", "says"),
    [
        ({"key0": "1/(a - 3)"}, "a = 3"),
        ({"key0": ""}, "Give the right answer"),
        ({"within0": "a bit"}, "not a number"),
        ({"credit0": "200"}, "less than or equal to 100"),
        ({"numbers": "a is from 2 to 9"}, "not understood among the parameters"),
        ({"kind": "matching", "prompt0": "one"}, "needs its match"),
    ],
)
def test_a_faulty_question_is_refused_with_its_cause(world, typed, says):
    fields = {"unit": "Limits", "text": "@{a}?", "numbers": "let a = 2..4", "kind": "number", "key0": "a"}
    assert says in words(send(world, url_of(world, "new-question"), **fields | typed))
    assert world.unit.questions.count() == 6


def test_what_students_cannot_see_corrects_the_key_and_the_rest_makes_a_new_wording(world, unit):
    phone = world.phone(0, unit.tests.get())
    phone.start()
    phone.proceed(
        q1="0", **{f"q7.{row}": Answer.objects.get(position=7).orders[0].index(1 - row) for row in (0, 1)}
    )
    number, matching = unit.questions.get(title="Number"), unit.questions.get(title="Matching")
    send(world, url_of(world, "question", matching.pk), match0="$1/x$", match1=r"$\cos x$")
    numbers = "let a = 2..9\r\nlet b = 11..19\r\nlet c = a - a"
    send(world, url_of(world, "question", number.pk), numbers=numbers, key0="c", form="number")
    assert list(Answer.objects.filter(credit=1).order_by("position").values_list("position")) == [(1,), (7,)]

    first = number.wording
    assert (
        "new wording" in send(world, url_of(world, "question", number.pk), text="Take @{b} from @{a}.").text
    )
    earlier = url_of(world, "wording", first.pk)
    assert "Only the key" in send(world, earlier, text="Add @{b} to @{a}.").text
    send(world, earlier, key0="1")
    assert (Answer.objects.get(position=1).credit, number.wording.source.parts[0].keys[0].value) == (0, "c")


def test_importing_again_after_renaming_a_unit_adds_nothing(world, unit):
    world.staff.post(url_of(world, "unit", unit.pk), {"name": "Renamed"})
    file = SimpleUploadedFile("kinds.txt", KINDS.encode())
    assert "Nothing was added" in world.staff.post(url_of(world, "import"), {"file": file}).text
    assert [each.name for each in world.course.units.all()] == ["Limits", "Renamed"]


def test_the_exports_can_be_imported_by_another_course(world, unit):
    def sources(course):
        wordings = Wording.objects.filter(question__unit__course=course).order_by("pk")
        return [(each.question.unit.name, each.question.title, each.level, each.source) for each in wordings]

    url = url_of(world, "export-bank")
    files.import_questions(world.other_course.pk, "bank.txt", world.staff.get(url).content)
    assert sources(world.other_course) == sources(world.course)
    world.other_course.units.all().delete()
    left_out = re.findall("Left out:", world.staff.get(f"{url}?xml").text)
    added = files.import_questions(
        world.other_course.pk, "bank.xml", world.staff.get(f"{url}?xml&anyway").content
    )
    assert (added.added, added.skipped) == ({"Limits": 6, "Kinds": 8 - len(left_out)}, [])


def test_difficulty_shows_only_once_the_course_has_an_adaptive_test(world):
    def pages():
        return (
            world.staff.get(url_of(world, "unit", world.unit.pk)).text
            + world.staff.get(url_of(world, "bank")).text
        )

    assert not re.search("Difficulty|Discrimination|Calibrated", pages())
    world.add_test("Week 2", week=2, adaptive=True)
    assert all(word in pages() for word in ("Difficulty", "Discrimination", "Calibrated"))


def test_a_new_formula_with_two_readings_is_refused_and_a_stored_one_stays(world, unit):
    stored = editing.wording_of(model.Question("Give it.", (model.Number((model.Key("2e-1"),)),)))
    editing.save_question(Question(unit=unit, title="Old"), stored)
    url = url_of(world, "question", stored.question_id)
    assert "Saved “New”" in words(send(world, url, title="New"))
    assert "Write 3e - 1, or 3E-1" in words(send(world, url, key0="3e-1"))

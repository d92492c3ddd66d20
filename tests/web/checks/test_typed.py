"""Typed answers and the other kinds, from the question to the mark, without the page's script."""

import json
import re

import pytest
from django.urls import reverse

from forewarn.web.bank import files, variants
from forewarn.web.checks import rescoring, sittings
from forewarn.web.checks.models import Answer
from forewarn.web.checks.results import check_term
from forewarn.web.site import worker
from tests.web.filling import filled
from tests.web.kinds import add_kinds
from tests.web.lecturer import words
from tests.web.privacy.test_erasure import everything_stored
from tests.web.world import browser_of


@pytest.fixture
def test(world):
    return add_kinds(world)


def begin(world, test, number=0):
    phone = world.phone(number, test)
    phone.start()
    return phone


def subtraction(phone):
    b, a = map(int, re.search(r"Subtract (\d+) from (\d+)", words(phone.get(phone.url("attempt")))).groups())
    return a, b


def place(page, name, text):
    return re.search(rf'name="{name}" value="(\d)"[^>]*><div class="text"><p>{text}', page)[1]


def marks(world, student="id-001"):
    answers = check_term(world.term).answers.sort("item")
    return answers.filter(answers["student"] == student)["score"].to_list()


def release(world, test):
    sittings.close(test, ["A"])
    sittings.release(test, True)


def test_every_kind_is_stored_as_given_and_marked(world, test):
    phone = begin(world, test)
    page, (a, b) = phone.page(), subtraction(phone)
    n = int(re.search(r"the power (\d)", words(phone.get(phone.url("attempt"))))[1])
    assert "It is" not in page
    order = Answer.objects.get(position=7).orders[0]
    given = {"q1": f"{a + b}", "q2": f"x^{n - 1}*{n}", "q4": "x=-2 or x=2", "q5": "Chain", "q5-2": "e^(2x)"}
    given |= {f"q3.{cell}": value for cell, value in enumerate(["2/2", "0", "0", "１"])}
    given |= {"q6": place(page, "q6", "four"), "q7.0": order.index(0), "q7.1": order.index(2)}
    phone.proceed(**given, save="")
    again = filled(phone.page(), save="")
    assert {name: again[name] for name in given} == {name: [str(value)] for name, value in given.items()}
    del again["save"]
    phone.proceed(**again)
    assert marks(world) == [0.5, 1, 1, 1, 0.25, 0.5, 0.5, 0]
    assert Answer.objects.get(position=4).response == ["x=-2 or x=2"]

    release(world, test)
    shown = words(phone.get(phone.url("attempt")))
    assert f"It is −{b - a} for you" in shown.replace("− ", "−")
    assert all(
        each in shown for each in ("4.75 of 8", "typed as x=-2 or x=2", "Right answer", "Not answered")
    )
    assert "Partly right" in words(world.staff.get(world.url("results", test.pk)))


def test_an_unreadable_answer_holds_up_handing_in_until_it_is_mended_or_meant(world, test):
    phone = begin(world, test)
    assert "answers to questions 2 and 4 cannot" in phone.proceed(q2="2x^(3", q4="2,2").text
    page = phone.proceed(q2="2x^(3", q4="2, -2").text
    assert "question 2 cannot be marked" in page
    assert "never closed" in page
    assert not test.attempts.get().submitted
    phone.proceed(**filled(page, anyway=""))
    assert marks(world)[1:4] == [0, 0, 1]


@pytest.mark.parametrize("sign", ["", "-"])
def test_brackets_are_asked_for_whether_or_not_the_answer_is_right(world, test, sign):
    phone = begin(world, test)
    page = phone.proceed(q4=f"-2, {sign}4/2(1)").text
    assert "question 4 cannot be marked" in page
    assert "(4/2)(1) or 4/(2(1))" in page
    phone.proceed(**filled(page, anyway=""))
    assert marks(world)[3] == (not sign)


def test_a_page_erases_only_the_answers_that_it_showed(world, test):
    phone = begin(world, test)
    old = phone.page()
    phone.proceed(q1="5", q6=0, save="")
    phone.proceed(**filled(old, save=""))
    assert Answer.objects.exclude(credit=None).count() == 2
    cleared = filled(phone.page(), save="", q1="", q6=[])
    phone.proceed(**cleared)
    assert not Answer.objects.exclude(credit=None).exists()


def test_the_reading_stores_nothing_and_tells_nothing_of_the_key(world, test):
    phone = begin(world, test)
    a, b = subtraction(phone)
    address = re.search('data-name="q1" data-read="([^"]+)', phone.page())[1]

    def read(typing):
        return phone.post(address, {"name": "q1", "q1": typing}).json()["parts"][0]

    assert "<mfrac>" in read("3/4")[0]
    assert read(str(a - b)) == [read("-99")[0].replace("99", str(b - a)), ""]
    assert all(read(typing)[1] for typing in ("3/", "9^9^9^9", "<b>1</b>", "1" * 5000))
    assert not Answer.objects.exclude(credit=None).exists()
    assert phone.post(address.replace("?", "?1"), {"name": "q1"}).status_code == 400


def adaptive_test(world, levels):
    text = "".join(
        f"## Q\nlevel: {level}\nItem {n} of level {level}?\nnumber: 7\n" for n, level in enumerate(levels)
    )
    files.import_questions(world.course.pk, "Levels.txt", text.encode())
    test = world.add_test("Week 3", week=3, unit=world.course.units.get(name="Levels"), adaptive=True)
    world.open("A", "B", test=test)
    return test


def test_an_adaptive_test_moves_past_an_unreadable_answer_only_when_asked(world):
    test = adaptive_test(world, [3] * 6)
    phone = begin(world, test)
    for _ in range(2):
        page = phone.proceed(position=1, q1="7+").text
        assert all(each in page for each in ("Question 1 of", "Mend it", 'value="7+"'))
    phone.proceed(position=1, q1="14/2", save="")
    assert "Question 1 of" in phone.page()
    phone.proceed(position=1, q1="14/2")
    for position in (2, 2, 3, 4, 5):
        assert phone.proceed(position=position, skip="", **{f"q{position}": "7"}).status_code == 302
    assert marks(world) == [1, 0, 0, 0, 0]
    sittings.close(test, ["B"])
    release(world, test)
    assert phone.page().count("Did not know") == 4


def test_levels_make_a_new_bank_adapt_in_its_first_test(world):
    test = adaptive_test(world, [1, 2, 3, 4, 5] * 8)
    for number, typing in enumerate(["7", "0"] * 3):
        phone = begin(world, test, number)
        for position in range(1, 5):
            phone.proceed(position=position, **{f"q{position}": typing})
        assert re.search(r"of level (\d)", phone.page())[1] in ("45" if typing == "7" else "12")


@pytest.fixture
def slipped(world, test):
    """Twelve students subtracted the wrong way round, each with their own numbers."""
    world.enrol(["A"] * 13)
    for number in range(13):
        phone = begin(world, test, number)
        a, b = subtraction(phone)
        phone.proceed(q1=f"{b}-{a}" if number < 12 else "123456")
    sittings.close(test, ["A"])
    return test


def test_a_slip_is_accepted_for_everybody_and_that_can_be_undone(world, slipped):
    url = world.url("results", slipped.pk)
    page = world.staff.get(url).text
    assert re.search(r'wrong sign</div>\s*</td><td class="number">12<', page)
    assert 'name="accept"' not in browser_of(world.tutor).get(url).text
    action, token = re.search(r'(?s)action="(\S+/key/)".*?name="accept" value="([^"]+)', page).groups()
    for _ in range(2):
        world.staff.post(action, {"accept": token})
    assert [marks(world, f"id-{n:03}")[0] for n in (1, 12, 13)] == [1, 1, 0]
    (undo,) = re.findall(r'name="withdraw" value="(\w+)', world.staff.get(url).text)
    world.staff.post(action, {"withdraw": undo})
    assert marks(world)[0] == 0
    assert "wrong sign" in world.staff.get(action.replace("/key/", "/wrong/")).text
    assert "out of date" in world.staff.post(action, {"accept": token[1:]}, follow=True).text


def test_a_corrected_key_counts_at_once_and_is_then_worked_out_no_more(world, slipped, request, monkeypatch):
    request.getfixturevalue("queued")
    url = reverse("question", args=[world.course.pk, slipped.question_ids[0]])
    world.staff.post(url, filled(world.staff.get(url).text, key0="b - a"))
    assert len(rescoring.outdated(Answer.objects.all())) == 13
    assert marks(world)[0] == 1
    while worker.run_next():
        pass
    monkeypatch.setattr(variants, "_variant", None)
    assert marks(world)[0] == 1


def test_typed_answers_are_exported_and_erased_with_their_student(world, checks, slipped):
    assert "123456" in world.staff.get(world.url("results", slipped.pk)).text
    (held,) = json.loads(checks.on_student("id-013", export="").content)["terms"]
    first = held["check_tests"][0]["answers"][0]
    assert re.fullmatch(r"Subtract \d+ from \d\.", first["question"])
    assert (first["chosen"], first["mark"]) == ("123456", "not released")
    checks.on_student("id-013", delete="", confirm="id-013")
    assert "123456" not in everything_stored()


def test_a_class_with_no_sections_opens_a_test_without_choosing_one(world):
    world.term.students.update(section="")
    url = world.url("test", world.test.pk)
    page = world.staff.get(url).text
    assert "No section" not in page
    assert "room-code" in world.staff.post(url, filled(page, open=""), follow=True).text


def test_correcting_a_key_in_the_editor_leads_back_to_the_results(world, test):
    begin(world, test).proceed(q1="0")
    results = world.url("results", test.pk)
    editor = re.search(r'href="([^"]+)">Correct the key in the editor', world.staff.get(results).text)[1]
    fields = filled(world.staff.get(editor).text, key0="0")
    assert world.staff.post(editor, fields).url == results
    assert marks(world)[0] == 1
    elsewhere = editor.partition("?")[0] + "?back=//example.org/"
    assert world.staff.post(elsewhere, fields).url.startswith("/courses/")

"""Every kind of question on a small phone, and the editor, in a real browser."""

import argparse
import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import load
from tests.web.test_accessibility import faults_of
from tests.web.world import PASSWORD

COURSE = """
import json
from benchmarks.load_course import TYPED
from forewarn.web.bank import files
from tests.web.kinds import add_kinds
from tests.web.world import World
world = World()
fixed = [add_kinds(world).pk, world.room_code]
text = "".join(TYPED.format(n=n, unit=1) for n in range(2, 8))
files.import_questions(world.course.pk, "Typed.txt", text.encode())
test = world.add_test("Week 3", week=3, unit=world.course.units.last(), adaptive=True)
world.open("A", test=test)
print(json.dumps({"codes": world.codes, "fixed": fixed, "adaptive": [test.pk, world.room_code]}))
"""


@pytest.fixture
def course(server):
    course = json.loads(server.run_python(COURSE))
    server.start()
    yield course
    assert "Traceback" not in server.output


def start(new_page, server, course, kind, student=0, **device):
    page, (test, room) = new_page(viewport={"width": 320, "height": 600}, **device), course[kind]
    page.goto(f"{server.url}/join/{course['codes'][student]}/")
    page.locator(f"#room{test}").fill(room)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Question 1 of")).to_be_visible()
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def test_a_fixed_test_of_every_kind_and_its_editor(server, course, new_page):
    page = start(new_page, server, course, "fixed")
    questions = page.locator("[data-position]").all()
    page.locator("#q1").fill("1+")
    for key in ("Square root", "Pi"):
        press(page, key)
    expect(page.locator("#q1")).to_have_value("1+√(π)")
    expect(page.locator("#q1-reading msqrt")).to_have_text("π")
    page.locator("#q2").fill("2x^(3")
    page.keyboard.press("Enter")
    expect(page.locator("#q2-reading")).to_contain_text("never closed")
    for cell, value in zip(questions[2].get_by_role("textbox").all(), "1001", strict=True):
        cell.fill(value)
    expect(questions[2].locator(".saved")).to_have_text("Saved")

    # What could not be sent outlasts a reload.
    page.route("**/answer/", lambda route: route.abort())
    page.locator("#q4").fill("±2")
    page.locator("#q5").fill("chain")
    page.get_by_label("two").check()
    page.get_by_label("four").check()
    page.locator("select").first.select_option("1")
    expect(questions[6].locator(".saved")).to_contain_text("Not saved yet")
    page.reload()
    expect(page.locator("#q4-reading math")).to_be_visible()
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(2)
    page.unroute("**/answer/")
    expect(questions[6].locator(".saved")).to_have_text("Saved")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert faults_of(page) == []
    press(page, "Hand in")
    expect(page.locator("#held-up")).to_contain_text("question 2")
    press(page, "Hand in anyway")
    expect(page.get_by_text("7 answers saved")).to_be_visible()

    teacher = new_page()
    teacher.goto(f"{server.url}/staff/?next=/terms/1/tests/{course['fixed'][0]}/")
    teacher.get_by_label("Email").fill("instructor@example.edu")
    teacher.get_by_label("Password").fill(PASSWORD)
    teacher.keyboard.press("Enter")
    press(teacher, "Let nobody else start")
    teacher.get_by_role("link", name="Results").click()
    press(teacher, "Accept for everybody")
    expect(teacher.get_by_text("Accepted")).to_be_visible()
    press(teacher, "Release the results")
    expect(teacher.get_by_text("Students can now see")).to_be_visible()
    page.reload()
    expect(page.get_by_text(re.compile(r"Your mark: 4\.[27]5 of 8"))).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 320

    teacher.goto(f"{server.url}/courses/1/bank/questions/new/?unit=Kinds")
    expect(teacher.get_by_label("Right answer")).to_be_hidden()
    teacher.get_by_label("Question", exact=True).fill("Expand $@{(x + a)^2}$.")
    teacher.get_by_text("Other numbers for each student").click()
    teacher.get_by_label("Parameters").fill("let a = 2..9")
    teacher.get_by_label("Kind of answer").select_option("An expression")
    teacher.get_by_label("Right answer").fill("x^2 + 2a x + a^2")
    expect(teacher.locator(".variant")).to_have_count(3)
    press(teacher, "Save")
    expect(teacher.get_by_text("Saved “Expand")).to_be_visible()


def test_an_adaptive_test_shows_the_reading_before_it_moves_on(server, course, new_page):
    page, sent = start(new_page, server, course, "adaptive"), []
    page.clock.install()
    page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
    page.locator("#q1").fill("x/2")
    press(page, "Next question")
    expect(page.get_by_text("Check how your answer is read")).to_be_visible()
    expect(page.locator("#q1-reading mfrac")).to_be_visible()
    press(page, "Next question")
    page.locator("#q2").fill("x^")
    page.keyboard.press("Enter")
    expect(page.locator("#q2-reading.problem")).to_be_visible()
    press(page, "Next question")
    expect(page.locator("#held-up")).to_be_focused()
    press(page, "I don’t know")

    # An answer with two pauses costs the requests that the benchmark makes.
    page.on("request", lambda request: sent.append(urlsplit(request.url).path.split("/")[2]))
    for typing, shown in (("x", "mi"), ("x^2", "msup")):
        page.locator("#q3").fill(typing)
        page.clock.run_for(1000)
        expect(page.locator(f"#q3-reading {shown}")).to_be_visible()
    press(page, "Next question")
    page.locator("#q4").fill("x")
    assert sent == ["read", "read", "tests"]
    simulated = load.Browser(server.port, load.Record(), like_a_phone=True)
    plan = {
        "codes": {"second": course["codes"][1]},
        "test": course["adaptive"][0],
        "room": course["adaptive"][1],
    }
    pace = argparse.Namespace(seconds=0, answering=0, adaptive=True, typed=True)
    with ThreadPoolExecutor() as thread:
        thread.submit(asyncio.run, load.student(simulated, "second", plan, pace)).result()
    assert [path.split("/")[2] for path in simulated.sent[-15:]] == sent * 5

    page.clock.resume()
    page.context.set_offline(True)
    press(page, "Next question")
    expect(page.get_by_role("alert")).to_contain_text("No connection")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", name="Question 5 of 5")).to_be_visible()

    bare = start(new_page, server, course, "adaptive", student=2, java_script_enabled=False)
    bare.locator("#q1").fill("x/2")
    bare.keyboard.press("Enter")
    expect(bare.locator("#q1-reading mfrac")).to_be_visible()
    press(bare, "Next question")
    expect(bare.get_by_role("heading", name="Question 2 of 5")).to_be_visible()


def test_the_scripts_speak_the_browsers_language(server, course, new_page):
    page, (test, room) = new_page(viewport={"width": 320, "height": 600}, locale="ja-JP"), course["fixed"]
    page.goto(f"{server.url}/join/{course['codes'][0]}/")
    page.locator(f"#room{test}").fill(room)
    page.keyboard.press("Enter")
    page.locator("#q1").fill("１／")
    press(page, "円周率")
    expect(page.locator("#q1-reading mfrac")).to_be_visible()
    assert "読み取り結果" in page.locator("#q1-reading").evaluate(
        "e => getComputedStyle(e, ':before').content"
    )
    expect(page.locator(".saved").first).to_have_text("保存しました")
    expect(page.get_by_role("timer")).to_contain_text("残り")
    expect(page.get_by_role("radio", name="x の 3 乗")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320

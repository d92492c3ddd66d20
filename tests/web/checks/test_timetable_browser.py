"""A timetable made in a real browser, which a restarted server keeps."""

from datetime import datetime
from zoneinfo import ZoneInfo

from playwright.sync_api import expect

from tests.web.checks.test_browser import follow, press, set_up

ZONE = "Pacific/Auckland"


def test_a_restarted_server_opens_the_test_that_is_due(server, new_page):
    server.start()
    teacher, phone = new_page(timezone_id=ZONE), new_page()
    students = set_up(teacher, server)
    follow(teacher, "Check tests", "New check test")
    press(teacher, "Create the test")
    follow(teacher, "Check tests", "Timetable")
    now = datetime.now(ZoneInfo(ZONE))
    expect(teacher.get_by_label("Time zone")).to_have_value(ZONE)
    teacher.get_by_label("Week 1 begins on").fill(now.date().isoformat())
    teacher.get_by_label("Day for A").select_option(str(now.weekday()))
    teacher.get_by_label("Time for A").fill(f"{now:%H:%M}")
    press(teacher, "Start the timetable")
    expect(teacher.get_by_role("row", name="Week 1")).to_contain_text("B: By hand")

    server.kill()
    server.start()
    follow(teacher, "Week 1")
    phone.goto(students[0]["link"])
    room_code = teacher.locator(".room-code").inner_text()
    phone.reload()
    phone.get_by_label("Room code").fill(room_code)
    press(phone, "Start")
    press(phone, "Hand in")
    expect(phone.get_by_role("heading", name="Handed in")).to_be_visible()
    follow(teacher, "Check tests", "Marks")
    expect(teacher.get_by_role("row", name="Student 0001")).to_contain_text("0 of 5")
    with teacher.expect_download() as saved:
        press(teacher, "Download as CSV", "link")
    assert "0001,Student 0001,,A,0,0" in saved.value.path().read_text()

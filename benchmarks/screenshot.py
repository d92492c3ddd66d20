"""Retake the manual's pictures from the demo's simulated course: `python -m benchmarks.screenshot`.

It presses the buttons that the manual names, so it stops if one of them has been renamed.
"""

import io
import re
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from PIL import Image
from playwright.sync_api import Locator, Page, ViewportSize

from benchmarks.report import browser_page
from benchmarks.server import Server

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
PHONE = ViewportSize(width=360, height=620)


def take(page: Page, name: str, last: Locator | None = None) -> None:
    """Save the page from its top to the bottom of `last`, or else as much as the window shows."""
    assert page.viewport_size
    width, height = page.viewport_size["width"], page.viewport_size["height"]
    if last:
        height = last.evaluate("element => Math.ceil(element.getBoundingClientRect().bottom + scrollY)")
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": width, "height": height + 2})
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1)
    picture.save(PICTURES / f"{name}.png", optimize=True)


def press(page: Page, *names: str) -> None:
    for name in names:
        button, link = page.get_by_role("button", name=name), page.get_by_role("link", name=name)
        button.or_(link).first.click()
        page.wait_for_load_state()


def teacher(page: Page) -> None:
    take(page, "list", page.locator("tbody tr").nth(2))
    page.locator("tbody a").first.click()
    take(page, "student", page.locator(".card", has_text="Standing in the class"))
    press(page, "Back to the list", "Write to all")
    take(page, "write", page.get_by_label("Message").first)
    press(page, "Check tests", "Week 5")
    take(page, "in-class", page.locator(".card", has_text="Open the test"))
    press(page, "Check tests", "Week 2", "Results")
    take(page, "results", page.locator(".card", has_text="Commonest wrong answers").first)
    press(page, "Calculus I", "Last year", "Past lists")
    take(page, "past-lists", page.locator("table").first)


def first_list(page: Page, sheet: Path) -> None:
    rng = np.random.default_rng(1)
    chance, ids = rng.beta(5, 2, 45), [f"{number:04}" for number in range(41, 86)]
    marks = {name: rng.binomial(10, chance) for name in ("Quiz 1", "Quiz 2", "Quiz 3", "Midterm")}
    pl.DataFrame({"Student ID": ids, "Name": [f"Student {each}" for each in ids], **marks}).write_csv(sheet)
    page.get_by_text("New course").click()
    page.get_by_label("Course", exact=True).fill("Algebra")
    page.get_by_label("Term", exact=True).fill("Simulated term")
    press(page, "Create the course")
    page.get_by_label("Choose files").set_input_files(sheet)
    press(page, "Check the files")
    page.get_by_text("1 file", exact=True).click()
    take(page, "preview", page.locator(".card", has=page.locator(".sheet")))
    press(page, "Keep")
    page.get_by_role("heading", name="whom to talk to").wait_for()


def student(page: Page, room_code: str) -> None:
    page.get_by_label("Room code").fill(room_code)
    press(page, "Start")
    question = page.locator("fieldset").first
    # The question asks for the derivative of a e^(bx), with this student's a and b.
    shown = (question.locator("math").first.text_content() or "").replace("\N{MINUS SIGN}", "-")
    a, b = (int(f"{n}1" if n in "-" else n) for n in re.findall(r"(-?\d*)\W?[ex]", shown.partition("=")[2]))
    question.get_by_role("textbox").press_sequentially(f"{a * b}e^({b}x)")
    question.locator("math").nth(1).wait_for()
    take(page, "phone-test")


def main() -> None:
    with TemporaryDirectory() as folder, browser_page(1150, 1400) as page:
        server = Server(Path(folder) / "demo").start("--demo")
        try:
            ways_in = re.search(r"Teacher: (\S+).*Student: (\S+) with room code (\d+)", server.output, re.S)
            assert ways_in
            page.set_default_timeout(120_000)
            page.goto(ways_in[1])
            teacher(page)
            page.goto(f"{server.url}/courses/")
            first_list(page, Path(folder) / "marks.csv")
            page.set_viewport_size(PHONE)
            page.goto(ways_in[2])
            press(page, "Your topics, and practice")
            take(page, "phone-topics")
            page.goto(ways_in[2])
            student(page, ways_in[3])
        finally:
            server.kill()


if __name__ == "__main__":
    main()

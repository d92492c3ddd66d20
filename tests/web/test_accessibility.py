"""axe-core finds nothing on any page that links lead to in the demo course."""

import re
from urllib.parse import urldefrag

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect


def faults_of(page):
    expect(page.locator("[data-until-ready]")).to_have_count(0, timeout=120_000)
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    found = Axe().run(page).response["violations"]
    return [f"{page.url}: {fault['id']}: {fault['nodes'][0]['html'][:150]}" for fault in found]


def crawl(page):
    """Check one page of each kind. Gives the faults, and the number of pages."""
    waiting, kinds, faults = [page.url], set(), []
    while waiting:
        url = urldefrag(waiting.pop(0)).url
        kind = re.sub(r"/\d+(?=/)|\?.*", "", url)
        if kind in kinds:
            continue
        kinds.add(kind)
        reply = page.request.get(url)
        if "Content-Disposition" not in reply.headers and "text/html" in reply.headers["content-type"]:
            page.goto(url)
            faults += faults_of(page)
            links = (
                "links => links.filter((link) => link.origin === location.origin).map((link) => link.href)"
            )
            waiting += page.locator("a[href]").evaluate_all(links)
    return faults, len(kinds)


def test_the_students_pages(server, new_page):
    link, room = re.search(r"(\S+/join/\S+) with room code (\d+)", server.start("--demo").output).groups()
    page, faults = new_page(viewport={"width": 320, "height": 600}), []
    for url in (server.url, f"{server.url}/join/wrong/", f"{server.url}/nowhere/", link):
        page.goto(url)
        faults += faults_of(page)
    for code, result in (("1", "That is not the room code"), (room, "Question 1 of")):
        page.get_by_label("Room code").fill(code)
        page.keyboard.press("Enter")
        expect(page.get_by_text(result)).to_be_visible()
        faults += faults_of(page)
    page.goto(link)
    more, pages = crawl(page)
    assert faults + more == []
    assert pages >= 3


def test_the_staffs_pages(server, new_page):
    email, password = re.search(r"as (\S+), password (\S+)", server.start("--demo").output).groups()
    page = new_page()
    page.goto(f"{server.url}/staff/")
    faults = faults_of(page)
    page.get_by_label("Email").fill(email)
    page.get_by_label("Password").fill(password)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile("/terms/|/courses/"))
    more, pages = crawl(page)
    assert faults + more == []
    assert pages >= 30

import re
from dataclasses import replace

import polars as pl
import pytest
from playwright.sync_api import expect

import forewarn
from forewarn.report import STATIC, render_page, reteach_view, sparkline, student_view, trust_view

NAMES = "#students tbody button"


@pytest.fixture
def visit(browser, tmp_path):
    """Open a page from a file. It must log nothing and ask for nothing but the files beside it."""
    noise, pages = [], []

    def open_page(html, files=(), **options):
        path = tmp_path / "page.html"
        path.write_text(html, "utf-8")
        allowed = {(tmp_path / name).as_uri() for name in (path.name, *files)}
        pages.append(page := browser.new_page(**options))
        page.on("console", lambda message: noise.append(message.text))
        page.on("pageerror", noise.append)
        page.on("request", lambda request: request.url in allowed or noise.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not noise


def names(table):
    return table["name"].to_list()


def listed(forecast):
    return forecast.table.filter("flagged")


def test_groups_search_sort_and_section(visit, report, forecast):
    page, table = visit(render_page(report)), listed(forecast)
    shown = page.locator(NAMES)
    expect(shown).to_have_text(names(table.head(12)))
    page.get_by_role("button", name="Show more").click()
    expect(shown).to_have_text(names(table))
    groups = {
        "New": table.filter(~pl.col("was_flagged")),
        "Off the list": forecast.table.filter("was_flagged", ~pl.col("flagged")),
        "Check enrolment": forecast.table.filter(student="S2-0004"),
    }
    for group, members in groups.items():
        page.get_by_role("button", name=f"{group} {members.height}", exact=True).click()
        expect(shown).to_have_text(names(members))

    page.get_by_role("button", name="On the list").click()
    page.get_by_label("Section").select_option("Section 2")
    section = table.filter(section="Section 2")
    expect(shown).to_have_text(names(section))
    page.get_by_role("button", name="Student", exact=True).click()
    expect(shown).to_have_text(sorted(names(section)))
    page.get_by_role("button", name="Change").click()
    expect(shown).to_have_text(names(section.sort("change", descending=True)))

    page.get_by_label("Section").select_option("")
    safest = forecast.table.row(-1, named=True)
    page.get_by_role("searchbox").fill(safest["student"].lower())
    expect(shown).to_have_text([safest["name"]])
    page.get_by_role("searchbox").fill("nobody")
    expect(page.get_by_role("status")).to_have_text("No students to show.")


def test_the_student_view_by_keyboard(visit, report, forecast):
    page, (first, second) = visit(render_page(report)), listed(forecast).head(2).iter_rows(named=True)
    page.locator(NAMES).first.focus()
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog", name=first["name"])
    expect(dialog).to_contain_text(f"{first['risk']:.0%}risk of failing the final exam")
    expect(dialog).to_contain_text(first["evidence"], ignore_case=True)
    expect(dialog.locator(".fw-trend :is(.fw-passed, .fw-failed)")).to_have_count(10)
    expect(dialog.locator("tbody tr")).to_have_count(6 + 2)
    score = forecast.term.placement.filter(student=first["student"])["advanced"].item()
    expect(dialog.get_by_role("row", name="advanced").get_by_role("cell").first).to_have_text(f"{score:g}")
    away, sits = (int(part.rstrip("%")) for part in dialog.locator(".fw-ways b").all_text_contents())
    assert (away, away + sits) == (round(100 * first["not_sitting"]), round(100 * first["risk"]))
    expect(page.locator("svg:not([aria-label], [aria-hidden])")).to_have_count(0)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog", name=second["name"])).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator(NAMES).first).to_be_focused()


def test_users_text_stays_text(visit, gradebook):
    markup = '</script><!--<img src=x onerror="alert(1)">&amp;'
    people = [markup, "学生 一", "طالب", "Étudiante Ñ"]
    roster = {f"<b>{n}": {"name": name, "section": markup, "email": markup} for n, name in enumerate(people)}
    marks = {student: [n + 1, None, "excused", 0] for n, student in enumerate(roster)}
    page = visit(forewarn.report_html(gradebook(marks, roster, topics=[markup] * 4), section=markup))
    assert sorted(page.locator(NAMES).all_text_contents()) == sorted(people)
    page.get_by_role("searchbox").fill("n etudiante")
    page.locator(NAMES).click()
    expect(page.get_by_role("dialog")).to_contain_text(
        "3 quizzes due: 1 with marks, 1 with a zero, 1 missed. Excused from 1 quiz."
    )
    expect(page.get_by_role("dialog").locator("tbody bdi").nth(1)).to_have_text(markup)
    expect(page.locator("img")).to_have_count(0)


@pytest.mark.parametrize("choices", [{"week": 1}, {"threshold": 1}, {"method": "neighbours"}])
def test_it_fits_a_phone(visit, this_year, last_year, choices):
    html = forewarn.report_html(forewarn.forecast(this_year, last_year, **choices))
    page = visit(html, viewport={"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.locator(NAMES).first.click()
    assert page.get_by_role("dialog").evaluate("dialog => dialog.scrollWidth <= dialog.clientWidth")
    assert not re.search("NaN|null|undefined", page.get_by_role("dialog").inner_html())


def test_paper_has_the_whole_list_and_not_the_whole_class(visit, report, forecast):
    page = visit(render_page(report))
    page.get_by_role("button", name="Everyone").click()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("tbody button:visible")).to_have_text([*names(listed(forecast)), "Student 0004"])


def test_paper_has_only_the_student_who_is_open(visit, report, forecast):
    page = visit(render_page(report))
    page.locator(NAMES).first.click()
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert re.findall(r"Student \d+", page.inner_text("body")) == names(listed(forecast).head(1))


def test_the_list_shows_without_scripts(visit, report, forecast):
    page = visit(render_page(report), java_script_enabled=False)
    assert re.findall(r"Student \d+", page.inner_text("main")) == [*names(listed(forecast)), "Student 0004"]


def test_the_views_work_where_nothing_may_be_inline(visit, report, tmp_path):
    files, policy = ("views.css", "views.js"), "default-src 'none'; script-src file:; style-src file:"
    for name in files:
        (tmp_path / name).write_bytes((STATIC / "report" / name).read_bytes())
    row = report.students.row(3, named=True)
    views = [
        sparkline(row["trend"]),
        student_view(report, row["student"]),
        reteach_view(report),
        trust_view(report),
    ]
    page = visit(
        f'<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<link rel="stylesheet" href="views.css"><script src="views.js" defer></script>' + "".join(views),
        files,
    )
    expect(page.locator(".fw-risk")).to_have_text(f"{row['risk']:.0%}")
    expect(page.locator(".fw-spark")).to_be_visible()
    expect(page.locator(".fw-pair svg")).to_have_count(2)


def test_a_risk_is_rounded_once(visit, report):
    students = report.students.with_columns(risk=0.334965, change=0.034965)
    page = visit(render_page(replace(report, students=students)))
    expect(page.locator("#students td.risk").first).to_have_text("33%")
    expect(page.locator("#students td.change").first).to_have_text("▲ 3")


def test_search_finds_a_name_however_it_is_typed(visit, gradebook):
    searches = {
        "Łukasz Żółć": ["lukasz", "ZOLC łuk"],
        "Seán O’Brien": ["O'Brien", "obrien", "o brien", "O´Brien, Sean"],
        "山田 太郎": ["山田太郎", "山田　太郎"],
        "花子 佐藤": ["佐藤花子"],
        "Søren Groß-Đukić": ["soren gross", "dukic"],
        "Işık Kaʻai": ["isik kaai", "Ka'ai"],
    }
    roster = {f"id-{number}": {"name": name} for number, name in enumerate(searches)}
    page = visit(forewarn.report_html(gradebook({student: [2] * 4 for student in roster}, roster)))
    for name, typed in searches.items():
        for words in typed:
            page.get_by_role("searchbox").fill(words)
            expect(page.locator(NAMES)).to_have_text([name])


def test_after_back_the_section_box_and_the_list_agree(visit, report, forecast, tmp_path):
    (tmp_path / "other.html").write_text('<link rel="icon" href="data:,">')
    page = visit(render_page(report), ["other.html"])
    page.get_by_label("Section").select_option("Section 2")
    page.goto((tmp_path / "other.html").as_uri())
    page.go_back()
    expect(page.get_by_label("Section")).to_have_value("Section 2")
    expect(page.locator(NAMES)).to_have_text(names(listed(forecast).filter(section="Section 2")))


def test_a_result_is_compared_with_those_who_sat_the_same_version(visit):
    rows = [
        (f"{version}{number}", week, "Total", usual + number % 3 - 1, 10, version)
        for version, usual in (("easy", 8), ("hard", 4))
        for number in range(12)
        for week in (1, 2)
    ]
    columns = ["student", "week", "item", "score", "max_score", "version"]
    result = forewarn.forecast(forewarn.Term.build(pl.DataFrame(rows, columns, orient="row")), threshold=0)
    assert "trouble" not in forewarn.drafts(result).filter(student="hard4")["seen"].item()
    page = visit(forewarn.report_html(result))
    page.get_by_role("button", name="hard4").click()
    row = page.get_by_role("dialog").get_by_role("row", name="Week 1")
    expect(row.get_by_role("cell")).to_have_text(["40%", "40%"])
    expect(row).not_to_contain_text("Weakest")

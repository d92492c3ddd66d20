"""A spreadsheet of questions."""

import csv
import datetime
import io
import zipfile

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from forewarn.errors import ForewarnError
from forewarn.questions.formats.importing import import_file
from tests.questions.formats.support import SAMPLES, marks, sample, variant

ROWS = list(csv.reader((SAMPLES / "sheet.csv").read_text("utf-8").splitlines()))


def row(headings, cells):
    (entry,) = import_file("a.csv", f"{headings}\n{cells}\n".encode())
    return entry


def workbook(**sheets):
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for cells in rows:
            sheet.append(cells)
    book.save(data)
    return import_file("a.xlsx", data.getvalue())


def test_each_kind():
    choice, several, by_words, number, expression, text, truth = sample("sheet.csv")
    assert (choice.unit, choice.place, marks(choice, 0, 1)) == ("Limits", "row 2", [1, 0])
    assert variant(choice).explanation_html == "It shrinks, for ever."
    assert marks(several, [0, 2], [0]) == marks(by_words, 2, 1) == marks(truth, 0, 1) == [1, 0]
    assert (
        marks(number, "pi", "3.15")
        == marks(expression, "1+2x", "2x")
        == marks(text, "Dividend", "x")
        == [1, 0]
    )
    assert variant(truth).text_html == "Is a&lt;b when b&gt;a?"


def test_as_people_save_it():
    saved = io.StringIO()
    rows = [["My questions"], [], [cell.upper() for cell in ROWS[0]], *ROWS[1:4], [], *ROWS[4:]]
    csv.writer(saved, delimiter=";").writerows(rows)
    expected = [entry.draft.question for entry in sample("sheet.csv")]
    semicolons = saved.getvalue().replace("3.14;0.005", "3,14;０，００５").encode("utf-16")
    tabs = "\n".join(map("\t".join, ROWS)).encode()
    backwards = workbook(Sheet1=[cells[::-1] for cells in ROWS])
    for entries in (
        backwards,
        import_file("a.csv", semicolons),
        import_file("a.txt", tabs),
        workbook(Sheet1=rows),
    ):
        assert [entry.draft.question for entry in entries] == expected


def test_sheets_are_units_and_a_date_is_no_answer():
    head = ["Question", "Correct answer", "Wrong 1", "Level"]
    first, second = workbook(
        Notes=[["Read me"]],
        Sums=[head, ["1 + 1?", 2, 3, 1]],
        Halves=[head, ["Half?", datetime.date(2027, 1, 2)]],
    )
    assert (first.unit, first.draft.level, variant(first).options()) == ("Sums", 1, [("2", 1), ("3", 0)])
    assert (second.place, "date" in second.reason) == ("Halves row 2", True)


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        ("3/4", "number"),
        ("sqrt(2)", "number"),
        ("x^2", "expression"),
        ("x - 1", "expression"),
        ("sin x", "expression"),
    ]
    + [(words, "text") for words in ("H2O", "x-ray", "Paris", "007", "1914-1918", "and/or", "e", "Henry 8")],
)
def test_the_answer_says_its_kind(answer, kind):
    assert row("question,answer", f"What?,{answer}").kind == kind


@pytest.mark.parametrize(
    ("headings", "cells", "reason"),
    [
        ("question,option 1,option 2,answer", "Q,2,1,1", "label and another's text"),
        ("question,A,B,answer", "Q,x,y,C", "neither"),
        ("question,answer", 'Q,"1,000"', "thousands"),
        ("question,answer,kind", "Q,x,crossword", "crossword"),
        ("question,answer,kind", "Q,A,choice", "no options"),
        ("question,answer,tolerance", "Q,Paris,1", "not a number"),
        ("question,answer", "Q,", "no answer"),
        ("question,answer", "Q,e^2x", "two ways"),
        ("question,answer", "Q,2e-1", "two ways"),
        ("question,answer,image", "Q,4,a.png", "picture"),
        ("question,answer,first,second", "Q,y,x,y", "columns"),
        ("question,answer,first,second", "Q,B,x,y", "columns"),
    ],
)
def test_what_is_doubtful_is_listed(headings, cells, reason):
    assert reason in row(headings, cells).reason


def test_a_row_that_would_lose_a_picture_or_a_power_is_skipped(tmp_path):
    picture = tmp_path / "graph.png"
    Image.new("RGB", (30, 15)).save(picture)
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        plain, sheet = book.add_worksheet("Plain"), book.add_worksheet("Graphs")
        for each in (plain, sheet):
            each.write_row(1, 0, ["question", "answer"])
            for number in (3, 4, 5, 6, 7, 8, 9, 13, 14):
                each.write_row(number - 1, 0, [f"{each.name} {number}?", "1"])
        sheet.insert_image("A1", picture)
        sheet.insert_image("C4", picture)
        sheet.embed_image("C5", picture)
        sheet.insert_textbox("C6", "x + 1", {"height": 20})
        sheet.write_rich_string("A8", "What is 10", book.add_format({"font_script": 1}), "0", "?")
        sheet.insert_image("A11", picture)
    entries = import_file("a.xlsx", (tmp_path / "a.xlsx").read_bytes())
    reasons = {entry.place: entry.reason.split()[2:4] for entry in entries if entry.status == "skipped"}
    assert reasons.pop("Graphs row 8") == ["raised", "or"]
    assert reasons == {f"Graphs row {number}": ["a", "picture,"] for number in (4, 5, 6, 9, 13)}


def open_document(*questions, shapes=""):
    def line(question, answer):
        start = '<table:table-cell office:value-type="string">'
        cells = f"{start}{question}</table:table-cell>{start}<text:p>{answer}</text:p></table:table-cell>"
        return f"<table:table-row>{cells}</table:table-row>"

    rows = line("<text:p>question</text:p>", "answer") + "".join(line(each, "1") for each in questions)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:automatic-styles><style:style style:name="T1">'
            '<style:text-properties style:text-position="super 58%"/></style:style></office:automatic-styles>'
            f'<office:body><office:spreadsheet><table:table table:name="S">{shapes}{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return import_file("a.ods", data.getvalue())


def test_the_same_holds_for_open_document():
    frame = '<draw:frame><draw:image xlink:href="Pictures/1.png"/></draw:frame>'
    plain, pictured, raised = open_document(
        "<text:p>One?</text:p>",
        f"{frame}<text:p>Which?</text:p>",
        '<text:p>What is 10<text:span text:style-name="T1">0</text:span>?</text:p>',
    )
    assert (plain.status, "picture" in pictured.reason, "raised" in raised.reason) == ("imported", True, True)
    with pytest.raises(ForewarnError, match="belongs to no row"):
        open_document("<text:p>One?</text:p>", shapes=f"<table:shapes>{frame}</table:shapes>")

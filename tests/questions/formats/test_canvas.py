"""Canvas's QTI zip, laid out as Canvas's exporter writes it."""

import io
import zipfile
from html import escape

import pytest

from forewarn.errors import ForewarnError
from forewarn.questions.formats.importing import import_file
from tests.questions.formats.support import marks, variant


def field(label, entry):
    inside = f"<fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry>"
    return f"<qtimetadatafield>{inside}</qtimetadatafield>"


def material(text, kind="plain"):
    return f'<material><mattext texttype="text/{kind}">{escape(text)}</mattext></material>'


def options(name, *words, prompt=""):
    labels = "".join(f'<response_label ident="{word}">{material(word)}</response_label>' for word in words)
    inside = f"{material(prompt)}<render_choice>{labels}</render_choice>"
    return f'<response_lid ident="{name}">{inside}</response_lid>'


def equal(value, name="response1"):
    return f'<varequal respident="{name}">{value}</varequal>'


def item(kind, text, inputs="", *conditions, extra="", ident="i", meta=""):
    rules = "".join(
        f"<respcondition><conditionvar>{one}</conditionvar><setvar>100</setvar></respcondition>"
        for one in conditions
    )
    return f"""<item ident="{ident}" title="Question">
    <itemmetadata><qtimetadata>{field("question_type", f"{kind}_question")}{meta}</qtimetadata></itemmetadata>
    <presentation>{material(text, "html")}{inputs}</presentation><resprocessing>
    <respcondition continue="Yes"><conditionvar>{equal("b")}</conditionvar><displayfeedback/></respcondition>
    {rules}</resprocessing>{extra}</item>"""


def qti(body):
    return f'<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">{body}</questestinterop>'


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def quiz(*items, **files):
    body = qti(f'<assessment title="Week 1"><section>{"".join(items)}</section></assessment>')
    return import_file("quiz.zip", zipped({"imsmanifest.xml": "<manifest/>", "g1/g1.xml": body} | files))


BETWEEN = "<vargte>{}</vargte><varlte>{}</varlte>"
ABC = options("response1", "a", "b", "c")


@pytest.mark.parametrize(
    ("written", "answers", "earned"),
    [
        (item("multiple_choice", "Q", ABC, equal("c")), [0, 1, 2], [0, 0, 1]),
        (
            item("multiple_answers", "Q", ABC, f"<and>{equal('a')}<not>{equal('b')}</not>{equal('c')}</and>"),
            [[0, 2], [0], [0, 1], [0, 1, 2]],
            [1, 0.5, 0, 0.5],
        ),
        (item("short_answer", "Q", "", equal("a*") + equal("Two")), ["a*", "two", "ab", "b"], [1, 1, 0, 0]),
        (
            item(
                "numerical",
                "Q",
                "",
                f"<or>{equal(4)}<and>{BETWEEN.format(3.9, 4.1)}</and></or>",
                BETWEEN.format(7, 9),
            ),
            ["3.9", "4.2", "9"],
            [1, 0, 1],
        ),
        (
            item(
                "matching",
                "Q",
                options("r1", "a", "b", "c", prompt="x") + options("r2", "a", "b", "c", prompt="y"),
                equal("a", "r1"),
                equal("b", "r2"),
            ),
            [[0, 1], [0, 2]],
            [1, 0.5],
        ),
        (
            item("multiple_dropdowns", "[z] [x]", options("response_x", "a", "b"), equal("b", "response_x")),
            [0, 1],
            [0, 1],
        ),
        (
            item(
                "fill_in_multiple_blanks",
                "It is [x]",
                options("response_x", "a", "b"),
                equal("a", "response_x"),
            ),
            ["a", "B", "c"],
            [1, 1, 0],
        ),
    ],
    ids=["choice", "several", "text", "number", "matching", "menus", "blanks"],
)
def test_each_kind_is_marked_as_in_canvas(written, answers, earned):
    (entry,) = quiz(written)
    assert (entry.unit, marks(entry, *answers)) == ("Week 1", earned)


def test_a_formula_question_keeps_its_values_and_answers():
    sets = "".join(f'<var_set><var name="e">{n}</var><answer>{2 * n}.0</answer></var_set>' for n in (5, 50))
    extra = f"""<itemproc_extension><calculated><answer_tolerance>10%</answer_tolerance>
    <vars><var name="e"/></vars><var_sets>{sets}</var_sets></calculated></itemproc_extension>"""
    (entry,) = quiz(item("calculated", "Double [e]", extra=extra))
    seen = {
        (v.text_html, v.mark(["11"]), v.mark(["91"])) for v in (variant(entry, seed) for seed in range(20))
    }
    assert seen == {("Double 5", 1, 0), ("Double 50", 0, 1)}


def test_pictures_passages_and_what_is_skipped():
    picture = '<img src="$IMS-CC-FILEBASE$/Uploaded%20Media/a.png?canvas_download=1">'
    under = field("parent_stimulus_item_ident", "s")
    passage, question, essay, group = quiz(
        item("text_only", picture, ident="s"),
        item("true_false", "So?", options("response1", "True", "False"), equal("False"), meta=under),
        item("essay", "Discuss."),
        "<selection><sourcebank_ref>g9</sourcebank_ref></selection>",
        **{"web_resources/Uploaded Media/a.png": "abc"},
    )
    assert variant(question).text_html == '<img src="data:image/png;base64,YWJj">So?'
    assert [(e.kind, e.status) for e in (passage, essay, group)] == [
        (kind, "skipped") for kind in ("description", "essay", "group")
    ]


def test_a_course_export_gives_its_banks_and_each_quiz_once():
    first, second = (item("multiple_choice", text, ABC, equal("a")) for text in ("One", "Two"))
    own = qti(f'<assessment title="Quiz">{first}<sourcebank_ref>g2</sourcebank_ref></assessment>')
    files = {
        "g1/assessment_qti.xml": own,
        "g1/assessment_meta.xml": "<quiz><shuffle_answers>true</shuffle_answers></quiz>",
        "non_cc_assessments/g1.xml.qti": own,
        "non_cc_assessments/g2.xml.qti": qti(
            f"<objectbank>{field('bank_title', 'Bank')}{second}</objectbank>"
        ),
    }
    entries = import_file("course.imscc", zipped(files))
    assert [(e.unit, e.title, e.draft.question.parts[0].shuffle) for e in entries] == [
        ("Quiz", "One", True),
        ("Bank", "Two", False),
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.txt": "a"}, "no Canvas quizzes"),
        ({"a.xml.qti": " " * 40_000_000}, "once unpacked"),
        ({f"{n}.xml": "" for n in range(2001)}, "files inside"),
        ({"a.xml": '<!DOCTYPE a [<!ENTITY b "c">]>' + qti("&b;")}, "entities"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_gets_a_clear_error(files, message):
    with pytest.raises(ForewarnError, match=message):
        import_file("a.zip", zipped(files))


@pytest.mark.parametrize(
    ("text", "beside"),
    [
        ("Which?", '<material><matimage uri="a.png"/></material>'),
        ('<p style="background: url(a.png)">?</p>', ""),
    ],
)
def test_a_picture_that_cannot_be_kept_is_not_dropped_in_silence(text, beside):
    question = item("multiple_choice", text, beside + options("response1", "a", "b"), equal("a"))
    (entry,) = import_file("quiz.xml", qti(question).encode())
    assert (entry.status, "picture" in entry.reason) == ("skipped", True)

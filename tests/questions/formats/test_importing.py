"""Any file: duplicates, limits, and the command."""

import polars as pl
import pytest
from click.testing import CliRunner

from forewarn.cli import main
from forewarn.errors import ForewarnError
from forewarn.questions.formats.importing import identity, import_file
from forewarn.questions.model import Choice, Option, Question
from tests.questions.formats.support import SAMPLES, answer, moodle

BANK = str(SAMPLES / "moodle-4.4.xml")
DEEP = "<quiz>" + "<a>" * 5000 + "</a>" * 5000 + "</quiz>"


def test_a_question_is_known_by_its_wording_alone():
    known = set()
    import_file("a.gift", b"$CATEGORY: Old\n\n::A::Which? {=a ~b}", known)
    again = b"$CATEGORY: New\n\n::B::[html]<p>Which?</p>{=b ~a}\n\n"
    again += b"Which? {=a ~c}\n\nWhich? {~c =a}\n\nWhich? {=c ~a}"
    entries = import_file("b.gift", again, known)
    assert [entry.status for entry in entries] == ["duplicate", "imported", "duplicate", "skipped"]
    assert [entry.reason for entry in entries[2:]] == [
        "It repeats line 5.",
        "It reads the same as line 5, but has another key.",
    ]


def test_a_question_stored_with_its_platforms_own_html_is_known():
    html = '<p dir="ltr" style="text-align: left;">Is <span lang="en">$x$</span>&nbsp;&gt; &pi;?<br /></p>'
    stored = Question(html, (Choice((Option("True", 1), Option("False"))),), markup="html")
    assert identity(stored) == identity(moodle("truefalse", html, answer("true")).draft.question)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("x<sup>2</sup> {T}", "x2 {T}"),
        ("[html]&lt;b&gt;a&lt;/b&gt; {T}", "[html]<b>a</b> {T}"),
        ("[html]<pre>if a\\n  b\\nc</pre> {T}", "[html]<pre>if a\\n  b\\n  c</pre> {T}"),
        ('[html]a <font color\\="red">b</font> {T}', '[html]<font color\\="red">a</font> b {T}'),
        ("a {=x} b c", "a b {=y} c"),
        ("a {=x ~y} b {=z ~w}", "a {=x ~z} b {=y ~w}"),
    ],
)
def test_questions_that_look_different_are_both_imported(one, other):
    assert [entry.status for entry in import_file("a.gift", f"{one}\n\n{other}".encode())] == ["imported"] * 2


@pytest.mark.parametrize("feedback", [r"$\nosuch$", "<video></video>"])
def test_a_broken_worked_answer_does_not_cost_the_question(feedback):
    (entry,) = import_file("a.gift", f"Which? {{=a ~b ####{feedback}}}".encode())
    assert (entry.status, entry.draft.question.explanation) == ("imported", "")
    assert "worked answer is left out" in entry.reason


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xml", b"<quiz>\n<question></quiz>", "a.xml, row 2: the XML is broken"),
        ("a.xml", b"<html></html>", "not Moodle's"),
        ("a.xml", b'<!-- <quiz> --><!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
        ("a.xml", DEEP.encode(), "too deeply"),
        ("a.zip", b"PK\x03\x04" + bytes(range(256)), "damaged"),
        ("a.dat", bytes(range(256)), "not a text file"),
        ("a.rtf", rb"{\rtf1 What is 1 + 1? {=2}}", "it is a document"),
        ("a.txt", b"Dear colleague", "no questions"),
        ("a.csv", b"name,mark\nAnn,3", '"question" and "answer"'),
        ("a.gift", b"// Nothing\n", "no questions"),
        ("a.gift", b"", "no questions"),
        ("a.gift", b"A {T}\n\n" * 5001, "more than 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_error(name, data, message):
    with pytest.raises(ForewarnError, match=message):
        import_file(name, data)


def test_the_command_lists_and_converts(tmp_path):
    def bank(*arguments, code=0):
        result = CliRunner().invoke(main, ["bank", *map(str, arguments)])
        assert result.exit_code == code, result.output
        return result.output

    assert "24 questions: 22 imported, 0 duplicates, 2 skipped." in bank(BANK)
    for name in ("out.xml", "out.txt"):
        assert "Wrote 22 questions" in bank(BANK, "-o", tmp_path / name)
        bank(BANK, tmp_path / name, "-o", tmp_path / "list.csv")
        table = pl.read_csv(tmp_path / "list.csv")
        assert table.columns[:5] == ["unit", "title", "kind", "status", "reason"]
        assert table["status"][24:].to_list() == ["duplicate"] * 22
    assert "0 duplicates, 0 skipped" in bank("calculus", "-o", tmp_path / "calculus.xml")
    again = import_file("a.xml", (tmp_path / "calculus.xml").read_bytes())
    assert ({entry.status for entry in again}, len({entry.unit for entry in again})) == ({"imported"}, 14)
    assert "never overwritten" in bank(tmp_path / "out.txt", "-o", tmp_path / "out.txt", code=1)
    assert "calculus or linear-algebra" in bank("calculos", code=1)
    assert ".xml or .txt" in bank(BANK, "-o", tmp_path / "out.doc", code=1)
    assert "no question to write" in bank(
        SAMPLES / "hidden-question.xml", "-o", tmp_path / "none.xml", code=1
    )


@pytest.mark.parametrize(
    ("question", "remedy"),
    [
        ("Give it.\nnumber: 2e-1", "2e - 1, or 2E-1"),
        ("Integrate $2e^x + 1$.\nnumber: 2e-3", "2e - 3, or 2E-3"),
        ("Give it.\nexpression: e^2x", "(e^2)x or e^(2x)"),
        ("let a = 2..9\nGive @{1/2a}.\nnumber: a", "(1/2)a or 1/(2a)"),
        ("let a = 2..9\nlet b = a^1/2\nGive @{a}.\nroots: a, b", "(a^1)/2 or a^(1/2)"),
        ("Give the mass in tonnes.\nnumber: 2e-3", ""),
        ("Integrate $2e^x$.\nnumber: 2e - 2\nalso: 2E-1", ""),
        ("Which word?\ntext: 1/2x", ""),
    ],
)
def test_an_authors_formula_with_two_readings_is_asked_about(question, remedy):
    (entry,) = import_file("a.txt", f"## Q\n{question}".encode())
    assert (entry.status, remedy in entry.reason) == ("skipped" if remedy else "imported", True)

"""GIFT and Moodle XML."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.errors import ForewarnError
from forewarn.questions.formats import Draft, Unsupported, read_questions

GIFT = r"""// A comment
$CATEGORY: $course$/top/Calculus/Rates//ratios

::First\: café::Is 2*3*4 \= 24 when x<y? {
  =Yes # Multiply.
  ~%50%Nearly
  // ~Left out
  ~No \~ never
  ####Count them.
}

The derivative of a constant is {~one =zero} everywhere.

::Truth::[markdown]**Zero** is even.{TRUE#It is.#Good.}
"""
DEEP = "<quiz><question><questiontext><text>{}</text></questiontext></question></quiz>"


def one(gift):
    (question,) = read_questions("bank.gift", gift.encode())
    return question


def xml(*questions):
    return read_questions("bank.xml", f'<?xml version="1.0"?>\n<quiz>{"".join(questions)}</quiz>'.encode())


def test_gift():
    first, missing_word, truth = read_questions("bank.txt", GIFT.encode())
    assert (first.title, first.unit, first.place) == ("First: café", "Rates/ratios", "line 4")
    assert (first.text, first.markup) == ("Is 2*3*4 = 24 when x&lt;y?", "html")
    assert (first.options, first.credits) == (["Yes", "Nearly", "No ~ never"], [1, 0.5, 0])
    assert "Count them." in first.explanation
    assert "Multiply." in first.explanation
    assert missing_word.text == "The derivative of a constant is _____ everywhere."
    assert (missing_word.options, missing_word.credits) == (["one", "zero"], [0, 1])
    assert (truth.options, truth.credits, truth.markup) == (["True", "False"], [1, 0], "markdown")
    assert truth.explanation == "- True: Good.\n\n- False: It is."


@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8-sig", "  \n"), ("utf-16", "\r\n"), ("cp1252", "\r\n"), ("utf-8", "\r")]
)
def test_gift_as_editors_save_it(encoding, line_end):
    saved = GIFT.replace("\n", line_end).encode(encoding)
    assert read_questions("bank.gift", saved) == read_questions("bank.gift", GIFT.encode())


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (r"\\(\\frac\{a\}\{b\} \\neq c\\)", r"\(\frac{a}{b} \neq c\)"),
        (r"\(\frac\{a\}\{b\} \neq c\)", r"\(\frac{a}{b} \neq c\)"),
        (r"\(\frac{a}{b} \neq c\)", r"\(\frac{a}{b} \neq c\)"),
        (r"$\nu \in \{1\}^{2}$", r"$\nu \in \{1\}^{2}$"),
        (r"$$x = 1$$", r"$$x = 1$$"),
        (r"$x \= 1$", r"$x = 1$"),
        ("5$", "5$"),
        ("$5", "$5"),
    ],
)
def test_gift_formulas_as_exported_and_as_typed(written, meant):
    question = one(f"Take {written} {{={written} ~{written} ~none}}")
    assert (question.text, question.options) == (f"Take {meant}", [meant, meant, "none"])


@pytest.mark.parametrize(
    ("gift", "reason"),
    [
        ("Pi? {#3.14:0.01}", "numerical"),
        ("Discuss. {}", "essay"),
        ("Name it. {=e =Euler's number}", "short-answer"),
        ("Match. {=a -> 1 =b -> 2}", "matching"),
        ("Tick two. {~%50%a ~%50%b ~%-100%c}", "several answers"),
        ("Only a description.", "no answers"),
        ("One {=a ~b}\nTwo {=c ~d}", "blank line"),
        ("Solve. {=x = 1 ~x = 2}", "part of an option"),
        ("Solve. {\n=x = 1\n~x = 2\n}", "part of an option"),
        ("Solve. {\n=one # as 2-1=1\n~two\n}", "part of an option"),
    ],
)
def test_unsupported_gift_is_listed(gift, reason):
    assert reason in one(gift).reason


@given(st.text(alphabet="{}~=#:\\%$ \nT1a[]()", max_size=40))
def test_no_gift_question_is_dropped(middle):
    first, *_, last = read_questions("bank.gift", f"First {{T}}\n\n{middle}\n\nLast {{F}}".encode())
    assert (first.text, last.text) == ("First", "Last")


def test_html_inside_imported_markdown_is_kept():
    question = one("[markdown]Is H<sub>2</sub>O *wet*? {T}")
    assert (question.text, question.markup) == ("<p>Is H<sub>2</sub>O <em>wet</em>?</p>", "html")


def test_moodle_xml():
    choice, truth, several, cloze = xml(
        '<question type="category"><category><text>$course$/top/Limits</text></category></question>',
        """<question type="multichoice"><name><text>Graph</text></name>
        <questiontext format="html"><text><![CDATA[<p>See <img src="@@PLUGINFILE@@/a%20b.png"></p>]]></text>
          <file name="a b.png" path="/" encoding="base64">AAAA\nBBBB</file></questiontext>
        <generalfeedback format="markdown"><text>*Look* at $a_1 &lt; b_1$</text></generalfeedback>
        <shuffleanswers>0</shuffleanswers><single>true</single>
        <answer fraction="-33.3" format="plain_text"><text>a &lt; b</text></answer>
        <answer fraction="100"><text>None of <b>these</b></text></answer></question>""",
        """<question type="truefalse"><questiontext><text>So?</text></questiontext>
        <answer fraction="0"><text>true</text></answer><answer fraction="100"><text>false</text></answer>
        </question>""",
        '<question type="multichoice"><name><text>Two</text></name><single>false</single></question>',
        '<question type="cloze"><name><text>Gaps</text></name></question>',
    )
    assert choice == Draft(
        title="Graph",
        text='<p>See <img src="data:image/png;base64,AAAABBBB"></p>',
        options=["a &lt; b", "None of <b>these</b>"],
        credits=[0, 1],
        explanation="<p><em>Look</em> at $a_1 &lt; b_1$</p>",
        markup="html",
        shuffle=False,
        unit="Limits",
        place="question 1",
    )
    assert (truth.options, truth.credits) == (["True", "False"], [0, 1])
    assert isinstance(several, Unsupported)
    assert (cloze.title, cloze.place, "cloze" in cloze.reason) == ("Gaps", "question 4", True)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xml", b"<quiz>\n<question></quiz>", "a.xml, row 2: the XML is broken"),
        ("a.xml", b"<html></html>", "not Moodle's"),
        ("a.xml", b'<!DOCTYPE quiz [<!ENTITY a "b">]><quiz>&a;</quiz>', "entities"),
        ("a.xml", DEEP.format("<a>" * 5000 + "</a>" * 5000).encode(), "too deeply"),
        ("a.docx", b"PK\x03\x04" + bytes(range(256)), "not a text file"),
        ("a.gift", b"// Nothing\n", "no questions"),
        ("a.gift", b"A {T}\n\n" * 5001, "more than 5,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_a_clear_error(name, data, message):
    with pytest.raises(ForewarnError, match=message):
        read_questions(name, data)

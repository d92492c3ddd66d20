"""The plain-text format forgives how it is typed, and gives back what was written."""

import random
import re
from pathlib import Path

import pytest

from forewarn.questions import check, model
from forewarn.questions.formats.plain import KEYWORDS, read_plain, read_question, write_plain, write_question
from forewarn.questions.model import Draft, Key, Option, Question, Range

MANUAL = (Path(__file__).parents[2] / "docs/reference/questions.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"^```text\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


def questions(text):
    return [(each.unit, each.title, each.level, each.question) for each in read_plain("bank.txt", text)]


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: re.search("## (.*)", example)[1])
def test_the_manuals_examples_are_fit_to_ask_and_come_back(example):
    drafts = list(read_plain("bank.txt", example))
    for draft in drafts:
        check(draft.question)
        assert model.from_json(model.to_json(draft.question)) == draft.question
    assert questions(write_plain(drafts)) == questions(example) != []


def test_the_manual_has_every_keyword():
    assert [word for word in KEYWORDS if f"{word}:" not in MANUAL] == []


def test_case_spacing_and_line_ends_do_not_matter():
    clean = "# Sums\n## Add\nlevel: 2\nlet a = 2..9 except 5\nwhere a != 3\n"
    clean += "Add @{a}.\nnumber: a within 0.5%\nworked: So."
    messy = (
        "\ufeff\r\n#Sums \r\nMy notes.\r\n\r\n  ##  Add\r\nLEVEL : 2\r\n\r\nLet a=2 … 9 EXCEPT 5\r\n"
        "// Why not?\r\n"
        "Where a != 3\r\n\r\nAdd @{a}.  \r\n\r\n\tNumber:a Within 0,5 %\r\n\r\nWorked:\r\nSo.\r\n\r\n"
    )
    parts = (model.Number((Key("a", 1, 0.005, relative=True),)),)
    meant = Question("Add @{a}.", parts, "So.", "markdown", (Range("a", "2", "9", "1", ("5",)),), ("a != 3",))
    assert questions(messy) == questions(clean) == [("Sums", "Add", 2, meant)]


@pytest.mark.parametrize(
    "text",
    [
        "Let x = 3\nFind 2x.",
        "Let $f(x) = x$\nwhere $x > 0$",
        "Where is it?",
        "Take 2x\nwhere x = 3",
        "Note: none",
    ],
)
def test_sentences_stay_text(text):
    assert read_question(f"{text}\nnumber: 6").text == text


@pytest.mark.parametrize(
    ("written", "limits"),
    [("x > a", ("a", "")), ("0 < x", ("0", "")), ("1 >= x", ("", "1")), ("1 > x > -1", ("-1", "1"))],
)
def test_a_domain_is_read_either_way_round(written, limits):
    assert read_question(f"Why?\nexpression: x\ndomain: {written}").parts[0].domain == (("x", *limits),)


def test_a_sentence_among_parameters_stays_text():
    text = "Let x = 3\nFind @{a x}."
    assert read_question(f"let a = 1..9\n{text}\nnumber: 3a").text == text


@pytest.mark.parametrize(
    ("body", "line", "remedy"),
    [
        ("Why?", 2, "Add a line such as"),
        ("Why?\nnumber: 1\nwieght: 2", 5, "Did you mean “weight:”"),
        ("Why?\nchoice:\n* a", 5, "Start a right option with [x]"),
        ("Why?\nmatching:\na = b", 5, "question -> answer"),
        ("level: hard\nWhy?\nnumber: 1", 3, "1, 2, 3, 4, 5"),
        ("let a, b = one of 1, 2\n@{a}\nnumber: 1", 3, "(3, 4), (5, 12)"),
        ("let a in 1..9\n@{a}\nnumber: 1", 3, "let a = 2..9"),
        ("let a = 1..9\nwhere a is odd\n@{a}\nnumber: 1", 4, "where a != b"),
        ("Why?\nnumber: 1\nshuffle: no", 5, "Remove the line"),
        ("Why?\nnumber:\n1", 4, "on the same line"),
        ("Why?\nexpression: x\ndomain: positive", 5, "0 < x < 1"),
    ],
)
def test_a_fault_gives_file_line_and_remedy_and_spares_the_rest(body, line, remedy):
    fault, good = read_plain("bank.txt", f"# Unit\n## Bad\n{body}\n## Good\nWhy?\nnumber: 1")
    assert fault.reason.startswith(f"bank.txt, line {line}: ")
    assert remedy in fault.reason.splitlines()[1]
    assert (fault.title, good.title) == ("Bad", "Good")


def test_awkward_texts_and_every_setting_come_back():
    chance = random.Random(3)
    lines = [
        "# one",
        "## two",
        ": x",
        "// y",
        "let a = 1",
        "where a > 1",
        "number: 3",
        "Worked: so",
        "[x] no",
    ]
    lines += ["", "    code", "break  ", "a -> b", "[50%] c", "$x$", "let a be 1..2", "d within 3"]

    def words():
        return "\n".join([*chance.choices(lines, k=chance.randint(0, 3)), "end"]).strip()

    for _ in range(200):
        options = (
            Option(words(), 1),
            Option(words(), -1 / 3),
            Option(words(), 1, "A[1, 2] > 0"),
            Option(words()),
        )
        keys = (Key("a", 1, 0.07, relative=True), Key("[a]", 1 / 3, 1e-9, when="A == [[1, 2], [3, 4]]"))
        parts = (
            model.Choice(options, shuffle=False, numbering="A", menu=True, label=words(), weight=0.1),
            model.Several(options, scoring="sum"),
            model.Matching(("p", "q", "r"), (words(), "other", "spare"), (0, 1, 0)),
            model.Text((Key(words()), Key(words(), 0)), match_case=True, wildcards=True),
            model.Number(keys, "number", 0, 3, (("m", 1), ("km", 0.001))),
            model.Expression(keys, "expanded", True, (("x", "0", "a"), ("y", "", "1"), ("z", "-1", ""))),
            model.Grid(keys, any_multiple=True),
            model.Roots(keys, repeats=True),
        )
        parameters = (
            Range("A", "-1", "1", "0.5", ("0", "max(a, 1)"), (2, 3)),
            Range("v", "1", "2", shape=(3,)),
            model.OneOf(("a",), (("(1 + x)",), ("[1, 2]",))),
            model.OneOf(("b", "c"), (("1", "[1, 2]"),)),
            model.Derived("d", "2a"),
        )
        question = Question(words(), parts, words(), "html", parameters, ("a > 1",), ("x", "y"))
        assert read_question(write_question(question)) == question
        assert questions(write_plain([Draft(question, "#1", "#U", 5)])) == [("#U", "#1", 5, question)]

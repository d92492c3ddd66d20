"""Terms can be laid out as rows, augmented matrices and systems, show their working, or pick words."""

import pytest

from forewarn.errors import ForewarnError
from forewarn.questions import check, prepare, terms
from forewarn.questions.formats.export import moodle_xml
from forewarn.questions.formats.plain import read_question
from forewarn.questions.model import Draft

LETS = "let a = 2\nlet b = -3\nlet v = [1, -2]\nlet A = [[1, -1], [0, 4]]\n"


def question(text):
    return read_question(f"{LETS}{text}\nnumber: 1")


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("v : row", "(1, -2)"),
        (
            "augment(A, v) : augmented",
            r"\left(\begin{array}{cc|c} 1 & -1 & 1 \\ 0 & 4 & -2 \end{array}\right)",
        ),
        ("augment(A, v) : System", r"\begin{aligned} x - y &= 1 \\ 4 y &= -2 \end{aligned}"),
        ("a*b + 4 : steps", r"2 \cdot (-3) + 4 = -2"),
        ("b - b + b : steps", "-3 - (-3) + (-3) = -3"),
        ("a - (a + b) : steps", "2 - (2 + (-3)) = 3"),
        ("b^2/a : steps", r"\frac{(-3)^{2}}{2} = \frac{9}{2}"),
        ("a : steps", "2"),
        ("dot(v, A[1]) : steps", r"1 \cdot 1 + (-2) \cdot (-1) = 3"),
        ("a*det(A) : steps", r"2 \cdot (1 \cdot 4 - (-1) \cdot 0) = 8"),
        ("norm(v) : steps", r"\sqrt{1^{2} + (-2)^{2}} = \sqrt{5}"),
        (
            "A*v : steps",
            r"\begin{pmatrix} 1 \cdot 1 + (-1) \cdot (-2) \\ 0 \cdot 1 + 4 \cdot (-2) \end{pmatrix}"
            r" = \begin{pmatrix} 3 \\ -8 \end{pmatrix}",
        ),
    ],
)
def test_a_term_is_laid_out(term, expected):
    variant = prepare(question(f"$@{{{term}}}$"))
    assert variant.scope.fill(variant.question.text) == f"${expected}$"
    assert "<math" in variant.text_html


def test_a_term_picks_words():
    variant = prepare(
        question("It @{|b| > a : is | is not} in @{a : one | two | three}, @{b > 0 : up | down}.")
    )
    assert variant.text_html == "<p>It is in two, down.</p>"
    assert terms.fill_typed(variant.question.text, variant.scope.values) == "It is in two, down."


@pytest.mark.parametrize(
    "term", ["A : row", "a : system", "v : augmented", "augment(A, [1, 2, 3])", "b : p | q", "v : p | q"]
)
def test_a_value_that_does_not_fit_is_refused(term):
    with pytest.raises(ForewarnError, match="has no value"):
        check(question(f"Find @{{{term}}}."))


def test_moodle_gets_the_working_and_not_just_its_result():
    source = "let a = 2..3\nDouble @{a}.\nnumber: 2a\nworked: It is $@{2*a : steps}$."
    exported, _ = moodle_xml([Draft(read_question(source), "Double", "Unit")])
    assert any(working in exported.decode() for working in (r"2 \cdot 2 = 4", r"2 \cdot 3 = 6"))

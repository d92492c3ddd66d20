"""Each student gets other numbers, and no broken variant is saved."""

import re

import pytest

from forewarn.errors import ForewarnError
from forewarn.questions import TEST_SEEDS, accept, check, prepare, text, wrong_answers
from forewarn.questions.formats.plain import read_question
from forewarn.questions.model import wording
from tests.questions.counting import count_variants

MIXED = """
let a = 2..9
let b = -5..5 except 0, a
let d = 0.5..2.5 step 0.1
let p, q = one of (3, 4), (5, 12), (8, 15)
let B = inv(A)
let A = 2x2 matrix of -3..3
where det(A) = 1
Use @{a}, @{b}, @{d}, @{p} and @{A}.
choice:
[x] one
[ ] two
[ ] three
[ ] four
"""


def test_a_stored_seed_gives_the_same_variant_for_ever():
    variants = [prepare(read_question(MIXED), seed) for seed in (0, 39, 2**31)]
    assert [(" ".join(v.values[name] for name in "abdqA"), v.orders) for v in variants] == [
        ("7 -1 0.7 15 [[1, 3], [0, 1]]", [[2, 3, 1, 0]]),
        ("7 -3 1.1 12 [[1, -1], [1, 0]]", [[0, 1, 3, 2]]),
        ("7 -5 2.3 4 [[2, 1], [-1, 0]]", [[2, 3, 1, 0]]),
    ]


def test_values_keep_to_their_ranges_and_conditions():
    drawn = [prepare(read_question(MIXED), seed).values for seed in range(150)]
    assert {int(values["b"]) for values in drawn} == set(range(-5, 6)) - {0}
    assert {values["d"] for values in drawn} == {f"{tenths / 10:g}" for tenths in range(5, 26)}
    assert {(values["p"], values["q"]) for values in drawn} == {("3", "4"), ("5", "12"), ("8", "15")}
    for values in drawn:
        a, b, c, d = map(int, re.findall(r"-?\d+", values["A"]))
        assert values["a"] != values["b"]
        assert (a * d - b * c, values["B"]) == (1, str([[d, -b], [-c, a]]))


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("$@{a x + b}$", "${x - 3}$"),
        ("It is @{b} or @{x/2}.", r"It is −3 or $\frac{x}{2}$."),
        ("$2^@{10a}$", "$2^{10}$"),
        ("$@{b}^2 + @{b}$", r"${\left(-3\right)}^2 + {\left(-3\right)}$"),
        ("$1 - @{x + a}$", r"$1 - {\left(x + 1\right)}$"),
        (
            "@{b/8 : 2 places}, @{b/8 : decimal}, @{b/7000 : 2 figures}, @{b/900 : 1 place}",
            "−0.38, −0.375, −0.00043, 0.0",
        ),
        ("`f(@{b/2})`", "`f(-3/2)`"),
    ],
)
def test_terms_come_out_tidy(written, meant):
    question = read_question(f"let a = 1\nlet b = -3\n{written}\nnumber: 1")
    assert prepare(question).text_html == text.render(meant)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("let a = 1..3\n@{a}\nnumber: 1/(a - 2)", r"With a = 2: “1/\(a - 2\)” has no value"),
        ("let a = -1..3\n@{a}\nnumber: ln(a + 1)", "With a = -1"),
        ("let a = 1..3\nlet b = 1/(a - 3)\n@{a}\nnumber: 1", "With a = 3"),
        ("let a = 1..3\n@{a}\nnumber: 1\nworked: @{1/(a - 1)}", "With a = 1"),
        (
            "let a = 1..3\n@{a}\nchoice:\n[x] $@{2a}$\n[ ] $@{a^2}$",
            "With a = 2: Options 1 and 2 are the same",
        ),
        ("let a = 1..3\n@{a}\nchoice:\n[x] $@{a - 1}$\n[ ] 0", "With a = 1: Options 1 and 2"),
        ("let a = 1..3\n@{a}\nchoice:\n[x] @{a(x + 1)}\n[ ] @{2x + 2}", "With a = 2: Options 1 and 2"),
        ("let a = 1..3\n@{a}\nchoice:\n[if a > 2] big\n[if a < 2] small", "With a = 2: No option"),
        ("let a = 1..3\nwhere a > 1\nwhere a > 5\n@{a}\nnumber: 1", "“a > 5” was not met"),
        ("let a = 1..350\nwhere a = 1\n@{a}\nnumber: 1", "too rarely|not met"),
        ("let 2a = 1..3\n@{a}\nnumber: 1", "cannot be a name"),
        ("let a = 3..1\n@{a}\nnumber: 1", "range is empty"),
        ("let a = b\nlet b = a\n@{a}\nnumber: 1", "depends on itself"),
        ("let a = 1..3\nlet a = 4\n@{a}\nnumber: 1", "given twice"),
        ("let a = 1..3\n@{a}\nexpression: (x + a)^2\nform: expanded", "With a = .*would not be taken"),
        ("let a = 1..3\n$\\nosuch @{a}$\nnumber: 1", "cannot be shown"),
        ("let a = 1..3\n$@{x^{a}}$\nnumber: 1", "has braces"),
        ("let a = 1..3\nDouble $a$.\nnumber: 2a", "not shown"),
        ("let a = 1..3\n@{a}\nexpression: b x", "uses b"),
        ("let a = 0..1\n@{a}\nvector: [a, 0]\nany multiple: yes", "With a = 0: The key is zero"),
        ("Why?\nnumber: 2b", "not a number"),
        ("Why?\nnumber: 2 +", "cannot be read"),
        ("Why?\nnumber: [50%] 2", "full mark"),
        ("Why?\nnumber: 2\nform: tidy", "no form “tidy”"),
        ("Why?\nvector: 2", "not a vector"),
        ("[[1]] and [[1]]\nnumber: 2", "twice"),
        ("[[2]]\nnumber: 2", "no answer for the blank"),
        ("$x = [[1]]$\nnumber: 2", "inside a formula"),
        ("Why?\nchoice:\n[x] a\n[ ] a", "are the same"),
    ],
)
def test_saving_refuses(source, message):
    with pytest.raises(ForewarnError, match=message):
        check(read_question(source))


@pytest.mark.parametrize(
    ("source", "count"),
    [
        ("Why?", 1),
        ("let a = 1..6\nlet b = 1..6\nwhere a < b\n@{a} @{b}", 15),
        ("let a = 1..6\nlet b = 1..6\n@{a + b}", 11),
        ("let a = 1..4\nlet b = a..4\n@{a} @{b}", 10),
        ("let A = 3x3 matrix of -3..3\nwhere det(A) != 0\n@{A}", 50),
    ],
)
def test_distinct_variants_are_counted(source, count):
    assert count_variants(read_question(f"{source}\nnumber: 1"), limit=50) == count


def test_seeds_have_one_identity_exactly_if_they_look_the_same():
    question = read_question("let a = 1..3\nlet b = 1..3\nHalve @{a + b}.\nnumber: (a + b)/2")
    variants = [prepare(question, seed) for seed in TEST_SEEDS]
    assert len({(v.identity, v.text_html) for v in variants}) == len({v.identity for v in variants}) == 5


def test_a_value_that_only_the_key_uses_can_be_corrected():
    def written(hidden="5", shown="4", formula="b + c", factor="2"):
        drawn = f"let c, b = one of ({hidden}, {shown}), (13, 12)\nlet k = {formula}\nlet m = {factor}b"
        return wording(read_question(f"{drawn}\n@{{cos(m) : 2 places}}\nnumber: k\nworked: @{{k}}"))

    assert written() == written(hidden="6") == written(formula="b c")
    assert written(shown="3") != written() != written(factor="3")


def test_one_slip_is_one_group_whatever_the_numbers():
    question = read_question("let a = 2..30\nDifferentiate $@{cos(a x)}$.\nexpression: -a sin(a x)")
    a = [prepare(question, seed).values["a"] for seed in TEST_SEEDS]
    unsigned = [(seed, [f"sin({a[seed]}x)*{a[seed]}"]) for seed in range(9)]
    unchained = [(seed, [f"-sin({a[seed]}x)"]) for seed in range(5)]
    odd = [(0, ["x + x"]), (0, ["2x"])]
    rest = [(0, [f"-{a[0]}sin({a[0]}x)"]), (0, ["2 +"]), (0, [None]), (0, None)]
    sign, chain, own = wrong_answers(question, unsigned + unchained + odd + rest)
    assert [(wrong.count, wrong.pattern) for wrong in (sign, chain, own)] == [
        (9, "the key with the wrong sign"),
        (5, "the key over a"),
        (2, f"only with a = {a[0]}"),
    ]

    kinder = accept(accept(question, sign, 0.5), own)
    check(kinder)
    assert wording(kinder) == wording(question)
    assert accept(kinder, own) == kinder
    for seed in TEST_SEEDS:
        variant = prepare(kinder, seed)
        assert variant.mark([f"{a[seed]}sin({a[seed]}x)"]) == 0.5
        assert variant.mark(["2x"]) == (a[seed] == a[0])
        assert variant.key_html == prepare(question, seed).key_html


@pytest.mark.parametrize(
    ("part", "typing"),
    [
        ("number: a", "none"),
        ("number: a within 1%", "2e-3"),
        ("number: a\nunits: m, cm = 100", "7 cm"),
        ("text: one\nwildcards: yes", "2*3"),
        ("text: one", "@{a"),
        ("text: one", "@{a}"),
        ("expression: y = a x\nvariables: x, y", "y = 77x"),
        ("antiderivative: a x", "x^2 + C"),
        ("roots: a, -a", "0,5; 17"),
        ("vector: [a, 1]\nany multiple: yes", ["0", "0"]),
        ("matrix: A", ["9", "1/2", "0", "e"]),
    ],
)
def test_any_typed_answer_can_be_accepted(part, typing):
    drawn = "let a = 1..3\nlet f = one of sin(x), x^2\nlet A = 2x2 matrix of 0..1\n@{a} @{f} @{A}"
    question = read_question(f"{drawn}\n{part}")
    (wrong,) = wrong_answers(question, [(7, [typing])])
    kinder = accept(question, wrong)
    check(kinder)
    assert prepare(kinder, 7).mark([typing]) == 1
    assert wrong_answers(kinder, [(7, [typing])]) == []


def test_an_accepted_formula_may_have_no_value_for_some_numbers():
    question = read_question("let a = 0..9\n@{a}\nnumber: a")
    answers = [(seed, [f"1/{prepare(question, seed).values['a']}"]) for seed in TEST_SEEDS]
    (wrong,) = wrong_answers(question, answers)
    assert wrong.pattern == "one over the key"
    check(accept(question, wrong))


def test_copying_the_question_back_is_listed_and_cannot_be_accepted():
    question = read_question("Expand $(x + 1)^2$.\nexpression: x^2 + 2x + 1\nform: expanded")
    (wrong,) = wrong_answers(question, [(0, ["(x + 1)^2"]), (1, ["(x+1)(x+1)"])])
    assert wrong.count == 2
    with pytest.raises(ForewarnError, match="require no form"):
        accept(question, wrong)

"""Each kind shows, reads and marks its answers."""

import json
import random
import re
from html.parser import HTMLParser

import pytest

from forewarn.questions import check, is_blank, prepare
from forewarn.questions.formats.plain import read_question
from forewarn.questions.model import Choice, Option, Question


def asked(text, seed=0):
    question = read_question(text)
    check(question)
    return prepare(question, seed)


TYPED = {
    "number: 3/4": {
        1: ["3/4", "0,75", ".75", "７５/１００", "7.5e-1", "x = 3/4"],
        0: ["0.7501", "-3/4", "none"],
    },
    "number: 1/3": {1: ["2/6"], 0: ["0.333", "0.33333333"]},
    "number: sqrt(2)/2": {1: ["1/√2", "cos(pi/4)"], 0: ["0.7071"]},
    "number: 2e - 1": {1: ["2e-1"], 0: ["0.2"]},
    "number: 0.2": {1: ["2e-1"]},
    "number: 2.5 within 0.1": {1: ["2.4", "2.6"], 0: ["2.39", "2.61", "oo"]},
    "number: -200 within 1%": {1: ["-198", "-202"], 0: ["-197.9", "200"]},
    "number: none": {1: ["DNE", "Does not exist."], 0: ["0", "oo"]},
    "number: -oo": {1: ["-infinity", "−∞"], 0: ["inf", "none", "-99999"]},
    "number: 10 within 0.1\nalso: [50%] 10 within 1": {1: ["10.1"], 0.5: ["11"], 0: ["12"]},
    "number: 1.5\nunits: m, cm = 100": {1: ["1.5", "1.5 m", "150cm"], 0: ["1.5 cm", "150"]},
    "expression: 2x sin(x)": {1: ["2x sin x", "sin(X)*x*2"], 0: ["2 sin x", "2x sin x + C"]},
    "expression: x\ndomain: x > 0": {1: ["sqrt(x^2)", "|x|"], 0: ["-x"]},
    "expression: x": {0: ["sqrt(x^2)"]},
    "expression: x^2 + y^2 = 4\nvariables: x, y": {1: ["y^2 = 4 - x^2"], 0: ["x^2 + y^2 = 2"]},
    "antiderivative: sin(x)^2": {1: ["-cos(x)^2", "sin^2 x + C", "-cos(2x)/2"], 0: ["sin x", "C"]},
    "roots: 1, -2": {1: ["-2, 1", "1;-2", "x=1 or x=-2", "1,1,-2"], 0: ["1", "1, -2, 3", "none", "-1, 2"]},
    "roots: 1 + sqrt(2), 1 - sqrt(2)": {1: ["1±√2"]},
    "roots: 2, 2, 3\nrepeats: yes": {1: ["2, 3, 2"], 0: ["2, 3", "2, 3, 3", "2, 2, 2, 3"]},
    "roots: none": {1: ["None", "no solutions"], 0: ["0"]},
    "text: Rolle's theorem": {1: ["rolle’s  THEOREM", "Ｒolle's theorem"], 0: ["Rolle"]},
    "text: pH\nmatch case: yes": {1: ["pH"], 0: ["ph"]},
    "text: x2": {0: ["x²"]},
    "text: [0%] *not*\nalso: *chain*\nalso: [50%] a\\*[b]?\nwildcards: yes": {
        1: ["the Chain rule"],
        0.5: ["a*[b]?"],
        0: ["not the chain rule", "aa[b]?", "a*bc"],
    },
    "vector: [1, -1/2]": {1: [["1", "-0,5"]], 0: [["2", "-1"], ["-1/2", "1"]]},
    "vector: [0, 2, -1]\nany multiple: yes": {
        1: [["0", "-2", "1"], ["0", "2/√5", "-1/√5"]],
        0: [["0", "0", "0"], ["0", "2", "1"], ["1", "2", "-1"], ["0", "0", "1"]],
    },
    "matrix: [[1, 2], [3, 4]]": {1: [["1", "2", "3", "4"]], 0: [["1", "3", "2", "4"]]},
    "several:\n[x] a\n[x] b\n[ ] c": {1: [[0, 1]], 0: [[0], [0, 1, 2]]},
    "several:\n[x] a\n[x] b\n[ ] c\nscoring: each": {1: [[0, 1]], 0.5: [[0], [0, 1, 2]], 0: [[2], [0, 2]]},
    "several:\n[75%] a\n[25%] b\n[-50%] c\nscoring: sum": {1: [[0, 1]], 0.25: [[1], [0, 2]], 0: [[1, 2]]},
    "choice:\n[ ] a\n[x] b\n[25%] c\n[-50%] d": {1: [1], 0.25: [2], 0: [0, 3]},
    "matching:\na -> 1\nb -> 2\n-> 3": {1: [[0, 1]], 0.5: [[0, None], [2, 1]], 0: [[1, 0]]},
}


@pytest.mark.parametrize("part", TYPED)
def test_marks(part):
    variant = asked(f"Answer.\n{part}", seed=5)
    for mark, answers in TYPED[part].items():
        for answer in answers:
            posted = variant.read(variant.fields("q", [answer]), "q")
            assert (answer, variant.mark(posted), variant.problems(posted)) == (answer, mark, [])
    assert variant.mark(variant.right_response()) == 1
    assert variant.mark(variant.wrong_response()) < 1
    assert is_blank(variant.read({}, "q"))
    assert variant.mark(None) == 0


@pytest.mark.parametrize(
    ("part", "answer", "code"),
    [
        ("number: 2", "2 +", "unfinished"),
        ("number: 2", "1/0", "value"),
        ("number: 2", "2x", "letter"),
        ("number: 2", "9^9^9^9", "large"),
        ("number: 2", "2." + "0" * 500, "long"),
        ("number: 32\nform: number", "2^5", "form"),
        ("number: 32\nform: number", "2^6", "form"),
        ("expression: x^2 - 1\nform: expanded", "(x - 1)(x + 1)", "form"),
        ("vector: [1, 0]", ["1", ""], "empty cell"),
        ("vector: [1, 0]", ["1", "(0"], "cell"),
        ("roots: 1, 2", "1, 2)", "unopened"),
        ("text: *\nwildcards: yes", "a" * 500, "long"),
    ],
)
def test_an_unreadable_answer_says_why(part, answer, code):
    variant = asked(f"Answer.\n{part}")
    response = variant.read(variant.fields("q", [answer]), "q")
    (problem,) = variant.problems(response)
    assert (problem.code, variant.mark(response)) == (code, 0)
    assert str(problem) in variant.html("q", response)
    assert 'aria-invalid="true"' in variant.html("q", response)


@pytest.mark.parametrize(
    ("part", "answer", "mended", "mark"),
    [
        ("expression: e^(2x)", "e^2x", "e^(2x)", 0),
        ("expression: x/2", "1/2x", "(1/2)x", 1),
        ("number: pi/200\nunits: m, cm = 100", "1/2pi cm", "(1/2)pi cm", 1),
        ("vector: [1, x/2]", ["1", "1/2x"], ["1", "x/2"], 1),
        ("roots: 1/2", "0,5", "0.5", 0),
        ("roots: 1/2", "x = 0,5", "x = 0.5", 0),
        ("roots: 0, 5", "0,5", "0, 5", 1),
        ("roots: 1, sqrt(2)", "1, 2^1/2", "1, 2^(1/2)", 0),
    ],
)
def test_an_answer_with_two_readings_is_asked_about_and_keeps_its_mark(part, answer, mended, mark):
    variant = asked(f"Answer.\n{part}")
    (problem,) = variant.problems([answer])
    assert "can be read in two ways" in str(problem)
    assert variant.mark([answer]) == mark
    assert (variant.problems([mended]), variant.mark([mended])) == ([], 1)


def test_a_hint_that_boxes_share_is_shown_once():
    def shown(parts):
        page = re.sub(r'<span id="[^"]*" hidden><span.*?</span></span>', "", asked(parts).html("q"))
        return re.findall(r'class="hint">([^<]*)', page)

    exact = "Give the exact value."
    assert shown("Give.\nnumber: 1") == shown("Give.\nnumber: 1\nnumber: 2\nnumber: 3") == [exact]
    assert shown("Give [[1]].\nnumber: 1\nnumber: 2") == [exact]
    assert shown("Give.\nnumber: 1\nantiderivative: x\nnumber: 3") == [
        f"Answers 1, 3: {exact}",
        "You may leave out + C.",
    ]
    assert shown("Give.\nnumber: 1/3\nunits: m") == [f"{exact} Without a unit, it is read in m."]
    assert shown("[[2]] and [[1]]\nnumber: 1\ntext: a") == [f"Blank 2: {exact}"]


def test_a_past_choice_keeps_its_order_and_its_part_credit():
    options = (Option("a", 1), Option("b", 0.5), Option("x[[1]] or @{c}"))
    question = Question("What is x[[1]]?", (Choice(options),))
    check(question)
    variant = prepare(question, 0, [[2, 0, 1]])
    assert variant.text_html == "<p>What is x[[1]]?</p>"
    assert variant.read({"q": ["2"]}, "q") == [1]
    assert variant.mark([1]) == 0.5
    assert 'value="2" checked><div class="text"><p>b</p>' in variant.html("q", [1])


def test_blanks_have_weights():
    variant = asked(
        "From [[2]] to [[1]]; `x[[3]]`.\nnumber: 5\nweight: 3\nchoice:\n[x] up\n[ ] down\nmenu: yes"
    )
    assert [variant.mark(response) for response in (["5", None], ["4", 0], ["5", 0])] == [0.75, 0.25, 1]
    assert variant.text_html == "<p>From ____ to ____; <code>x[[3]]</code>.</p>"
    assert variant.html("q").index("<select") < variant.html("q").index("<input")


def test_the_page_is_the_same_whatever_the_key():
    for one, other in [
        ("choice:\n[x] a\n[ ] b", "choice:\n[ ] a\n[x] b"),
        ("expression: x y", "expression: 3"),
        ("number: 1", "number: none"),
    ]:
        first, second = (asked(f"With $x y$?\n{part}\nworked: {part[-1]}") for part in (one, other))
        response = first.right_response()
        assert first.html("q", response) == second.html("q", response)


@pytest.mark.parametrize(
    ("part", "shown"),
    [
        ("number: 2/3\nplaces: 2", "0.67"),
        ("number: 1234.5\nfigures: 2", "1200"),
        ("number: 9.996\nfigures: 3", "10.0"),
        ("number: 0.125\nplaces: 2", "0.13"),
        ("number: 0.5/4", "0.125"),
        ("number: pi within 0.01", "3.14159"),
    ],
)
def test_a_key_is_shown_as_rounded_as_it_is_asked(part, shown):
    assert f"<mn>{shown}</mn>" in asked(f"Answer.\n{part}").key_html[0]


EVERYTHING = r"""
A [[1]], b [[2]], c [[3]] and d [[4]].
number: 1
vector: [1, 2]
choice:
[x] up
[ ] down
menu: yes
choice:
[x] $x^2$
[ ] $x^3$
menu: yes
matching:
$\sin x$ -> $\cos x$
two -> 2
several:
[x] a
[ ] b
numbering: i
text: a
label: Name
antiderivative: x
roots: 1
matrix: [[1, 2], [3, 4]]
"""


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.open = [], []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs), list(self.open)))
        self.open += [] if tag == "input" else [tag]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


def test_every_input_is_labelled_and_suits_a_phone():
    variant = asked(EVERYTHING)
    tags = Page(variant.html("q", variant.right_response())).tags
    ids = [attrs["id"] for _, attrs, _ in tags if "id" in attrs]
    labelled = {attrs.get("for") for _, attrs, _ in tags}
    assert len(ids) == len(set(ids))
    for tag, attrs, around in tags:
        assert not any(name == "style" or name.startswith("on") for name in attrs)
        assert set(f"{attrs.get('aria-describedby', '')} {attrs.get('aria-labelledby', '')}".split()) <= set(
            ids
        )
        assert tag != "div" or "p" not in around
        if tag in ("input", "select"):
            assert "label" in around or "aria-label" in attrs or attrs["id"] in labelled
        if attrs.get("type") == "text":
            assert (attrs["autocapitalize"], attrs["autocorrect"]) == ("none", "off")


@pytest.mark.parametrize(
    ("option", "name"),
    [
        (r"$\frac{x + 1}{2}$", "(x + 1)/2"),
        (r"$\sin x$", "sin x"),
        (r"About $e^{2x}$", "About e^(2 x)"),
        (r"$\sqrt{x} < 1$", "√(x) < 1"),
        (r"$\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}$", "( 1, 2; 3, 4 )"),
    ],
)
def test_an_option_that_is_a_formula_can_be_read_aloud(option, name):
    tags = Page(asked(f"Which?\nchoice:\n[x] {option}\n[ ] None\nshuffle: no").html("q")).tags
    assert [attrs.get("aria-label") for tag, attrs, _ in tags if tag == "input"] == [name, None]


def test_any_typing_is_stored_marked_and_shown_as_text():
    variant, chance = asked(EVERYTHING), random.Random(1)
    bits = [*"019x+-/^(),;=|!. \0\ud800±√²", "<script>", '">', "sin", "oo", "none", "i", "e", "or", "ln", "C"]
    names = variant.fields("q", variant.right_response())
    for _ in range(400):
        form = {name: ["".join(chance.choices(bits, k=chance.randint(0, 5)))] for name in names}
        response = variant.read(form, "q")
        stored = json.dumps(response, ensure_ascii=False).encode()
        assert b"\\u0000" not in stored
        assert 0 <= variant.mark(json.loads(stored)) <= 1
        assert "script" not in [tag for tag, *_ in Page(variant.html("q", response)).tags]


@pytest.mark.parametrize(
    ("key", "typing", "mark"),
    [
        ("number: none", "Doesn’t exist", 1),
        ("number: none", "D.N.E.", 1),
        ("roots: none", "no real roots", 1),
        ("roots: 0", "Ø", 0),
        ("text: chain rule", "Chain rule.", 1),
        ("text: etc.", "etc", 0),
    ],
)
def test_words_are_taken_as_students_write_them(key, typing, mark):
    assert prepare(read_question(f"Well?\n{key}"), 0).parts[0].mark(typing) == mark


def test_a_negative_root_is_not_set_as_a_subtraction():
    assert "<mo>−</mo>" not in asked("Solve.\nroots: 1, -2").key_html[0]

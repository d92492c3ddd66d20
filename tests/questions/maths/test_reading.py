"""What students type is read as they meant it, or refused with the reason."""

import pickle

import pytest

from forewarn.errors import ForewarnError
from forewarn.questions.maths import Unreadable, doubt_in, parse, parse_answer, parse_list, typed


def author(text):
    return parse(text, author=True)


READINGS = {
    "x^²": "x^2", "³√x": "cbrt(x)", "x³√x": "x^3*sqrt(x)", r"\sqrt[3]{x}": "cbrt(x)", "area = 3": "3",
    "0,75": "0.75", ".5": "0.5", "007": "7", "5.": "5", "1e-3": "0.001", "2.5E3": "2500", "2e-3": "0.002",
    "2e": "2*e", "2e - 3": "2*e - 3", "2e^3": "2*e^3", "0,750": "0.750", "1½": "1 + 1/2", "¾x": "(3/4)*x",
    "３／４": "3/4", "ー２ｘ＾２": "-2x^2", "０。５": "0.5", "２・ｘ": "2x", "「ｘ＋１」÷２": "(x + 1)/2",
    "٣": "3", "−x": "-x", "2×3": "2*3", "x²": "x^2", "x⁻¹": "x^(-1)", "x¹⁰": "x^10", "eˣ": "e^x",
    "x²y³": "x^2*y^3", "x**2": "x^2", "√2": "sqrt(2)", "√2/2": "sqrt(2)/2", "2√3x": "2sqrt(3)*x",
    "√(x+1)": "sqrt(x + 1)", "∛x": "cbrt(x)", "sqrt2": "sqrt(2)", "2π": "2pi", "𝑥+𝜋": "x + pi",
    "θ": "theta", "-∞": "-oo", "Infinity": "oo", "2x sin x": "2x*sin(x)", "2xsinx": "2x*sin(x)",
    "sin 2x": "sin(2x)", "sin2x": "sin(2x)", "sin 2 x": "sin(2x)", "sin x cos x": "sin(x)*cos(x)",
    "sinxcosx": "sin(x)*cos(x)", "sin^2 x": "sin(x)^2", "sin^2x": "sin(x)^2", "sin²(x)": "sin(x)^2",
    "sin x^2": "sin(x^2)", "sin(x)^2": "sin(x)^2", "sin^-1 x": "arcsin(x)", "tan⁻¹(x)": "arctan(x)",
    "sin^(-1)(x)": "arcsin(x)", "atan x": "arctan(x)", "cosec x": "csc(x)", "sin x/x": "sin(x)/x",
    "sin pi/6": "sin(pi/6)", "cos x e^x": "cos(x)*e^x", "cosxe^x": "cos(x)*e^x",
    "sin x (1+x)": "sin(x)*(1 + x)", "sin 2(x+1)": "sin(2(x + 1))", "ln ln x": "ln(ln(x))",
    "sin -x": "sin(-x)", "ln2 2^x": "ln(2)*2^x", "ln 2 x": "ln(2)*x", "log x": "ln(x)",
    "log10(x)": "log_10(x)", "log₂x": "log_2(x)", "log_2 8": "log_2(8)", "log(x, 3)": "log_3(x)",
    "exp(x)": "e^x", "ln|x|": "ln(abs(x))", "x ln|x| - x": "x*ln(abs(x)) - x", "||x|-1|": "abs(abs(x) - 1)",
    "|x||y|": "abs(x)*abs(y)", "|x-|y||": "abs(x - abs(y))", "|2|x|-1|": "abs(2abs(x) - 1)",
    "|x+2|y||": "abs(x + 2abs(y))", "ln|ln|x||": "ln(abs(ln(abs(x))))",
    "|x-1|x+|x|": "abs(x - 1)*x + abs(x)", "2|x|": "2abs(x)", "e^2x": "e^2*x", "e^-x": "e^(-x)",
    "e^-x^2": "e^(-x^2)", "1/2x": "(1/2)*x", "2^3^2": "2^(3^2)", "-x^2": "-x^2", "2*-3": "2(-3)",
    "x - -3": "x - (-3)", "+x": "x", "[x+1]{x-1}": "(x + 1)*(x - 1)", "x^2 + C": "x^2 + C", "y = 2x": "2x",
    "f'(x)=2x": "2x", "dy/dx = 2x": "2x", "=3": "3", "≈ 0.5": "0.5", "Sin X": "sin(x)", "E^X": "e^x",
    "PI": "pi", "Ln(2)": "ln(2)", "2x. ": "2x", "x\u200b+\u00a01": "x + 1", r"\frac{\pi}{2}": "pi/2",
    r"$\sqrt{x}\cdot\left(x\right)$": "sqrt(x)*x", "(2n)!": "(2n)!", "x₁": "x_1",
}  # fmt: skip


@pytest.mark.parametrize(("text", "meant"), READINGS.items())
def test_typing_is_read_as_meant(text, meant):
    assert typed(parse(text, ["x"])) == meant
    assert author(meant) == parse(text, ["x"])


REFUSALS = {
    "log(8,2)": "comma", "0·75": "comma", "３・４": "comma",
    "": "empty", "y =": "empty", "x+": "unfinished", "sin": "unfinished", "(x": "unclosed",
    "(x]": "unclosed", "|x": "unclosed", "x)": "unopened", "()": "unexpected", "*x": "unexpected",
    "2 3": "numbers", "1 1/2": "numbers", "1.2.3": "numbers", "1,000": "comma", "1,000,000": "comma",
    "x2": "digit", "3x10^2": "digit", "1, 2": "several", "±2": "several", "25%": "character",
    "30°": "character", "x'": "character", "det(x)": "function", "max(1,2)": "function",
    "ln^-1 x": "unexpected", "2 = 3": "unexpected", "__import__('os')": "character", "9^9^9^9": "large",
    "9^9^9": "large", "x^9^9^9^9": "large", "99999!": "large", "10^-99999": "large", "1e999999999": "large",
    "e^e^e^e^e": "large", "(9!)!": "large", "x+" * 300: "long", "(" * 99 + "x" + ")" * 99: "deep",
    "-" * 99 + "x": "deep", "x" + "^x" * 99: "deep", "x" + "/x" * 99: "deep", "sin" * 99 + "x": "deep",
    "√" * 99 + "x": "deep",
}  # fmt: skip


@pytest.mark.parametrize(("text", "code"), REFUSALS.items(), ids=lambda text: text[:20])
def test_unreadable_typing_says_why(text, code):
    with pytest.raises(Unreadable) as caught:
        parse(text)
    assert caught.value.code == code
    assert isinstance(caught.value, ForewarnError)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value) != ""


@pytest.mark.parametrize(
    ("text", "key", "meant"),
    [
        ("2e-1", "2*e - 1", "2*e - 1"),
        ("3(3e-5)", "9*e - 15", "3(3*e - 5)"),
        ("2e-1+x", "2*e - x", "2*e - 1 + x"),
        ("2e-1", "1/5", "0.2"),
        ("1e-3", "e", "0.001"),
        ("asinx", "a*sin(x)", "a*sin(x)"),
        ("asinx", "arcsin(x)", "arcsin(x)"),
        ("tg", "g t", "t*g"),
        ("Max(x,0)", "max(0, x)", "max(x, 0)"),
        ("R+r", "R + r", "R + r"),
        ("x^2+c", "x^2", "x^2 + c"),
        ("Y=2X+1", "y = 2x + 1", "y = 2x + 1"),
        ("x≥2", "x >= 2", "x >= 2"),
        ("xInx-x", "x", "x*ln(x) - x"),
        ("In", "I n", "I*n"),
        ("-Inf", "1", "-oo"),
        ("loge(2)", "1", "ln(2)"),
        ("2 arc tan x", "x", "2arctan(x)"),
        ("tan-1(x/2)", "x", "arctan(x/2)"),
        ("sin-1x", "x", "arcsin(x)"),
        ("ln|x| (+C)", "x", "ln(abs(x)) + C"),
        ("x + constant", "x", "x + C"),
        ("x+C1", "x", "x + C"),
        ("∂f/∂x = 2x", "x", "2x"),
        ("f_x=2x", "x", "2x"),
        ("d/dx = 2x", "x", "2x"),
        (r"\dfrac{3}{4}", "1", "3/4"),
    ],
)
def test_the_key_settles_what_could_be_read_two_ways(text, key, meant):
    assert typed(parse_answer(text, author(key))) == meant


def test_a_letter_from_outside_the_question_is_a_slip_and_not_a_wrong_answer():
    with pytest.raises(Unreadable, match="letter z"):
        parse_answer("2z", author("2x"))
    assert typed(parse_answer("2x", author("2"), ["x"])) == "2x"


@pytest.mark.parametrize("text", ["+-2", "x = +-2", "-+2"])
def test_both_signs_are_not_taken_for_a_minus(text):
    with pytest.raises(Unreadable, match="Give one answer"):
        parse_answer(text, author("-2"))


@pytest.mark.parametrize("text", ["1,2, 3", "1,2 and 3", "-3, 0,3", "0,5 or 2"])
def test_a_comma_that_could_part_roots_or_decimals_is_not_guessed_at(text):
    with pytest.raises(Unreadable, match="two ways"):
        parse_list(text, author("1"))


TWO_READINGS = {
    "e^2x": ("(e^2)x", "e^(2x)"), "3 + e^-kt": ("(e^-k)t", "e^(-kt)"), "x^2n": ("(x^2)n", "x^(2n)"),
    "2^3(x+1)": ("(2^3)(x+1)", "2^(3(x+1))"), "x^1/2": ("(x^1)/2", "x^(1/2)"), "√2x": ("(√2)x", "√(2x)"),
    "sin(3x/2y)": ("(3x/2)y", "3x/(2y)"), "1/2|x|": ("(1/2)|x|", "1/(2|x|)"),
    "1/x(x+1)": ("(1/x)(x+1)", "1/(x(x+1))"), "1 / 2 x": ("(1 / 2) x", "1 /(2 x)"),
    "sin x/2": ("(sin x)/2", "sin(x/2)"),
}  # fmt: skip


@pytest.mark.parametrize(("text", "ways"), TWO_READINGS.items())
def test_typing_with_two_readings_is_offered_both(text, ways):
    asked = doubt_in([parse(text)]).values
    assert (asked["first"], asked["second"]) == ways
    assert not doubt_in(map(parse, ways))
    assert parse(text.replace(asked["text"], ways[0])) == parse(text)


def test_usual_typing_raises_no_doubt():
    usual = (
        "x^2y, x^3/3, e^xsinx, e^x(x+1), e^x/2, ½x, 1/2 x, 1/2*x, e^2 x, e²x, √2/2, √3i, sin pi/6, sin x/x"
    )
    assert [text for text in usual.split(", ") if doubt_in([parse(text)])] == []
    for roots in ("1, 2", "1,2,3", "1,-2", "{1,2}", "0,5; 2", "x=1,x=2", "1/2,3"):
        assert not doubt_in(parse_list(roots, author("1")))


def test_long_names_are_one_variable():
    assert typed(parse("2x1 x_2 + Rate t", ["x1", "x2", "rate"])) == "2x1*x2 + rate*t"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("1, -2", ["1", "-2"]),
        ("1,2,3", ["1", "2", "3"]),
        ("1,2", ["1", "2"]),
        ("0,5; 2", ["0.5", "2"]),
        ("x = 0,5 or x = 2", ["0.5", "2"]),
        ("1/2,3, 4", ["1/2", "3", "4"]),
        ("1 -2", ["1", "-2"]),
        ("1 - 2", ["1 - 2"]),
        ("x=1 or x=2", ["1", "2"]),
        ("x₁=1, x₂=2", ["1", "2"]),
        ("{1, 2}", ["1", "2"]),
        ("(1,2)", ["1", "2"]),
        ("(1+2)/(3), (4)", ["(1 + 2)/3", "4"]),
        ("1、２", ["1", "2"]),
        ("±2", ["2", "-2"]),
        ("(1+-√5)/2", ["(1 + sqrt(5))/2", "(1 - sqrt(5))/2"]),
        ("3,", ["3"]),
    ],
)
def test_lists_of_roots(text, meant):
    assert [typed(root) for root in parse_list(text, author("1"))] == meant

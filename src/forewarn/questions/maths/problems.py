"""Why a piece of mathematics cannot be read or has no value: a code, its values, and the English."""

from forewarn.errors import ForewarnError
from forewarn.language import gettext, gettext_noop

WORDING = {
    "empty": gettext_noop("Nothing has been typed."),
    "long": gettext_noop("This is longer than {most} characters. Write it more briefly."),
    "deep": gettext_noop("This has too many levels of brackets, powers or fractions. Write it more simply."),
    "large": gettext_noop(
        "This holds a number or an expression that is too large to work with. Check its powers."
    ),
    "character": gettext_noop("“{text}” cannot be used here. Use numbers, letters, brackets and + - * / ^."),
    "unexpected": gettext_noop("“{text}” is out of place. Check what comes before it."),
    "unfinished": gettext_noop("Something is missing after “{text}”."),
    "unclosed": gettext_noop("“{text}” is opened and never closed. Add “{closing}”."),
    "unopened": gettext_noop("“{text}” closes a bracket that was never opened."),
    "comma": gettext_noop(
        "“{text}” can be read in two ways. Use a point for decimals, and nothing between thousands."
    ),
    "commas": gettext_noop(
        "“{text}” can be read in two ways. Put a space after each comma, and use a point for decimals."
    ),
    "brackets": gettext_noop("“{text}” can be read in two ways. Write {first} or {second}."),
    "numbers": gettext_noop(
        "Two numbers, {first} and {second}, have no sign between them. Join them, or add + or *."
    ),
    "digit": gettext_noop(
        "“{letter}{number}” is unclear. Write {letter}^{number} for a power, or use * to multiply."
    ),
    "several": gettext_noop("Give one answer here, with no “{text}”."),
    "letter": gettext_noop("The letter {text} cannot be used in this answer."),
    "function": gettext_noop("“{text}” cannot be used in an answer. Work it out, and give the result."),
    "arguments": gettext_noop("“{text}” has the wrong number of values in its brackets."),
    "equation": gettext_noop("The answer is an equation or an inequality. Give both of its sides."),
    "value": gettext_noop("This has no value: it divides by zero, or takes a function outside its domain."),
    "variable": gettext_noop("{text} has no value here."),
    "shape": gettext_noop("“{text}” does not fit lists or matrices of these sizes."),
    "singular": gettext_noop("The matrix has no inverse."),
    "exact": gettext_noop("“{text}” needs whole numbers or fractions here."),
    "condition": gettext_noop("A condition compares two values, as in a < b or a != b."),
    "derivative": gettext_noop("“{text}” cannot be differentiated."),
}


class MathsError(ForewarnError):
    """The code and values say what is wrong, so that a page can word it in any language."""

    def __init__(self, code: str, **values: object) -> None:
        super().__init__(code)
        self.code, self.values = code, values

    def __str__(self) -> str:
        return gettext(WORDING[self.code]).format(**self.values)


class Unreadable(MathsError):
    """The typing is not mathematics that can be read."""


class Undefined(MathsError):
    """The expression can be read, but has no value."""

"""What an author or a student types becomes an expression, or a list of them."""

import re
from collections.abc import Iterable

from .doubts import doubted
from .parser import MOST_AUTHORED, MOST_TYPED, limited, read
from .problems import Unreadable
from .tree import RELATIONS, Expr, contains, variables, walk

CONSTANTS_OF_INTEGRATION = frozenset("CcKk")
_NAME = r"[a-z]+(?:_?\d|_[a-z]+)? ?"
_SQUARED = r"(?:\^\(?2\)?)?"
_LABEL = re.compile(
    rf"^(?:[d∂]{_SQUARED}[a-z]?/[d∂][a-z]{_SQUARED}|{_NAME}(?:\^\(?-1\)?)?'*(?:\([\w., -]+\))?)?\s*=(?!=)",
    re.I,
)
_BETWEEN = re.compile(r"[,;]?\s*\b(?:or|and)\b|;", re.I)
_SPACED_NUMBERS = re.compile(r"-?[\d.]+(?: +-?[\d.]+)+")
_DECIMAL_COMMA = re.compile(r"(?<![\d,./^])(\d+),(\d+)(?!,?\d|[./])")
# Each of these spellings would otherwise be a product of letters, or a sum.
_SPELLINGS = (
    (re.compile(r"\( *\+ *c *\)$|\+ *(?:const(?:ant)?|c_?[01])$", re.I), "+ C", "Cc"),
    (re.compile(r"(?<![sS])In(?!f)"), "ln", "In"),
    (re.compile(r"log ?e(?=[\d(])", re.I), "ln", "logLOG"),
    (re.compile(r"arc (?=sin|cos|tan)", re.I), "arc", "r"),
    (re.compile(r"(sin|cos|tan)-1(?= ?[(a-z])", re.I), r"\1^-1 ", ""),
)


def parse(text: str, names: Iterable[str] = (), *, author: bool = False) -> Expr:
    """Any letter is a variable. `names` adds longer ones, and makes e and i variables if it holds them."""
    if author:
        return read(limited(text, MOST_AUTHORED), names, author=True)
    return read(_LABEL.sub("", limited(text, MOST_TYPED)), names)


def read_against(text: str, key: Expr, names: Iterable[str] = ()) -> Expr:
    """A student's typing is read with the key's variables, and as a list or equation if the key is one."""
    text, known = limited(text, MOST_TYPED), variables(key).union(names)
    for spelling, meant, letters in _SPELLINGS:
        if not any(name[0] in letters for name in known):
            text = spelling.sub(meant, text)
    allowed = {part.op for part in walk(key)}
    relations = not allowed.isdisjoint(RELATIONS)
    if not relations and "=" in text:
        text = _LABEL.sub("", text)
    if "list" in allowed:
        text = text.replace(",", ", ")
    if both := re.match(r"\s*(\+ *-|- *\+)", text):
        raise Unreadable("several", text=both[1])
    expr = read(text, known, allowed=allowed)
    if relations and not contains(expr, *RELATIONS):
        raise Unreadable("equation")
    return expr


def parse_answer(text: str, key: Expr, names: Iterable[str] = ()) -> Expr:
    """A letter that is in neither the key nor `names` is refused as a slip, unless it could be a + C."""
    known = variables(key).union(names)
    expr = read_against(text, key, known)
    if unknown := variables(expr) - known - (CONSTANTS_OF_INTEGRATION if known else frozenset()):
        raise Unreadable("letter", text=min(unknown))
    return expr


def at_commas(text: str) -> list[str]:
    """The text is cut at commas outside brackets."""
    pieces, depth = [""], 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if character == "," and depth <= 0:
            pieces.append("")
        else:
            pieces[-1] += character
    return pieces


def parse_list(text: str, key: Expr | None = None, names: Iterable[str] = ()) -> list[Expr]:
    """Commas part the values, but 0,5; 2 and x = 0,5 or x = 2 hold two each. 1,2, 3 is unclear.

    A lone 0,5 is read as two values, with a doubt.
    """
    text = _LABEL.sub("", limited(text, MOST_TYPED)).strip()
    whole = text = re.sub(r"\+/?-|\bpm\b", "±", text)
    if (inner := re.fullmatch(r"[{\[(](.*)[}\])]", text, re.S)) and len(at_commas(text)) == 1:
        text = inner[1] if text[0] == "{" or re.search("[,;]", text) else text
    if ";" in text or "=" in text:
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    elif (_BETWEEN.search(text) or re.search(r",\s", text)) and (unclear := _DECIMAL_COMMA.search(text)):
        raise Unreadable("commas", text=unclear[0])
    elif _SPACED_NUMBERS.fullmatch(text):
        text = ";".join(text.split())
    pieces = [one for piece in _BETWEEN.split(text) for one in at_commas(piece) if one.strip()]
    if not pieces:
        raise Unreadable("empty")
    known = variables(key).union(names) if key else frozenset(names)
    scalar = Expr("add", key.args) if key and key.op == "list" else key
    values = [
        parse_answer(one, scalar, known) if scalar else parse(one, known)
        for piece in pieces
        for one in ((piece.replace("±", "+"), piece.replace("±", "-")) if "±" in piece else (piece,))
    ]
    if text == whole and text.count(",") == 1 and (unclear := _DECIMAL_COMMA.search(text)):
        values[0] = doubted(values[0], Unreadable("commas", text=unclear[0]))
    return values

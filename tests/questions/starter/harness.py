"""What every starter bank must pass. A bank's test gives a check for each question, by its title.

A check is called with the terms that a student sees (text, then labels and options), as SymPy objects.
It returns the right answer, or a tuple with one for each part:

    number, expression   its value; None for "none"      roots     a list or a set
    antiderivative       the integrand                   grid      a Matrix
    choice               the right option's index        several   a truth value for each option
    matching             each prompt's option, by index  text      the word

In place of any of these it may return a function, which is given the key and says whether it is right.
STARTER_SEEDS=200 checks more seeds than the usual few.
"""

import os
import re
from collections import Counter
from functools import cache
from itertools import groupby

import sympy as sp
from sympy.parsing.sympy_parser import convert_xor, parse_expr, rationalize, standard_transformations

from forewarn.questions import TEST_SEEDS, check, maths, prepare, starter, terms
from forewarn.questions.model import Choice, Expression, Grid, Matching, Roots, Several, Text, texts
from tests.questions.counting import count_variants
from tests.questions.starter import steps
from tests.questions.starter.values import LETTERS, agree, samples

# Half are seeds of tests, and half of practice.
_HALF = int(os.environ.get("STARTER_SEEDS", "8")) // 2
SEEDS = range(max(0, len(TEST_SEEDS) - _HALF), max(len(TEST_SEEDS), _HALF) + _HALF)
_NAMES = LETTERS | {
    "e": sp.E,
    "i": sp.I,
    "abs": sp.Abs,
    "arcsin": sp.asin,
    "arccos": sp.acos,
    "arctan": sp.atan,
}
_UNTIDY = re.compile(r"[-+]\s*\{*-|(?<![\d._^])(?<![_^]\{)\{-?[01]\}\s*[a-z(]|\\\(|@")

load = cache(starter.load)


@cache
def read(typed):
    """Read a term or a key with SymPy's parser."""
    source = re.sub(r"log_(\d+)\(", r"(1/ln(\1))*ln(", typed)
    source = re.sub(r"\b([\d.]+)(?=[A-Za-z(])", r"\1*", source)
    if source.count(" = ") == 1:
        return sp.Eq(*map(read, typed.split(" = ")), evaluate=False)
    value = parse_expr(source, dict(_NAMES), (*standard_transformations, convert_xor, rationalize))
    return sp.ImmutableMatrix(value) if isinstance(value, list) else value


def shown(variant):
    found = [term for text in texts(variant.question) for term in terms.split(text)[1]]
    return [terms.as_typed(term, variant.scope.values) for term in found]


def key_of(part, kind):
    if isinstance(part, Choice | Several):
        right = [credit == 1 if isinstance(part, Choice) else credit > 0 for credit in kind.credits]
        assert isinstance(part, Several) or sum(right) == 1
        return right if isinstance(part, Several) else right.index(True)
    if isinstance(part, Matching | Text):
        return kind.right()
    values = [read(maths.typed(value)) for value in kind.key]
    if isinstance(part, Grid):
        return read(maths.typed(kind.scope.values.of(kind.main.value)))
    return values if isinstance(part, Roots) else values[0] if values else None


def is_right(part, kind, key, expected):
    if callable(expected) and not isinstance(expected, sp.Basic):
        return bool(expected(key))
    if isinstance(part, Several):
        return key == [bool(each) for each in expected]
    if isinstance(part, Choice | Matching | Text) or key is None or expected is None:
        return key == expected
    if isinstance(part, Roots):
        expected = list(expected if part.repeats else set(expected))
        count = [[sum(agree(one, root) for one in side) for root in expected] for side in (key, expected)]
        return len(key) == len(expected) and count[0] == count[1]
    if isinstance(part, Grid):
        expected = sp.Matrix(expected)
        if part.any_multiple:
            return any(key) and any(expected) and sp.Matrix([list(key), list(expected)]).rank() == 1
        return key.shape == expected.shape and all(map(agree, key, expected))
    if isinstance(part, Expression):
        (letter,) = (key.free_symbols if part.antiderivative else ()) or (None,)
        value = key.diff(letter) if letter else key
        # An answer must have a value wherever the key has one, so the key must not reach past the truth.
        points = samples(key, kind.domain)
        return bool(points) and agree(value, expected, points)
    if kind.main.tolerance:
        return abs(key - expected) <= kind.main.tolerance / 10 * (abs(key) if kind.main.relative else 1)
    return agree(key, expected)


def check_question(draft, checks, *, least_variants=60):
    """Hold a question to its check, and to what makes it fit to ask."""
    question = draft.question
    assert draft.title in checks, "The question has no check."
    check(question, [*TEST_SEEDS, *SEEDS])
    assert count_variants(question, least_variants) >= least_variants, "It has too few variants."
    assert len(question.explanation) > 40
    keys, copied = set(), Counter()
    for seed in SEEDS:
        variant = prepare(question, seed)
        typed = shown(variant)
        expected = checks[draft.title](*map(read, typed))
        expected = expected if len(question.parts) > 1 else (expected,)
        for part, kind, truth in zip(question.parts, variant.parts, expected, strict=True):
            key = key_of(part, kind)
            assert is_right(part, kind, key, truth), f"{typed}: the key is {key}, not {truth}"
        keys.add(str(variant.right_response()))
        copied.update(_copies(variant, typed))
        filled = [variant.scope.fill(text) for text in (question.text, question.explanation)]
        assert "<merror" not in variant.text_html + variant.explanation_html
        for formula in steps.formulas(" ".join(filled)):
            assert not _UNTIDY.search(formula), f"{formula} is untidy."
        if seed % 4 == 0:
            steps.check(*filled)
    assert len(keys) > 1, "The key is always the same."
    assert max(copied.values(), default=0) <= len(SEEDS) / 2, f"Typing back a term earns the mark: {copied}"


def _copies(variant, typed):
    """Find the terms that earn a part's mark. A plain number may do so by chance, but no formula may."""
    for at, kind in enumerate(variant.parts):
        for place, term in enumerate(typed if kind.is_maths else ()):
            value, raw = read(term), term
            if isinstance(variant.question.parts[at], Grid) != isinstance(value, sp.MatrixBase):
                continue
            if isinstance(value, sp.MatrixBase):
                raw = [str(cell).replace("**", "^") for cell in value]
            if (isinstance(raw, str) or len(raw) == len(kind.right())) and kind.mark(raw):
                assert not value.free_symbols, f"Typing back {term} earns the mark."
                yield at, place


def check_bank(name, checks):
    drafts = load(name)
    assert sorted(draft.title for draft in drafts) == sorted(checks)
    units = [list(unit) for _, unit in groupby(drafts, lambda draft: draft.unit)]
    assert len(units) == len(starter.sources(name)) == 14
    for unit in units:
        assert len(unit) >= 15, unit[0].unit
        assert {draft.level for draft in unit} == {1, 2, 3, 4, 5}, unit[0].unit
        assert sum(prepare(draft.question).is_typed for draft in unit) >= 0.75 * len(unit), unit[0].unit
    assert all("model-written" in text.partition("#")[0].lower() for text in starter.sources(name).values())

"""A seed to the values of a question's parameters. Stored seeds rely on this never changing."""

import hashlib
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from forewarn.errors import ForewarnError
from forewarn.questions import maths
from forewarn.questions.maths import Expr
from forewarn.questions.model import Derived, OneOf, Parameter, Question, Range, names_of

MAX_TRIES = 2000

# It is given what is being drawn and how many values there are, and returns the index of one.
Picker = Callable[[str, int], int]


@lru_cache(maxsize=20_000)
def formula(source: str, names: tuple[str, ...]) -> Expr:
    """Parse what an author wrote."""
    try:
        return maths.parse(source, names, author=True)
    except maths.Unreadable as error:
        raise ForewarnError(f"The formula “{source[:80]}” cannot be read. {error}") from error


# Ranges are small, so the same conditions come again and again with the same numbers in them.
_holds = lru_cache(maxsize=10_000)(maths.holds)


class Values:
    """The parameters of one variant. Each is drawn when first needed, so a condition can guard a formula."""

    def __init__(self, question: Question, pick: Picker) -> None:
        self.parameters = {name: each for each in question.parameters for name in names_of(each)}
        self.names = (*self.parameters, *question.variables)
        self.known: dict[str, Expr] = {}
        self.tries = 1
        self._pick = pick
        self._begun: set[str] = set()
        self._worked_out: dict[str, Expr] = {}

    def __getitem__(self, name: str) -> Expr:
        if name not in self.known:
            if name in self._begun:
                raise ForewarnError(f"The parameter {name} depends on itself.")
            self._begun.add(name)
            self._draw(self.parameters[name])
        return self.known[name]

    def filled(self, source: str) -> Expr:
        return self._filled(formula(source, self.names))

    def _filled(self, parsed: Expr) -> Expr:
        used = sorted(maths.variables(parsed) & self.parameters.keys())
        return maths.substitute(parsed, {name: self[name] for name in used})

    def of(self, source: str) -> Expr:
        """Give a formula's tidy value."""
        if source not in self._worked_out:
            try:
                self._worked_out[source] = maths.tidy(self.filled(source))
            except maths.Undefined as error:
                raise NoValue(source, error) from error
        return self._worked_out[source]

    def steps(self, source: str) -> str:
        """Write a formula in LaTeX with its numbers put in, and then with its value."""
        return maths.steps(formula(source, self.names), lambda part: maths.tidy(self._filled(part)))

    def meet(self, condition: str) -> bool:
        try:
            return not condition or _holds(self.filled(condition))
        except maths.Undefined as error:
            raise NoValue(condition, error) from error

    def drawn(self) -> dict[str, str]:
        """Give the values that were drawn, from which the others follow."""
        free = (name for name, each in self.parameters.items() if not isinstance(each, Derived))
        return {name: maths.typed(self.known[name]) for name in free if name in self.known}

    def blame(self, error: ForewarnError) -> ForewarnError:
        """Add to an error the numbers that led to it."""
        numbers = ", ".join(f"{name} = {value}" for name, value in self.drawn().items())
        return ForewarnError(f"With {numbers}: {error}" if numbers else str(error))

    def _draw(self, parameter: Parameter) -> None:
        if isinstance(parameter, Derived):
            self.known[parameter.name] = self.of(parameter.formula)
        elif isinstance(parameter, OneOf):
            row = parameter.rows[self._pick(parameter.names[0], len(parameter.rows))]
            for name, source in zip(parameter.names, row, strict=True):
                self.known[name] = self.of(source)
        else:
            self.known[parameter.name] = self._from_range(parameter)

    def _from_range(self, span: Range) -> Expr:
        low, high, step = map(self._rational, (span.low, span.high, span.step))
        size = (high - low) // step + 1 if step > 0 else 0
        places = {divmod(self._rational(source) - low, step) for source in span.excluded if size > 0}
        skipped = sorted(place for place, rest in places if not rest and 0 <= place < size)
        if size <= len(skipped):
            raise NoValue(f"{span.name} = {span.low}..{span.high}", "The range is empty.")

        def entry(label: str, shape: tuple[int, ...]) -> Expr:
            if shape:
                return Expr("list", tuple(entry(f"{label}.{at}", shape[1:]) for at in range(shape[0])))
            place = self._pick(label, size - len(skipped))
            for gap in skipped:
                place += gap <= place
            return maths.number(low + place * step, decimal="." in span.low + span.step)

        return entry(span.name, span.shape)

    def _rational(self, source: str) -> int | Fraction:
        if source.removeprefix("-").isdecimal() and len(source) < 20:
            return int(source)
        value = maths.rational(self.of(source))
        if value is None:
            raise ForewarnError(f"A range needs whole numbers, decimals or fractions, not “{source}”.")
        return value


class NoValue(ForewarnError):
    """A formula is undefined for the numbers drawn."""

    def __init__(self, source: str, cause: object) -> None:
        super().__init__(
            f"“{source[:80]}” has no value. {cause}\nMend it, or rule these numbers out with a condition."
        )


def hashed(label: str, size: int) -> int:
    """Give a number below `size` that looks random, and is the same on every machine and version."""
    return int.from_bytes(hashlib.blake2b(label.encode(), digest_size=16).digest()) % size


def shuffled(label: str, size: int) -> list[int]:
    return sorted(range(size), key=lambda place: hashed(f"{label}/{place}", 2**64))


def draw(question: Question, seed: int) -> Values:
    """Draw until the conditions are met."""
    attempt = 0

    def pick(label: str, size: int) -> int:
        return hashed(f"{seed}/{attempt}/{label}", size)

    hardest, cause = 0, ""
    while attempt < MAX_TRIES:
        values = Values(question, pick)
        unmet, why = _first_unmet(question, values)
        if unmet is None:
            values.tries = attempt + 1
            return values
        if unmet >= hardest:
            hardest, cause = unmet, why
        attempt += 1
    raise ForewarnError(
        f"The condition “{question.conditions[hardest]}” was not met in {MAX_TRIES:,} tries. {cause}".strip()
        + "\nLoosen it, or work one parameter out from the others."
    )


def every_draw(question: Question) -> Iterator[Values | None]:
    """Go through all combinations of values in turn. One that fails a condition gives None."""
    places: list[int] = []
    sizes: list[int] = []

    def pick(_: str, size: int) -> int:
        sizes.append(size)
        if len(places) < len(sizes):
            places.append(0)
        return places[len(sizes) - 1]

    while True:
        sizes.clear()
        values = Values(question, pick)
        try:
            yield values if _first_unmet(question, values)[0] is None else None
        except ForewarnError:
            yield None
        while places and places[-1] + 1 == sizes[len(places) - 1]:
            places.pop()
        if not places:
            return
        places[-1] += 1


def _first_unmet(question: Question, values: Values) -> tuple[int | None, str]:
    """Find a condition that is false or undefined. If there is none, draw the remaining values."""
    for place, condition in enumerate(question.conditions):
        try:
            if not values.meet(condition):
                return place, ""
        except NoValue as error:
            return place, str(error).partition("\n")[0]
    try:
        for name in values.parameters:
            values[name]
    except NoValue as error:
        raise values.blame(error) from error
    return None, ""

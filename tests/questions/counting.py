"""How many variants a question has, which the starter banks are held to."""

from contextlib import suppress
from itertools import islice

from forewarn.errors import ForewarnError
from forewarn.questions.parameters import draw, every_draw
from forewarn.questions.variants import _identity


def count_variants(question, limit=1000):
    """Count the variants that look different, up to `limit`.

    The count is exact unless there are over 10 times `limit` combinations of values. It is never too high.
    """
    seen = set()
    combinations = every_draw(question)

    def candidates():
        yield from islice(combinations, 10 * limit)
        if any(True for _ in combinations):
            with suppress(ForewarnError):
                yield from (draw(question, seed) for seed in range(2 * limit))

    for values in candidates():
        with suppress(ForewarnError):
            if values is not None:
                seen.add(_identity(question, values))
        if len(seen) >= limit:
            break
    return len(seen)

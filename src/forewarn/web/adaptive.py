"""The next question of an adaptive test."""

import random
from collections.abc import Sequence
from typing import Any

from forewarn.web.models import CheckTest, Student
from forewarn.web.sittings import pool

Askable = tuple[int, list[str], bool]
ANSWER_FIELDS = ("choice", "wording__question")


def choose(
    test: CheckTest, student: Student, ability: float | None, se: float | None, so_far: Sequence[Any]
) -> list[Askable]:
    left = list(
        pool(test).exclude(question__in=[row[1] for row in so_far]).values_list("pk", "options", "shuffle")
    )
    return random.sample(left, min(1, len(left)))

"""What reading has to say, as data. The words are looked up only when a notice is shown."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import Any

from forewarn.readers.wording import WORDING
from forewarn.words import count, listing


@dataclass(frozen=True)
class Notice:
    """A `code` from `wording.WORDING`, and the values for its sentence. Ids go under `students`."""

    code: str
    values: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def names_student(self) -> bool:
        return "students" in self.values

    def __str__(self) -> str:
        return _Words().vformat(WORDING[self.code], (), self.values)


class _Words(Formatter):
    """`{names:quoted}` and `{weeks:listed}` write a list, and `{number:+quiz}` writes "2 quizzes"."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "quoted":
            return listing([f'"{short(name)}"' for name in value], 4)
        if format_spec == "listed":
            return listing([str(each) for each in value], 12)
        if format_spec.startswith("+"):
            return count(value if isinstance(value, int) else len(value), format_spec[1:])
        return format(value, format_spec)


def short(text: str) -> str:
    """A heading on one line, cut where it is a whole question."""
    text = " ".join(text.split())
    return text if len(text) <= 50 else f"{text[:47]}..."

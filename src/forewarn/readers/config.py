"""term.toml: what the files cannot say, and the plan that the teacher has confirmed."""

# `_setting` returns a dataclass field.
# ruff: noqa: RUF009
import codecs
import re
import reprlib
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args

from forewarn.errors import InputError
from forewarn.readers.cells.marks import number
from forewarn.readers.patterns import Patterns, is_pattern
from forewarn.readers.tables.column import clean
from forewarn.readers.tables.headings import fold, squash
from forewarn.readers.tables.limits import MAX_WEEK, check_limit
from forewarn.readers.tables.loading import to_utf8
from forewarn.term import Attempt, Kind, NoResult, Outcome

T = TypeVar("T")
SETTINGS_FILE = "term.toml"
COLUMN_ROLES = ("id", "name", "email", "section", "other", "quiz", "question")
# A saved plan for the most quizzes that a term may have is a fifth of this size, and nests three deep.
MAX_SETTINGS_BYTES, MAX_DEPTH = 1_000_000, 20


class _WrongValueError(Exception):
    """Says what a setting must be."""


def _setting(read: Callable[[Any], object], default: object = None) -> Any:
    return field(default=default, metadata={"read": read})


def _number(value: object) -> float:
    result = number(str(value))
    if result != result:
        raise _WrongValueError("a number")
    return result


def _positive(value: object) -> float:
    if not number(str(value)) > 0:
        raise _WrongValueError("a number above 0")
    return _number(value)


def _pass_mark(value: object) -> float | str:
    if isinstance(value, str) and value.strip().endswith("%"):
        return f"{_number(value.strip()[:-1].strip()):g}%"
    return _number(value)


def _week(value: object) -> int:
    week = number(str(value))
    if not (1 <= week <= MAX_WEEK and week.is_integer()):
        raise _WrongValueError(f"a whole number from 1 to {MAX_WEEK}")
    return int(week)


def _flag(value: object) -> bool:
    if (word := fold(str(value))) not in ("true", "false", "yes", "no"):
        raise _WrongValueError("true or false")
    return word in ("true", "yes")


def _verbatim(value: object) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise _WrongValueError("text in quotes")
    return str(value)


def _text(value: object) -> str:
    """Text that is compared with cells, and so is spelt as they are."""
    return clean([_verbatim(value)])[0]


def _day(value: object) -> date:
    try:
        return datetime.fromisoformat(str(value)).date()
    except ValueError:
        raise _WrongValueError("a date such as 2026-09-14") from None


def _encoding(value: object) -> str:
    try:
        "".encode(str(value))
        return codecs.lookup(str(value)).name
    except (LookupError, ValueError):
        raise _WrongValueError('an encoding such as "utf-8", "cp1252" or "cp932"') from None


def _one_of(*words: str) -> Callable[[object], str]:
    def read(value: object) -> str:
        for word in words:
            if squash(word) == squash(str(value)):
                return word
        raise _WrongValueError(" or ".join(f'"{word}"' for word in words))

    return read


def _several(read: Callable[[object], T]) -> Callable[[object], tuple[T, ...]]:
    return lambda value: tuple(map(read, value if isinstance(value, list | tuple) else [value]))


@dataclass(frozen=True)
class QuizRule:
    """A `[quiz."name or pattern"]` table."""

    week: int | None = _setting(_week)
    weeks: tuple[int, ...] = _setting(_several(_week), ())
    topic: str | None = _setting(_verbatim)
    kind: Kind | None = _setting(_one_of(*get_args(Kind)))
    open: bool | None = _setting(_flag)
    attempt: Attempt | None = _setting(_one_of(*get_args(Attempt)))
    versions: tuple[str, ...] = _setting(_several(_text), ())
    max_score: tuple[float, ...] = _setting(_several(_positive), ())
    planned: bool = _setting(_flag, False)
    open_with: float | None = _setting(_number)
    same_as: tuple[str, ...] = _setting(_several(_text), ())
    beside: tuple[str, ...] = _setting(_several(_text), ())


@dataclass(frozen=True)
class FileRule:
    """A `[file."name or pattern"]` table."""

    id: str | None = _setting(_text)
    sheet: str | None = _setting(_text)
    encoding: str | None = _setting(_encoding)
    columns: Literal["quizzes", "questions"] | None = _setting(_one_of("quizzes", "questions"))
    older: str | None = _setting(lambda value: str(value).casefold())
    same_as: tuple[str, ...] = _setting(_several(_text), ())
    beside: tuple[str, ...] = _setting(_several(_text), ())


@dataclass(frozen=True)
class Config:
    """The checked contents of term.toml. `source` is the name under which messages refer to it."""

    weeks: int | None = _setting(_week)
    pass_mark: float | str | None = _setting(_pass_mark)
    pass_grade: str | None = _setting(_text)
    outcome: Outcome | None = _setting(_one_of(*get_args(Outcome)))
    exam: tuple[str, ...] | None = _setting(_several(_text))
    exam_out_of: float | None = _setting(_positive)
    exam_blanks: NoResult | None = _setting(_one_of(*get_args(NoResult)))
    sitting: Attempt | None = _setting(_one_of(*get_args(Attempt)))
    withdrawn: Literal["fail", "unknown"] = _setting(_one_of("fail", "unknown"), "fail")
    no_result: NoResult | None = _setting(_one_of(*get_args(NoResult)))
    lower_is_better: str | None = _setting(_one_of("exam", "quizzes", "both", "neither"))
    fail_rate_checked: bool = _setting(_flag, False)
    same_questions: bool | None = _setting(_flag)
    simulated: bool = _setting(_flag, False)
    attempt: Attempt | None = _setting(_one_of(*get_args(Attempt)))
    start: date | None = _setting(_day)
    end: date | None = _setting(_day)
    attempts_from: date | None = _setting(_day)
    attempts_until: date | None = _setting(_day)
    saved_day: date | None = _setting(_day)
    dates: Literal["day first", "month first"] | None = _setting(_one_of("day first", "month first"))
    order: Literal["columns"] | None = _setting(_one_of("columns"))
    include: tuple[str, ...] = _setting(_several(_text), ())
    exclude: tuple[str, ...] = _setting(_several(_text), ())
    not_students: tuple[str, ...] = _setting(_several(_text), ())
    staff_checked: bool = _setting(_flag, False)
    row_numbers: bool | None = _setting(_flag)
    encoding: str | None = _setting(_encoding)
    columns: Mapping[str, str] = field(default_factory=dict, metadata={"each": _one_of(*COLUMN_ROLES)})
    saved_weeks: Mapping[str, int] = field(default_factory=dict, metadata={"each": _week})
    saved_ids: Mapping[str, str] = field(default_factory=dict, metadata={"each": _text})
    same_student: Mapping[str, str] = field(default_factory=dict, metadata={"each": _text})
    quiz: Mapping[str, QuizRule] = field(default_factory=dict, metadata={"each": QuizRule})
    file: Mapping[str, FileRule] = field(default_factory=dict, metadata={"each": FileRule})
    source: str = SETTINGS_FILE

    @classmethod
    def of(cls, settings: Mapping[str, Any], source: str = SETTINGS_FILE) -> "Config":
        return cls(**_checked(cls, settings, source, ""), source=source)

    @cached_property
    def saved_week(self) -> int:
        """The last week that had marks when the plan was saved, or 0."""
        return max(self.saved_weeks.values(), default=0)

    def quiz_keys(self, *names: str) -> list[str]:
        """The `[quiz]` tables about a quiz that goes by these names: its own, or else all that match."""
        own = [name for name in names if name in self.quiz][:1]
        found = own or [key for key in self._patterns["quiz"].fitting(names) if not self.quiz[key].planned]
        return sorted(found, key=is_pattern)

    def quiz_rule(self, *names: str) -> QuizRule:
        return _combined(QuizRule(), [self.quiz[key] for key in self.quiz_keys(*names)])

    def quiz_key(self, *names: str) -> str | None:
        """The `[quiz]` table that is about this quiz alone, if it has one."""
        return next((key for key in self.quiz_keys(*names) if not is_pattern(key) or key in names), None)

    def excludes(self, *names: str) -> bool:
        return bool(self._patterns["exclude"].fitting(names)) and not self.includes(*names)

    def includes(self, *names: str) -> bool:
        return bool(self._patterns["include"].fitting(names))

    def file_rule(self, path: str) -> FileRule:
        names = (path, path.rpartition("/")[2])
        rules = [self.file[name] for name in names if name in self.file]
        rules += [self.file[key] for key in self._patterns["file"].fitting(names)]
        return _combined(FileRule(), [*rules, FileRule(encoding=self.encoding)])

    @cached_property
    def _patterns(self) -> dict[str, Patterns]:
        return {key: Patterns(getattr(self, key)) for key in ("quiz", "file", "include", "exclude")}


def setting_name(written: str) -> str:
    """The setting that a key means, whatever its case and spacing."""
    return re.sub(r"[- ]", "_", fold(written))


def parse_settings(data: bytes, source: str = SETTINGS_FILE) -> dict[str, Any]:
    """The bytes of a term.toml as the mapping that `read_files` takes."""
    check_limit(source, len(data), MAX_SETTINGS_BYTES, "bytes")
    text = to_utf8(source, data)[0].decode()
    # The parser's cost grows with the square of a key's depth.
    bare = re.sub(r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*'|#.*""", "", text)
    depth = max(key.count(".") for key in re.split(r"[\n=,]", bare))
    check_limit(source, depth, MAX_DEPTH, "dots in one key")
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        lines = text.split("\n")
        place = re.search(r"line (\d+)", str(error))
        row = int(place[1]) if place else len(text.rstrip().split("\n"))
        line = lines[row - 1].strip()[:80]
        cause = str(error).partition(" (at")[0].lower()
        if odd := re.search("[“”„‘’\u00a0\u3000＝]", line):
            cause = f"it holds the typographic character U+{ord(odd[0]):04X}"
        raise InputError(
            source,
            f"line {row} ({line}) cannot be read: {cause}.",
            'Write each setting once, as in weeks = 14 or exam = "Final exam", with plain spaces and quotes.',
        ) from error
    except (RecursionError, ValueError) as error:
        problem = "a value in it is nested too deeply, or is too long a number."
        raise InputError(source, problem, "Write each setting plainly, as in weeks = 14.") from error


def _combined(blank: T, rules: list[T]) -> T:
    """One rule from several, of which the earlier wins."""
    given = [(key, value) for rule in rules for key, value in vars(rule).items() if value != vars(blank)[key]]
    return type(blank)(**dict(reversed(given)))


def _checked(shape: Any, settings: object, source: str, within: str) -> dict[str, Any]:
    fields = {name: spec.metadata for name, spec in shape.__dataclass_fields__.items() if spec.metadata}
    checked: dict[str, Any] = {}
    for written, value in _table(settings, source, within).items():
        key = setting_name(written)
        if key not in fields:
            raise _unknown(written, list(fields), source, within)
        if value is None:
            continue
        try:
            if each := fields[key].get("each"):
                checked[key] = {
                    name: each(**_checked(each, entry, source, f'[{key}."{name}"]'))
                    if isinstance(each, type)
                    else each(entry)
                    for name, entry in _table(value, source, f"[{key}]").items()
                }
            else:
                checked[key] = fields[key]["read"](value)
        except _WrongValueError as error:
            place = f"{key} under {within}" if within else key
            raise InputError(
                source, f"{place} cannot be {reprlib.repr(value)}.", f"Make it {error}."
            ) from None
    return checked


def _table(value: object, source: str, within: str) -> Mapping[str, Any]:
    if not isinstance(value, Mapping):
        example = 'Write it as a heading with settings below, such as [quiz."Midterm"] and then week = 7.'
        raise InputError(source, f"{within} must be a table of settings.", example)
    return value


def _unknown(key: str, known: list[str], source: str, within: str) -> InputError:
    from difflib import get_close_matches

    if within and key in Config.__dataclass_fields__:
        remedy = "Move that line to the top of the file, above every [heading]."
    elif nearest := get_close_matches(fold(key), known, n=1, cutoff=0.5):
        remedy = f'Did you mean "{nearest[0]}"?'
    else:
        remedy = f"The settings are {', '.join(known)}."
    return InputError(source, f'"{key}" is not a setting{" under " + within if within else ""}.', remedy)

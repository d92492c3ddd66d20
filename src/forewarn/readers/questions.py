"""What only the teacher knows, and how an answer changes the settings."""

import copy
from collections.abc import Iterable, Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from forewarn.errors import ForewarnError, InputError
from forewarn.readers.config import SETTINGS_FILE, Config, setting_name
from forewarn.readers.notices import Notice
from forewarn.readers.tables.headings import fold
from forewarn.words import listing

Changes = Mapping[str, Any]
Setting = tuple[str, ...]
_TYPED = {
    "week": "week",
    "not_students": "ids of the staff",
    "exam": "names of its parts, with commas between",
    "pass_mark": "pass mark, such as 50 or 40%",
    "pass_grade": "grade",
    "id": "heading",
    "max_score": "full marks",
    "exam_out_of": "number",
    "attempts_from": "day",
    "attempts_until": "day",
}
# The settings that gather names, so that an answer adds to them.
_GATHERING = ("exclude", "exam", "not_students", "same_as", "beside")


@dataclass(frozen=True)
class Question:
    """A question about one file, with the changes to the settings that each answer makes.

    `options` holds the fixed answers, and `default` is the proposed one, if there is a safe one. Any other
    answer is typed, if `typed` names settings for it: one value for each, on top of the changes in `base`.
    A question that `blocks` leaves no term. One that `blocks_outcomes` leaves a term with no results.
    """

    file: str
    notice: Notice
    options: Mapping[str, Changes] = field(default_factory=dict)
    default: str | None = None
    typed: tuple[Setting, ...] = ()
    base: Changes = field(default_factory=dict)
    blocks: bool = True
    blocks_outcomes: bool = False

    @property
    def wording(self) -> str:
        return str(self.notice)

    @property
    def candidates(self) -> tuple[str, ...]:
        return tuple(self.options)

    def changes(self, answer: object) -> Changes:
        """What an answer sets. It may be text from a form or a command line."""
        said = ("yes" if answer else "no") if isinstance(answer, bool) else str(answer).strip()
        for option, changes in self.options.items():
            if fold(option) == fold(said):
                return changes
        values = [value.strip() for value in said.split(",")]
        typed: Sequence[object] = list(map(_typed, values))
        if len(self.typed) == 1:
            typed = [values if self._takes_list else _typed(said)]
        if len(typed) == len(self.typed):
            return changed(self.base, *map(nested, self.typed, typed))
        raise ForewarnError(f'"{said}" does not answer this: {self.wording}\nAnswer {self.choices}.')

    def apply(self, settings: Mapping[str, Any], answer: object) -> dict[str, Any]:
        """A copy of the settings with this answer. A bad one raises."""
        changes = self.changes(answer)
        try:
            Config.of(changed({}, changes))
        except InputError as error:
            raise ForewarnError(f'"{answer}" does not answer this: {self.wording}\n{error.remedy}') from None
        return changed(settings, changes)

    @property
    def choices(self) -> str:
        """The possible answers, in words."""
        words = [f'"{option}"' + " (proposed)" * (option == self.default) for option in self.options]
        if self.typed:
            what = _TYPED.get(self.typed[0][-1], "value")
            one = f"the {what}" if not words or self._takes_list else f"another {what}"
            words.append(f"{len(self.typed)} {what}s with commas between" if self.typed[1:] else one)
        return " or ".join(listing(words, 14).rsplit(" and ", 1)) if words[1:] else words[0]

    @property
    def _takes_list(self) -> bool:
        return self.typed[0][-1] in _GATHERING

    def __str__(self) -> str:
        return f"{self.file}: {self.wording}"


class OpenQuestionError(ForewarnError):
    """A term cannot be used until these questions are answered. `remedy` says how."""

    def __init__(self, questions: Iterable[Question], remedy: str = "") -> None:
        self.questions = tuple(questions)
        super().__init__(
            "\n".join(filter(None, ["The files leave something open.", numbered(self.questions), remedy]))
        )


def numbered(questions: Iterable[Question]) -> str:
    """The questions and their possible answers, with the numbers that `check --answer` takes."""
    return "\n".join(
        f"{number}. {question}\nAnswer {question.choices}." for number, question in enumerate(questions, 1)
    )


def how_to_answer(questions: Iterable[Question], path: str | None, *, finished: bool) -> str:
    """The commands that settle some questions about a path, or with no path the keywords for frames."""
    questions = list(questions)
    unanswered = [(number, each) for number, each in enumerate(questions, 1) if each.default is None]
    if path is None:
        proposed = changed({}, *(each.options[each.default] for each in questions if each.default))
        keywords = [f"{key}={value!r}" for key, value in proposed.items()]
        keywords += [f"{each.typed[0][0]}=..." for _, each in unanswered if each.typed]
        return f"Answer with settings (keywords of term_from_frames), such as:\n    {', '.join(keywords)}"
    command = save_command(path, finished=finished)
    if unanswered:
        answers = " ".join(f"--answer {number}=..." for number, _ in unanswered)
        keys = listing([each.typed[0][0] for _, each in unanswered if each.typed])
        also = f", or set {keys} in {SETTINGS_FILE}" if keys else ""
        return (
            f"Give the {'answers' if unanswered[1:] else 'answer'} like this{also}:\n    {command} {answers}"
        )
    return f"To accept what is proposed (add --answer 1=... to answer otherwise):\n    {command}"


def save_command(path: str, *, finished: bool = False) -> str:
    """The command that accepts what is proposed about a path."""
    return "forewarn check " + (f'"{path}"' if " " in path else path) + " --finished" * finished + " --save"


def nested(setting: Setting, value: object) -> dict[str, Any]:
    """One value under its keys."""
    return {setting[0]: nested(setting[1:], value) if setting[1:] else value}


def changed(settings: Mapping[str, Any], *changes: Changes) -> dict[str, Any]:
    """A copy of the settings with some changes."""
    result = copy.deepcopy(dict(settings))
    for each in changes:
        change(result, each)
    return result


def change(
    settings: MutableMapping[str, Any], changes: Changes, *, names: bool = False, record: bool = False
) -> None:
    """Make changes in place, keeping the teacher's spelling of each key. None removes a key.

    With `names`, the keys are the names of quizzes, files or columns, and not settings. To
    `record` changes among other changes, None is kept.
    """
    spelt = {} if names else {setting_name(key): key for key in settings}
    for name, value in changes.items():
        key = spelt.get(name, name)
        if value is None and not record:
            settings.pop(key, None)
        elif isinstance(value, Mapping):
            table = had if isinstance(had := settings.get(key), MutableMapping) else {}
            change(table, value, names=not names, record=record)
            if table and table is not had:
                settings[key] = table
            elif not table:
                settings.pop(key, None)
        elif name in _GATHERING and not names and isinstance(value, list):
            had = settings.get(key, [])
            settings[key] = list(dict.fromkeys([*(had if isinstance(had, list | tuple) else [had]), *value]))
        elif record:
            settings[key] = value
        elif settings.get(key) != value:
            settings[key] = list(value) if isinstance(value, tuple) else value


def _typed(text: str) -> int | str:
    return int(text) if text.isascii() and text.isdigit() and len(text) < 10 and text[0] != "0" else text

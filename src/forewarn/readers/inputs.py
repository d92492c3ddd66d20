"""Which file of a term is what, and each read on its own."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from forewarn.errors import InputError
from forewarn.readers.cells.marks import Marks
from forewarn.readers.cells.titles import file_title, read_title
from forewarn.readers.findings import FileFindings, LeftOut, Log, NothingToScoreError
from forewarn.readers.notices import Notice
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import known_headings, squash
from forewarn.readers.tables.loading import is_table_name
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.lottery import read_lottery
from forewarn.readers.tidy.outcomes import Outcomes, read_outcomes
from forewarn.readers.tidy.responses import Responses, is_responses, read_responses
from forewarn.readers.tidy.roster import StudentTable, read_class_list, read_placement
from forewarn.words import listing

if TYPE_CHECKING:  # The code for exports is loaded only for a term that has some.
    from forewarn.readers.platforms.export import Export

TIDY = ("responses", "roster", "outcomes", "placement", "lottery")
# A column that marks a table as one that a command saved.
_RESULT_COLUMNS = ("risk", "abilityse", "discrimination", "auc")
_LITTER = re.compile(r"(?i)/(\.|~\$|__MACOSX|thumbs\.db|desktop\.ini)")
_PARTICIPANTS = re.compile(r"courseid_\d+_participants")
# What the name of a file suggests that it is, where it lies outside quizzes/ under no name that is read.
_HINTS = {
    "download": re.compile(r"(?i)grade|quiz|bewertung|評定"),
    "roster": re.compile(r"(?i)roster|class.?list|enrol|participant|student|teilnehm|名簿"),
    "outcomes": re.compile(r"(?i)exam|result|outcome|final|klausur|試験"),
}


@dataclass
class Inputs:
    """A `roster` that `has_staff` is Moodle's list of participants, which does not say who teaches."""

    responses: list[Responses] = field(default_factory=list)
    exports: "list[Export]" = field(default_factory=list)
    outcomes: list[Outcomes] = field(default_factory=list)
    roster: StudentTable | None = None
    placement: StudentTable | None = None
    lottery: StudentTable | None = None
    has_staff: bool = False
    refused: list[tuple[Table, InputError]] = field(default_factory=list)

    def add(self, role: str, table: Table, log: Log) -> None:
        """Read one of the tidy tables."""
        if role == "responses":
            self.responses.append(read_responses(table, log))
        elif role == "roster":
            self.roster, self.has_staff = read_class_list(table, log), _is_participants(table)
        elif role == "placement":
            self.placement = read_placement(table, log)
        elif role == "lottery":
            self.lottery = read_lottery(table, log)
        else:
            self.outcomes.append(read_outcomes(table, log))

    def add_download(self, tables: list[Table], log: Log) -> None:
        """Read every sheet that holds marks, and set the others aside."""
        from forewarn.readers.plan.sheets import read_sheet
        from forewarn.readers.platforms import read_export

        for table in tables:
            if is_responses(table):
                self.add("responses", table, log)
            elif _is_participants(table) and self.roster is None:
                self.add("roster", table, log)
            elif _is_participants(table):
                _not_read(table.file, Notice("has_roster"), log, table.part)
            else:
                try:
                    self.exports.append((read_export(table, log) or read_sheet(table, log)).close())
                    log.add(self.exports[-1].findings)
                except NothingToScoreError as refusal:
                    self.refused.append((table, refusal))

    def report_refusals(self, log: Log) -> None:
        """A table with nothing to score stops nothing, unless it is all there is or looks like a quiz's."""
        if self.refused and not self.exports and not self.responses:
            raise max(self.refused, key=lambda each: len(each[0]))[1]
        for table, refusal in self.refused:
            reason = Notice("nothing_to_score", {"problem": refusal.problem})
            _not_read(table.file, reason, log, table.part)
            name = table.name.removeprefix("quizzes/")
            numbers = [
                h for h, column in zip(table.headings, table.columns, strict=True) if _has_numbers(column)
            ]
            titles = [*numbers, file_title(table.file)] if numbers and table.part is None else numbers
            if not any(title.word or title.names_week for title in map(read_title, titles)):
                log.note("not_read", file=table.name, reason=reason)
            elif not log.config.excludes(name):
                notice = Notice("unreadable", {"problem": refusal.problem, "remedy": refusal.remedy})
                log.ask(table.name, notice, {"yes": {"exclude": [name]}}, "yes")


def role_of(path: str) -> str | None:
    """Which of the tidy tables a path within a term folder names, if any. Results may be in several files."""
    stem = path.partition(".")[0].casefold()
    role = "outcomes" if re.match(r"outcomes[^a-z]", stem) else stem
    return role if role in TIDY and is_table_name(path) else None


def read_inputs(files: Iterable[tuple[str, Callable[[], bytes]]], log: Log, *, lone: bool = False) -> Inputs:
    """Read a term's files, each given as its path and a way to get its bytes. A `lone` file is the term."""
    inputs, roles, loose = Inputs(), dict[str, str](), {}
    # The answers and the roster say who is a student, so the results come after them.
    for path, content in sorted(files, key=lambda file: (*TIDY, None).index(role_of(file[0]))):
        downloaded = path.casefold().startswith("quizzes/") or _PARTICIPANTS.match(path)
        if (role := role_of(path)) and not lone:
            if roles.setdefault(role, path) != path and role != "outcomes":
                raise InputError(path, f"{roles[role]} is there too.", "Keep the one that is right.")
            inputs.add(role, tidy_table(path, content(), log), log)
        elif lone or (downloaded and is_table_name(path)):
            tables = _tables(path, content(), log)
            if (
                role == "responses"
                and tables[0].has("student")
                and tables[0].find("item", "week") is not None
            ):
                inputs.add(role, tables[0], log)
            else:
                inputs.add_download(tables, log)
        elif is_table_name(path):
            loose[path] = content
        elif downloaded and not _LITTER.search(path):
            _not_read(path, Notice("not_table"), log)
            log.note("not_read", file=path, reason=Notice("not_table"))
    if inputs.responses or inputs.exports or inputs.refused:
        for path in loose:
            _not_read(path, Notice("outside_quizzes"), log)
            if _HINTS["download"].search(path):
                log.note("maybe_download", file=path)
    else:
        _add_loose(inputs, loose, log)
    inputs.report_refusals(log)
    # A class list or exam results are read only under their own names, as either may be another year's.
    read = {findings.file for findings in log.files if findings.kind != "not read"}
    for role, had in (("roster", inputs.roster), ("outcomes", inputs.outcomes)):
        for path in loose if not had else ():
            if path not in read and _HINTS[role].search(path):
                log.note(f"maybe_{role}", file=path, name=role + PurePosixPath(path).suffix)
    return inputs


def tidy_table(path: str, data: bytes, log: Log) -> Table:
    """The sheet with the most usual headings, and any others laid out like it, such as one per section."""
    tables = _tables(path, data, log)
    best = max(tables, key=lambda table: known_headings(table.headings))
    for table in tables:
        if table.keys != best.keys:
            _not_read(path, Notice("other_sheet"), log, table.part)
    return Table.stacked([table for table in tables if table.keys == best.keys])


def _is_participants(table: Table) -> bool:
    moodles = {"firstname", "lastname", "surname", "idnumber", "username", "emailaddress", "groups"}
    by_headings = table.has("emailaddress", "groups") and moodles.issuperset(table.keys)
    return by_headings or bool(_PARTICIPANTS.search(table.name))


def _has_numbers(column: Column) -> bool:
    return bool(2 * Marks.of(column).answered.sum() > column.filled.sum())


def _tables(path: str, data: bytes, log: Log) -> list[Table]:
    rule = log.config.file_rule(path)
    tables = log.load(path, data, rule.encoding)
    if rule.sheet is None or tables[0].part is None:
        return tables
    if named := [table for table in tables if squash(table.part or "") == squash(rule.sheet)]:
        return named
    sheets = listing([f'"{table.part}"' for table in tables], 10)
    raise InputError(
        path,
        f'it has no sheet "{rule.sheet}", only {sheets}.',
        "Correct the sheet that is set for this file.",
    )


def _add_loose(inputs: Inputs, files: dict[str, Callable[[], bytes]], log: Log) -> None:
    """With no responses and no quizzes/, the gradebook lies in the folder itself, among other files."""
    answers = []
    for path, content in files.items():
        try:
            tables = _tables(path, content(), log)
        except InputError:
            if not path.casefold().endswith(".txt"):
                raise
            _not_read(path, Notice("not_table"), log)
            continue
        if any(table.find(*_RESULT_COLUMNS) is not None for table in tables):
            _not_read(path, Notice("saved_result"), log)
        elif all(map(is_responses, tables)):
            answers.append(tables)
        else:
            inputs.add_download(tables, log)
    for tables in answers:
        if inputs.exports:
            _not_read(tables[0].file, Notice("loose_answers"), log)
        else:
            inputs.add_download(tables, log)


def _not_read(path: str, reason: Notice, log: Log, part: str | None = None) -> None:
    log.add(FileFindings(path, part=part, left_out=[LeftOut("file" if part is None else "sheet", reason)]))

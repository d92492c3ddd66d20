"""Which file of a term is what, and each read on its own."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from forewarn.errors import InputError
from forewarn.readers.findings import FileFindings, LeftOut, Log, NothingToScoreError
from forewarn.readers.tables.headings import known_headings, squash
from forewarn.readers.tables.loading import is_table_name, load_tables
from forewarn.readers.tables.table import Table
from forewarn.readers.tidy.outcomes import read_outcomes
from forewarn.readers.tidy.responses import Responses, is_responses, read_responses
from forewarn.readers.tidy.roster import StudentTable, read_class_list, read_placement
from forewarn.term import Outcome
from forewarn.words import listing

if TYPE_CHECKING:  # The code for exports is loaded only for a term that has some.
    from forewarn.readers.platforms.export import Export

TIDY = ("responses", "roster", "outcomes", "placement")
# A column that marks a table as one that a command saved.
_RESULT_COLUMNS = ("risk", "abilityse", "discrimination", "auc")
_LITTER = re.compile(r"(?i)/(\.|~\$|__MACOSX|thumbs\.db|desktop\.ini)")
# What the name of a file suggests that it is, where it lies outside quizzes/ under no name that is read.
_HINTS = {
    "download": re.compile(r"(?i)grade|quiz|bewertung|評定"),
    "roster": re.compile(r"(?i)roster|class.?list|enrol|participant|student|teilnehm|名簿"),
    "outcomes": re.compile(r"(?i)exam|result|outcome|final|klausur|試験"),
}


@dataclass
class Inputs:
    responses: list[Responses] = field(default_factory=list)
    exports: "list[Export]" = field(default_factory=list)
    roster: StudentTable | None = None
    outcomes: StudentTable | None = None
    placement: StudentTable | None = None
    outcome: Outcome = "exam"

    def add(self, role: str, table: Table, log: Log) -> None:
        """Read one of the tidy tables."""
        if role == "responses":
            self.responses.append(read_responses(table, log))
        elif role == "roster":
            self.roster = read_class_list(table, log)
        elif role == "placement":
            self.placement = read_placement(table, log)
        else:
            self.outcomes, self.outcome = read_outcomes(table, log)

    def add_download(self, tables: list[Table], log: Log) -> None:
        """Read every sheet that holds marks. If none does, the file is refused."""
        from forewarn.readers.platforms import read_export

        refusals = []
        for table in tables:
            if is_responses(table):
                self.add("responses", table, log)
                continue
            try:
                self.exports.append(read_export(table, log))
                log.add(self.exports[-1].findings)
            except NothingToScoreError as refusal:
                refusals.append((table, refusal))
        if len(refusals) == len(tables):
            raise max(refusals, key=lambda each: len(each[0]))[1]
        for table, _ in refusals:
            _not_read(table.file, "it has no marks to score", log, table.part)


def role_of(path: str) -> str | None:
    """Which of the tidy tables a path within a term folder names, if any."""
    stem = PurePosixPath(path).name.partition(".")[0].casefold()
    return stem if "/" not in path and stem in TIDY and is_table_name(path) else None


def read_inputs(files: Iterable[tuple[str, Callable[[], bytes]]], log: Log, *, lone: bool = False) -> Inputs:
    """Read a term's files, each given as its path and a way to get its bytes. A `lone` file is the term."""
    inputs = Inputs()
    roles: dict[str, str] = {}
    loose = {}
    # The answers and the roster say who is a student, so the results come after them.
    for path, content in sorted(files, key=lambda file: (*TIDY, None).index(role_of(file[0]))):
        if (role := role_of(path)) and not lone:
            if roles.setdefault(role, path) != path:
                raise InputError(path, f"{roles[role]} is there too.", "Keep the one that is right.")
            inputs.add(role, tidy_table(path, content(), log), log)
        elif lone or (path.casefold().startswith("quizzes/") and is_table_name(path)):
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
        elif path.casefold().startswith("quizzes/") and not _LITTER.search(path):
            _not_read(path, "not a table", log)
            log.notes.append(f"{path} is not a table, and was not read.")
    if inputs.responses or inputs.exports:
        for path in loose:
            _not_read(path, "not in quizzes/, and not named roster, outcomes or placement", log)
            if _HINTS["download"].search(path):
                log.notes.append(
                    f"{path} was not read. If it is a gradebook or a quiz, move it into quizzes/."
                )
    else:
        _add_loose(inputs, loose, log)
    read = {findings.file for findings in log.files if findings.kind != "not read"}
    _suggest_names([path for path in loose if path not in read], roles, log)
    return inputs


def _suggest_names(unread: list[str], roles: dict[str, str], log: Log) -> None:
    """A class list or exam results are read only under their own names, as either may be another year's."""
    for role, what in (("roster", "the class list"), ("outcomes", "this term's exam results")):
        for path in unread:
            if role not in roles and _HINTS[role].search(path):
                name = role + PurePosixPath(path).suffix
                log.notes.append(f"{path} was not read. If it holds {what}, rename it {name}.")


def tidy_table(path: str, data: bytes, log: Log) -> Table:
    """The sheet with the most usual headings, and any others laid out like it, such as one per section."""
    tables = _tables(path, data, log)
    best = max(tables, key=lambda table: known_headings(table.headings))
    for table in tables:
        if table.keys != best.keys:
            _not_read(path, "another sheet was read", log, table.part)
    return Table.stacked([table for table in tables if table.keys == best.keys])


def _tables(path: str, data: bytes, log: Log) -> list[Table]:
    rule = log.config.file_rule(path)
    tables = load_tables(path, data, rule.encoding)
    if rule.sheet is None or tables[0].part is None:
        return tables
    if named := [table for table in tables if squash(table.part or "") == squash(rule.sheet)]:
        return named
    sheets = listing([f'"{table.part}"' for table in tables], 10)
    raise InputError(path, f'it has no sheet "{rule.sheet}", only {sheets}.', f"Correct {log.config.source}.")


def _add_loose(inputs: Inputs, files: dict[str, Callable[[], bytes]], log: Log) -> None:
    """With no responses and no quizzes/, the gradebook lies in the folder itself, among other files."""
    refusals: list[InputError] = []
    answers = []
    for path, content in files.items():
        try:
            tables = _tables(path, content(), log)
        except InputError as fault:
            if not path.casefold().endswith(".txt"):
                raise
            refusals.append(fault)
            _not_read(path, "not a table", log)
            continue
        if any(table.find(*_RESULT_COLUMNS) is not None for table in tables):
            _not_read(path, "a saved result", log)
        elif all(map(is_responses, tables)):
            answers.append(tables)
        else:
            try:
                inputs.add_download(tables, log)
            except NothingToScoreError as refusal:
                refusals.append(refusal)
                _not_read(path, "it has no marks to score", log)
    for tables in answers:
        if inputs.exports:
            _not_read(
                tables[0].file, "a table of answers is read only as responses.csv or from quizzes/", log
            )
        else:
            inputs.add_download(tables, log)
    if refusals and not inputs.exports and not inputs.responses:
        raise refusals[0]


def _not_read(path: str, reason: str, log: Log, part: str | None = None) -> None:
    log.add(FileFindings(path, part=part, left_out=[LeftOut("file" if part is None else "sheet", reason)]))

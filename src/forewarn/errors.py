"""The exceptions that Forewarn raises on purpose."""


class ForewarnError(Exception):
    """Something the user can put right. The message gives the cause and the remedy."""


class InputError(ForewarnError):
    """A fault in a user's file, with the place where it is."""

    def __init__(self, file: str, problem: str, remedy: str, *, row: int | None = None) -> None:
        place = file if row is None else f"{file}, row {row}"
        super().__init__(f"{place}: {problem}\n{remedy}")
        self.file, self.row, self.problem, self.remedy = file, row, problem, remedy

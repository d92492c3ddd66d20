"""How much input is read. Each limit is well above a course of 100,000 students."""

from forewarn.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 16_384
MAX_CELLS = 300_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_FILES = 2_000
MAX_QUIZZES = 2_000
MAX_WEEK = 520


def check_limit(file: str, amount: int, limit: int, what: str) -> None:
    """Refuse a file that holds more of something than the limit."""
    if amount > limit:
        raise InputError(
            file,
            f"it has {amount:,} {what}, past the limit of {limit:,}.",
            "Check that it is the right file, and that it holds one term of one course.",
        )

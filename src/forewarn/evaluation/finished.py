"""What a term must have before anything can be judged on it."""

from forewarn.errors import ForewarnError
from forewarn.term import Term

# With fewer failures (or passes) than this, a rate among them is too few to tell.
FEWEST = 10


def require_finished(term: Term) -> None:
    """Refuse a term that has no quiz results or no outcomes. Its reading notes may say why."""
    term.resolve_week()
    if not term.has_outcomes:
        cause = f"{term.name} has no outcomes for its students, so nothing can be checked against them."
        remedy = (
            "Add outcomes.csv, with the quizzes' student ids and `passed` or `score`, or use a finished term."
        )
        raise ForewarnError("\n".join([cause, remedy, *term.notes]))

"""Questions apart from any server: their kinds, their variants, and the files that they come in."""

from .checking import check, prepare_checked
from .kinds.base import Reading
from .maths import equivalent_texts as equivalent
from .model import Draft, Question, from_json, to_json, wording
from .slips import WrongAnswer, accept, wrong_answers
from .variants import TEST_SEEDS, Response, Variant, is_blank, prepare

__all__ = [
    "TEST_SEEDS",
    "Draft",
    "Question",
    "Reading",
    "Response",
    "Variant",
    "WrongAnswer",
    "accept",
    "check",
    "equivalent",
    "from_json",
    "is_blank",
    "prepare",
    "prepare_checked",
    "to_json",
    "wording",
    "wrong_answers",
]

"""What a form asks of a preview."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from forewarn.web.uploads.models import Contents


@dataclass(frozen=True)
class Edits:
    """`holds` and `replaces` go by a file's id, and `replies` by a question's key. `joined` has weeks by id.

    Each of `columns` is a sheet's key, a place in it, and the arguments for `readers.with_role`.
    Each of `settings` is a change as an upload stores it, and `forget` drops all the answers given so far.
    A past term has a `start`, or `corrects` another.
    """

    dropped: Sequence[tuple[str, bytes]] = ()
    dropped_hold: str = Contents.QUIZZES
    holds: Mapping[int, str] = field(default_factory=dict)
    replaces: Mapping[int, int] = field(default_factory=dict)
    replies: Mapping[str, str] = field(default_factory=dict)
    columns: Sequence[tuple[str, int, dict[str, Any]]] = ()
    joined: Mapping[str, int] = field(default_factory=dict)
    settings: Sequence[dict[str, Any]] = ()
    forget: bool = False
    start: date | None = None
    corrects: int | None = None

    @property
    def changes_files(self) -> bool:
        return bool(self.dropped or self.holds or self.replaces)

    @property
    def changes_anything(self) -> bool:
        return self.changes_files or bool(self.replies or self.columns or any(self.settings) or self.forget)

"""Marking answers again once their key has changed."""

from collections.abc import Sequence

from django.db.models import F, QuerySet

from forewarn.web.bank.models import Wording
from forewarn.web.bank.variants import variant
from forewarn.web.checks.models import Answer
from forewarn.web.site import background
from forewarn.web.site.database import in_turns
from forewarn.web.site.prepared import update

# A student who is still working may have changed the answer since it was read.
_store = update(
    lambda answer, at, revision, credit: (
        Answer.objects.filter(pk=answer, chosen_at=at, credit__isnull=False).exclude(revision=revision),
        {"credit": credit, "revision": revision},
    )
)


def outdated(answers: QuerySet[Answer]) -> list[tuple[int, int, int, float]]:
    """Give the id, time, present revision and present credit of answers marked under another key."""
    stale = answers.filter(credit__isnull=False).exclude(revision=F("wording__revision"))
    rows = stale.order_by("wording", "seed").values_list(
        "pk", "chosen_at", "wording", "wording__revision", "seed", "response"
    )
    return [
        (key, at, revision, variant(wording, revision, seed).mark(response))
        for key, at, wording, revision, seed, response in rows
    ]


def key_changed(wording: Wording) -> None:
    background.queue(rescore, wording.pk)


def rescore(wording: int) -> None:
    """A background job: store the new marks. They count before that, but each page works them out."""

    def store(rows: Sequence[tuple[int, int, int, float]]) -> None:
        for row in rows:
            _store(*row)

    in_turns(store, outdated(Answer.objects.filter(wording=wording)))

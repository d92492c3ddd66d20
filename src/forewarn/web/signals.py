"""Moments at which the other apps may add their part."""

from django.dispatch import Signal

# With `terms`, a list of (CourseTerm, Term): last year's, then this year's. Each `Term` is the whole
# simulated course behind it, with the same students, placement tests and exam results.
demo_built = Signal()

# With `term` and `labels`, the ids that a class list has just named. Sent inside its transaction.
enrolled = Signal()

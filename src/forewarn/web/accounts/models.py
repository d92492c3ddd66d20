"""Recent wrong guesses. The accounts themselves are Django's, with the email as user name."""

from django.db import models


class Failures(models.Model):
    """Recent wrong guesses at one secret, or from one place."""

    key = models.CharField(max_length=64, primary_key=True)
    count = models.PositiveIntegerField(default=0)
    since = models.DateTimeField(db_index=True)

"""Questions that can still be asked show "> 0", "- 5" and 2*x*y as they were typed."""

import re
from contextlib import suppress
from typing import Any

from django.db import migrations

from forewarn.errors import ForewarnError
from forewarn.questions.text import render

_MARKDOWN = re.compile(r"<(blockquote|ul|ol|hr|pre|em)\b")


def render_again(apps: Any, _: object) -> None:
    wordings = apps.get_model("bank", "Wording").objects.filter(current=True, markup="markdown")
    for key in list(wordings.values_list("pk", flat=True)):
        wording = wordings.get(pk=key)
        sources, stored = [wording.text, *wording.options], [wording.text_html, *wording.options_html]
        if any("#" in source or _MARKDOWN.search(html) for source, html in zip(sources, stored, strict=True)):
            # A formula that can no longer be converted keeps the form that it has.
            with suppress(ForewarnError):
                wording.text_html, *wording.options_html = map(render, sources)
                wording.save(update_fields=["text_html", "options_html"])


class Migration(migrations.Migration):
    dependencies = [("bank", "0001_initial")]
    operations = [migrations.RunPython(render_again, migrations.RunPython.noop)]

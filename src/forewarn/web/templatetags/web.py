"""Small pieces that the pages share."""

from datetime import datetime

from django import template
from django.template import Context
from django.urls import reverse
from django.utils.html import format_html

from forewarn import words

register = template.Library()
register.filter("count", words.count)


@register.simple_tag(takes_context=True)
def tab(context: Context, label: str, name: str, *args: object, exact: bool = False) -> str:
    """A link that is marked on its own page and, unless `exact`, on those below it."""
    url, here = reverse(name, args=args), context["request"].path
    current = here == url if exact else here.startswith(url)
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, "page" if current else "false", label)


@register.filter
def when(moment: datetime) -> str:
    """A time, which the page's script turns into the reader's own zone."""
    return format_html('<time datetime="{}">{}</time>', moment.isoformat(), f"{moment:%d %b %H:%M} UTC")


@register.filter
def percent(share: float) -> str:
    return f"{share:.0%}"

"""Numbers as the report writes them."""

from django import template

from forewarn import words

register = template.Library()


@register.filter
def percent(share: float | None) -> str:
    return "–" if share is None else words.percent(share)


@register.filter
def movement(change: float | None) -> str:
    """A change in risk, in points."""
    points = words.points(change or 0)
    return f"{'▲' if points > 0 else '▼'} {abs(points)}" if points else ""

"""Numbers as the report writes them."""

from math import floor

from django import template

register = template.Library()


@register.filter
def risk(share: float) -> str:
    return "<1%" if share < 0.005 else ">99%" if share >= 0.995 else f"{_points(share)}%"


@register.filter
def movement(change: float | None) -> str:
    """A change in risk, in points."""
    return f"{'▲' if change > 0 else '▼'} {abs(_points(change))}" if change and _points(change) else ""


@register.filter
def share(value: float | None) -> str:
    return "–" if value is None else f"{_points(value)}%"


def _points(share: float) -> int:
    return floor(share * 100 + 0.5)

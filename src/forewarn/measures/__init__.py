"""A term's abilities and items, as tidy frames."""

from forewarn.measures.questions import item_table, items
from forewarn.measures.students import abilities, ability_table

__all__ = ["abilities", "ability_table", "item_table", "items"]

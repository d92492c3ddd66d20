"""Finding a student by what staff type, with the same rules as the report's search box."""

import re
import unicodedata

# Unicode has no way to take the stroke off these letters, or to part those that are joined.
_PLAIN = str.maketrans(dict(zip("łøđðħŧıəŋæœþ", [*"loddhtien", "ae", "oe", "th"], strict=True)))


def words_of(text: str) -> list[str]:
    """The words of a name or a search, without case, accents, apostrophes or other punctuation."""
    parts = re.split(r"[\s,、・]+", unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN))
    return [word for part in parts if (word := re.sub(r"[\W_ʹ-ʿ]", "", part))]


def is_found(words: list[str], name: str, label: str) -> bool:
    """Whether a student has all the words. A name may be typed with no spaces, and either way round."""
    parts = words_of(name)
    spellings = " ".join(map("".join, (parts, reversed(parts), words_of(label))))
    return all(word in spellings for word in words)

"""Random secrets. They are long enough to be stored under a fast hash, which a lecture hall needs."""

import hashlib
import secrets
import unicodedata

# No 0, 1, I, L or O, which are misread on paper.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
GROUP = 4


def student_code() -> str:
    """Four groups. The first finds the student, and the other three are 59 secret bits."""
    return "-".join("".join(secrets.choice(ALPHABET) for _ in range(GROUP)) for _ in range(4))


def room_code() -> str:
    return str(1000 + secrets.randbelow(9000))


def tidy(typed: str) -> str:
    """A code without the spaces, dashes, letter case and full-width forms that typing adds."""
    return "".join(c for c in unicodedata.normalize("NFKC", typed).upper() if c.isascii() and c.isalnum())


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

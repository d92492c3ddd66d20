"""Random secrets. They are long enough to be stored under a fast hash, which a lecture hall needs."""

import hashlib
import secrets
import unicodedata

from django.http import HttpRequest
from django.utils.crypto import salted_hmac

# No 0, 1, I, L or O, which are misread on paper.
ALPHABET = "23456789ABCDEFGHJKMNPQRSTUVWXYZ"
GROUP = 4


def new_batch() -> str:
    """Name a set of new codes or an invitation link. The name goes in the address of their page."""
    return secrets.token_hex(16)


def seed_of(request: HttpRequest, batch: str) -> str:
    """Give the secret from which a batch is made. Only this browser has it, until it signs out."""
    return salted_hmac(__name__, f"{request.session.session_key} {batch}", algorithm="sha256").hexdigest()


def student_code(seed: str, student_id: int) -> str:
    """Make a code of four groups. The first finds the student, and the other three are 59 secret bits."""
    number, base = int(digest(f"{seed} {student_id}"), 16), len(ALPHABET)
    letters = "".join(ALPHABET[number // base**place % base] for place in range(4 * GROUP))
    return "-".join(letters[start : start + GROUP] for start in range(0, len(letters), GROUP))


def room_code() -> str:
    return str(1000 + secrets.randbelow(9000))


def tidy(typed: str) -> str:
    """Remove the spaces, dashes, letter case and full-width forms that typing adds to a code."""
    return "".join(c for c in unicodedata.normalize("NFKC", typed).upper() if c.isascii() and c.isalnum())


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()

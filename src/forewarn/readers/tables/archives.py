"""Zip files, unpacked within the limits."""

import io
import zipfile
import zlib

from forewarn.errors import InputError
from forewarn.readers.tables import limits

ZIP = b"PK\x03\x04"
AGAIN = "Download it again, or save it from your spreadsheet as CSV or .xlsx."


def is_archive(name: str, data: bytes) -> bool:
    """Whether a file is a zip of other files, and not a workbook."""
    if not data.startswith(ZIP):
        return False
    return not {"[Content_Types].xml", "mimetype"}.intersection(_opened(name, data).namelist())


def members(name: str, data: bytes, allowance: limits.Allowance | None = None) -> dict[str, bytes]:
    """The files in a zip."""
    archive = _opened(name, data)
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    limits.check_limit(name, len(entries), limits.MAX_FILES, "files inside")
    (allowance or limits.Allowance(len(data))).take_bytes(name, sum(entry.file_size for entry in entries))
    # Only with these two methods does unpacking stop at the size that an entry claims.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
        raise InputError(name, "it is packed in an unusual way.", "Unzip it, and give the files inside.")
    try:
        return {entry.filename: archive.open(entry).read(entry.file_size) for entry in entries}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError) as error:
        raise InputError(name, "it is damaged, or locked with a password.", AGAIN) from error


def _opened(name: str, data: bytes) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise InputError(name, "it is damaged or incomplete.", AGAIN) from error

"""Tables to files, in the format that the extension names."""

import io
import os
from collections.abc import Callable
from pathlib import Path

import polars as pl
import polars.selectors as cs

from forewarn.errors import ForewarnError

FORMATS = ("csv", "xlsx", "json", "parquet")
EXCEL_ROWS = 1_048_575
# What makes a spreadsheet run a CSV cell as a formula. A plain negative number is left alone.
_FORMULA = r"^\s*[=+\-@＝＋－＠]|^[\t\r]"
_NUMBER = r"^-\d+(\.\d+)?$"


def table_format(path: Path) -> str:
    """The format that a path's extension names."""
    extension = path.suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        raise ForewarnError(
            f"Cannot tell which format to write from the name {path.name}.\n"
            "End it in .csv, .xlsx, .json or .parquet."
        )
    return extension


def table_bytes(table: pl.DataFrame, extension: str) -> bytes:
    """The table as a file in which text stays text when a spreadsheet opens it."""
    writers: dict[str, Callable[[pl.DataFrame, io.BytesIO], object]] = {
        "csv": _write_csv,
        "xlsx": _write_excel,
        "json": pl.DataFrame.write_json,
        "parquet": pl.DataFrame.write_parquet,
    }
    file = io.BytesIO()
    writers[extension](table.with_columns((cs.enum() | cs.categorical()).cast(pl.String)), file)
    return file.getvalue()


def read_own_csv(content: bytes) -> pl.DataFrame:
    """A table that `table_bytes` wrote, as text, without the marks that keep a cell from being a formula."""
    table = pl.read_csv(content, infer_schema=False)
    bare = pl.all().str.strip_prefix("'")
    return table.select(pl.when(_as_text(bare) == pl.all()).then(bare).otherwise(pl.all()))


def write_table(table: pl.DataFrame, path: str | os.PathLike[str]) -> None:
    """Save a table as .csv, .xlsx, .json or .parquet."""
    if not isinstance(table, pl.DataFrame):
        raise ForewarnError("write_table saves a Polars frame.\nPass one, such as a forecast's .table.")
    write_file(Path(path), table_bytes(table, table_format(Path(path))))


def write_file(path: Path, content: bytes) -> None:
    """Save content that is finished, so that a failure in making it leaves any earlier file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def _as_text(cell: pl.Expr) -> pl.Expr:
    risky = cell.str.contains(_FORMULA) & ~cell.str.contains(_NUMBER)
    return pl.when(risky).then("'" + cell).otherwise(cell)


def _write_csv(table: pl.DataFrame, file: io.BytesIO) -> None:
    texts = table.select(cs.string()).columns
    safe = table.with_columns(_as_text(pl.col(name)).alias(name) for name in texts)
    safe.columns = (
        pl.DataFrame({"name": table.columns}).select(_as_text(pl.col("name"))).to_series().to_list()
    )
    # Excel reads UTF-8 only behind a byte-order mark, which plain ASCII does not need.
    foreign = any(safe[name].str.contains(r"[^\x00-\x7f]").any() for name in safe.select(cs.string()).columns)
    foreign |= not "".join(safe.columns).isascii()
    safe.write_csv(file, include_bom=foreign)


def _write_excel(table: pl.DataFrame, file: io.BytesIO) -> None:
    import xlsxwriter

    if table.height > EXCEL_ROWS:
        raise ForewarnError(
            f"This table has {table.height:,} rows, and an Excel sheet holds {EXCEL_ROWS:,}.\n"
            "Write it as .csv or .parquet."
        )
    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        # `write` would take text such as {=A1} for a formula, whatever the workbook's options.
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        for place, name in enumerate(table.columns):
            longest = table[name].head(200).cast(pl.String).str.len_chars().max()
            width = longest if table[name].dtype == pl.String and isinstance(longest, int) else 8
            sheet.set_column(place, place, min(max(width, len(name)) + 3, 80))
        sheet.write_row(0, 0, table.columns, workbook.add_format({"bold": True}))
        for place, row in enumerate(table.with_columns(cs.float().fill_nan(None)).iter_rows(), start=1):
            sheet.write_row(place, 0, row)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, table.height, table.width - 1)

"""Dates and times as platforms print them, in days since 1970. Time zones are ignored."""

import math
import re
from datetime import date
from functools import lru_cache

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.cells.marks import NAN, Status, mark, number
from forewarn.readers.tables.column import Column
from forewarn.readers.tables.headings import fold

_EPOCH = date(1970, 1, 1).toordinal()
_EXCEL_EPOCH = 25_569
# How each month's name begins, without accents, in the languages that write it as a word.
_MONTHS = (
    "jan ene gen oca янв яну јан січ ιαν stycz sijec led tammi ian urt يناير ינו มกรา",
    "feb fev sub фев лют φεβ lut velj unor helmi ots فبراير פבר กุมภา",
    "mar mrz maa mrt мар бер μαρ brez ozuj maalis مارس מרץ มีนา",
    "apr abr avr nis апр кві απρ kwie trav dub huhti api ابريل أبريل אפר เมษา",
    "may mai mag mei maj мая маи мај тра μαι kvet svib touko مايو מאי พฤษภา",
    "jun juin giu haz июн юни јун чер ιουν czer lipnj lipanj cervn cerven kesa iun eka يونيو יוני มิถุนา",
    "jul juil lug tem июл юли јул лип ιουλ lip srpnj srpanj cervenc cervenec heina iul uzt يوليو יולי กรกฎา",
    "aug avg ago aou agu авг сер αυγ sier kolov srp elo abu أغسطس אוג สิงหา",
    "sep set eyl сен сеп вер σεπ wrze ruj zar syys szep ira سبتمبر ספט กันยา",
    "oct okt ott out eki окт жов οκτ paz rij loka urr أكتوبر אוק ตุลา",
    "nov kas ноя ное нов лис νοε list studen marras noi aza نوفمبر נוב พฤศจิ",
    "dec dez dic des ara дек гру δεκ grud pros joulu abe ديسمبر דצמ ธันวา",
)
_MONTH_OF = {fold(stem): month for month, stems in enumerate(_MONTHS, start=1) for stem in stems.split()}
_STAMP = re.compile(r"(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?:[T_-]([0-2]\d)-?([0-5]\d)(?:-([0-5]\d))?)?(?!\d)")
_AFTERNOON = re.compile(r"\bp\.? ?m\b|\dpm|午後|下午|오후|μ\.?μ|nachm")
_MORNING = re.compile(r"(?:\b|\d)a\.? ?m\b|午前|上午|오전|π\.?μ|vorm")


def read_times(column: Column) -> FloatArray:
    """Two rows: each cell's time if 4/8 is read day first, and if month first. NaN where it is none."""
    times = np.array([_time(value) for value in column.values], dtype=np.float64).reshape(-1, 2)
    return times[column.codes].T


def holds_times(column: Column) -> bool:
    """Whether most of a column's first entries are dates."""
    cells = [cell for cell in column.take(slice(200)).distinct() if len(cell) > 1][:6]
    dates = [cell for cell in cells if _is_dated(cell)]
    return bool(dates) and 2 * len(dates) >= len(cells)


def read_day(text: str) -> tuple[float, float]:
    """A day that may lack its year, read day first and month first."""
    day = _time(text)
    return _day(f"2024 {text}" if "月" in text else f"{text} 2024") if np.isnan(day).all() else day


def stamp_in(file: str) -> float | None:
    """The time in a download's name, as in 2026-10-01T0900, 20261001_0900 or 2026-10-01."""
    stamp = _STAMP.search(file.rpartition("/")[2])
    if stamp is None:
        return None
    year, month, day, hour, minute, second = map(int, stamp.groups("0"))
    time = _valid(year, month, day) + (hour + minute / 60 + second / 3600) / 24
    return None if math.isnan(time) else time


def day_number(day: date) -> int:
    return day.toordinal() - _EPOCH


def day_text(time: float) -> str:
    return date.fromordinal(int(time) + _EPOCH).isoformat()


def _is_dated(cell: str) -> bool:
    if cell.isdigit() or len(cell) > 60:
        return False
    # 7.5/10 has the three numbers of a date. A plain number may be a spreadsheet's count of days.
    if mark(cell)[2] == Status.ANSWERED:
        return _is_serial(number(cell))
    return not all(map(math.isnan, _time(cell))) or bool(re.search(r"\b20\d\d\b.* \d\d?:\d\d", cell))


def _is_serial(value: float) -> bool:
    return 36_000 < value < 73_000


def _time(cell: str) -> tuple[float, float]:
    # Split at the clock's colon, each half recurs all through a file and is worked out once.
    head, colon, tail = cell.partition(":")
    if not colon:
        return _without_colon(cell)
    day_first, month_first, hour, said = _day_and_hour(head)
    minutes, half = _minutes(tail)
    if half := half or said:
        hour = hour % 12 + 12 * (half == "pm")
    clock = (hour + minutes / 60) / 24
    return day_first + clock, month_first + clock


def _without_colon(cell: str) -> tuple[float, float]:
    if _is_serial(serial := number(cell)):
        return serial - _EXCEL_EPOCH, serial - _EXCEL_EPOCH
    clocked = re.sub(r"(?<=\s)(\d\d?) ?[.h時时시] ?(\d\d)(?!\d|\.\d{4})(?=\D*$|\.\d\d$)", r"\1:\2", cell)
    return _time(clocked) if clocked != cell and re.search(r"\d{4}", cell) else _day(fold(cell))


@lru_cache(maxsize=8192)
def _day_and_hour(head: str) -> tuple[float, float, int, str]:
    parts = re.fullmatch(r"(.*?)(\d\d?)", fold(head[:80]))
    return (*_day(parts[1]), int(parts[2]), _half(parts[1])) if parts else (NAN, NAN, 0, "")


@lru_cache(maxsize=8192)
def _minutes(tail: str) -> tuple[float, str]:
    parts = re.match(r"(\d\d)(?::(\d\d))?", tail)
    return (int(parts[1]) + int(parts[2] or 0) / 60, _half(fold(tail))) if parts else (0, "")


def _half(text: str) -> str:
    return "pm" if _AFTERNOON.search(text) else "am" if _MORNING.search(text) else ""


@lru_cache(maxsize=1024)
def _day(text: str) -> tuple[float, float]:
    figures = re.findall(r"\d{1,8}", text)
    numbers = [int(figure) for figure in figures]
    if len(numbers) == 2 and (month := _named_month(text)):
        day, year = numbers if numbers[0] <= 31 else numbers[::-1]
        return (_valid(year, month, day),) * 2
    if len(numbers) != 3:
        return NAN, NAN
    if len(figures[0]) == 4:
        return (_valid(*numbers),) * 2
    first, second, year = numbers
    if len(figures[2]) not in (2, 4):
        return NAN, NAN
    day_first = _valid(year, second, first)
    return day_first, _valid(year, first, second) if re.search(r"\d[/-]\d", text) else day_first


def _named_month(text: str) -> int | None:
    # Listopad is November in Polish and Czech, but October in Croatian, which puts its full stops thus.
    if re.search(r"\d\. ?listopada|listopada? \d{4}\.", text):
        return 10
    # From the right, since a weekday such as "mardi" or "martes" stands first.
    for word in reversed(re.findall(r"[^\d\s.,/'’-]{3,}", text)):
        for length in range(min(len(word), 8), 2, -1):
            if word[:length] in _MONTH_OF:
                return _MONTH_OF[word[:length]]
    return None


def _valid(year: int, month: int, day: int) -> float:
    try:
        return day_number(date(year + 2000 if year < 100 else year, month, day))
    except ValueError:
        return NAN

"""A spreadsheet with a row for each question."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from forewarn.errors import ForewarnError, InputError
from forewarn.questions import maths
from forewarn.questions.checking import check_meaning
from forewarn.questions.formats.building import Answer, Builder, Source, decimal, drafted
from forewarn.questions.formats.draft import NOT_ASKED, Unsupported
from forewarn.questions.formats.drawings import unread
from forewarn.questions.model import Draft, Expression, Key, Number, Part, Question, Text
from forewarn.readers.tables.headings import fold, spellings, squash
from forewarn.readers.tables.loading import load_sheets

_COLUMNS = {
    "question": "question, question text, text, prompt, stem, questions",
    "answer": "answer, correct answer, right answer, correct, correct option, key, answer key, answers",
    "unit": "unit, topic, category, chapter",
    "title": "title, name, question name, question title",
    "kind": "kind, type, question type",
    "tolerance": "tolerance, margin",
    "explanation": "explanation, worked answer, worked, solution, feedback, general feedback",
    "level": "level",
    "picture": "picture, image, image url, image link",
}
_KINDS = {
    "choice": "choice, multiple choice, multichoice, mc, mcq, single choice, true false, tf",
    "several": "several, several choices, multiple answers, multiple answer, multiple response, mr, ma",
    "number": "number, numeric, numerical",
    "expression": "expression, formula",
    "text": "text, short text, short answer, sa, fill in the blank",
    "essay": "essay",
}
_KIND = {word: kind for kind, words in _KINDS.items() for word in spellings(words)}
_OPTION = re.compile(r"(?:option|choice|answer)?([a-j])|(?:option|choice|answer)(\d\d?)")
_WRONG = re.compile(r"(wrong|incorrect|distractor)(answer|option)?[a-j\d]*")
_PICTURED = "It has a picture, chart or equation, which is not read from a spreadsheet."
_RAISED = "It has raised or lowered text, which would be read as level. Type it as $x^2$ or $x_1$."


def read_sheets(name: str, data: bytes) -> Iterator[Draft | Unsupported]:
    tables = []
    for sheet in load_sheets(name, data):
        lines = enumerate(zip(*(column.to_list() for column in sheet.grid), strict=True), start=1)
        # Whatever stands above the headings is passed over.
        if top := next((pair for pair in lines if {"question", "answer"} <= set(_columns(pair[1]))), None):
            tables.append((sheet.part, *top, [(n, row) for n, row in lines if any(row) and row != top[1]]))
    if not tables:
        remedy = "Add a row of headings, such as: unit, question, A, B, C, D, answer."
        raise InputError(name, 'it has no columns headed "question" and "answer".', remedy)
    beyond = unread(name, data)
    for part, top_row, headings, rows in tables:
        drawings = [span for span in beyond.drawings[part or ""] if span[1] > top_row]
        pictured = _touched([number for number, _ in rows], drawings)
        columns, tab = _columns(headings), (part or "") * (len(tables) > 1)
        named = {
            at: found[1] or found[2]
            for at, one in enumerate(headings)
            if (found := _OPTION.fullmatch(squash(one)))
        }
        labels = sorted(named.items(), key=lambda pair: pair[1].zfill(2))
        wrong = [at for at, one in enumerate(headings) if _WRONG.fullmatch(squash(one))]
        for number, row in rows:
            cells = dict.fromkeys(_COLUMNS, "") | {column: row[at] for column, at in columns.items()}
            options = {label: row[at] for at, label in labels if row[at]}
            others = [cell for at, cell in enumerate(row) if cell and at not in columns.values()]
            lost = _PICTURED if number in pictured or cells["picture"] else ""
            if beyond.raised and any("".join(cell.split()) in beyond.raised for cell in row):
                lost = _RAISED
            draft = drafted(
                partial(_question, cells, options, [row[at] for at in wrong if row[at]], others, lost),
                title=cells["title"],
                text=Source(cells["question"], "plain"),
                unit=(cells["unit"] or tab)[:200],
                place=f"{tab} row {number}".strip(),
                kind=_KIND.get(squash(cells["kind"]), ""),
            )
            level = re.fullmatch(r"([1-5])(?:[.,]0*)?", cells["level"])
            yield replace(draft, level=int(level[1])) if level and isinstance(draft, Draft) else draft


def _touched(rows: list[int], drawings: list[tuple[int, int]]) -> set[int]:
    """Give the rows that drawings cover. One that lies between two rows may belong to either."""
    touched: set[int] = set()
    reached = 0
    for first, last in sorted(drawings):
        start, end = bisect_left(rows, first), bisect_right(rows, last)
        if start == end:
            start, end = max(start - 1, 0), end + 1
        touched.update(rows[start : start + 1], rows[max(start, reached) : end])
        reached = max(reached, end)
    return touched


def _columns(row: Sequence[str]) -> dict[str, int]:
    found = {squash(cell): at for at, cell in enumerate(row) if 0 < len(cell) < 40}
    return {
        column: found[word]
        for column, words in (_COLUMNS.items() if found else ())
        for word in reversed(spellings(words))
        if word in found
    }


def _question(
    cells: dict[str, str], options: dict[str, str], wrong: list[str], others: list[str], lost: str
) -> Question:
    """`others` are the row's cells under headings that are not known. `lost` says what cannot be read."""
    if lost:
        raise ForewarnError(lost)
    builder, answer = Builder(Source(cells["question"], "plain")), cells["answer"]
    kind = _KIND.get(squash(cells["kind"]), "")
    if kind == "essay":
        raise ForewarnError(NOT_ASKED[kind])
    if cells["kind"] and not kind:
        raise ForewarnError(
            f"Its kind, “{cells['kind'][:40]}”, is not choice, several, number, expression or text."
        )
    if not answer:
        raise ForewarnError("It has no answer.")
    names_one = answer in others or re.fullmatch("[A-Ja-j1-9]", answer)
    if len(others) > 1 and names_one and not (kind or options or wrong):
        raise ForewarnError("It may have options. Head their columns A, B, C, or add a column for its kind.")
    if any(
        re.fullmatch(r"\d{4}-\d\d-\d\d[ T]00:00:00.*", cell) for cell in (answer, *options.values(), *wrong)
    ):
        raise ForewarnError(
            "The spreadsheet has turned a cell into a date. Format it as text, and type it again."
        )
    part: Part
    if options or wrong:
        right = _right(answer, options) if options else {""}
        every = [*(options or {"": answer}).items(), *(("wrong", words) for words in wrong)]
        answers = [Answer(Source(words, "plain"), float(label in right)) for label, words in every]
        numbering = "1" if next(iter(options), "").isdigit() else "A"
        if kind == "several" or (len(right) > 1 and kind != "choice"):
            part = replace(builder.several(answers, shuffle=True, numbering=numbering), scoring="all")
        else:
            part = builder.choice(answers, shuffle=True, numbering=numbering)
    elif kind in ("", "choice") and fold(answer) in ("true", "false", *(("t", "f") if kind else ())):
        part = builder.true_or_false(fold(answer)[0] == "t", Source(""), Source(""))
    elif kind in ("choice", "several"):
        raise ForewarnError("It has no options. Put them in columns headed A, B, C and so on.")
    else:
        builder.place_input()
        part = _typed(kind, answer, cells["tolerance"])
        if not isinstance(part, Text):
            check_meaning(Question(cells["question"], (Number((Key(answer.rpartition("=")[2]),)),)))
    return builder.question([part], Source(cells["explanation"], "plain"))


def _right(answer: str, options: dict[str, str]) -> set[str]:
    """An answer gives the right option's words, or the letters or numbers of the right ones."""
    by_words = {label for label, words in options.items() if words == answer}
    by_words = by_words or {label for label, words in options.items() if fold(words) == fold(answer)}
    named = re.findall(r"[^\s,;|&.()]+", re.sub(r"\b(option|choice|answer|and)\b", " ", fold(answer)))
    if next(iter(options)).isdigit():
        named = [
            str(ord(one) - ord("a") + 1) if re.fullmatch("[a-j]", one) and not by_words else one
            for one in named
        ]
    by_label = set(named) if set(named) <= set(options) else set()
    if by_words and by_label and by_words != by_label:
        raise ForewarnError(f"The answer “{answer[:40]}” is one option's label and another's text.")
    if not (by_words or by_label):
        raise ForewarnError(f"The answer “{answer[:40]}” is neither the label nor the text of an option.")
    return by_words or by_label


def _typed(kind: str, answer: str, tolerance: str) -> Part:
    """Several right answers have | between them, unless they are mathematics."""
    if re.fullmatch(r"-?[1-9]\d{0,2}([, ]\d{3})+(\.\d+)?|-?\d{1,3}(\.\d{3})+,\d+", answer) and kind != "text":
        raise ForewarnError(f"Write {answer} with a decimal point, and with nothing between its thousands.")
    try:
        read = maths.parse(answer) if kind != "text" else None
    except maths.MathsError:
        if kind:
            raise
        read = None
    if read is not None and not kind:
        words = re.sub(r"(arc)?(sin|cos|tan)h?|sqrt|exp|log|ln|pi", "", answer)
        algebra = re.search(
            r"[+*/^(²³]|\b(sin|cos|tan|ln|log) \w\b|\d[a-z]\b|\b[a-z] ?[-−] ?[\da-z]\b", answer
        ) and not re.search("[A-Za-z]{3}", words)
        dated = re.fullmatch(r"\d+([-/.])\d+\1\d+|\d+[-–]\d+|0\d+|[eEiI]", answer)
        with_letters = "expression" if algebra else "text"
        kind = "text" if dated else with_letters if maths.variables(read) else "number"
    if read is None or kind == "text":
        if tolerance:
            raise ForewarnError(f"It has a tolerance, but its answer “{answer[:40]}” is not a number.")
        return Text(tuple(Key(one.strip()) for one in answer.split("|") if one.strip()))
    if kind == "expression":
        return Expression((Key(maths.typed(read)),))
    share = tolerance.endswith("%")
    margin = abs(decimal(tolerance.strip("±% ") or "0", "Its tolerance")) / (100 if share else 1)
    return Number((Key(maths.typed(read), 1.0, float(margin), share),))

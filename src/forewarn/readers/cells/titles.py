"""What the name of a column or a download says about the work in it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Literal

import numpy as np

from forewarn.arrays import FloatArray
from forewarn.readers.cells.marks import NAN, NUMERAL, number
from forewarn.readers.tables.headings import fold, squash

Role = Literal["quiz", "practice", "midterm", "exam", "total", "extra"]


def _words(whole: str, within: str = "") -> re.Pattern[str]:
    """A pattern for whole words, and for parts of compounds or of text without spaces."""
    return re.compile(rf"(?<![a-z])(?:{whole})(?![a-z])" + (f"|{fold(within)}" if within else ""))


_WEEK_WORDS = "week|wk|w|woche|semaine|semana|settimana|vecka|uke|uge|hafta|tydzien|неделя|тиждень"
_WORK_WORDS = (
    "quiz|quizz|q|test|homework|hw|assignment|lab|sheet|set|ps|pset|exercise|tutorial|worksheet|check|unit"
    "|module|chapter|lesson|lecture|blatt|ubung|ubungsblatt|hausaufgabe|serie|devoir|td|tp|cuestionario|tarea"
    "|prueba|clicker|poll|session|reading|prelab|recitation|seminar|practical|exercice|тест|小テスト|テスト|課題|第|测验|퀴즈"
)
_WEEK = re.compile(
    rf"(?<![a-z])(?:{_WEEK_WORDS})[ .#-]*(\d\d?)(?!\d)|(?<!\d)(\d\d?) ?(?:週|周|주|\.? ?woche)"
)
_NUMBERED = re.compile(rf"(?<![a-z])({_WORK_WORDS})(?:[ .#-]|no|nr)*(\d{{1,3}})(?!\d)")
_WORK = _words(f"{_WORK_WORDS}|score|marks?|grade")
_ONE_PIECE = _words("quiz|test|homework|hw|assignment|worksheet|ubungsblatt|devoir|cuestionario", "小テスト")
_MANY_PIECES = _words(
    "scores?|marks?|grades?|results?|totals?|summary|records?|tracker|log|sheet|data|gradebook"
    "|all|weekly|term|semester|autumn|fall|winter|spring|summer"
)
_OUT_OF = re.compile(
    rf"(.*?\S)(?: ?[(\[（] ?(?:/|out of|max\.?:?|von|sur)? ?({NUMERAL})"
    r" ?(?:pts?|points?|marks?|p|punkte|点)?\.? ?[)\]）]"
    rf"|(?: /|(?<!\d)/| out of) ?({NUMERAL})| ?[(\[]?(?<!\d)(%)[)\]]?)",
    re.IGNORECASE | re.DOTALL,
)
_COURSE_CODE = re.compile(rf"^(?!(?:{_WORK_WORDS}) ?\d)[a-z]{{2,5}} ?\d{{3}}[a-z]?\b(?=\W+\w)")
_NUMBER = re.compile(r"(?<!\d)(\d{1,3})(?!\d)")
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|sept|oct|nov|dec|january|february|march|april|june|july|august"
_MONTH += (
    "|september|october|november|december|januar|februar|marz|mrz|mai|juni|juli|okt|oktober|dez|dezember"
)
_MONTH += "|janv|janvier|fev|fevr|fevrier|mars|avr|avril|juin|septembre|octobre|novembre|decembre"
_DATE = re.compile(
    r"(?<!\d)(?:\d{4}[-./]\d\d?[-./]\d\d?(?:[t -]\d\d[-:]?\d\d(?:[-:]\d\d)?)?|\d\d?[-./]\d\d?[-./]\d{4}"
    r"|\d\d?/\d\d?(?:/\d\d)?|\d\d?\.\d\d?\.(?:\d\d)?|20\d\d[-/]\d\d|^[0-3]\d\.(?:0[1-9]|1[0-2])$"
    r"|\d\d?月\d\d?日|^4\d{4}$)(?!\d)"
    rf"|\b(?:{_MONTH})\.?[ -]\d\d?(?:st|nd|rd|th)?\b"
    rf"|\b\d\d?(?:st|nd|rd|th|\.)?[ -](?:{_MONTH})\b(?:-\d\d\b)?(?!\.? \d\d?(?!\d))"
)
_WORTH = re.compile(r"\d[\d.,]*%|[(\[]\d[\d.,]* ?(?:%|pts?|points?|marks?|punkte)[)\]]")
_PART = _words(
    r"(?:part|partie|parte|teil|paper|q|question|problem|task|aufgabe|exercice)[ .#-]*(?:\d+[a-z]?|[a-e]|i+)"
)
_MAKE_UP = _words("make[- ]?up|late|alternat(?:e|ive)|deferred|nachholtermin|ersatz", "追試")
_VERSION = _words(
    r"(?:section|sec|sect|group|grp|gruppe|groupe|grupo|class|version|ver|variant|form)"
    r"[ .-]*(?:\d+[a-z]?|[a-z])"
    r"|v\d|english|french|german|spanish|italian|deutsch|francais|anglais|allemand|englisch|franzosisch"
)
_RESIT = _words(
    r"re-?sits?|re-?takes?|re-?do|re-?test|re-?exam|repeat|resub(?:mission)?|supplementary|rattrapage"
    r"|revised|re-?assessment|corrections?"
    r"|repetition|recuperacion|extraordinari[oa]|recupero|herkansing|hertentamen|omtenta\w*"
    r"|(?:second|2nd|third|3rd) (?:sitting|attempt|chance|try|session)"
    r"|(?:sitting|attempt|try|session|termin|versuch) ?[2-9]",
    "nachklausur|nachprufung|nachtermin|zweittermin|wiederholung|пересдач|再試|再テスト|补考",
)
_EXTRA = _words(
    r"bonus|extra[- ]?(?:credit|points?)|survey|evaluation du cours|course evaluation|feedback|questionnaire"
    r"|poll|registration|eligibility|attendance|participation|absences|sondage|enquete|encuesta|anwesenheit"
    r"|attended|present|presence|asistencia|clicks|views|visits|log-?ins|minutes|hours|time spent|duration"
    r"|posts|att|missed|faltas|lowest|highest|dropped|attempts|days late|lateness|penalty",
    "umfrage|zulassung|anmeldung|bonuspunkt|zusatzpunkt|опрос|アンケート|出席|ボーナス|问卷",
)
_PERSONAL = re.compile(
    r"(?:age|alter|year|year of study|gender|sex|gpa|disability|ethnicity|semester|credits|no|nr|number|row"
    r"|tutor|ta|phone|seat|room|team|cohort|level|zip|postcode|ects|attempt|versuch|fachsemester|annee)\.?|#"
)
_PRACTICE = _words("practice|practise|mock|sample|prep|revision|blanc", "probe|練習|模擬")
_MIDTERM = _words(
    r"mid[- ]?(?:terms?|sem(?:ester)?)|partiel|parcial|intermediaire|prelim",
    "zwischen|中間|期中|중간",
)
_FINAL = _words(
    r"(?:final|end[- ]of[- ](?:term|year|semester))[ -]?(?:exam\w*|test|assessment)|exam\w* (?:final|finale)"
    r"|prova final|(?:controle|epreuve|evaluation|examen) (?:finale?|terminale?)|(?:test|partiel) final",
    "abschlusstest|abschlussklausur|abschlussprufung|endklausur|schlussprufung|итоговый тест"
    "|期末|最終試験|기말",
)
_EXAM = _words(
    "exams?|examination|examen|esame|exame|tentamen|tenta|eksamen|eksami|egzamin|zkouska|skuska|ispit"
    "|izpit|vizsga|sinavi?",
    "klausur|prufung|tentti|экзамен|іспит|екзамен|εξέταση|試験|考试|考試",
)
_TOTAL = _words(
    # "Mean value theorem" and "Total derivative" are topics.
    r"(?:(?:sub-?)?totals?|sum|average|mean|weighted)"
    r"(?! (?:and|value|rule|rate|derivative|differential|probability|square|least))"
    r"|totale|totaal|totalt|summe|somme|suma|avg|overall|cumulative$|moyenne|moy|promedio|schnitt|mittelwert"
    r"|gemiddelde|(?:best|top) \d+(?: of \d+)?$|coursework$"
    r"|(?:final|course|current|letter|term) (?:grade|mark|score|points|result)"
    r"|note finale|nota final|endnote|abschlussnote|modulnote|eindcijfer",
    "gesamt|durchschnitt|итог(?!овыи тест)|toplam|合計|平均|总计|总分|합계",
)
_RESULT = re.compile(
    r"(?:grade|note|nota|result|outcome|passed|pass|pass/fail|failed|rank|percent|percentage|%"
    r"|score|marks?|points|punkte|prozent|ergebnis|resultat|σ|∑|ø|成績|評価)"
)


@dataclass(frozen=True)
class Title:
    """`core` is the name without what tells versions apart, and `pattern` the name without its numbers.

    `series` is the text before the first of its `numbers`, which is a week if it `names_week`. `word` is the
    kind of work that the number counts, such as "quiz", and `day` a date as the name writes it.
    A name has a `work_word` if any word of it is a kind of work.
    """

    role: Role
    core: str
    pattern: str
    series: str
    numbers: tuple[int, ...]
    names_week: bool
    final: bool
    resit: bool
    make_up: bool
    part: bool
    word: str
    day: str
    work_word: bool

    @property
    def names_work(self) -> bool:
        """Whether its number counts weeks or work, unlike the 2 of "Calculus 2"."""
        return bool(self.numbers) and (self.names_week or bool(self.word) or not self.series)


@lru_cache(maxsize=4096)
def read_title(title: str) -> Title:
    text = fold(title[:300]).replace("_", " ")
    # In some languages Moodle calls every quiz an exam.
    text = re.sub(r"^(?:examen|exame|prufung) ?:(?=.*\d)", "quiz:", text)
    # Work on weeks 1 to 3 is from week 3 at the earliest.
    text = re.sub(r"\bweeks? ?\d\d? ?[-–] ?(\d\d? [a-z])", r"week \1", text)
    plain = _COURSE_CODE.sub("", text)
    plain = _MAKE_UP.sub(" ", _VERSION.sub(" ", _DATE.sub(" ", _WORTH.sub(" ", plain))))
    week, counted, day = _WEEK.search(plain), _NUMBERED.search(plain), _DATE.search(text)
    found = week or counted or _NUMBER.search(plain)
    start = found.start(found.lastindex or 0) if found else len(plain)
    numbers = tuple(int(figure) for figure in _NUMBER.findall(plain[start:]))
    telling = plain[:start] if found and _is_topic(plain[start:]) else plain
    # The 2 of "Exam part 2" does not make it the second of several exams.
    role = _role(telling.strip(), any(int(n) < 20 for n in _NUMBER.findall(_PART.sub("", plain))[:1]))
    perhaps_final = re.search(r"\bfinale?\b", plain[:start]) or re.search(r"[-:(\[] ?finale?\W*$", plain)
    is_part = bool(_PART.search(telling))
    if role == "quiz" and perhaps_final:
        role = "exam" if is_part else "extra"
    ordinal = re.match(rf"\W*\d+(?:\.|st|nd|rd|th)? ({_WORK_WORDS})\b", plain)
    return Title(
        role=role,
        core=squash(re.sub(r"\([^()\d]*\)$", "", plain.strip())),
        pattern=re.sub(r"\d+", "#", text),
        series=ordinal[1] if ordinal else squash(plain[:start]) if numbers else "",
        numbers=numbers,
        names_week=week is not None,
        final=bool(_FINAL.search(telling) or _bare_final(telling) or (perhaps_final and is_part)),
        resit=bool(_RESIT.search(telling)) and role in ("exam", "extra"),
        make_up=bool(_MAKE_UP.search(text)),
        part=is_part,
        word=kind[1].replace("hw", "homework") if (kind := counted or ordinal) and not week else "",
        day=day[0] if day else "",
        work_word=bool(_WORK.search(plain)),
    )


def is_plain_exam(title: str) -> bool:
    """Whether a name says "exam" and nothing that could make it a midterm, as "First exam" does."""
    text = _COURSE_CODE.sub("", fold(title).replace("_", " "))
    for words in (_WORTH, _DATE, _PART, _VERSION, _RESIT):
        text = words.sub(" ", text)
    rest = re.findall(r"[^\W\d]+", re.sub(r"^[^:]*:|\(.*\)", "", text))
    return all(
        _EXAM.fullmatch(word) or _RESULT.fullmatch(word) or re.fullmatch("[a-h]|written", word)
        for word in rest
    )


def names_one_topic(title: str) -> bool:
    """Whether a name is one piece of work's, as "Limits quiz" is and "Quiz marks" or "MA101 quiz" is not."""
    text = _COURSE_CODE.sub("", _DATE.sub(" ", fold(title).replace("_", " ")))
    topic, kinds = _ONE_PIECE.subn(" ", text)
    return kinds > 0 and bool(re.search(r"[^\W\d]{3}", topic)) and not _MANY_PIECES.search(topic)


def title_and_maximum(heading: str, scores: FloatArray) -> tuple[str, float]:
    """A heading such as "Quiz 1 /10" as its two parts. The maximum is NaN where it gives none."""
    parts = _OUT_OF.fullmatch(heading)
    if not parts:
        return heading, NAN
    maximum, scores = 100 if parts[4] else number(parts[2] or parts[3]), np.nan_to_num(scores)
    # A bare number in brackets may be a year, an id or a count.
    bare = re.search(r"[(\[（]\d+[)\]）]$", heading)
    if bare and (maximum > 1000 or 2 * (scores > maximum).sum() > (scores > 0).sum()):
        return heading, NAN
    return parts[1], NAN if parts[4] and scores.max() <= 1 else maximum


def is_personal(heading: str) -> bool:
    """Whether a column of numbers is about the student, such as an age, and not about work."""
    return bool(_PERSONAL.fullmatch(fold(heading)))


def file_title(path: str) -> str:
    """A download's name without its extension, the mark of a copy, or what the platform added."""
    file = PurePosixPath(path)
    copy = r" ?\(\d+(-\d+)?\)|[ _-]+(copy|kopie|copie|コピー)( \d+)?"
    stem = re.sub(rf"(?i)({copy}|\.(csv|tsv|txt|xlsx?|download(long)?))+$|^copy of ", "", file.stem)
    added = (
        r"(quiz )?student analysis( report)?|attempt details|scores|grades|\(?responses\)?|instance_questions"
    )
    title = re.sub(rf"(?i)[ _-]+({added})$", "", stem).strip() or file.stem
    folders = [
        folder for folder in file.parts[:-1] if folder.casefold() != "quizzes" and not folder.isdigit()
    ]
    return " ".join([*folders, title]) if not read_title(title).numbers else title


def _is_topic(text: str) -> bool:
    """Whether what follows a number is a topic, as in "Quiz 4: Total derivative", and no kind of work."""
    words = re.findall(r"[^\W\d]+", re.sub(r"\([^()]*\)$", "", text))
    if len(words) < 2 or any(kind.search(text) for kind in (_RESIT, _FINAL, _MIDTERM)):
        return False
    return not (re.search("bonus|extra|practice", text) or _EXTRA.search(words[-1]) or "total" in words[-1])


def _bare_final(text: str) -> bool:
    rest = _RESIT.sub("", re.sub(r"^[^:]*:|\(.*\)|\[.*\]", "", _PART.sub("", text)))
    return bool(re.fullmatch(r"\W*finals?\W*(?:[a-z]{1,2}|\d+)?\W*", rest))


def _role(text: str, numbered: bool) -> Role:
    examined = _FINAL.search(text) or _EXAM.search(text) or _bare_final(text)
    if _RESULT.fullmatch(text) or (_TOTAL.search(text) and not _FINAL.search(text)):
        return "total"
    if _EXTRA.search(text) or is_personal(text):
        return "extra"
    if _PRACTICE.search(text) or (examined and "review" in text):
        return "extra" if examined or _RESIT.search(text) else "practice"
    if _MIDTERM.search(text):
        return "extra" if _RESIT.search(text) else "midterm"
    if _FINAL.search(text) or _bare_final(text):
        return "exam"
    # On its own, "Session 2" is the second class meeting.
    if _RESIT.search(text) and (examined or "session" not in text):
        return "exam" if examined or not squash(_RESIT.sub("", re.sub(r"\(.*\)", "", text))) else "extra"
    if examined:
        return "midterm" if numbered and not re.search("sitting|session|termin|attempt", text) else "exam"
    return "quiz"

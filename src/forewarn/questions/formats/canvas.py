"""Canvas's QTI 1.2, from a quiz export or a course export."""

import base64
import html
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from pathlib import PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from forewarn.errors import ForewarnError, InputError
from forewarn.questions.checking import MAX_PARTS
from forewarn.questions.formats import trees
from forewarn.questions.formats.building import (
    NOTHING,
    Answer,
    Builder,
    Source,
    blank,
    decimal,
    drafted,
    number_key,
    picture,
)
from forewarn.questions.formats.calculated import data_set, parameter_names
from forewarn.questions.formats.draft import NOT_ASKED, Unsupported
from forewarn.questions.formats.markup import as_html
from forewarn.questions.model import Draft, Key, Number, Option, Parameter, Part, Question, Several, Text

_OTHER_KINDS = {"essay": "essay", "file_upload": "essay", "text_only": "description"}
_OTHER_KINDS |= dict.fromkeys(("categorization", "ordering", "hot_spot"), "drag and drop")
_MEDIA = ("matimage", "mataudio", "matvideo", "matapplet", "matapplication")
_MOST_PICTURE_BYTES = 200_000_000


def read_canvas_zip(name: str, members: Mapping[str, bytes]) -> Iterator[Draft | Unsupported]:
    files = {path: data for path, data in members.items() if not path.startswith("__MACOSX")}
    # A course export holds each quiz twice, and only its own copy has every kind of question.
    paths = [path for path in files if path.endswith(".xml.qti")]
    paths += [
        path
        for path, data in files.items()
        if path.endswith(".xml")
        and b"<questestinterop" in data[:2000]
        and not (paths and "assessment_qti" in path)
    ]
    if not paths:
        remedy = "In Canvas, use Settings, Export Course Content, Quiz. Unzip any other file first."
        raise InputError(name, "it holds no Canvas quizzes (QTI 1.2).", remedy)
    pictures, banks = _Pictures(files), {PurePosixPath(path).name.partition(".")[0] for path in paths}
    for path in paths:
        root = trees.parse(f"{name} [{path}]", trees.decoded(path, files[path]))
        settings = files.get(f"{PurePosixPath(path).name.partition('.')[0]}/assessment_meta.xml", b"")
        yield from read_qti(
            root, shuffle=b"<shuffle_answers>true" in settings, embed=pictures.embed, banks=banks
        )


def read_qti(
    root: Element, *, shuffle: bool = False, embed: Callable[[str], str] = str, banks: Collection[str] = ()
) -> Iterator[Draft | Unsupported]:
    """`embed` puts the pictures into a text, and `banks` names the question banks that came along."""
    quiz = root.find("assessment")
    unit = (_field(root, "bank_title") if quiz is None else quiz.get("title", "")).strip()[:200]
    items = {item.get("ident") or "": item for item in root.iter("item")}
    for number, element in enumerate(root.iter("item"), start=1):
        kind = _field(element, "question_type").removesuffix("_question")[:40] or "unknown"
        item = _Item(
            element, embed, shuffle, items.get(_field(element, "parent_stimulus_item_ident") or "\0")
        )
        # Canvas calls a question that was given no name "Question".
        title = re.sub(r"^Question$", "", element.get("title", ""))
        kind, place = _OTHER_KINDS.get(kind, kind), f"question {number}"
        yield drafted(
            partial(item.question, kind), title=title, text=item.text, unit=unit, place=place, kind=kind
        )
    for source in (*root.iter("sourcebank_ref"), *root.iter("bankentry_item")):
        reason = "The quiz draws these from a question bank. To import a bank, export the whole course."
        if source.get("sourcebank_ref", source.text) not in banks:
            yield Unsupported("a question group", "Questions from a bank", reason, unit, "group")


class _Pictures:
    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._embedded = 0
        self._by_ending = {
            "/".join(parts[start:]): data
            for path, data in files.items()
            for parts in [PurePosixPath(path).parts]
            for start in range(min(len(parts), 3))
        }

    def embed(self, text: str) -> str:
        def address(link: re.Match[str]) -> str:
            path = unquote(html.unescape(link[1]).partition("?")[0])
            data = self._by_ending.get(re.sub(r"^\$IMS[-_]CC[-_]FILE_?BASE\$/?", "", path), b"")
            self._embedded += len(data)
            fits = self._embedded <= _MOST_PICTURE_BYTES
            source = fits and picture(path, base64.b64encode(data).decode())
            return f' src="{source}"' if source else link[0]

        return re.sub(r'\ssrc="([^"]*)"', address, text)


def _field(element: Element, label: str) -> str:
    fields = element.iter("qtimetadatafield")
    return next((one.findtext("fieldentry", "") for one in fields if one.findtext("fieldlabel") == label), "")


class _Item:
    """This is one question. A `stimulus` is a passage that stands above it."""

    def __init__(
        self, item: Element, embed: Callable[[str], str], shuffle: bool, stimulus: Element | None
    ) -> None:
        self.item, self.embed, self.shuffle = item, embed, shuffle
        texts = [self.source(one.find("presentation")) for one in (stimulus, item) if one is not None]
        self.text = Source("".join(as_html(text.words, text.markup) for text in texts))
        self.builder = Builder(self.text)
        self.feedback = {one.get("ident"): one for one in item.iter("itemfeedback")}
        self.parameters: list[Parameter] = []
        self.scored = [
            (rule, points)
            for rule in item.iter("respcondition")
            if re.match(r"\s*0*\.?0*[1-9]", points := rule.findtext("setvar", ""))
        ]

    def source(self, holder: Element | None, path: str = "material/mattext") -> Source:
        words = None if holder is None else holder.find(path)
        if words is None:
            return NOTHING
        is_html = words.get("texttype") == "text/html"
        return Source(self.embed(trees.inner(words))) if is_html else Source(words.text or "", "plain")

    def remark(self, name: str) -> Source:
        return self.source(self.feedback.get(name), ".//mattext")

    def question(self, kind: str) -> Question:
        readers: dict[str, Callable[[], list[Part]]] = {
            "multiple_choice": lambda: [self.builder.choice(self.answers(self.item), shuffle=self.shuffle)],
            "true_false": lambda: [self.builder.choice(self.answers(self.item), shuffle=False)],
            "multiple_answers": self.several,
            "short_answer": self.short_text,
            "numerical": self.numerical,
            "calculated": self.calculated,
            "matching": self.matching,
            "multiple_dropdowns": partial(self.blanks, menus=True),
            "fill_in_multiple_blanks": partial(self.blanks, menus=False),
        }
        if kind not in readers:
            raise ForewarnError(NOT_ASKED.get(kind, f"It is of the type “{kind}”, which is not read."))
        if any(each.tag in _MEDIA for shown in self.item.iter("presentation") for each in shown.iter()):
            raise ForewarnError("It has a picture, sound or video beside its text, which is not read.")
        if len(self.item.findall(".//response_lid")) > MAX_PARTS:
            raise ForewarnError(f"It has more than {MAX_PARTS} answers.")
        return self.builder.question(readers[kind](), self.remark("general_fb"), self.parameters)

    def answers(self, holder: Element) -> list[Answer]:
        """Give the options of the whole item or of one of its inputs, of which the best earns the mark."""
        points = {
            (test.text or "").strip(): float(decimal(given, "A score"))
            for rule, given in self.scored
            for path in ("varequal", "and/varequal", "or/varequal")
            for test in rule.iterfind(f"conditionvar/{path}")
            if holder is self.item or test.get("respident") == holder.get("ident")
        }
        best = max(points.values(), default=1)
        return [
            Answer(self.source(label), points.get(name, 0) / best, self.remark(f"{name}_fb"))
            for label in holder.iter("response_label")
            for name in [label.get("ident", "")]
        ]

    def several(self) -> list[Part]:
        options = tuple(
            Option(o.text, float(o.credit > 0)) for o in self.builder.options(self.answers(self.item))
        )
        whole = _field(self.item, "scoring_algorithm") == "AllOrNothing"
        return [Several(options, self.shuffle, scoring="all" if whole else "each")]

    def short_text(self) -> list[Part]:
        words = (test.text or "" for rule, _ in self.scored for test in rule.iter("varequal"))
        return [Text(tuple(Key(one.strip()) for one in words if one.strip()))]

    def numerical(self) -> list[Part]:
        keys = []
        for rule, _ in self.scored:
            exact, low, high = (
                next((decimal(one.text or "") for one in rule.iter() if one.tag in tags and one.text), None)
                for tags in (("varequal",), ("vargte", "vargt"), ("varlte", "varlt"))
            )
            if low is not None and high is not None:
                keys.append(number_key((low + high) / 2, (high - low) / 2))
            elif exact is not None:
                keys.append(number_key(exact, decimal("0")))
        return [Number(tuple(keys))]

    def calculated(self) -> list[Part]:
        """Canvas stores the answer to each set of values, so its formulas are not needed."""
        sets = list(self.item.iter("var_set"))
        names = parameter_names(
            [*(one.get("name", "") for one in self.item.iterfind(".//vars/var")), "\0answer"]
        )
        margin = self.item.find(".//answer_tolerance")
        if not sets or len(names) > 100:
            raise ForewarnError("It has no sets of values. Generate them in Canvas.")
        rows = [
            {var.get("name", ""): var.text or "" for var in one.iter("var")}
            | {"\0answer": one.findtext("answer", "")}
            for one in sets
        ]
        values = ([row.get(name, "").replace("*10^", "e") for name in names] for row in rows)
        self.parameters = [data_set(names.values(), values)]
        shown = {name: f"@{{{names[name]} : decimal}}" for name in names}
        self.builder.fill = lambda text, _: re.sub(
            r"(?:\[|&#96;)([^\[\]&]+)(?:\]|&#96;)", lambda found: shown.get(found[1], found[0]), text
        )
        given = "" if margin is None else (margin.text or "").strip()
        share = given.endswith("%") or (margin is not None and margin.get("margin_type") == "percent")
        tolerance = abs(decimal(given.removesuffix("%") or "0", "Its margin")) / (100 if share else 1)
        return [Number((Key(names["\0answer"], 1.0, float(tolerance), share),))]

    def matching(self) -> list[Part]:
        rows = [(self.source(row), self.answers(row)) for row in self.item.iter("response_lid")]
        pairs = [(prompt, next((a.source for a in answers if a.credit), NOTHING)) for prompt, answers in rows]
        return [self.builder.matching(pairs + [(NOTHING, a.source) for _, answers in rows for a in answers])]

    def blanks(self, *, menus: bool) -> list[Part]:
        inputs = {
            one.get("ident", "").removeprefix("response_"): one for one in self.item.iter("response_lid")
        }
        parts: list[Part] = []

        def take(found: re.Match[str]) -> str:
            if (holder := inputs.pop(found[1], None)) is None:
                return found[0]
            answers, label = self.answers(holder), next(holder.iter("response_label"), holder)
            rule = label.get("scoring_algorithm", "TextInChoices")
            if menus or label.get("answer_type", "openEntry") != "openEntry":
                parts.append(self.builder.choice(answers, shuffle=self.shuffle, menu=True))
            elif rule == "TextContainsAnswer":
                contained = (answer.source.words.strip().replace("*", r"\*") for answer in answers)
                parts.append(Text(tuple(Key(f"*{words}*") for words in contained), wildcards=True))
            elif rule in ("TextInChoices", "TextEquivalence", "Equivalence"):
                # Every answer listed for a typed blank is right, although Canvas scores only the first.
                parts.append(Text(tuple(Key(answer.source.words.strip()) for answer in answers)))
            else:
                raise ForewarnError("A blank is marked by a pattern or by nearness, which cannot be kept.")
            return blank(len(parts))

        self.builder.text = Source(re.sub(r"\[([^\[\]]+)\]", take, self.text.words))
        if inputs:
            raise ForewarnError(f"Its text has no place for the blank “{next(iter(inputs))[:40]}”.")
        return parts

"""A learning platform's HTML, rewritten into HTML that shows the same here."""

import html
import re
from html.parser import HTMLParser

from forewarn.errors import ForewarnError
from forewarn.questions import mathjax
from forewarn.questions.formats import mathml
from forewarn.questions.text import COLOUR, INSIDE, MAX_FORMULA, TAGS, markdown_as_html

_RENAMED = {"strike": "s", "tt": "code", "samp": "code", "var": "i", "cite": "i", "dfn": "i", "mark": "b"}
_RENAMED |= {"h1": "h3", "h2": "h3", "tfoot": "tbody"}
_RENAMED |= dict.fromkeys(("center", "dl", "dt", "dd", "figure", "figcaption", "section", "details"), "div")
_EMPTY = {"br", "hr", "img", "col", "wbr", "meta", "link", "source"}
_UNSEEN = {"style", "title", "head", "template"}
_ACTIVE = {"audio", "video", "iframe", "object", "embed", "svg", "math", "canvas", "applet", "jsxgraph"}
_KEPT = {"href", "src", "alt", "start", "type", "colspan", "rowspan"}
_LIST_TYPES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "upper-latin": "A"}
_LIST_TYPES |= {"lower-roman": "i", "upper-roman": "I"}
_STYLES = {
    "u": r"text-decoration[^;]*underline",
    "s": r"text-decoration[^;]*line-through",
    "b": r"font-weight:(bold|[6-9]00)",
    "i": r"font-style:italic",
    "sup": r"vertical-align:super",
    "sub": r"vertical-align:sub",
}
_GREY = re.compile(r"black|white|\w*gr[ae]y|inherit|initial|transparent|windowtext|currentcolor|unset|var.*")

_ANY_TAG = "|".join(sorted({*TAGS, *_RENAMED, *_ACTIVE, "font", "script", "style"}))
_TAG = (
    rf"</?(?:{_ANY_TAG})"
    r"""(?:\s+[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s<>"']+))*\s*/?>"""
)
_TAG_OR_LESS = re.compile(rf"{_TAG}|(<)", re.IGNORECASE)
# MathJax leaves code alone. It takes no single dollars either, but people who type them around a formula,
# apart from any word, mean one: unlike those in pets$age or $a+$b.
_FORMULA = re.compile(
    rf"(?P<code><(?P<tag>pre|code|tt|samp|kbd)\b[\s\S]*?(?:</(?P=tag)>|\Z)|<img\b[^<>]*>)|(?P<sign>\\\$)|\\\\"
    r"|(?P<empty>\\\(\s*\\\)|\\\[\s*\\\]|\$\$\$\$)"
    rf"|(?P<formula>\$\${INSIDE}\$\$|\\\[{INSIDE}\\\]|\\\({INSIDE}\\\)"
    rf"|\\begin\{{(?P<name>(?:{mathjax.ENVIRONMENTS})\*?)\}}{INSIDE}\\end\{{(?P=name)\}})"
    rf"|\[(?:tex|latex)\](?P<tex>{INSIDE})\[/(?:tex|latex)\]"
    rf"|(?<![A-Za-z0-9)\]])\$(?!\s)(?P<dollar>(?:(?!{_TAG})[^$\\]|\\.){{1,{MAX_FORMULA}}}?)(?<!\s)\$"
    r"(?!(?!th\b)[A-Za-z0-9_{])"
)
_HELD = re.compile("\ue002(\\d+)\ue003")
_LANGUAGE = re.compile(
    r"\{mlang\s+(?P<names>[\w, -]+)\}(?P<words>(?:(?!\{mlang).)*)\{mlang\}"
    r"""|<(?P<tag>span|lang)\b(?:(?<=lang)|(?=[^<>]*\bmultilang\b))[^<>]*?\blang=["'](?P<name>[\w-]+)["'][^<>]*>"""
    r"(?P<inner>(?:<span\b[^<>]*>[^<]*</span>|(?!</?(?P=tag)\b).)*)</(?P=tag)>",
    re.DOTALL | re.IGNORECASE,
)


def as_html(source: str, markup: str) -> str:
    """Turn one of Moodle's formats into HTML: html, markdown, plain or its own automatic one."""
    source = source.strip()
    if markup == "html" or not source:
        return source
    if markup == "markdown":
        return markdown_as_html(source)
    if markup.startswith("plain"):
        return html.escape(source, quote=False).replace("\n", "<br>")
    # The automatic format allows tags, but people also type x<y in it.
    source = _TAG_OR_LESS.sub(lambda found: "&lt;" if found[1] else found[0], source)
    return re.sub(r"(?<=>)[ \t]*+\n\s*+(?=<)", " ", source).replace("\n", "<br>")


def first_language(source: str) -> str:
    found = _LANGUAGE.search(source)
    return _languages(found)[0] if found else ""


def in_language(source: str, language: str) -> str:
    """Keep one of each run of translations: the one in this language, or else the first."""
    runs: list[list[re.Match[str]]] = []
    for found in _LANGUAGE.finditer(source):
        run = runs[-1] if runs else []
        follows = run and not source[run[-1].end() : found.start()].strip()
        if follows and _languages(found) not in map(_languages, run):
            run.append(found)
        else:
            runs.append([found])
    anywhere = any(language in _languages(found) for run in runs for found in run)
    pieces, end = [], 0
    for run in runs:
        chosen = [found for name in (language, "other") for found in run if name in _languages(found)]
        # A translation that stands alone, such as a paragraph of its own, belongs to its language only.
        chosen += [] if anywhere and len(run) == 1 else run
        pieces += [source[end : run[0].start()], *(one["words"] or one["inner"] or "" for one in chosen[:1])]
        end = run[-1].end()
    return "".join([*pieces, source[end:]])


def _languages(found: re.Match[str]) -> list[str]:
    return (found["names"] or found["name"]).lower().replace(",", " ").split() or [""]


def faithful(source: str) -> str:
    """Rewrite HTML so that nothing it means is lost or misread, or raise `ForewarnError` with the reason."""
    formulas: list[str] = []

    def hold(found: re.Match[str]) -> str:
        if found["sign"] or found["empty"]:
            return "$" if found["sign"] else ""
        inner = found["tex"] or found["dollar"]
        if not (formula := found["formula"] or (inner and rf"\({inner}\)")):
            return found[0]
        if re.search(r"<(su[bp]|img)\b[^<>]*>", formula):
            raise ForewarnError("A formula has a picture, or raised or lowered HTML, inside it.")
        if "\ue004" in formula:
            raise ForewarnError("One of its blanks stands inside a formula.")
        formulas.append(_TAG_OR_LESS.sub(_inside_formula, formula))
        return f"\ue002{len(formulas) - 1}\ue003"

    source = re.sub(
        r"""(?<=;base64,)[^"'>]*""", lambda data: "".join(data[0].split()), mathml.as_latex(source)
    )
    # Word writes <![if ...]>, on whose broken forms the parser stops.
    source = re.sub(r"<!\[[^<>]*>?", "", source)
    rewriter = _Rewriter()
    rewriter.feed(_FORMULA.sub(hold, re.sub("[\ue002\ue003]", "", source)))
    written = rewriter.finish()
    return _HELD.sub(lambda held: "".join(formulas[int(held[1]) :][:1]), written).strip()


def in_formula(source: str, position: int) -> bool:
    return any(found.start() < position < found.end() for found in _FORMULA.finditer(source))


def _inside_formula(found: re.Match[str]) -> str:
    return "&lt;" if found[1] else " " if re.match("</?(br|p|div)", found[0]) else ""


def literal(words: str) -> str:
    """Give words as HTML in which nothing is taken for a formula, for code or for a blank."""
    escaped = html.escape(words, quote=False).replace("$", "&#36;").replace("`", "&#96;")
    return re.sub(r"\\(?=[\\(\[&]|begin)", "&#92;", re.sub(r"\[(?=\[\d)", "&#91;", escaped))


class _Rewriter(HTMLParser):
    """Styles that carry meaning become tags, and what students never saw is left out."""

    def __init__(self) -> None:
        super().__init__()
        self._written: list[str] = []
        # Each open tag has its name, where its output starts, and what closes it, or None if it is unseen.
        self._open: list[tuple[str, int, str | None]] = []

    def finish(self) -> str:
        self.close()
        self._close_down_to(0)
        return "".join(self._written)

    def handle_data(self, data: str) -> None:
        self._written.append(literal(data))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        style = given.get("style", "").lower().replace(" ", "")
        if len(self._open) > 200:
            raise ForewarnError("Its text is nested too deeply.")
        if tag in _ACTIVE:
            raise ForewarnError(f"It holds sound, video, a drawing or an embedded page (<{tag}>).")
        if re.search(r"background(-image)?:[^;]*url\(", style):
            raise ForewarnError("It has a picture as a background, which is not shown.")
        if "symbol" in (given.get("face", "").lower(), *re.findall(r"font-family:\W*(symbol)\b", style)):
            raise ForewarnError("It uses the Symbol font, whose letters would show as other ones.")
        if tag == "a" and re.match("@@|[$%].*(IMS|CANVAS|WIKI)|/", given.get("href", "")):
            raise ForewarnError("It links to a file or page of its course, which students could not open.")
        if tag == "img" and "equation_image" in given.get("class", ""):
            latex = given.get("data-equation-content") or given.get("title") or given.get("alt", "")
            self._written.append(rf"\({html.escape(latex.removeprefix('LaTeX: '), quote=False)}\)")
            return
        if found := re.search(r"list-style(?:-type)?:([\w-]+)", style):
            given |= {"type": _LIST_TYPES[found[1]]} if found[1] in _LIST_TYPES else {}
        name = "ol" if tag == "ul" and given.get("type") in _LIST_TYPES.values() else _RENAMED.get(tag, tag)
        shown = "".join(f' {key}="{_attribute(value)}"' for key, value in given.items() if key in _KEPT)
        tags = [(name, shown)] if name in TAGS and name != "span" else []
        if tag in _EMPTY:
            self._written += [] if "display:none" in style else [f"<{name}{shown}>"] * len(tags)
            return
        if name not in ("table", "thead", "tbody", "tr", "ol", "ul"):
            tags += _style_tags(f"{style};color:{given.get('color', '').lower()}")
        unseen = tag in (*_UNSEEN, "script") or "hidden" in given
        unseen |= bool(re.search("display:none|visibility:hidden", style))
        closing = "".join(f"</{name}>" for name, _ in reversed(tags))
        self._written += [f"<{name}{shown}>" for name, shown in tags]
        start = len(self._written) - len(tags) * unseen
        barred = "overline" in style or (tag == "span" and re.search(r"border-top:(?!0|none)", style))
        self._open.append((tag, start, None if unseen else f"\u0305{closing}" if barred else closing))

    def handle_endtag(self, tag: str) -> None:
        depths = [depth for depth, (name, *_) in enumerate(self._open) if name == tag]
        self._close_down_to(depths[-1] if depths else len(self._open))

    def _close_down_to(self, depth: int) -> None:
        while len(self._open) > depth:
            _, start, closing = self._open.pop()
            if closing is None:
                del self._written[start:]
            elif closing.startswith("\u0305"):
                words = "".join(self._written[start:])
                if not re.fullmatch(r"[\w .,+-]*", words):
                    raise ForewarnError("It has a bar over styled text, which cannot be kept.")
                self._written[start:] = [rf"\(\overline{{\text{{{words}}}}}\)", closing[1:]]
            else:
                self._written.append(closing)


def _attribute(value: str) -> str:
    return literal(value).replace('"', "&quot;")


def _style_tags(style: str) -> list[tuple[str, str]]:
    tags = [(name, "") for name, pattern in _STYLES.items() if re.search(pattern, style)]
    colours = filter(None, map(COLOUR.fullmatch, style.split(";")))
    return tags + [("span", f' data-style="{colour[0]}"') for colour in colours if not _is_grey(colour[2])]


def _is_grey(colour: str) -> bool:
    """Word processors set greys everywhere. Only a real colour can be one that a question speaks of."""
    if digits := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", colour):
        full = digits[1] if len(digits[1]) == 6 else "".join(2 * digit for digit in digits[1])
        levels = list(bytes.fromhex(full))
    else:
        levels = [int(level) for level in re.findall(r"[(,](\d{1,3})\b", colour)[:3]]
    return max(levels) - min(levels) < 40 if levels else bool(_GREY.fullmatch(colour))

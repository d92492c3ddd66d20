"""Question text to safe HTML, with its LaTeX as MathML, which browsers draw and read out by themselves."""

import html
import re
from collections.abc import Callable
from functools import lru_cache
from typing import Literal

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML

from forewarn.errors import ForewarnError
from forewarn.questions import mathjax

Markup = Literal["markdown", "html"]

MAX_FORMULA = 2000
TAGS = {
    *("p", "br", "hr", "div", "span", "blockquote", "pre", "code", "kbd", "ul", "ol", "li", "a", "img"),
    *("b", "strong", "i", "em", "u", "s", "del", "ins", "small", "sub", "sup", "h3", "h4", "h5", "h6"),
    *("table", "caption", "thead", "tbody", "tr", "th", "td"),
}
EMBEDDED_IMAGE = re.compile(r"data:image/(png|jpeg|gif|webp|svg\+xml);base64,")
COLOUR = re.compile(r"(background-)?color:(#?\w+|rgba?\([\d,. ]+\))")

INSIDE = rf"[\s\S]{{1,{MAX_FORMULA}}}?"
# Code, and an escaped dollar or backslash, come first: what they cover is not mathematics.
# A lone dollar follows Pandoc's rule, by which "$5 and $10" is text.
FORMULA = re.compile(
    rf"(?P<code>```{INSIDE}```|`[^`\n]{{1,500}}`|<code>{INSIDE}</code>|\\\\|\\\$)"
    rf"|\$\$(?P<dollars>{INSIDE})\$\$|\\\[(?P<brackets>{INSIDE})\\\]|\\\((?P<round>{INSIDE})\\\)"
    rf"|(?P<bare>\\begin\{{(?P<name>(?:{mathjax.ENVIRONMENTS})\*?)\}}{INSIDE}\\end\{{(?P=name)\}})"
    rf"|\$(?!\s)(?P<dollar>(?:[^$\\\n]|\\.){{1,{MAX_FORMULA}}})(?<!\s)\$(?!\d)"
)
_DISPLAYED = ("dollars", "brackets", "bare")
# Formulas wait behind private-use characters while Markdown and the cleaner do their work.
_HELD = re.compile("\ue000(\\d+)\ue001")
_RESERVED = re.compile("[\ue000\ue001\0]|&#0*5734[45];?|&#x0*e00[01];?", re.IGNORECASE)
_TAG = re.compile(r'(<(?:[^>"]|"[^"]*")*>)')
_PRODUCT = re.compile(r"(?<=[A-Za-z0-9)])\*(?=[A-Za-z0-9(])")
_latex = LatexToMathML(fancy_error=False, allow_unreliable_rendering=True)


def _times_sign(state: StateInline, silent: bool) -> bool:
    """This Markdown rule keeps the stars of 2*x*y, which would otherwise mark emphasis."""
    if not _PRODUCT.match(state.src, state.pos):
        return False
    if not silent:
        state.pending += "*"
    state.pos += 1
    return True


def _parser(*, allows_html: bool) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": allows_html}).enable(["table", "strikethrough"])
    parser.inline.ruler.before("emphasis", "times_sign", _times_sign)
    return parser


_markdown, _markdown_with_html = _parser(allows_html=False), _parser(allows_html=True)


def _parsed(parser: MarkdownIt, text: str) -> str:
    """A single line is a paragraph, so that "> 0" is no quotation, and "- 5" and "12." are no lists."""
    line = text.strip()
    if not line or "\n" in line or (parser.options["html"] and line.startswith("<")):
        return str(parser.render(text))
    return f"<p>{parser.renderInline(line)}</p>"


def _allowed(tag: str, attribute: str, value: str) -> str | None:
    if attribute == "src":
        return value if EMBEDDED_IMAGE.match(value) else None
    if attribute == "data-style":
        return value if COLOUR.fullmatch(value) else None
    if attribute == "href":
        return value if value.startswith(("https://", "http://")) else None
    return value


clean = nh3.Cleaner(
    tags=TAGS,
    attributes={
        "*": set(),
        "a": {"href"},
        "span": {"data-style"},
        "img": {"src", "alt"},
        "ol": {"start", "type"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    url_schemes={"http", "https", "data"},
    attribute_filter=_allowed,
).clean


def render(source: str, markup: Markup = "markdown") -> str:
    """Turn a text into safe HTML, or raise `ForewarnError` if a formula or a picture cannot be shown."""
    text, formulas = _hold_formulas(source)

    def as_typed(formula: re.Match[str]) -> str:
        return html.escape(formula[0])

    def as_mathml(formula: re.Match[str]) -> str:
        return _mathml(formula, markup)

    # Every other part is a tag, and MathML must not land inside one.
    parts = (_remembered_parts if len(text) < 2000 else _safe_parts)(text, markup)
    return "".join(
        _restore(part, formulas, as_typed if place % 2 else as_mathml) for place, part in enumerate(parts)
    ).strip()


def _safe_parts(text: str, markup: Markup) -> list[str]:
    parts = _TAG.split(clean(_parsed(_markdown, text) if markup == "markdown" else text.replace("\\$", "$")))
    if any(tag.startswith("<img") and ' src="' not in tag for tag in parts[1::2]):
        raise ForewarnError("Its picture is kept elsewhere, or is not a PNG, JPEG, GIF, WebP or SVG.")
    return parts


# With their formulas held apart, a question's variants mostly have the same text.
_remembered_parts = lru_cache(maxsize=4000)(_safe_parts)


def markdown_as_html(source: str) -> str:
    """Turn Markdown that may hold HTML, as Moodle's does, into HTML. Its LaTeX stays as typed."""
    text, formulas = _hold_formulas(source)
    return _restore(
        _parsed(_markdown_with_html, text), formulas, lambda formula: html.escape(formula[0])
    ).strip()


def portable(source: str, markup: Markup) -> str:
    r"""Give a text as HTML for MathJax, whose formulas stand between \( \) or \[ \]."""
    text, formulas = _hold_formulas(source)
    text = _parsed(_markdown, text) if markup == "markdown" else text.replace("\\$", "$")

    def delimited(formula: re.Match[str]) -> str:
        latex = html.escape(_latex_of(formula, markup), quote=False)
        return rf"\[{latex}\]" if formula.lastgroup in _DISPLAYED else rf"\({latex}\)"

    return _restore(text, formulas, delimited).strip()


def plain(source: str, markup: Markup) -> str:
    """Give the words of a text on one line, for a title."""
    words = html.unescape(nh3.clean(source, tags=set())) if markup == "html" else source
    return " ".join(words.split())


def _hold_formulas(source: str) -> tuple[str, list[re.Match[str]]]:
    formulas: list[re.Match[str]] = []

    def hold(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        formulas.append(found)
        return f"\ue000{len(formulas) - 1}\ue001"

    return FORMULA.sub(hold, _RESERVED.sub("", source)), formulas


def _restore(text: str, formulas: list[re.Match[str]], show: Callable[[re.Match[str]], str]) -> str:
    return _HELD.sub(lambda held: show(formulas[int(held[1])]) if int(held[1]) < len(formulas) else "", text)


def _latex_of(formula: re.Match[str], markup: Markup) -> str:
    latex = formula[formula.lastgroup or 0]
    if markup == "html":
        latex = html.unescape(re.sub(r"</?(br|p|span)\b[^<>]*>", " ", latex)).replace("\xa0", " ")
    return latex


def _mathml(formula: re.Match[str], markup: Markup) -> str:
    latex = mathjax.standard(_latex_of(formula, markup))
    try:
        return latex_as_mathml(latex, displayed=formula.lastgroup in _DISPLAYED)
    except LatexError as error:
        problem = str(error).partition(": ")[2] or str(error)
        raise ForewarnError(f"The formula {formula[0][:80]} cannot be shown: {problem}") from error


def latex_as_mathml(latex: str, *, displayed: bool = False) -> str:
    """Convert standard LaTeX, or raise `LatexError`."""
    mathml = _latex.convert_with_local_state(latex, displaystyle=displayed)
    if ' style="' not in mathml:
        return mathml
    # The content security policy allows no style attribute, so the page's script applies these.
    return _TAG.sub(lambda tag: tag[0].replace(' style="', ' data-style="'), mathml)

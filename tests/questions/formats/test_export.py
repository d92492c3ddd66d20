"""Moodle XML that is written reads back as the same questions, or says how it differs."""

import pytest
from msgspec.structs import replace

from forewarn.questions import TEST_SEEDS, Draft, prepare
from forewarn.questions.formats.export import moodle_xml
from forewarn.questions.formats.importing import identity, import_file
from forewarn.questions.formats.plain import read_question, write_plain
from tests.questions.formats.support import SAMPLES, answer, data_sets, marks, moodle, sample, variant

SHOWN = {"correctanswerformat": 1, "correctanswerlength": 3}
ENTRIES = [
    *(entry for path in sorted(SAMPLES.glob("*.xml")) for entry in sample(path.name) if entry.draft),
    moodle("cloze", r"{2:MCVS:=\(\frac{1\}{2\}\)~a\#~%50%&#36;} {1:MR:=a~=b~c} {1:SAC:=a&amp;\}*~%50%=}"),
    moodle(
        "calculatedmulti",
        r"\(\sqrt{{a}}\)",
        answer("{=sqrt({a})}", **SHOWN),
        answer("{a}", 0),
        data_sets(a=[2, 3]),
    ),
]


def exported(text):
    data, losses = moodle_xml([Draft(read_question(text), "T", "U")])
    return import_file("a.xml", data)[0] if b"<question " in data else None, " ".join(
        x.reason for x in losses
    )


def behaviour(question):
    """Give what students see and earn in each variant, apart from feedback."""
    variants = (prepare(question, seed) for seed in (TEST_SEEDS if question.parameters else [0]))
    return [
        (
            v.html("q"),
            v.key_html,
            [v.marks(one) for one in (v.right_response(), *map(v.wrong_response, range(3)))],
        )
        for v in variants
    ]


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.kind)
def test_what_came_from_moodle_goes_back_and_into_plain_text(entry):
    data, losses = moodle_xml([entry.draft])
    (again,) = import_file("a.xml", data)
    assert (losses, again.unit, again.title) == ([], entry.unit, entry.title)
    assert behaviour(again.draft.question) == behaviour(entry.draft.question)
    assert identity(again.draft.question) == identity(entry.draft.question)
    assert variant(again).explanation_html == variant(entry).explanation_html
    (plain,) = import_file("a.txt", write_plain([entry.draft]).encode())
    assert behaviour(plain.draft.question) == behaviour(entry.draft.question)


def test_markdown_becomes_what_moodle_draws_and_is_known_again():
    draft = Draft(read_question("Is **$a<b$** \\$5?\nchoice:\n[x] $x$\n[ ] no"), "T", "U")
    data, known = moodle_xml([draft, replace(draft, unit="V")])[0], set()
    assert rb"strong&gt;\(a&amp;lt;b\)" in data
    import_file("a.txt", write_plain([draft]).encode(), known)
    assert [(e.unit, e.status) for e in import_file("a.xml", data, known)] == [
        ("U", "duplicate"),
        ("V", "duplicate"),
    ]


def test_plain_numbers_still_vary():
    entry, loss = exported(
        "let a = 2..9\nlet b = a + 1\nFind $@{a}^2 \\cdot \\frac{a}{@{b}}$.\nnumber: 2a - b"
    )
    variants = [variant(entry, seed) for seed in TEST_SEEDS]
    assert (loss, len({one.identity for one in variants})) == ("", 8)
    assert all(
        one.mark([str(int(one.values["a"]) - 1)]) == 1 and "<mi>a</mi>" in one.text_html for one in variants
    )


@pytest.mark.parametrize(
    ("text", "loss", "answers", "earned"),
    [
        ("let a = -3..-3\nIf $@{a x} = 6$?\nnumber: 6/a", "same ones", ["-2", "2"], [1, 0]),
        ("A third?\nnumber: 1/3", "within 0.1%", ["0.3333", "0.33"], [1, 0]),
        ("Tick.\nseveral:\n[x] a\n[x] b\n[ ] c", "part marks", [[0, 1], [0], [0, 1, 2]], [1, 0.5, 0]),
        ("Pick.\nchoice:\n[x] a\n[47%] b", "rounded", [0, 1], [1, 0.5]),
    ],
)
def test_a_change_is_named(text, loss, answers, earned):
    entry, named = exported(text)
    assert (named.startswith("Changed"), loss in named, marks(entry, *answers)) == (True, True, earned)


def test_a_matrix_becomes_a_table_of_blanks():
    entry, loss = exported("Write it.\nmatrix: [[1, 2], [3, 4]]")
    assert ("each entry" in loss, variant(entry).right_response()) == (True, list("1234"))


@pytest.mark.parametrize(
    "part", ["expression: 2x", "roots: 1, 2", "number: none", "number: DNE", "number: oo", "number: 2i"]
)
def test_what_moodle_cannot_mark_is_left_out(part):
    entry, loss = exported(f"What?\n{part}")
    assert (entry, loss.startswith("Left out: Moodle")) == (None, True)


def test_a_bank_knows_its_own_export_unless_it_was_edited():
    question = read_question("let a = 2..9\nDouble $@{[a, 1]}$.\nvector: 2[a, 1]")
    data, _ = moodle_xml([Draft(question, "T", "U")])

    def status(data, *known):
        return import_file("a.xml", data, set(known))[0].status

    assert status(data, identity(question)) == "duplicate"
    assert status(data) == "imported"
    assert status(data.replace(b"Double", b"Twice"), identity(question)) == "imported"

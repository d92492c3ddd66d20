"""The manual's examples run, its links lead somewhere, and it leaves out no command or public name."""

import doctest
import re
import shlex
import shutil
import tomllib
from importlib import import_module
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

import forewarn
from forewarn.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
REFERENCE = ROOT / "docs/reference/commands.md"


def examples(page):
    return re.findall(
        r"^```(python|sh)\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("docs") / "forewarn-demo"
    assert CliRunner().invoke(main, ["demo", str(folder)]).exit_code == 0
    return folder


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_the_examples_run(page, demo, cli, tmp_path, monkeypatch):
    shutil.copytree(demo, tmp_path / demo.name)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in code.replace("\\\n", " ").splitlines():
            words = shlex.split(line, comments=True)
            if words[:2] == ["forewarn", "serve"]:
                # A server runs until stopped, so only its arguments are tried here.
                main.commands["serve"].make_context("serve", words[2:])
            elif words[:1] == ["forewarn"]:
                cli(*words[1:])


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(page, link)] == []


def test_the_pages_that_the_code_names_exist():
    code = "".join(
        path.read_text("utf-8") for top in ("src", "benchmarks") for path in (ROOT / top).rglob("*.py")
    )
    assert [name for name in re.findall(r"docs/[\w/-]+\.md", code) if not (ROOT / name).exists()] == []


def test_every_picture_is_shown_small_and_said_to_be_simulated():
    shown = [found for page in PAGES for found in re.findall(r"!\[(.*?)\]\(.*/(.*?)\)", prose(page))]
    pictures = list((ROOT / "docs/pictures").iterdir())
    assert {name for _, name in shown} == {picture.name for picture in pictures}
    assert [name for alt, name in shown if "simulated" not in alt] == []
    assert sum(picture.stat().st_size for picture in pictures) < 1_000_000


@pytest.mark.parametrize("page", sorted((ROOT / "docs/teach").glob("*.md")), ids=lambda page: page.name)
def test_the_buttons_that_teachers_are_told_to_press_exist(page):
    """Bold type with a capital and no stop is a screen's own words. Other platforms' menus are in italics."""
    files = [path for kind in ("html", "py") for path in (ROOT / "src/forewarn").rglob(f"*.{kind}")]
    screens = re.sub(
        r"\{%[^%]*\b(if|else|endif)\b[^%]*%\}", "", "".join(path.read_text("utf-8") for path in files)
    )
    bold = re.findall(r"\*\*(.+?)\*\*", " ".join(prose(page).partition("\n> ")[0].split()))
    names = [name for path in bold if re.fullmatch(r"[A-Z].*[^.,:]", path) for name in path.split(" > ")]
    assert [name for name in names if name not in screens] == []


def test_the_changelog_starts_with_this_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["version"]
    assert re.search(r"^## (.*)", prose(ROOT / "CHANGELOG.md"), re.MULTILINE)[1] == version


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page for page in PAGES[1:] if f"({page.relative_to(ROOT).as_posix()})" not in readme] == []


@pytest.mark.parametrize("name", main.commands)
def test_the_reference_has_every_command_and_option(name):
    line = re.search(rf"^\| `{name}\b.*", REFERENCE.read_text(encoding="utf-8"), re.MULTILINE)[0]
    options = [option for option in main.commands[name].params if isinstance(option, click.Option)]
    assert [option.name for option in options if not any(flag in line for flag in option.opts)] == []


def test_the_reference_has_every_public_name():
    text = REFERENCE.read_text(encoding="utf-8")
    assert [name for name in forewarn.__all__ if not re.search(rf"`{name}\b", text)] == []


SOURCES = [
    path for path in sorted((ROOT / "src").rglob("*.py")) if ">>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("path", SOURCES, ids=lambda path: path.stem)
def test_the_examples_in_docstrings_hold(path):
    name = ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    assert doctest.testmod(import_module(name)).failed == 0

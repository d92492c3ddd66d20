"""Which files of a term each new file replaces. A preview proposes it, and Keep records it."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, count
from pathlib import PurePosixPath

from forewarn.errors import ForewarnError
from forewarn.readers import Reading, changed
from forewarn.readers.inputs import role_of
from forewarn.readers.platforms import pulled
from forewarn.web.uploads.changes import Settings
from forewarn.web.uploads.models import Contents, UploadedFile
from forewarn.web.uploads.sources import Sources

ONE_EACH = (Contents.ROSTER, Contents.PLACEMENT, Contents.LOTTERY)
# A file is about the same students as an older one if it has this share of them.
SAME_CLASS = 0.5


def propose(kept: Sources, files: Sequence[UploadedFile], answers: Settings) -> None:
    """Give each file its path, and say what those replace about which nothing has been said yet."""
    current, files = list(kept.current.values()), [file for file in files if file.holds]
    for file in files:
        # A file that is uploaded again takes its place back.
        twins = {old.pk for old in kept.files if old.digest == file.digest}
        rivals = [old for old in current if old.holds == file.holds and file.holds in ONE_EACH]
        rivals += [old for old in current if file.replaces is None and twins & set(old.replaces or ())]
        if rivals:
            replace(file, rivals)
    _place(kept, files)
    new = [file for file in files if file.replaces is None]
    pairs = [(file, old) for file in new for old in current if _may_replace(file, old)]
    beside = None
    with suppress(ForewarnError):
        beside = kept.plus(files, answers).read() if pairs else None
    for file in new:
        replace(file, [old for each, old in pairs if each is file and _does_replace(file, old, beside)])
    _place(kept, files)


def refuse_two_of_a_kind(files: Sequence[UploadedFile]) -> None:
    for holds in ONE_EACH:
        if sum(file.holds == holds for file in files) > 1:
            raise ForewarnError(
                f"More than one file is marked “{holds.label}”, and a term has only one.\n"
                "Say what each file holds, or put them together as the sheets of one workbook."
            )


def replace(file: UploadedFile, older: Sequence[UploadedFile]) -> None:
    """What the older files replaced stays replaced, even if their own upload is undone."""
    keys = [*(old.pk for old in older), *chain.from_iterable(old.replaces or () for old in older)]
    file.replaces = list(dict.fromkeys([*(file.replaces or ()), *keys]))


def outdated(file: UploadedFile, kept: Sources, reading: Reading | None) -> list[UploadedFile]:
    """The kept files of which the readers take this one to be a newer download."""
    parts = [part for part in reading.files if part.kind != "not read"] if reading else []
    by = {path: {part.replaced_by for part in parts if part.file == path} for path in kept.current}
    return [old for path, old in kept.current.items() if by[path] == {file.path}]


def inherit(settings: Settings, file: UploadedFile, old: UploadedFile) -> Settings:
    """The settings in which a file counts beside the same others as the one that it replaces."""
    rules = settings.get("file", {})
    others = [path for path, rule in rules.items() if old.path in rule.get("beside", ())]
    others += rules.get(old.path, {}).get("beside", [])
    return changed(settings, {"file": {file.path: {"beside": others}}}) if others else settings


def clash(one: UploadedFile, other: UploadedFile) -> bool:
    """Whether two files cannot both count."""
    return one.path == other.path or (one.holds == other.holds and one.holds in ONE_EACH)


def unnumbered(quiz: str) -> str:
    """A quiz's name without the number by which the readers tell it from a namesake in another file."""
    return re.sub(r" \(\d+\)$", "", quiz)


def _may_replace(file: UploadedFile, old: UploadedFile) -> bool:
    namesake = file.name.casefold() == old.name.casefold()
    namesake |= all("_participants" in each.name for each in (file, old))
    is_whole = _is_whole_term(file) or _is_whole_term(old)
    return file.holds == old.holds and (namesake or is_whole or file.holds == Contents.OUTCOMES)


def _is_whole_term(file: UploadedFile) -> bool:
    """A downloaded term has all of its marks in one table, which the readers match with no other file."""
    return role_of(file.name) == "responses"


def _does_replace(file: UploadedFile, old: UploadedFile, beside: Reading | None) -> bool:
    """Some platforms give every download one name, whatever its quiz or section."""
    if beside is None or any(part.kind == pulled.KIND and part.file == file.path for part in beside.files):
        return file.name.casefold() == old.name.casefold()
    parts = [[part for part in beside.files if part.file == each.path] for each in (file, old)]
    ours, theirs = ({label for part in some for label in part.named} for some in parts)
    same_class = len(ours & theirs) > SAME_CLASS * len(theirs)
    if file.holds == Contents.OUTCOMES:
        return same_class or (file.name == old.name and not ours & theirs and len(ours) > len(theirs))
    if any(part.replaced_by for part in chain(*parts)):
        return not any(part.replaced_by for part in parts[0])
    ours, theirs = (
        {c.heading for p in some for c in p.columns if c.role in ("quiz", "midterm", "practice")}
        or {name for p in some for name in p.quizzes}
        for some in parts
    )
    if _is_whole_term(file) != _is_whole_term(old):
        ours, theirs = ({unnumbered(name) for p in some for name in p.quizzes} for some in parts)
        return same_class and bool(ours & theirs) and (_is_whole_term(file) or theirs <= ours)
    return not theirs or (bool(ours & theirs) and (same_class or ours != theirs))


def _place(kept: Sources, files: Sequence[UploadedFile]) -> None:
    """A file takes the path of a namesake that it replaces, and with it what the settings say of that."""
    replaced = {key for file in files for key in file.replaces or ()}
    taken = {old.path.casefold() for old in kept.current.values() if old.pk not in replaced}
    for file in files:
        heirs = [
            old.path
            for old in kept.current.values()
            if old.pk in (file.replaces or ()) and old.name == file.name
        ]
        file.path = next(path for path in chain(heirs, _paths(file)) if path and path.casefold() not in taken)
        taken.add(file.path.casefold())


def _paths(file: UploadedFile) -> Iterable[str]:
    if file.holds in ONE_EACH:
        return (f"{file.holds}{'.' * dots}{PurePosixPath(file.name).suffix.lower()}" for dots in count())
    numbered = (f"{file.holds}/{copy}/{file.name}" for copy in count(2))
    return chain([file.path, f"{file.holds}/{file.name}"], numbered)

"""An upload that is not kept yet: changing it, reading it and keeping it."""

import json
from contextlib import suppress
from datetime import date
from functools import reduce

from django.utils import timezone

from forewarn.errors import ForewarnError, InputError
from forewarn.readers import Reading, changed, with_role
from forewarn.readers.config import Config
from forewarn.web.checks.results import begun
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site import hooks
from forewarn.web.site.database import writing
from forewarn.web.uploads import findings, past, replacing, returned, students
from forewarn.web.uploads.changes import Settings, applied, difference
from forewarn.web.uploads.edits import Edits
from forewarn.web.uploads.models import Upload, UploadedFile
from forewarn.web.uploads.sources import Sources
from forewarn.web.uploads.unpacking import unpack
from forewarn.web.uploads.versions import kept_ids
from forewarn.words import count


class Preview:
    """The upload is read on top of what is `kept`, which for a past term is nothing."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.kept = (
            Sources(CourseTerm(name=upload.past_name)) if upload.past_name else Sources.of(upload.term)
        )
        self.files = list(upload.files.all()) if upload.pk else []
        self.found: findings.Findings = json.loads(upload.findings or "{}")
        self.answered = self.found.get("answered", [])
        self.joined: dict[str, int] = self.found.get("joined", {})
        # What a colleague has kept or undone meanwhile changes what these files replace.
        for file in self.files if self.found.get("basis") != kept_ids(upload.term) else ():
            file.replaces = None
        replacing.propose(self.kept, self.files, upload.answers)

    @property
    def sources(self) -> Sources:
        return self.kept.plus(self.files, self.upload.answers)

    def change_settings(self, edits: Edits) -> None:
        """Apply answers and edited columns. A value that cannot be is refused with its remedy alone."""
        reading = self.sources.read() if edits.replies or edits.columns else None
        settings = {} if edits.forget else reduce(applied, edits.settings, self.sources.settings)
        self.answered = [each for each in self.answered if settings and each["undo"] not in edits.settings]
        try:
            if reading:
                settings = self._with_columns(self._with_replies(settings, reading, edits), reading, edits)
            Config.of(settings)
        except InputError as error:
            raise ForewarnError(f"One of the values cannot be used. {error.remedy}") from None
        self._set(settings)
        self.joined |= edits.joined

    def change_files(self, edits: Edits) -> None:
        dropped, stated = unpack(edits.dropped, edits.dropped_hold)
        self._set(changed(self.sources.settings, stated))
        older = {old.pk: old for old in self.kept.current.values()}
        for file in self.files:
            if file.pk in edits.holds:
                file.holds, file.path, file.replaces = edits.holds[file.pk], "", None
            elif file.pk in edits.replaces:
                file.replaces = []
                replacing.replace(file, [old for key, old in older.items() if key == edits.replaces[file.pk]])
        known = {(file.digest, file.holds) for file in (*older.values(), *self.files)}
        new = list({(f.digest, f.holds): f for f in dropped if (f.digest, f.holds) not in known}.values())
        faulty = self._corrected_by(new) if self.files and self.found["problem"] else []
        self.upload.changed = timezone.now()
        with writing():
            if new or not self.upload.pk:
                self.upload.save()
            self.upload.files.filter(pk__in=[file.pk for file in faulty]).delete()
            for file in new:
                file.upload = self.upload
                file.save()
        self.files = [file for file in self.files if file not in faulty] + new
        replacing.propose(self.kept, self.files, self.upload.answers)

    def leave_out_returned(self) -> None:
        """Leave out columns that hold the term's own check tests, unless the teacher has seen them count."""
        if self.upload.past_name or not begun(self.upload.term).exists():
            return
        with suppress(ForewarnError):
            decided = {quiz.name for quiz in self.kept.read().proposed.held} if self.kept.files else set()
            decided |= {*self.found.get("twice", ())}
            reading = self.sources.read()
            for column in returned.columns(self.upload.term, reading, decided):
                self._set(with_role(self.sources.settings, reading, column, "ignored"))

    def adds_nothing(self) -> bool:
        if not self.upload.past_name:
            return not self.files and not self.upload.answers
        digests, finished = (
            {file.digest for file in self.files},
            self.upload.term.course.terms.filter(plan__finished=True),
        )
        return any(
            digests <= {file.digest for file in stored.current.values()}
            and not difference(stored.settings, applied(stored.settings, self.upload.answers))
            for stored in map(Sources.of, finished)
        )

    def examine(self) -> Reading | None:
        self.found, reading = findings.examine(self.kept, self.files, self.sources)
        self.found |= {"basis": kept_ids(self.upload.term), "answered": self.answered, "joined": self.joined}
        if self.upload.past_name and reading:
            self.found["past"] = past.proposal(self.upload, reading.proposed)
        return reading

    def is_as(self, seen: findings.Findings) -> bool:
        """Whether nothing is wrong or unanswered, and the teacher has `seen` all that would be accepted."""
        found, shown = self.found, {question["key"] for question in seen["questions"]}
        return (
            not found["problem"]
            and all(
                found.get(key) == seen.get(key) for key in ("basis", "past") if found.get(key) is not None
            )
            and (not found["other_class"] or bool(seen.get("other_class")))
            and all(q["key"] in shown if q["default"] else not q["blocks"] for q in found["questions"])
        )

    def keep(self, reading: Reading, edits: Edits) -> None:
        """Accept the proposals, record what is replaced, and store nothing of a file that is not read."""
        upload, settings = self.upload, changed(self.sources.settings, reading.plan)
        read = {part.file for part in reading.files if part.kind != "not read"}
        for file in self.files:
            if file.path not in read:
                file.holds, file.replaces = "", []
            replacing.replace(file, replacing.outdated(file, self.kept, reading))
            for old in (old for old in self.kept.current.values() if old.pk in (file.replaces or ())):
                settings = replacing.inherit(settings, file, old)
        # The week of a quiz that went with a replaced file would otherwise announce a quiz to come.
        present = {column.quiz for part in reading.files if not part.replaced_by for column in part.columns}
        self._set(applied(settings, {"quiz": dict.fromkeys(set(self.found["lost"]) - present)}))
        summary, final = self.found["summary"], self.sources.read()
        if final.term is None or (upload.past_name and not final.term.has_outcomes):
            # Accepting the proposals has raised a further question.
            self.examine()
            self.save()
            return
        joined = {each["id"]: self.joined.get(each["id"], each["week"]) for each in self.found["joiners"]}
        if late := sum(week > 1 for week in joined.values()):
            summary += f"; {count(late, 'student')} joined late"
        with writing():
            if proposed := self.found.get("past"):
                start = edits.start or date.fromisoformat(proposed["start"])
                corrects = proposed["corrects"] if edits.corrects is None else edits.corrects
                upload.term = past.term_for(upload, self.files, final.term, start, corrects)
                summary = f"a correction of {upload.term}" if corrects else summary
            upload.status, upload.summary = Upload.Status.KEPT, summary
            self.save()
            upload.files.filter(holds="").delete()
            students.follow(upload.term, final, upload, joined)
            hooks.call("upload_kept", upload)

    def save(self) -> None:
        is_kept = self.upload.status == Upload.Status.KEPT
        self.upload.findings = "" if is_kept else json.dumps(self.found, default=str)
        with writing():
            self.upload.save()
            UploadedFile.objects.bulk_update(self.files, ["path", "holds", "replaces"])

    def _corrected_by(self, new: list[UploadedFile]) -> list[UploadedFile]:
        """New files correct their namesakes. With no namesake, they correct the faulty file of their kind."""
        namesakes = [file for file in self.files if file.name in {each.name for each in new}]
        faulty = [file for file in self.files if file.pk == self.found.get("faulty", {}).get("id")]
        return namesakes or [file for file in faulty if file.holds in {each.holds for each in new}]

    def _set(self, settings: Settings) -> None:
        self.upload.answers = difference(self.kept.settings, settings)

    def _with_replies(self, settings: Settings, reading: Reading, edits: Edits) -> Settings:
        names = findings.Names(self.sources.current)
        roles = {values.get("role") for *_, values in edits.columns}
        for question in reading.questions:
            # A column of names would otherwise take the place of the ids that the teacher saw proposed.
            is_accepted = question.notice.code == "which_id" and "name" in roles and "id" not in roles
            if reply := edits.replies.get(findings.question_key(question), is_accepted and question.default):
                before, settings = settings, question.apply(settings, reply)
                undo = difference(settings, before)
                self.answered.append({"wording": names.of(question), "reply": names.of(reply), "undo": undo})
        return settings

    def _with_columns(self, settings: Settings, reading: Reading, edits: Edits) -> Settings:
        sheets = {part.name: findings.columns_of(part, reading.proposed) for part in reading.files}
        for sheet, place, values in edits.columns:
            for column in sheets.get(sheet, [])[place : place + 1]:
                settings = with_role(settings, reading, column, values.pop("role", column.role), **values)
        return settings

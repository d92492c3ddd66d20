"""What an instructor types in to make a timetable."""

import calendar
from datetime import date
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from forewarn.web.checks.models import Timetable
from forewarn.web.courses.models import CourseTerm
from forewarn.web.site.forms import ChangesForm

LONGEST_HOLIDAY_DAYS = 200


@cache
def _zones() -> list[tuple[str, str]]:
    names = sorted(available_timezones() - {"localtime", "Factory"})
    return [("", "Choose a city"), *((name, name.replace("_", " ")) for name in names)]


class Menu(forms.Select):
    """Django renders two templates for each option, which is slow for the world's time zones."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        chosen = self.format_value(value)
        rows: list[Any] = list(self.choices)
        options = format_html_join(
            "",
            '<option value="{}"{}>{}</option>',
            ((key, " selected" * (str(key) in chosen), words) for key, words in rows),
        )
        attributes = flatatt(self.build_attrs(self.attrs, attrs))
        return format_html('<select name="{}"{}>{}</select>', name, attributes, options)


class DayField(forms.DateField):
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")

    def validate(self, value: date | None) -> None:
        super().validate(value)
        if value and not 2000 <= value.year < 2200:
            raise forms.ValidationError("Check the year.")


class TimetableForm(ChangesForm):
    """It has the timetable's settings, and a weekday and a time for each section."""

    first_day = DayField(label="Week 1 begins on")
    zone = forms.ChoiceField(
        label="Time zone",
        choices=_zones,
        widget=Menu({"data-own-zone": True}),
        help_text="Times stay the same on the local clock when it goes forward or back.",
    )
    minutes = forms.IntegerField(label="Minutes in which to start", min_value=5, max_value=12 * 60)
    releases = forms.BooleanField(label="Release the results once every section has sat", required=False)

    def __init__(self, term: CourseTerm, data: Any) -> None:
        self.timetable = Timetable.objects.filter(term=term).first() or Timetable(
            term=term, first_day=term.start
        )
        super().__init__(data, initial=dict(vars(self.timetable)))
        self.settings = [self[name] for name in self.fields]
        stored, self.slots = {slot.section: slot for slot in self.timetable.slots.all()}, []
        weekdays = [("", "By hand"), *enumerate(calendar.day_name)]
        for section in term.sections():
            key, name = section.encode().hex(), section or "the students with no section"
            day = forms.TypedChoiceField(
                choices=weekdays, coerce=int, empty_value=None, required=False, widget=Menu
            )
            clock = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"), required=False)
            for field, part, words in ((day, "weekday", "Day"), (clock, "time", "Time")):
                field.show_hidden_initial, field.widget.attrs["aria-label"] = True, f"{words} for {name}"
                self.fields[f"{part}-{key}"] = field
                self.initial[f"{part}-{key}"] = getattr(stored.get(section), part, None)
            self.slots.append((section, self[f"weekday-{key}"], self[f"time-{key}"]))

    def clean(self) -> None:
        for _, day, clock in self.slots:
            has_day = self.cleaned_data.get(day.name) is not None
            if has_day and not clock.errors and self.cleaned_data.get(clock.name) is None:
                self.add_error(clock.name, "Give the time too.")
            elif not has_day and self.cleaned_data.get(clock.name) and day.name not in self.changed_data:
                self.add_error(day.name, "Choose the day too, or clear the time.")

    def save(self) -> None:
        """Store what was changed. The caller holds a transaction."""
        values, changes = self.cleaned_data, self.changes()
        settings = {field.name: values[field.name] for field in self.settings}
        changed = {name: value for name, value in settings.items() if name in changes}
        timetable, _ = Timetable.objects.update_or_create(changed, settings, term=self.timetable.term)
        for section, day, clock in self.slots:
            if day.name in changes or clock.name in changes:
                timetable.slots.filter(section=section).delete()
                if values[day.name] is not None:
                    timetable.slots.create(section=section, weekday=values[day.name], time=values[clock.name])


class HolidayForm(forms.Form):
    first = DayField(label="From")
    last = DayField(label="To", required=False, help_text="Leave it empty for a single day.")

    def clean(self) -> None:
        first, last = self.cleaned_data.get("first"), self.cleaned_data.get("last")
        if first and last and not 0 <= (last - first).days < LONGEST_HOLIDAY_DAYS:
            self.add_error(
                "last", f"It must end on its first day, or within {LONGEST_HOLIDAY_DAYS} days after."
            )

    def span(self) -> list[str]:
        first = self.cleaned_data["first"]
        return [first.isoformat(), (self.cleaned_data["last"] or first).isoformat()]

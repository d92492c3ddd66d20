"""The page that sizes the list and words its message."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from forewarn.web.courses import plans
from forewarn.web.courses.access import TermScope, term_view
from forewarn.web.courses.models import Plan
from forewarn.web.follow_up.forms import PlanForm
from forewarn.web.follow_up.wording import template_of
from forewarn.web.site.pages import posted


@term_view()
def plan(request: HttpRequest, scope: TermScope) -> HttpResponse:
    stored = Plan.of(scope.term)
    form = PlanForm(posted(request), initial=vars(stored) | {"message": template_of(stored).text})
    if not form.is_valid():
        return scope.render(request, "follow_up/plan.html", form=form)
    plans.change(scope.term, **form.changes())
    messages.success(request, "Saved.")
    return redirect("front", scope.term.pk)

"""The wording of the message that staff send to students."""

from forewarn.report import TEMPLATES, Template
from forewarn.report.wording import as_template
from forewarn.web.courses.models import Plan


def template_of(plan: Plan) -> Template:
    return Template.parse(plan.message) if plan.message else as_template(TEMPLATES[0])

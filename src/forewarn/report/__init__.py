"""The weekly report, message drafts and the paper's figures. Matplotlib loads only to draw."""

from typing import TYPE_CHECKING

from forewarn.report.contents import Report, build_report
from forewarn.report.drafting import draft_for, drafts, write_drafts
from forewarn.report.messages import Draft
from forewarn.report.pages import (
    STATIC,
    render_page,
    report_html,
    reteach_view,
    sparkline,
    student_view,
    trust_view,
    write_report,
)
from forewarn.report.wording import TEMPLATES, Template

if TYPE_CHECKING:
    from forewarn.report.study_page import write_study

__all__ = [
    "STATIC",
    "TEMPLATES",
    "Draft",
    "Report",
    "Template",
    "build_report",
    "draft_for",
    "drafts",
    "render_page",
    "report_html",
    "reteach_view",
    "sparkline",
    "student_view",
    "trust_view",
    "write_drafts",
    "write_report",
    "write_study",
]


def __getattr__(name: str) -> object:
    if name == "write_study":
        from forewarn.report.study_page import write_study

        return write_study
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

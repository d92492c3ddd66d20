"""Terms from the Open University Learning Analytics Dataset, as its public download lays it out.

Kuzilek, Hlosta and Zdrahal, Scientific Data 4, 170171 (2017); CC BY 4.0.

A week is a due date, and it closes seven days later; work handed in after that is missed. A
withdrawal is a fail. The `-exam` terms hold only those with an exam mark, and 40 passes.
"""

from pathlib import Path

import polars as pl

from forewarn.term import Settings, Term

CREDIT = (
    "Fitted on modules BBB, DDD and FFF of the Open University Learning Analytics Dataset "
    "(Kuzilek, Hlosta and Zdrahal, Scientific Data 4, 170171, 2017; CC BY 4.0)."
)
MODULES = ("BBB", "DDD", "FFF")
PASS_MARK = 40
GRACE_DAYS = 7


def read_terms(folder: Path) -> dict[str, Term]:
    """Every term of `MODULES`, by names such as DDD-2014J and DDD-2014J-exam."""
    tables = {
        name: pl.read_csv(folder / f"{name}.csv", null_values=["", "?"], infer_schema_length=None)
        for name in ("assessments", "studentAssessment", "studentInfo", "studentRegistration")
    }
    run = ["code_module", "code_presentation"]
    students = tables["studentInfo"].join(tables["studentRegistration"], on=[*run, "id_student"])
    terms = {}
    for (module, start), assessments in sorted(tables["assessments"].partition_by(run, as_dict=True).items()):
        if module in MODULES:
            enrolled = students.filter(code_module=module, code_presentation=start)
            terms |= _terms(f"{module}-{start}", assessments, tables["studentAssessment"], enrolled)
    return terms


def _terms(
    name: str, assessments: pl.DataFrame, marks: pl.DataFrame, students: pl.DataFrame
) -> dict[str, Term]:
    is_exam = pl.col("assessment_type") == "Exam"
    work = (
        assessments.filter(~is_exam & (pl.col("date") < pl.col("date").filter(is_exam).min()).fill_null(True))
        .sort("date", "id_assessment")
        .with_columns(
            week=pl.col("date").rank("dense"),
            item=pl.format("{}{}", "assessment_type", pl.int_range(1, pl.len() + 1).over("assessment_type")),
        )
    )
    marks = marks.drop_nulls("score").rename({"id_student": "student"})
    answers = marks.join(work, on="id_assessment").filter(
        pl.col("date_submitted") <= pl.col("date") + GRACE_DAYS
    )
    closes = work["date"].unique().sort() + GRACE_DAYS
    left = students["date_unregistration"]
    left_week = closes.search_sorted(left.fill_null(closes[-1] + 1)) + 1
    exam = marks.join(assessments.filter(is_exam), on="id_assessment").select("student", "score")
    everyone = students.select(
        student="id_student",
        left_week=pl.when(left_week <= len(closes)).then(left_week),
        passed=pl.col("final_result").is_in(["Pass", "Distinction"]),
    ).join(exam, on="student", how="left")
    classes = {name: (everyone, "course")}
    if not exam.is_empty():
        sat = everyone.drop_nulls("score").with_columns(passed=pl.col("score") >= PASS_MARK)
        classes[f"{name}-exam"] = (sat, "exam")
    return {
        label: Term.build(
            answers.join(group, on="student", how="semi").select(
                "student", "week", "item", "score", max_score=100
            ),
            roster=group.select("student", "left_week"),
            outcomes=group,
            settings=Settings(weeks=len(closes), pass_mark=PASS_MARK, outcome=outcome),
            name=label,
        )
        for label, (group, outcome) in classes.items()
    }

"""The call list on paper, or in a file of whichever kind its name says."""

from pathlib import Path

from app.documents import templates
from core import phrasing
from core.analysis.calls.exporting import as_table
from core.analysis.calls.listing import UNASSIGNED, VIEWS, CallList, Narrowing
from core.analysis.calls.rows import basis, ranked_by, rows_of
from core.analysis.selection import describe
from core.data.cohort import Cohort
from core.data.columns import Role
from core.data.exporting import write_table, write_whole
from core.workspace.records import today

MOST_PRINTED = 2_000


def call_sheet(found: CallList, cohort: Cohort, narrowing: Narrowing, *, prints_itself: bool = False) -> str:
    study, count = found.study, len(found.rows)
    first = f" These are the first {MOST_PRINTED:,}; an export has them all." * (count > MOST_PRINTED)
    whom = [
        describe(study, cohort),
        narrowing.practice and f"practice {narrowing.practice}",
        narrowing.assignee
        and ("unassigned" if narrowing.assignee == UNASSIGNED else f"with {narrowing.assignee}"),
        "due today" * narrowing.due,
    ]
    return (
        templates()
        .get_template("call_sheet.html")
        .render(
            study=study,
            heading=f"{VIEWS[narrowing.view]}: {phrasing.people(count)}.{first}",
            whom=f"{'; '.join(filter(None, whom))}.",
            basis=basis(found, by_capacity=narrowing.capacity is not None),
            today=today(),
            who="Person" if study.schema.having(Role.ID) else "Row",
            ranked_by=ranked_by(found),
            rows=rows_of(found, found.rows[:MOST_PRINTED]),
            prints_itself=prints_itself,
        )
    )


def write_list(found: CallList, cohort: Cohort, narrowing: Narrowing, path: Path) -> None:
    if path.suffix.lower() in (".html", ".htm"):
        sheet = call_sheet(found, cohort, narrowing)
        write_whole(path, lambda draft: draft.write_text(sheet, "utf-8"))
    else:
        write_table(as_table(found), path)

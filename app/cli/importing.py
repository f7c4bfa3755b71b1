"""The command that makes a study of a file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import files, sources
from app.cli.groups import with_options
from app.cli.options import JsonOption, WorkspaceOption, open_scope, workspace_folder
from app.cli.output import note, report
from core.errors import UserError, listing
from core.phrasing import counted, people

if TYPE_CHECKING:
    from core.importing.drafting import Draft
    from core.reading.options import Reading

Names = list[str] | None


@with_options(reading=files.reading_of, joins=files.Joins)
def import_file(
    study: Annotated[str, typer.Option(help="The study's name. An existing study gets a new version.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            help="CSV, Excel, Parquet, SPSS, Stata, SAS or ARFF, or one zipped; a FHIR or OMOP export; "
            "or a .sql file."
        ),
    ] = None,
    outcome: Annotated[
        str | None,
        typer.Option(help="The column that says who is a case. For an export, condition codes as A,B."),
    ] = None,
    positive: Annotated[Names, typer.Option(help="The outcome's values that are cases, as A,B.")] = None,
    cut: Annotated[Names, typer.Option(help="Where to cut a numeric outcome, as 10,25 or median.")] = None,
    cut_upward: Annotated[
        bool, typer.Option("--cut-upward", help="Put a value equal to a cut in the higher class.")
    ] = False,
    eligible: Annotated[Names, typer.Option(help="A condition that people must meet. Repeatable.")] = None,
    call_negatives: Annotated[
        bool | None,
        typer.Option(
            "--call-negatives/--no-call-negatives",
            help="Whether a negative only means 'not diagnosed'. Default: yes if every outcome is filled in.",
        ),
    ] = None,
    first_rows: Annotated[
        bool | None,
        typer.Option("--first-rows/--all-rows", help="Whether only each person's first row counts."),
    ] = None,
    id_column: Annotated[
        str | None, typer.Option("--id", help="The column that identifies a person.")
    ] = None,
    ignore: Annotated[Names, typer.Option(help="Columns to keep out of the model, as A,B.")] = None,
    keep: Annotated[Names, typer.Option(help="Columns to predict from although they were left out.")] = None,
    group: Annotated[Names, typer.Option(help="Columns to check fairness by. They still predict.")] = None,
    changeable: Annotated[Names, typer.Option(help="Columns whose values a person can change.")] = None,
    fixed: Annotated[Names, typer.Option(help="Columns whose values a person cannot change.")] = None,
    contact: Annotated[Names, typer.Option(help="Columns of contact details.")] = None,
    score: Annotated[Names, typer.Option(help="Columns that hold an existing risk score.")] = None,
    practice: Annotated[str | None, typer.Option(help="The column that names a person's practice.")] = None,
    index_date: Annotated[
        str | None,
        typer.Option(help="The date that orders a person's rows. For an export, the day to predict from."),
    ] = None,
    not_to_call: Annotated[
        Names, typer.Option(help="Columns that give a reason not to call someone.")
    ] = None,
    number: Annotated[Names, typer.Option(help="Columns to read as numbers.")] = None,
    category: Annotated[Names, typer.Option(help="Columns to read as categories.")] = None,
    label: Annotated[Names, typer.Option(help="As 'sbp=Systolic BP'. Repeatable.")] = None,
    unit: Annotated[Names, typer.Option(help="As 'sbp=mmHg'. Repeatable.")] = None,
    only_unit: Annotated[Names, typer.Option(help="Which of a column's units to keep: 'glu=mg/dL'.")] = None,
    order: Annotated[Names, typer.Option(help="A category's order, as 'stage=I,II,III'. Repeatable.")] = None,
    missing: Annotated[Names, typer.Option(help="Values that mean missing, as 'bmi=999,-1'.")] = None,
    limits: Annotated[Names, typer.Option("--range", help="Beyond it is missing, as 'sbp=50..300'.")] = None,
    clean: Annotated[bool, typer.Option("--clean", help="Make every suspect value missing.")] = False,
    construct: Annotated[Names, typer.Option(help="A new column, as 'bmi=bmi(weight, height)'.")] = None,
    horizon: sources.HorizonOption = None,
    look_back: sources.LookBackOption = None,
    summary: sources.SummaryOption = None,
    query: sources.QueryOption = None,
    database: sources.DatabaseOption = None,
    *,
    reading: "Reading",
    joins: files.Joins,
    fresh: Annotated[bool, typer.Option("--fresh", help="Keep none of the last version's options.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the review and store nothing.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store a table of patients, an export or the rows of a query as a study."""
    from app.cli.columns import ColumnOptions, read_range, split
    from core.analysis.framed import name_tests
    from core.data.columns import Role, find_name
    from core.importing import roles
    from core.importing.choices import Choices
    from core.importing.drafting import Draft
    from core.importing.outcome import parse_cuts
    from core.workspace.folder import Workspace
    from core.workspace.study import check_name

    check_name(study)
    known = not fresh and Workspace.exists(workspace_folder(workspace))
    earlier = open_scope(workspace).last_choices(study) if known else None
    reading = reading.model_copy(update={"doubt_decimal": bool(earlier and earlier.told_decimal)})
    span: dict[str, Any] = {"horizon": horizon, "look_back": look_back, "summary": summary}
    taken = sources.Source(file, query, database, workspace).take(
        reading, lambda _staged: sources.first_framing(earlier, outcome, index_date, **span), **span
    )
    table, framed = taken.sheet, taken.framed
    if framed:
        if framed.flow.obstacle and not dry_run:
            raise UserError(" ".join([*framed.flow.lines, framed.flow.obstacle]))
        outcome = index_date = None  # they were of the export, and name no column
    if joins.paths:
        person = id_column or roles.id_column(table, Choices().following(earlier or Choices(), table.names))
        table = joins.onto(table, person, reading)

    said = ColumnOptions([*table.names, *(earlier.constructed if earlier else ())])
    said.construct(construct)
    for name, role in ((id_column, Role.ID), (practice, Role.PRACTICE), (index_date, Role.INDEX_DATE)):
        if name is not None:
            said.say(name, role=role)
    said.each(ignore, role=Role.IGNORED)
    said.each(keep, role=Role.PREDICTOR)
    said.each(contact, role=Role.CONTACT)
    said.each(not_to_call, role=Role.EXCLUSION)
    said.each(score, role=Role.SCORE)
    said.each(group, group=True)
    said.each(changeable, changeable=True)
    said.each(fixed, changeable=False)
    said.each(number, kind="number")
    said.each(category, kind="category")
    said.pairs(label, "sbp=Systolic BP", lambda text: {"label": text})
    said.pairs(unit, "sbp=mmHg", lambda text: {"unit": text})
    said.pairs(order, "stage=I,II,III", lambda text: {"order": split([text])})
    said.pairs(missing, "bmi=999,-1", lambda text: {"cleaning": {"blanks": split([text])}})
    said.pairs(only_unit, "glucose=mg/dL", lambda text: {"cleaning": {"unit": text}})
    said.pairs(limits, "sbp=50..300", lambda text: {"cleaning": read_range(text)})
    if outcome and (held := said.columns.get(find_name(outcome, said.names) or "", {}).get("role")):
        raise UserError(f"'{outcome}' is given two roles, outcome and {held}. Choose one.")

    values = table.fields.get(find_name(outcome or "", table.names) or "")
    choices = Choices.model_validate(
        {
            "outcome": outcome,
            "positive": split(positive, list(getattr(values and values.cells, "spellings", ()))),
            "cuts": parse_cuts(",".join(cut or ()), bare_commas=True),
            "told_decimal": reading.decimal is not None,
            "cut_upward": cut_upward,
            "negatives_callable": call_negatives,
            "first_rows": first_rows,
            "columns": said.columns,
            "constructed": said.formulas,
            "eligibility": eligible or (),
        }
    )
    if framed:
        choices = choices.following(framed.choices(earlier), table.names)
    elif earlier and (followed := choices.following(earlier, table.names)) != choices:
        choices = followed
        note("Choices about the outcome and the columns are as in the last version, unless you add --fresh.")
    draft = Draft(table, choices)
    if clean:
        draft = Draft(table, draft.without_suspects(draft.choices), draft.memo)
    version, notes = None, list(table.notes)
    if framed and framed.flow.obstacle:
        notes.append(framed.flow.obstacle)
    if not dry_run:
        rows, source = draft.table(), ", ".join([taken.name, *(path.name for path in joins.paths)])
        scope = open_scope(workspace, create=True)
        stored = scope.add_version(
            study, rows, source=source, choices=draft.choices, notes=table.notes, extracted=taken.day
        )
        if framed:
            name_tests(stored)
        version, notes = stored.version.number, stored.version.notes.splitlines()
    _report(study, version, notes, draft, as_json, sources.flow_json(taken))


def _report(
    study: str, version: int | None, notes: list[str], draft: "Draft", as_json: bool, more: dict[str, object]
) -> None:
    from core.importing.advice import size_advice

    heading = f"'{study}', " + (f"version {version}" if version else "not stored")
    result: dict[str, object] = {"study": study, "version": version, "rows": len(draft.sheet), **more}
    lines = [f"{heading}: {counted(len(draft.sheet), 'row')}."]
    if draft.rows is not None:
        count = draft.headcount
        result |= count.model_dump(include={"people", "ineligible", "callable"})
        result |= {"labelled": count.labelled_rows, "positives": count.case_rows}
        result["classes"] = dict(zip(draft.rows.schema.outcome_column.levels, count.classes, strict=True))
        lines += _assumptions(draft)
        notes += filter(None, [size_advice(draft.rows.schema, count)])
    problems = [files.explained(problem) for problem in draft.problems]
    columns: list[dict[str, Any]] = [
        typed.noted.model_dump(include={"name", "kind", "role", "group", "label", "unit", "note"})
        | {"changeable": typed.column.can_change}
        | {"missing": int(typed.values.isna().sum()), "suspects": [s.text for s in typed.suspects]}
        for typed in draft.columns.values()
    ]
    if any(column["suspects"] for column in columns):
        lines.append("Suspect values are kept. --clean makes them missing; --missing and --range choose.")

    def shown(column: dict[str, Any]) -> str:
        """An export's columns are named by their codes."""
        coded = more and any(map(str.isdigit, column["name"]))
        return f"{column['name']}: {column['label']}" if coded else str(column["name"])

    report(
        result | {"notes": notes, "problems": problems, "columns": columns},
        as_json,
        [*lines, *notes, *problems],
        ("Column", "Kind", "Role", "Missing", "Note"),
        [(shown(c), c["kind"], c["role"], f"{c['missing']:,}", c["note"]) for c in columns],
    )


def _assumptions(draft: "Draft") -> list[str]:
    from core.data.columns import Role
    from core.importing.advice import row_advice

    schema, count = draft.table().schema, draft.headcount
    outcome, date = schema.outcome, schema.name_of(Role.INDEX_DATE)
    others = [level for level in schema.outcome_column.levels if level not in outcome.positive]
    whom = (
        "all but the cases" if outcome.negatives_callable else "those with no outcome; see --call-negatives"
    )
    whom += ". Anyone with a reason not to call is left off" * bool(schema.having(Role.EXCLUSION))
    lines = [
        f"{people(count.people)} eligible, with {counted(count.cases, 'case')} among the "
        f"{count.labelled:,} whose outcome is known.",
        f"Cases have {listing(outcome.positive)}; non-cases have {listing(others)}.",
        f"{people(count.callable)} can be called: {whom}.",
    ]
    if not schema.having(Role.ID):
        lines.append("There is no id column, so each row is a person. If people repeat, give --id.")
    if count.other_rows:
        ends = ("first", "earliest") if schema.first_rows else ("last", "latest")
        which = f"{ends[1]} by '{date}'" if date else f"{ends[0]} in the file; see --index-date"
        lines.append(f"Some people have several rows. Their outcome and risk come from the {which}.")
    if advice := row_advice(count):
        lines.append(f"{advice} See --first-rows.")
    return lines

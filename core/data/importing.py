"""A sheet and the user's choices into a typed table with its schema."""

from collections.abc import Sequence

import pandas as pd

from core.data import inference
from core.data.categories import as_text, read_category
from core.data.choices import Choices
from core.data.columns import Column, Kind, Role, require_name
from core.data.conditions import parse_condition
from core.data.leaks import leak_reason
from core.data.numbers import NOTHING, decimal_marks, is_text, two_way_number
from core.data.outcome import positive_classes, read_outcome
from core.data.reading import Sheet
from core.data.schema import Outcome, Schema
from core.data.table import Table
from core.errors import UserError, listing


def build_table(sheet: Sheet, choices: Choices) -> Table:
    roles = _roles(list(sheet.cells.columns), choices)
    decimal = choices.decimal or decimal_mark(sheet)
    columns: dict[str, Column] = {}
    values: dict[str, pd.Series] = {}
    for name in sheet.cells.columns:
        columns[name], values[name] = _typed(name, sheet.cells[name], roles.get(name), decimal)
    for given, order in choices.orders:
        name = require_name(given, list(columns))
        columns[name] = _ordered(columns[name], order)
        values[name] = read_category(values[name], columns[name].levels)[0]
    frame = pd.DataFrame(values, copy=False)
    if date := _date_that_orders_rows(columns, frame, roles):
        columns[date] = columns[date].model_copy(update={"role": Role.INDEX_DATE, "note": ""})

    outcome = columns[require_name(choices.outcome, list(columns))]
    draft = Schema(
        columns=tuple(columns.values()),
        outcome=Outcome(
            column=outcome.name,
            positive=positive_classes(outcome, choices.positive),
            negatives_callable=False,
        ),
        eligibility=tuple(parse_condition(text, list(columns.values())) for text in choices.eligibility),
    )
    _require_predictor(draft)
    rows = Table.of(draft, frame)
    people = rows.people()
    if not len(people):
        raise UserError(f"Nobody is eligible under {listing(choices.eligibility)}.")

    known = rows.trainable
    for column in draft.predictors:
        if column.name not in roles and (reason := leak_reason(frame[column.name][known], rows.case[known])):
            columns[column.name] = inference.left_out(column, reason)
    negatives_callable = choices.negatives_callable
    if negatives_callable is None:
        negatives_callable = bool(people.labelled.all())
    schema = Schema(
        columns=tuple(columns.values()),
        outcome=draft.outcome.model_copy(update={"negatives_callable": negatives_callable}),
        eligibility=draft.eligibility,
    )
    _require_predictor(schema)
    return Table.of(schema, frame)


def decimal_mark(sheet: Sheet) -> str:
    marks = decimal_marks(sheet.cells[name] for name in sheet.cells)
    if len(marks) == 1:
        return marks.pop()
    # Semicolons are what a spreadsheet writes where the comma is the decimal mark, but not only there.
    if not marks and sheet.separator == ";":
        for name in sheet.cells.columns:
            if is_text(sheet.cells[name]) and (example := two_way_number(sheet.cells[name])):
                raise UserError(
                    f"Nothing settles whether {example} in '{name}' is a fraction or over "
                    "a thousand. Give the decimal mark with --decimal."
                )
    return "."


def read_ids(name: str, cells: pd.Series) -> pd.Series:
    ids = as_text(cells).astype("str")
    blank = ids.isna() | ids.str.lower().isin(NOTHING)
    if blank.any():
        raise UserError(
            f"Row {int(blank.argmax()) + 1:,} of the data has no '{name}'. Every row needs its id."
        )
    if len(rounded := ids[ids.str.fullmatch(r"\d[.,]\d+[eE]\+\d+")]):
        raise UserError(
            f"'{name}' holds ids such as {rounded.iloc[0]}, which have lost digits. Export them as text."
        )
    # A tool that took the ids for measurements wrote 123 as 123.0, and the person must still be recognised.
    return ids.str.removesuffix(".0") if ids.str.fullmatch(r"\d+\.0").all() else ids


def _roles(names: Sequence[str], choices: Choices) -> dict[str, Role]:
    roles: dict[str, Role] = {}
    for given, role in ((choices.outcome, Role.OUTCOME), *choices.roles):
        name = require_name(given, names)
        if roles.setdefault(name, role) is not role:
            raise UserError(f"'{name}' is given two roles, {roles[name]} and {role}. Choose one.")
    if Role.ID not in roles.values():
        candidates = [name for name in names if name not in roles and inference.named_as_id(name)]
        if len(candidates) > 1:
            raise UserError(f"Say with --id which column identifies the person: {listing(candidates)}.")
        roles |= dict.fromkeys(candidates, Role.ID)
    return {name: Role.CONTACT for name in names if inference.named_as_contact(name)} | roles


def _typed(name: str, cells: pd.Series, role: Role | None, decimal: str) -> tuple[Column, pd.Series]:
    match role:
        case Role.OUTCOME:
            return read_outcome(name, cells, decimal)
        case Role.ID:
            return Column(name=name, kind=Kind.TEXT, role=role, label=inference.label_for(name)), read_ids(
                name, cells
            )
        case Role.CONTACT:
            return inference.text_column(name, cells, role)
        case Role.PRACTICE:
            return inference.category_column(name, cells, role)
        case Role.INDEX_DATE:
            return inference.date_column(name, cells, role)
    column, values = inference.infer_column(name, cells, decimal)
    if role is Role.IGNORED:
        return inference.left_out(column, "Left out on import."), values
    if role is Role.PREDICTOR and column.role is not role:
        raise UserError(f"'{name}' cannot be a predictor. {column.note}")
    return column, values


def _date_that_orders_rows(
    columns: dict[str, Column], frame: pd.DataFrame, roles: dict[str, Role]
) -> str | None:
    """Where the user named none, a date that differs between a person's rows, if all such dates agree."""
    named = {role: name for name, role in roles.items()}
    dates = [name for name, column in columns.items() if column.kind is Kind.DATE and name not in roles]
    if Role.INDEX_DATE in named or Role.ID not in named or not dates:
        return None
    person = named[Role.ID]
    differs = (frame.groupby(person, sort=False)[dates].nunique() > 1).any()
    varying = [name for name in dates if differs[name]]
    latest = {
        frozenset(
            frame[[person, name]]
            .sort_values(name, na_position="first", kind="stable")
            .drop_duplicates(person, keep="last")
            .index
        )
        for name in varying
    }
    if len(latest) > 1:
        raise UserError(
            f"Some people have several rows. Say with --index-date which orders them: {listing(varying)}."
        )
    return next(iter(varying), None)


def _ordered(column: Column, order: Sequence[str]) -> Column:
    if column.kind is not Kind.CATEGORY:
        raise UserError(f"'{column.name}' is a {column.kind}. Only a category can be given an order.")
    levels = tuple(column.level(text) for text in order)
    if sorted(levels) != sorted(column.levels):
        raise UserError(f"The order of '{column.name}' must name each value once: {listing(column.levels)}.")
    return column.model_copy(update={"levels": levels, "ordered": True})


def _require_predictor(schema: Schema) -> None:
    if not schema.predictors:
        reasons = "".join(f" '{column.name}': {column.note}" for column in schema.having(Role.IGNORED)[:3])
        raise UserError(f"No column is left to predict from.{reasons}")

"""What each column is for: as the user says, or else as its name and values suggest."""

from collections.abc import Mapping
from dataclasses import replace

from core.data import names
from core.data.columns import Kind, Role
from core.data.table import latest_rows
from core.errors import Question, UserError, listing
from core.importing.choices import SOLE_ROLES, Choices, ColumnChoices
from core.importing.inference import infer, is_contact
from core.importing.typed import BY_CHOICE, Typed
from core.importing.values import MAX_LEVELS, as_category, as_dates, as_free_text, as_ids, as_number
from core.reading.categories import as_text
from core.reading.sheet import Field, Sheet


def sole_column(choices: Choices, role: Role) -> str | None:
    given = [name for name, said in choices.columns.items() if said.role is role and name != choices.outcome]
    if len(given) > 1:
        raise UserError(f"Only one column can be the {role.replace('_', ' ')}, not {listing(given)}.")
    return next(iter(given), None)


def id_column(sheet: Sheet, choices: Choices) -> str | None:
    if given := sole_column(choices, Role.ID):
        return given
    free = _free(sheet, choices)
    candidates = [name for name in free if names.says(name, names.ID)]
    if len(candidates) > 1:
        raise Question(
            f"Which column identifies the person: {listing(candidates)}?", "id", {c: c for c in candidates}
        )
    if not candidates and (first := sheet.names[0]) in free and names.says(first, r".+ (id|key)"):
        # Any id will do where no two rows share it.
        return first if len(as_text(sheet.fields[first].cells).spellings) == len(sheet) else None
    return next(iter(candidates), None)


def roles_by_name(sheet: Sheet, choices: Choices) -> dict[str, Role]:
    """The roles that need no look at the outcome, but for the id."""
    for role in SOLE_ROLES:
        sole_column(choices, role)
    free = _free(sheet, choices)
    roles = {name: Role.CONTACT for name in free if is_contact(sheet.fields[name])}
    if not sole_column(choices, Role.PRACTICE):
        practices = (name for name in free if names.says(name, names.PRACTICE))
        fits = (name for name in practices if len(as_text(sheet.fields[name].cells).spellings) <= MAX_LEVELS)
        if practice := next(fits, None):
            roles[practice] = Role.PRACTICE
    return roles | {name: said.role for name, said in choices.columns.items() if said.role}


def typed_for(field: Field, role: Role | None, said: ColumnChoices) -> Typed:
    """The column as its role needs it. Those that may predict are left as inferred; see `in_role`."""
    match role:
        case Role.ID:
            typed = as_ids(field)
        case Role.CONTACT:
            typed = as_free_text(field)
        case Role.INDEX_DATE:
            typed = as_dates(field)
        case Role.PRACTICE | Role.EXCLUSION:
            typed = as_category(field, said.cleaning)
        case Role.SCORE:
            typed = as_number(field, said.cleaning)
            if not typed.values.count():
                raise UserError(f"'{field.name}' holds no numbers, so it cannot be a risk score.")
        case _:
            return infer(field, said.kind, said.cleaning)
    return typed.described(role=role)


def in_role(typed: Typed, said: ColumnChoices) -> Typed:
    """An inferred column as a predictor, a group, both or neither."""
    column = typed.column
    if column.role not in (Role.PREDICTOR, Role.IGNORED):
        return typed
    if typed.barred:
        if said.role in (Role.PREDICTOR, Role.GROUP) or said.group:
            use = "predictor" if said.role is Role.PREDICTOR else "group"
            raise UserError(f"'{column.name}' cannot be a {use}. {typed.reason}")
        return typed
    by_name = said.role in (None, Role.PREDICTOR) and names.says(column.name, names.GROUP)
    typed = typed.described(group=said.role is Role.GROUP or (by_name if said.group is None else said.group))
    if said.role is Role.PREDICTOR:
        return replace(typed.described(role=Role.PREDICTOR), reason="", caution=typed.reason)
    if said.role is not None or typed.reason:
        return typed.left_out(typed.reason or ("" if typed.column.group else BY_CHOICE))
    return typed


def date_that_orders_rows(columns: Mapping[str, Typed], person: str, choices: Choices) -> str | None:
    """Where the user named none, a date that differs between a person's rows, if all such dates agree."""
    dates = {
        name: typed.values
        for name, typed in columns.items()
        if (typed.column.kind is Kind.DATE or typed.doubt)
        and not choices.about(name).role
        and not names.says(name, names.BIRTH)
    }
    if not dates or (people := columns[person].person) is None or people.max() + 1 == len(people):
        return None
    varying = [name for name, cells in dates.items() if (cells.groupby(people).nunique() > 1).any()]
    if doubt := next(filter(None, (columns[name].doubt for name in varying)), None):
        raise doubt
    latest = {latest_rows(people, dates[name]).tobytes() for name in varying}
    if len(latest) > 1:
        raise Question(
            f"Some people have several rows. Which date orders them: {listing(varying)}?",
            "index_date",
            {name: name for name in varying},
        )
    return next(iter(varying), None)


def _free(sheet: Sheet, choices: Choices) -> list[str]:
    return [name for name in sheet.names if name != choices.outcome and choices.about(name).role is None]

"""Whether a model that learned from one schema can score a table of another."""

from core.data.columns import Role, find_name, fold
from core.data.schema import YES, Schema
from core.errors import listing


def misfit(learned: Schema, given: Schema, *, imported: bool) -> str:
    """Why it cannot, worded to follow "it"; or nothing.

    Another team may name its outcome otherwise, and none of its people are here to be recognised.
    """
    names = [column.name for column in given.columns if column.role not in (Role.OUTCOME, Role.CONTACT)]
    found = {column: find_name(column.name, names) for column in learned.predictors}
    if lacking := [column.name for column, name in found.items() if name is None]:
        return f"needs {listing(lacking)}, which this version lacks"
    for column, name in found.items():
        if (kind := given.column(str(name)).kind) is not column.kind:
            return f"needs '{name}' as a {column.kind}, and here it is a {kind}"
    if imported:
        return ""
    if not same_outcome(learned, given):
        return "predicts another outcome"
    if _identified_by(learned) != _identified_by(given):
        return "tells people apart in another way, so it cannot recognise those it learned from"
    return ""


def same_outcome(one: Schema, other: Schema) -> bool:
    def meaning(schema: Schema) -> tuple[str, set[str]]:
        return _plain(schema.outcome.column), {
            "yes" if word in YES else word for word in map(fold, schema.outcome.positive)
        }

    return meaning(one) == meaning(other)


def scored_by(learned: Schema, given: Schema) -> Schema:
    """The given schema, with the model's columns as its only predictors."""
    used = {given.column(column.name).name for column in learned.predictors}
    roles = {column.name: Role.IGNORED for column in given.predictors} | dict.fromkeys(used, Role.PREDICTOR)
    columns = (c.model_copy(update={"role": roles.get(c.name, c.role)}) for c in given.columns)
    return given.model_copy(update={"columns": tuple(columns)})


def _identified_by(schema: Schema) -> list[str]:
    return [_plain(column.name) for column in schema.having(Role.ID) or schema.predictors]


def _plain(name: str) -> str:
    return fold(name.replace("_", " "))

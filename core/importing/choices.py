"""What the user says about a table."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

from core.base import Frozen
from core.data.columns import Cleaning, Formula, Kind, Role, find_name, require_name
from core.data.conditions import Criterion
from core.errors import UserError, listing
from core.importing.framing import Framing

SOLE_ROLES = (Role.ID, Role.PRACTICE, Role.INDEX_DATE)
"""Only one column can have each."""
OUTCOME_FIELDS = ("outcome", "positive", "cuts", "cut_upward", "negatives_callable")


class ColumnChoices(Frozen):
    role: Role | None = None
    group: bool | None = None
    changeable: bool | None = None
    kind: Kind | None = None
    label: str = ""
    unit: str | None = None
    order: tuple[str, ...] | None = None
    """A category's values from low to high; empty to say that they have no order."""
    cleaning: Cleaning = Cleaning()

    def over(self, earlier: "ColumnChoices") -> "ColumnChoices":
        said = {name: getattr(self, name) for name in self.model_dump(exclude_defaults=True)}
        cleaning = earlier.cleaning.model_copy(update=self.cleaning.model_dump(exclude_defaults=True))
        return earlier.model_copy(update=said | {"cleaning": cleaning})


UNSAID = ColumnChoices()


class Choices(Frozen):
    """Everything but the outcome is inferred when left unsaid."""

    outcome: str | None = None
    positive: tuple[str, ...] = ()
    cuts: tuple[float | Literal["median"], ...] = ()
    """Where to cut a numeric outcome into classes."""
    cut_upward: bool = False
    """Whether a value equal to a cut is in the class above it."""
    negatives_callable: bool | None = None
    columns: Mapping[str, ColumnChoices] = {}
    constructed: Mapping[str, Formula] = {}
    told_decimal: bool = False
    """Whether the file's decimal mark had to be given, so that the next file's is not assumed either."""
    eligibility: tuple[Criterion | str, ...] = ()
    first_rows: bool | None = None
    framing: Framing | None = None
    """Where the table was made of a FHIR or OMOP export."""

    def about(self, name: str) -> ColumnChoices:
        return self.columns.get(name, UNSAID)

    def but(self, **changes: Any) -> "Choices":
        return Choices.model_validate(dict(self) | changes)

    def with_column(self, name: str, **changes: Any) -> "Choices":
        """A role that only one column can have is taken from the column that had it."""
        said = ColumnChoices.model_validate(dict(self.about(name)) | changes)
        others = {
            other: held.model_copy(update={"role": None}) if held.role is said.role in SOLE_ROLES else held
            for other, held in self.columns.items()
        }
        return self.but(columns=others | {name: said})

    def cleaned(self, name: str, remedies: Iterable[Cleaning]) -> "Choices":
        cleaning = self.about(name).cleaning
        for remedy in remedies:
            blanks = tuple(dict.fromkeys(cleaning.blanks + remedy.blanks))
            cleaning = cleaning.model_copy(
                update=remedy.model_dump(exclude_defaults=True) | {"blanks": blanks}
            )
        return self.with_column(name, cleaning=cleaning)

    def restored(self, name: str) -> "Choices":
        """With the column's values as the file gave them. Any that come back go last in its order."""
        said = self.about(name)
        return self.with_column(
            name, cleaning=Cleaning(), order=said.order and said.order + said.cleaning.blanks
        )

    def without_constructed(self, name: str) -> "Choices":
        if users := [other for other, formula in self.constructed.items() if name in formula.sources]:
            raise UserError(f"{listing(users)} is made from '{name}'. Remove that first.")
        return (self.with_outcome(None) if self.outcome == name else self).but(
            constructed={other: formula for other, formula in self.constructed.items() if other != name},
            columns={other: said for other, said in self.columns.items() if other != name},
        )

    def with_outcome(self, name: str | None) -> "Choices":
        """Without whatever was said of the last outcome."""
        kept = (
            self.restored(self.outcome)
            if self.outcome and self.outcome in self.columns and not self.cuts
            else self
        )
        return kept.but(**{field: getattr(Choices(), field) for field in OUTCOME_FIELDS} | {"outcome": name})

    def in_spelling_of(self, names: Sequence[str]) -> "Choices":
        """With each column under the name that the table gives it."""
        known = [*names, *self.constructed]
        columns: dict[str, ColumnChoices] = {}
        for given, said in self.columns.items():
            name = require_name(given, known)
            columns[name] = said.over(columns.get(name, UNSAID))
        return self.but(outcome=self.outcome and require_name(self.outcome, known), columns=columns)

    def remembering(self, earlier: "Choices") -> "Choices":
        """With what was said of columns that this table lacks, for a later one that has them again."""
        own = list(self.columns)
        absent = {name: said for name, said in earlier.columns.items() if not find_name(name, own)}
        return self.but(columns={**absent, **self.columns})

    def following(self, earlier: "Choices", names: Sequence[str]) -> "Choices":
        """With whatever these leave unsaid as it was said before, for a table with the columns `names`.

        Otherwise a new extract would quietly bring back a column that was ignored because it leaks.
        """
        known = [*names, *earlier.constructed, *self.constructed]
        outcome = find_name(earlier.outcome or "", known)
        if self.outcome and require_name(self.outcome, known) != outcome:
            if earlier.outcome:
                earlier = earlier.with_column(earlier.outcome, role=Role.IGNORED)
            earlier, outcome = earlier.with_outcome(self.outcome), self.outcome
        still_made = {
            name: formula
            for name, formula in earlier.constructed.items()
            if name not in names and all(find_name(source, known) for source in formula.sources)
        }
        kept = earlier.but(outcome=outcome, constructed=still_made | dict(self.constructed), columns={})
        known = [*names, *kept.constructed]
        for given, said in earlier.columns.items():
            if name := find_name(given, known):
                kept = kept.with_column(name, **dict(said))
        for given, said in self.columns.items():
            name = require_name(given, known)
            kept = kept.with_column(name, **dict(said.over(kept.about(name))))
        if self.cuts:
            kept = kept.but(positive=(), cut_upward=False)
        said_now = self.model_dump(exclude_defaults=True).keys() - {"outcome", "columns", "constructed"}
        return kept.but(**{field: getattr(self, field) for field in said_now})

"""A sheet and the user's choices into a typed table, or as far towards one as the choices allow."""

import hashlib
import re
from collections.abc import Callable, Iterator, MutableMapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from core.data.columns import Kind, Role
from core.data.conditions import Criterion, describe_all
from core.data.headcount import Headcount
from core.data.parsing import parse_criterion
from core.data.schema import Outcome, Schema
from core.data.table import Table
from core.errors import Question, UserError
from core.importing import roles
from core.importing.choices import Choices, ColumnChoices
from core.importing.constructing import construct, describe
from core.importing.leaks import Leak, find_leak
from core.importing.outcome import cut_outcome, positive_classes, read_outcome
from core.importing.typed import Typed
from core.importing.values import as_free_text, as_number, in_order, measure
from core.keys import content_key
from core.reading.sheet import Field, Sheet, unused_name

THREADS = 2
ROWS_FOR_THREADS = 50_000

T = TypeVar("T")


@dataclass
class Draft:
    """What is wrong with one choice does not hide the other columns: it is listed in `problems`."""

    sheet: Sheet
    choices: Choices
    earlier: MutableMapping[str, Any] = field(default_factory=dict)
    """What the last draft of this sheet worked out, so that an edit costs only the columns it touches."""

    def __post_init__(self) -> None:
        self.choices = self.choices.in_spelling_of(self.sheet.names)
        self.problems: list[UserError] = []
        self.columns: dict[str, Typed] = {}
        self.outcome: str | None = None
        self.positive: tuple[str, ...] = ()
        self.eligibility: tuple[Criterion, ...] = ()
        self.rows: Table | None = None
        self.memo: dict[str, Any] = {}
        self.keys: dict[str, str] = {}
        """Each changes whenever its column's values do."""

        self._read_columns()
        self._construct_columns()
        with self._noting():
            self._settle_outcome()
        with self._noting():
            self._settle_eligibility()
        if self.positive and not self.problems:
            with self._noting():
                self._leave_out_leaks()
        self.earlier = {}

    def table(self) -> Table:
        if self.problems or self.rows is None:
            raise self.problems[0]
        return self.rows

    @property
    def can_cut(self) -> bool:
        """Whether the outcome is a number with more than two values."""
        name = self.choices.outcome
        if name is None or name not in self.columns:
            return False
        column = self.columns[name].column
        return column.kind is Kind.NUMBER or (
            len(column.levels) > 2 and all(re.fullmatch(r"-?[\d.]+", v) for v in column.levels)
        )

    def without_suspects(self, choices: Choices) -> Choices:
        """The choices, with every suspect value made missing where there is only one way to do it."""
        for name, typed in self.columns.items():
            if plain := [suspect.remedy for suspect in typed.suspects if suspect.plain]:
                choices = choices.cleaned(name, plain)
        return choices

    def remember(self, key: object, compute: Callable[[], T]) -> T:
        name = content_key(key)
        if name not in self.memo:
            self.memo[name] = self.earlier[name] if name in self.earlier else compute()
        found: T = self.memo[name]
        return found

    @contextmanager
    def _noting(self) -> Iterator[None]:
        try:
            yield
        except UserError as problem:
            if str(problem) not in map(str, self.problems):
                # Its traceback would keep this draft's tables alive until the next full collection.
                self.problems.append(problem.with_traceback(None))

    def _each(self, work: Callable[[str], T], names: list[str]) -> dict[str, T]:
        with ThreadPoolExecutor(THREADS if len(self.sheet) >= ROWS_FOR_THREADS else 1) as pool:
            return dict(zip(names, pool.map(work, names), strict=True))

    def _read_columns(self) -> None:
        choices, given = self.choices, {}
        with self._noting():
            spoken = {name: said.role for name, said in choices.columns.items() if said.role}
            given = dict(
                self.remember((spoken, choices.outcome), lambda: roles.roles_by_name(self.sheet, choices))
            )
        with self._noting():
            if person := roles.id_column(self.sheet, choices):
                given[person] = Role.ID
        self.columns = self._each(lambda name: self._read(name, given.get(name)), self.sheet.names)

        person = next((name for name, typed in self.columns.items() if typed.column.role is Role.ID), None)
        with self._noting():
            unordered = person and Role.INDEX_DATE not in given.values()
            if person and unordered and (date := roles.date_that_orders_rows(self.columns, person, choices)):
                self.columns[date] = replace(self.columns[date].described(role=Role.INDEX_DATE), reason="")

    def _read(self, name: str, role: Role | None) -> Typed:
        source, said = self.sheet.fields[name], self.choices.about(name)
        use: object = None if role in (Role.PREDICTOR, Role.GROUP, Role.IGNORED) else role
        read: Callable[[], Typed] = lambda: roles.typed_for(source, role, said)  # noqa: E731
        if name == self.choices.outcome:
            use, read = (Role.OUTCOME, bool(self.choices.cuts)), lambda: self._read_outcome(source, said)
        self.keys[name] = content_key(name, use, said.kind, said.cleaning, said.order)
        with self._noting():
            return self._dressed(self.remember((name, use, said.kind, said.cleaning), read), said)
        self.keys[name] = content_key(name, "unread")
        with self._noting():
            return roles.typed_for(source, None, ColumnChoices())
        return as_free_text(source).left_out("", barred=True)

    def _read_outcome(self, source: Field, said: ColumnChoices) -> Typed:
        return as_number(source, said.cleaning) if self.choices.cuts else read_outcome(source, said.cleaning)

    def _dressed(self, typed: Typed, said: ColumnChoices) -> Typed:
        if said.label:
            typed = typed.described(label=said.label)
        if said.unit is not None:
            typed = typed.described(unit=said.unit)
        if said.changeable is not None:
            typed = typed.described(changeable=said.changeable)
        if said.order is not None:
            with self._noting():
                typed = in_order(typed, said.order)
        if typed.column.name != self.choices.outcome:
            with self._noting():
                typed = roles.in_role(typed, said)
        return typed

    def _construct_columns(self) -> None:
        for name, formula in self.choices.constructed.items():
            with self._noting():
                if name in self.columns:
                    raise UserError(f"There is already a column '{name}'. Give the new one another name.")
                said = self.choices.about(name)
                typed = construct(name, formula, self.columns, said.cleaning)
                settled = typed.column.formula or formula
                how = describe(settled, {n: t.column for n, t in self.columns.items()})
                typed = replace(typed, remarks=(how, *typed.remarks))
                if said.role is Role.SCORE:
                    typed = typed.described(role=Role.SCORE)
                elif said.role not in (None, Role.PREDICTOR, Role.GROUP, Role.IGNORED):
                    raise UserError(
                        f"'{name}' is a constructed number, so it cannot have the role {said.role}."
                    )
                self.columns[name] = self._dressed(typed, said)
                sources = [self.keys[source] for source in settled.sources]
                self.keys[name] = content_key(name, settled, sources, said.cleaning)

    def _settle_outcome(self) -> None:
        choices, name = self.choices, self.choices.outcome
        if name is None or name not in self.columns:
            raise Question("Choose the outcome: the column that says who is a case.", "outcome", {})
        source = self.columns[name]
        if choices.cuts and source.column.kind is Kind.NUMBER:
            self._bar(name, "The outcome is cut from it.")
            for part in source.column.formula.sources if source.column.formula else ():
                for other in (part, *self._made_from(part)):
                    if self.columns[other].column.role is Role.PREDICTOR and not choices.about(other).role:
                        self.columns[other] = self.columns[other].left_out(
                            "It is part of the outcome's formula."
                        )
            cells = self.sheet.fields.get(name)
            key = (self.keys[name], source.column, choices.cuts, choices.cut_upward)
            classes = unused_name(f"{name} class", self.columns)
            self.columns[classes] = self.remember(
                key,
                lambda: cut_outcome(
                    classes,
                    source,
                    measure(cells, source.column.cleaning).numbers.bounds if cells else None,
                    choices,
                ),
            )
            self.keys[classes], self.outcome = content_key(key), classes
        elif source.column.role is Role.OUTCOME:
            self.outcome = name
        elif name in choices.constructed:
            raise Question(f"Say where to cut '{name}' into classes.", "cuts", {})
        else:
            return
        self.positive = positive_classes(self.columns[self.outcome].column, choices)

    def _bar(self, name: str, reason: str) -> None:
        self.columns[name] = self.columns[name].left_out(reason, barred=True)
        for other in self._made_from(name):
            self._bar(other, f"It is made from '{name}', which the outcome is cut from.")

    def _made_from(self, name: str) -> list[str]:
        formulas = ((other, typed.column.formula) for other, typed in self.columns.items())
        return [other for other, formula in formulas if formula and name in formula.sources]

    def _settle_eligibility(self) -> None:
        columns = [typed.column for typed in self.columns.values()]
        try:
            self.eligibility = tuple(
                parse_criterion(given, columns) if isinstance(given, str) else given.checked(columns)
                for given in self.choices.eligibility
            )
        except UserError as error:
            raise UserError(
                f"A condition of who is eligible does not fit; change or remove it. {error}"
            ) from error

    def _leave_out_leaks(self) -> None:
        rows = self._table(negatives_callable=False)
        if not rows.speaks.any():
            raise UserError(
                f"Nobody is eligible under: {describe_all(self.eligibility, rows.schema.columns)}."
            )
        cases, others = (np.flatnonzero(rows.trainable & side) for side in (rows.case, ~rows.case))
        who = hashlib.sha256(np.packbits([rows.trainable, rows.case]).tobytes()).hexdigest()

        def leak_in(name: str) -> Leak | None:
            return self.remember(
                (self.keys[name], who), lambda: find_leak(name, rows.frame[name], cases, others)
            )

        for name, leak in self._each(leak_in, [column.name for column in rows.schema.predictors]).items():
            typed, kept = self.columns[name], self.choices.about(name).role is Role.PREDICTOR
            if leak and leak.certain and not kept:
                self.columns[name] = typed.left_out(leak.text)
            elif leak:
                self.columns[name] = replace(typed, caution=leak.text)

        callable_too = self.choices.negatives_callable
        rows = self._table(bool(rows.labelled[rows.speaks].all()) if callable_too is None else callable_too)
        if not rows.schema.predictors:
            reasons = "".join(f" '{c.name}': {c.note}" for c in rows.schema.having(Role.IGNORED)[:3])
            raise UserError(f"No column is left to predict from.{reasons}")
        self.rows = rows
        self.headcount = Headcount.of(self.rows)

    def _table(self, negatives_callable: bool) -> Table:
        assert self.outcome is not None
        schema = Schema(
            columns=tuple(typed.noted for typed in self.columns.values()),
            outcome=Outcome(
                column=self.outcome,
                positive=self.positive,
                negatives_callable=negatives_callable,
                source=self.choices.outcome if self.choices.cuts else None,
            ),
            eligibility=self.eligibility,
            first_rows=bool(self.choices.first_rows),
        )
        frame = pd.DataFrame({name: typed.values for name, typed in self.columns.items()}, copy=False)
        person = schema.name_of(Role.ID)
        return Table(schema, frame, numbered=self.columns[person].person if person else None)

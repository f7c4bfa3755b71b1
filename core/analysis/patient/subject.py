"""The person in question, who is in the study or is typed in."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.analysis.risks import active_model
from core.base import Floats, Ints
from core.data.columns import Role
from core.data.conditions import describe_all
from core.data.table import Table
from core.errors import UserError, listing
from core.models.folds import STRANGER
from core.workspace.study import Study

MOST_ALIKE = 5


@dataclass(frozen=True)
class Subject:
    study: Study
    index: int | None = None
    """Among `study.people`; None for somebody new."""

    @classmethod
    def at(cls, study: Study, position: int) -> Self:
        """The person whose row has this position in the extract."""
        positions = study.people.positions
        index = int(np.searchsorted(positions, position))
        if index == len(positions) or positions[index] != position:
            raise UserError("That person is not in this study.")
        return cls(study, index)

    @classmethod
    def named(cls, study: Study, text: str) -> Self:
        """By their id exactly. One that differs only in case or leading zeros may be somebody else."""
        text, people, schema = text.strip(), study.people, study.schema
        if len(found := np.flatnonzero(people.listed([text]))):
            return cls(study, int(found[0]))
        if study.rows.listed([text]).any():
            rule = describe_all(schema.eligibility, schema.columns)
            raise UserError(f"'{text}' is not eligible, and so has no risk. People must meet: {rule}.")
        what = "the id" if schema.having(Role.ID) else "the row number"
        alike = _spelled_alike(people, text)
        hint = f" But for leading zeros, spaces or letter case, there is {listing(alike)}." if alike else ""
        raise UserError(f"Nobody in this study has {what} '{text}'.{hint}")

    @cached_property
    def row(self) -> Table:
        assert self.index is not None
        return self.study.people.take(np.array([self.index]))

    @property
    def position(self) -> int:
        return int(self.row.positions[0])

    @property
    def fold(self) -> int:
        """Whatever values are tried for them, the same fold answers."""
        return STRANGER if self.index is None else int(folds_of_people(self.study)[self.index])

    def risks(self, X: Floats) -> Floats:
        """Were their predictors each row of X."""
        return active_model(self.study).risks(self.fold, X.astype(np.float32))


def folds_of_people(study: Study) -> Ints:
    return study.remember(("folds", study.model_key), lambda: active_model(study).fold_of(study.people.keys))


def _spelled_alike(people: Table, text: str) -> list[str]:
    def bare(ids: pa.Array) -> pa.Array:
        return pc.utf8_ltrim(pc.utf8_lower(pc.replace_substring(ids, " ", "")), "0")

    ids = pa.array(people.ids)
    same = pc.equal(bare(ids), bare(pa.array([text], ids.type))[0])
    return list(ids.filter(same)[:MOST_ALIKE].to_pylist())

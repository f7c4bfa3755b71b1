"""What rules are about: a class of the outcome in a cohort, or where a model is wrong about it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.analysis import risks, trials
from core.analysis.selection import members
from core.base import Floats, Frozen, Mask, Progress
from core.data.bitsets import Bits, Coverer, count, pack, unpack
from core.data.cohort import Cohort
from core.data.schema import Schema
from core.data.table import Table
from core.errors import UserError
from core.models.recipes import DEFAULT, line_up, named
from core.rules.confirmation import held_out
from core.rules.measures import Cover
from core.workspace.study import Study


class Target(Frozen):
    """With neither, being a case."""

    level: str | None = None
    model: str | None = None

    def hit(self, people: Table) -> Mask:
        if self.level is None:
            return people.case
        column = people.schema.outcome_column
        return np.asarray(people.classes == column.levels.index(column.level(self.level)))

    def noun(self, schema: Schema) -> str:
        """What follows "they are": `cases`, `in class B`."""
        column = schema.outcome_column
        level = None if self.level is None else column.level(self.level)
        if level is None or (level,) == schema.outcome.positive:
            return "cases"
        if len(column.levels) == 2 and not schema.outcome.source:
            return "not cases"
        return f"in class {level.partition(' (')[0]}"

    def is_ready(self, study: Study) -> bool:
        """Whether the model, if there is one, has been trained."""
        return self.model is None or (study.model is not None and trials.is_done(study, self._trial(study)))

    def prepare(self, study: Study, progress: Progress) -> None:
        if not self.is_ready(study):
            risks.train(study, progress)
            trials.run(study, trials.Order.of(study, self._trial(study)), progress)

    def predicted(self, study: Study) -> Floats | None:
        """For each of `study.people`, by a fold that did not see them."""
        if self.model is None:
            return None
        if self.level is not None:
            raise UserError("A model predicts who is a case, so its errors cannot be sought in one class.")
        trial = self._trial(study)
        return study.remember(
            (trial, study.model_key), lambda: trials.predictions(study, trial).risk[study.rows.speaks]
        )

    def _trial(self, study: Study) -> trials.Trial:
        return trials.Trial(recipe=named(self.model or DEFAULT.name, line_up(study.schema)))


CASES = Target()


@dataclass(frozen=True)
class Labels:
    """Some people whose outcome is known, to count rules among."""

    among: Mask
    hit: Mask
    predicted: Floats | None = None

    @cached_property
    def _bits(self) -> tuple[Bits, Bits]:
        return pack(self.among), pack(self.among & self.hit)

    @cached_property
    def _totals(self) -> dict[str, int]:
        return dict(zip(("people", "cases"), map(count, self._bits), strict=True))

    def cover(self, covers: Bits) -> Cover:
        known, hits = (covers & bits for bits in self._bits)
        expected = None if self.predicted is None else self.predicted @ unpack(known, len(self.among))
        return Cover(**self._totals, covered=count(known), hits=count(hits), expected=expected)


@dataclass(frozen=True)
class Ground:
    """A cohort under a target."""

    inside: Mask
    covers: Coverer
    """Of the cohort, with a known outcome or not."""
    known: Labels
    searched: Labels
    unseen: Labels

    @classmethod
    def of(cls, study: Study, cohort: Cohort, target: Target) -> Self:
        people, inside = study.people, members(study, cohort)
        known, held = inside & people.labelled, study.remember("held out", lambda: held_out(people.kin_keys))
        hit, predicted = target.hit(people), target.predicted(study)
        labels = (Labels(among, hit, predicted) for among in (known, known & ~held, known & held))
        return cls(inside, Coverer(people.frame, inside), *labels)

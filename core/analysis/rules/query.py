"""A search for rules, as plain values."""

from core.analysis.rules.target import CASES, Target
from core.base import Frozen
from core.data.cohort import EVERYONE, Cohort
from core.rules.settings import Settings


class Query(Frozen):
    cohort: Cohort = EVERYONE
    target: Target = CASES
    settings: Settings = Settings()

    @property
    def is_exact(self) -> bool:
        """HotSpot knows nothing of models."""
        return self.settings.method == "exact" or self.target.model is not None

"""A count out of a total, with its interval."""

import math

from core.base import Frozen

Z_95 = 1.959963984540054


class Rate(Frozen):
    count: int
    total: int

    @property
    def value(self) -> float | None:
        """None where there is nobody to count: undefined is not zero."""
        return self.count / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Wilson's 95% interval."""
        if not self.total:
            return None
        n, k, z2 = self.total, self.count, Z_95**2
        centre, reach = k + z2 / 2, Z_95 * math.sqrt(k * (n - k) / n + z2 / 4)
        return max(0.0, (centre - reach) / (n + z2)), min(1.0, (centre + reach) / (n + z2))

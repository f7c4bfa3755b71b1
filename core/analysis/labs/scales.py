"""A test's slider: its ends, its step, and how the population's results lie along it."""

import math

import numpy as np

from core.base import Frozen
from core.data.bins import SAMPLE, resolution, round_up
from core.data.fences import fences
from core.workspace.study import Study

ENDS = (0.002, 0.998)
MOST_STEPS, MOST_BARS = 200, 40


class Scale(Frozen):
    low: float
    high: float
    step: float
    median: float
    bars: tuple[int, ...]
    """Equal in width, from half a step under `low` to half a step over `high`."""


def scale(study: Study, name: str) -> Scale:
    """Over the whole study, so that a filter moves no slider. Somebody must have the test."""
    made: dict[str, Scale] = study.remember("scales", dict)
    if name not in made:
        known = study.people.frame[name].dropna().to_numpy()
        known = known[:: 1 + len(known) // SAMPLE]
        tame = fences(known)
        # Lab values are skewed, and the high ones are those of interest, so the ends reach past the fences.
        low, high = np.quantile(known, ENDS, method="nearest").clip(
            2 * tame[0] - tame[1], 2 * tame[1] - tame[0]
        )
        finest = resolution(known)
        step = max(finest * (finest <= high - low), round_up((high - low) / MOST_STEPS)) or 1.0
        first, steps = math.floor(low / step), math.ceil(high / step) - math.floor(low / step) + 1
        width = math.ceil(steps / MOST_BARS)
        bars = max(2, math.ceil(steps / width))
        low, high, median = (
            float(f"{k * step:.10g}")
            for k in (first, first + bars * width - 1, round(np.median(known) / step))
        )
        counts = np.histogram(known, bars, (low - step / 2, high + step / 2))[0]
        made[name] = Scale(low=low, high=high, step=step, median=median, bars=counts.tolist())
    return made[name]

"""From linked pairs of values up to patterns."""

from dataclasses import dataclass

import numpy as np

from core.base import Floats, Mask, Progress, unwatched
from core.data.bitsets import count
from core.patterns.attributes import Holders
from core.patterns.counting import STAY, best_step, merit, residual_matrix
from core.patterns.settings import least_residual
from core.patterns.spaces import Space, disentangle

Members = tuple[int, ...]


@dataclass(frozen=True)
class Discovery:
    least: float
    """The residual that counts as significant."""
    residuals: Floats
    spaces: list[Space]
    patterns: dict[Members, int]
    """From each set of feature values to the first space that led to it."""


def discover(holders: Holders, strength: float, progress: Progress = unwatched) -> Discovery:
    least = least_residual(strength, count(holders.everyone))
    board = holders.bits, holders.known, holders.attribute
    residuals = residual_matrix(*board)
    spaces = disentangle(residuals, least)

    def climb(members: Members, allowed: Mask, ends: dict[Members, Members]) -> Members:
        """`ends` remembers where each set led, since many climbs meet on the way."""
        if members not in ends:
            step = best_step(*board, np.array(members), allowed, least)
            ends[members] = (
                members if step == STAY else climb(tuple(sorted({*members} ^ {step})), allowed, ends)
            )
        return ends[members]

    patterns: dict[Members, int] = {}
    anywhere: dict[Members, Members] = {}
    every_feature = np.ones(holders.features, dtype=bool)
    done, links = 0, sum(len(space.links) for space in spaces)
    for number, space in enumerate(spaces):
        inside: dict[Members, Members] = {}
        for pair in space.links:
            progress(done / links, f"Growing patterns in space {number + 1} of {len(spaces)}")
            done += 1
            if merit(*board, pair, least, 0.0):
                cluster = space.cluster[: holders.features] == space.cluster[pair[0]]
                top = climb(climb(tuple(pair.tolist()), cluster, inside), every_feature, anywhere)
                if len(features := tuple(value for value in top if value < holders.features)) >= 2:
                    patterns.setdefault(features, number)
    return Discovery(least, residuals, spaces, patterns)

"""The loops of pattern discovery, on sets of people as bits."""

import math

import numpy as np

from core.base import Floats, Ints, Mask
from core.data.bitsets import Bits
from core.kernels import kernel

LEAST_COUNT = 5
MOST_FEATURES = 6
STAY = -1


@kernel
def _ones(word: np.uint64) -> int:
    """The compiler knows this for a population count, and uses the processor's own."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@kernel
def _shared(first: Bits, second: Bits) -> int:
    total = 0
    for at in range(len(first)):
        total += _ones(first[at] & second[at])
    return total


@kernel
def adjusted_residual(both: int, first: int, second: int, people: int) -> float:
    """How far a joint count is from what independence would give, in standard deviations."""
    if not (0 < first < people and 0 < second < people):
        return 0.0
    expected = first * second / people
    return (both - expected) / math.sqrt(expected * (1 - first / people) * (1 - second / people))


@kernel
def association(first: Bits, first_known: Bits, second: Bits, second_known: Bits) -> float:
    """The adjusted residual of two sets, among the people for whom both are known."""
    both = a = b = people = 0
    for at in range(len(first)):
        both += _ones(first[at] & second[at])
        a += _ones(first[at] & second_known[at])
        b += _ones(first_known[at] & second[at])
        people += _ones(first_known[at] & second_known[at])
    return adjusted_residual(both, a, b, people)


@kernel
def residual_matrix(bits: Bits, known: Bits, attribute: Ints) -> Floats:
    """Values of one attribute exclude each other by definition, so their cells stay zero."""
    matrix = np.zeros((len(bits), len(bits)))
    for i in range(len(bits)):
        for j in range(i):
            if attribute[i] != attribute[j]:
                matrix[i, j] = matrix[j, i] = association(
                    bits[i], known[attribute[i]], bits[j], known[attribute[j]]
                )
    return matrix


@kernel
def _all_but(bits: Bits, rows: Ints, left_out: int) -> Bits:
    common = np.full(bits.shape[1], ~np.uint64(0))
    for place in range(len(rows)):
        if place != left_out:
            other = bits[rows[place]]
            for at in range(len(common)):
                common[at] &= other[at]
    return common


@kernel
def merit(bits: Bits, known: Bits, attribute: Ints, members: Ints, least: float, to_beat: float) -> float:
    """`o ln(o / e)` of a set of values if it is significant and that beats `to_beat`; else 0."""
    counted, cover = _all_but(known, attribute[members], STAY), _all_but(bits, members, STAY)
    people, observed = _shared(counted, counted), _shared(cover, cover)
    if observed < LEAST_COUNT:
        return 0.0
    chance, against = 1.0, 0.0
    for member in members:
        share = _shared(bits[member], counted) / people
        chance *= share
        against += (1 - share) / share
    expected = people * chance
    score, variance = observed * math.log(observed / expected), expected * (1 - chance - chance * against)
    if score <= to_beat or variance <= 0 or observed - expected <= least * math.sqrt(variance):
        return 0.0
    for place, member in enumerate(members):
        rest, own = _shared(_all_but(bits, members, place), counted), _shared(bits[member], counted)
        if adjusted_residual(observed, own, rest, people) <= least:
            return 0.0
    return score


@kernel
def best_step(bits: Bits, known: Bits, attribute: Ints, members: Ints, allowed: Mask, least: float) -> int:
    """The feature value whose adding or dropping raises the merit most, or STAY.

    `allowed` has an entry for each feature value; the classes come after those.
    """
    best, step = merit(bits, known, attribute, members, least, 0.0), STAY
    counted, cover = _all_but(known, attribute[members], STAY), _all_but(bits, members, STAY)
    held = np.zeros(len(bits), dtype=np.bool_)
    held[members] = True
    room = held[: len(allowed)].sum() < MOST_FEATURES
    for value in np.flatnonzero(allowed):
        if held[value]:
            changed = members[members != value]
        elif room and association(cover, counted, bits[value], known[attribute[value]]) > least:
            changed = np.append(members, value)
        else:
            continue
        score = merit(bits, known, attribute, changed, least, best * (1 + 1e-12)) if len(changed) > 1 else 0.0
        if score:
            best, step = score, int(value)
    return step


def load_kernels() -> None:
    """Compile or load the loops, so that a search is not given up for the time that this takes."""
    bits, both = np.zeros((2, 1), dtype=np.uint64), np.arange(2)
    residual_matrix(bits, bits, both)
    merit(bits, bits, both, both, 1.0, 0.0)
    best_step(bits, bits, both, both, np.ones(2, dtype=bool), 1.0)

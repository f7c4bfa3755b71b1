"""Who of a staged export is in the study, and what became of them, in counts and in words."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from textwrap import shorten

import duckdb

from core import phrasing
from core.errors import UserError, listing
from core.importing.framing import Framing
from core.labs.options import MAX_LOOK_BACK
from core.sources.codes import Code, codes_in, meant, named_alike, narrower
from core.sources.following import LEFT_OUT, UNLABELLED, Fate, follow
from core.sources.staging import Staged
from core.sources.terms import short_label
from core.workspace.records import today

NAME_SHOWN = 48


@dataclass(frozen=True)
class Flow:
    """What became of everyone in the export."""

    framing: Framing
    outcome: str
    """In words."""
    counts: dict[Fate, int]
    last_day: date
    """Of the export."""
    remarks: tuple[str, ...]
    """On codes that were not chosen."""

    def total(self, fates: Iterable[Fate]) -> int:
        return sum(self.counts[fate] for fate in fates)

    @property
    def people(self) -> int:
        return self.total(Fate) - self.total(LEFT_OUT)

    @property
    def sentence(self) -> str:
        return (
            f"{self.outcome} from {phrasing.day(self.framing.index)}: "
            f"{phrasing.counted(self.counts[Fate.CASE], 'case')}, "
            f"{phrasing.counted(self.counts[Fate.FREE], 'non-case')} and "
            f"{self.total(UNLABELLED):,} unlabelled, with {self.total(LEFT_OUT):,} left out."
        )

    @property
    def lines(self) -> Iterator[str]:
        yield self.sentence
        for title, fates in (("Left out", LEFT_OUT), ("Unlabelled", UNLABELLED)):
            if why := [
                f"{self.counts[fate]:,} {words}" for fate, words in fates.items() if self.counts[fate]
            ]:
                yield f"{title}: {'; '.join(why)}."
        yield from self.remarks

    @property
    def obstacle(self) -> str:
        """Why no model could learn from it, if none could."""
        if self.framing.last_day > self.last_day:
            return (
                f"The export ends on {phrasing.day(self.last_day)}, before the horizon, so nobody is known "
                "to have stayed free of it. Choose an earlier index date to learn from, "
                "and then refresh the study with the same export to list today's patients."
            )
        if not (self.counts[Fate.CASE] and self.counts[Fate.FREE]):
            return (
                "A study needs both cases and non-cases. Choose other codes, another index date or horizon."
            )
        return ""


def count(staged: Staged, framing: Framing) -> Flow:
    """Only who is in the study, which is quick."""
    with staged.open() as database:
        return followed(database, staged, framing)


def followed(database: duckdb.DuckDBPyConnection, staged: Staged, framing: Framing) -> Flow:
    """As `count`, and leaves their table `cohort` in the database."""
    if framing.index > today():
        raise UserError(f"The index date, {framing.index}, is in the future.")
    if not 0 < framing.look_back <= MAX_LOOK_BACK:
        raise UserError(f"The days to look back must be a whole number from 1 to {MAX_LOOK_BACK:,}.")
    codes = codes_in(staged)
    chosen = meant(framing.codes, codes, strict=not framing.columns)
    kinds = narrower(chosen, codes)
    counts = follow(database, staged.facts, framing, [code.key for code in (*chosen, *kinds)])
    first, *rest = _names(chosen)
    more = f" or {phrasing.counted(len(rest), 'other')}" * bool(rest)
    outcome = f"{shorten(first, NAME_SHOWN, placeholder='…')}{more} within {framing.horizon}"
    others = {
        "These narrower conditions count too: {}.": kinds,
        "These are named alike, but do not count unless you choose them: {}.": named_alike(
            [*chosen, *kinds], codes
        ),
    }
    remarks = tuple(words.format(listing(_names(found))) for words, found in others.items() if found)
    return Flow(framing, outcome, counts, staged.facts.last_day, remarks)


def _names(codes: Iterable[Code]) -> list[str]:
    return list(dict.fromkeys(short_label(code.key, code.name) for code in codes))

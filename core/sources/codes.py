"""The conditions that an export holds, and which of them the user means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from core.errors import Question, UserError, listing
from core.sources.staging import Staged
from core.sources.terms import short_label

SERIAL = ("OMOP", "SNOMED")
"""Systems in which codes that start alike have nothing in common."""
_ICD = re.compile(r"ICD9\|E\d{3}|ICD(9|10)\|\w{3}|Source\|[A-Z\d]\d\d(?=\.\d+$)", re.I)
"""Up to the end of its category. Each further character narrows it."""

NAMES = """
SELECT code, arg_min(name, (-n, name)) AS name
FROM (SELECT code, name, count(*) AS n FROM {table} GROUP BY ALL) GROUP BY code
"""
"""The commonest name of each code in a table."""
_CODES = f"""
WITH counted AS (
    SELECT code, count(DISTINCT id) AS people, bool_or(main) AS main FROM conditions GROUP BY code
), named AS ({NAMES.format(table="conditions")}), paired AS (
    SELECT own.code, list(DISTINCT other.code) AS others
    FROM conditions own JOIN conditions other USING (record) WHERE own.main AND NOT other.main GROUP BY 1
), placed AS (SELECT code, list(broader) AS above FROM kinds GROUP BY code)
SELECT code, name, people, main, others, above
FROM counted JOIN named USING (code) LEFT JOIN paired USING (code) LEFT JOIN placed USING (code)
ORDER BY people DESC, code
"""


@dataclass(frozen=True)
class Code:
    key: str
    """The system, a bar and the code."""
    name: str
    people: int
    """Who have it at any time."""
    main: bool
    """False for one that is only ever a record's second code."""
    also: tuple[str, ...]
    """The other codes that its records have."""
    broader: frozenset[str]
    """The codes that it is a kind of, at every level, without points or capitals."""

    @property
    def system(self) -> str:
        return self.key.partition("|")[0]

    @property
    def code(self) -> str:
        return self.key.partition("|")[2]

    def mentions(self, words: str) -> bool:
        text = " ".join([self.name, self.key, *self.also]).casefold()
        return all(word in text for word in words.casefold().split())


def codes_in(staged: Staged) -> list[Code]:
    """The commonest first."""
    with staged.open() as database:
        rows = database.sql(_CODES).fetchall()
    return [
        Code(key, name, people, main, tuple(sorted(also or ())), frozenset(_broader(key, above or ())))
        for key, name, people, main, also, above in rows
    ]


def _broader(key: str, stated: Sequence[str]) -> Iterator[str]:
    yield from map(_plain, stated)
    if category := _ICD.match(key):
        yield from (_plain(key)[:end] for end in range(len(_plain(category[0])), len(_plain(key))))


def meant(given: Sequence[str], codes: Sequence[Code], *, strict: bool = True) -> list[Code]:
    """A code that no record has itself stands for its narrower ones.

    Unless `strict`, some may be absent, as a rare one may be from a later export.
    """
    if not given:
        raise Question("Choose the outcome from the export's conditions.", "condition", {})
    chosen: dict[str, Code] = {}
    for text in given:
        found = (
            [code for code in codes if code.key == text]
            or [code for code in codes if _fits(text, code.key)]
            or [code for code in codes if any(_fits(text, key) for key in code.broader)]
        )
        if strict and not found:
            like = [f"{code.code} {code.name}" for code in codes if code.main and code.mentions(text)]
            hint = f" Did you mean {listing(like[:3])}?" * bool(like)
            raise Question(f"No condition in the export has the code '{text}'.{hint}", "condition", {})
        # An OMOP source value repeats the code of its vocabulary.
        systems = {code.system for code in found}
        rivals = systems if "OMOP" in systems else systems - {"Source"}
        if len(rivals) > 1 and len({code.name for code in found}) > 1:
            options = listing(f"{system}|{text}" for system in sorted(systems))
            raise UserError(f"'{text}' is a code in more than one system. Give one of {options}.")
        chosen |= {code.key: code for code in found}
    if not chosen:
        raise UserError(
            f"No condition in the export has the study's code, {listing(given)}, "
            "so those who already have it could not be left out. Export the conditions in full."
        )
    return list(chosen.values())


def narrower(chosen: Sequence[Code], codes: Sequence[Code]) -> list[Code]:
    """The other codes that are kinds of those chosen, and so count with them."""
    keys = {_plain(code.key) for code in chosen}
    return [code for code in codes if code.broader & keys and _plain(code.key) not in keys]


def named_alike(counted: Sequence[Code], codes: Sequence[Code]) -> list[Code]:
    """Those that do not count, though their name holds every word of one that does."""
    keys, names = {code.key for code in counted}, {_words(code) for code in counted} - {frozenset()}
    others = (code for code in codes if code.main and keys.isdisjoint([code.key, *code.also]))
    return [code for code in others if any(map(_words(code).issuperset, names))]


def _words(code: Code) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", short_label(code.key, code.name).casefold()))


def _fits(text: str, key: str) -> bool:
    system, _, code = key.partition("|")
    wanted, own = _plain(text), _plain(key if "|" in text else code)
    if wanted.endswith("*"):
        return system.upper() not in SERIAL and own.startswith(wanted[:-1])
    return own == wanted


def _plain(code: str) -> str:
    """ICD's codes are written with their point and without."""
    return code.strip().casefold().replace(".", "")

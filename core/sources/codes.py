"""The conditions that an export holds, and which of them the user means."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.errors import Question, UserError, listing
from core.sources.staging import Staged

SERIAL = ("OMOP", "SNOMED")
"""Systems in which codes that start alike have nothing in common."""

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
)
SELECT code, name, people, main, others
FROM counted JOIN named USING (code) LEFT JOIN paired USING (code) ORDER BY people DESC, code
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
        Code(key, name, people, main, tuple(sorted(also or ()))) for key, name, people, main, also in rows
    ]


def meant(given: Sequence[str], codes: Sequence[Code], *, strict: bool = True) -> list[Code]:
    """Unless `strict`, some may be absent, as a rare one may be from a later export."""
    if not given:
        raise Question("Choose the outcome from the export's conditions.", "condition", {})
    chosen: dict[str, Code] = {}
    for text in given:
        found = [code for code in codes if code.key == text] or [code for code in codes if _fits(text, code)]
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


def _fits(text: str, code: Code) -> bool:
    """ICD's codes are written with their point and without."""
    own = code.key if "|" in text else code.code
    wanted, own = (part.strip().casefold().replace(".", "") for part in (text, own))
    if wanted.endswith("*"):
        return code.system not in SERIAL and own.startswith(wanted[:-1])
    return own == wanted

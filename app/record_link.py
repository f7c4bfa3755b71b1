"""The link from a person to their record in another system, which the user's browser follows."""

import re
from urllib.parse import quote

from core.data.columns import Role
from core.demo.studies import CREDITS
from core.errors import UserError
from core.workspace.study import Study

ID = "{id}"
_TEMPLATE = re.compile(
    r"(?!javascript:|vbscript:|data:|file:)[a-z][a-z0-9+.-]*://[^/?#{}\s]+[/?#][^{}\s]*", re.I
)


def checked_template(template: str) -> str:
    """The id must come after the host, or an id could choose where the link goes."""
    before, found, after = template.partition(ID)
    if template and not (
        found and _TEMPLATE.fullmatch(before) and _TEMPLATE.fullmatch(before + after.replace(ID, ""))
    ):
        raise UserError(
            f"RISKMAP_RECORD_URL must be an address with {ID} after its host, such as "
            f"https://records.example/patient/{ID}."
        )
    return template


def record_link(template: str, study: Study, person_id: str) -> str | None:
    """None for a row number or a bundled study, either of which would open somebody else's record."""
    real = study.schema.having(Role.ID) and study.version.source not in CREDITS and person_id.strip(".")
    return template.replace(ID, quote(person_id, safe="")) if template and real else None

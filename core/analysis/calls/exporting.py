"""The call list as a table that says, on every row, where it came from."""

import pandas as pd

from core.analysis.calls.listing import CallList, details, entries_of, shown_columns
from core.analysis.patient.person import MAIN_REASONS
from core.reading.sheet import unused_name
from core.screening.entries import Placement, Status
from core.workspace.records import local, today


def stamps(found: CallList) -> dict[str, object]:
    study, policy, line = found.study, found.study.policy, found.line
    adopted = policy and f"{policy.number}, adopted by {policy.author} on {local(policy.created).date()}"
    by_capacity = policy and line.threshold != policy.threshold
    return {
        "study": study.record.name,
        "version": study.version.number,
        "extract_date": pd.Timestamp(study.version.day),
        "model": f"score {line.score}" if line.score else str(line.model),
        "policy": f"{adopted}; threshold set by capacity" if by_capacity else adopted or "none adopted",
        "threshold": line.threshold,
        "listed_on": pd.Timestamp(today()),
    }


def as_table(found: CallList) -> pd.DataFrame:
    study, rows = found.study, found.rows
    told, entries = details(found, rows), entries_of(study, rows)
    first = {"id": told["id"], "risk": told["risk"]}
    last: dict[str, object] = {
        f"reason_{k + 1}": told["reasons"]
        .map(lambda own, k=k: own[k] if k < len(own) else None)
        .astype("str")
        for k in range(MAIN_REASONS)
    }
    last |= {
        "status": entries["status"].map(lambda status: Status(status).words).astype("str"),
        "attempts": entries["attempts"].astype(int),
        "call_back": pd.to_datetime(entries["call_back"]),
        "assignee": entries["assignee"].astype("str"),
        "note": entries["note"].astype("str"),
        "listing": entries["placement"].map(lambda placement: Placement(placement).words).astype("str"),
        "listing_reason": entries["why"].astype("str"),
    }
    last |= stamps(found)
    for column in shown_columns(study, found.line):
        cells = study.people.frame[column.name].iloc[rows].reset_index(drop=True)
        first[unused_name(column.name, first | last)] = cells
    return pd.DataFrame(first | last)

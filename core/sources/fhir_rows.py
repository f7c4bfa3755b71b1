"""What a study needs of each kind of FHIR R4 resource, as flat rows."""

import calendar
import re
from datetime import UTC, date, datetime
from functools import lru_cache
from typing import Any

import pyarrow as pa

from core.errors import UserError
from core.sources.resources import Resource
from core.sources.terms import system_name

_TEXT, _DAY, _FLAG = pa.string(), pa.date32(), pa.bool_()
_COPY = {"type": _TEXT, "key": _TEXT, "updated": pa.float64(), "version": pa.int64(), "copy": pa.int64()}
SCHEMAS = {
    "patients": pa.schema(
        _COPY
        | {"aliases": pa.list_(_TEXT), "successor": _TEXT, "born": _DAY, "died": _DAY}
        | {"dead": _FLAG, "active": _FLAG}
        | dict.fromkeys(("sex", "race", "ethnicity", "practice", "name", "phone", "email", "mrn"), _TEXT)
    ),
    "events": pa.schema(
        _COPY
        | {"subject": _TEXT, "void": _FLAG, "part": pa.int32(), "seen": _DAY, "known": _DAY}
        | {"earliest": _DAY, "latest": _DAY, "onset_age": pa.float64()}
        | dict.fromkeys(("code", "name", "value", "unit", "time"), _TEXT)
    ),
}
"""`copy` numbers the resources as they are read, and `part` the rows that come of one."""
VISITS = {
    "Encounter": "period",
    "Procedure": "performed",
    "Immunization": "occurrence",
    "MedicationRequest": "authoredOn",
    "DiagnosticReport": "effective",
}
"""These only show that someone was still under observation, by the date under this name."""
READ = ("Patient", "Condition", "Observation", *VISITS)
NEVER_HAPPENED = frozenset(["entered-in-error", "cancelled", "planned", "not-done", "draft", "registered"])
NOT_DIAGNOSED = frozenset(["entered-in-error", "refuted", "differential"])
YEARS = {"a": 1, "mo": 1 / 12, "wk": 7 / 365.25, "d": 1 / 365.25}

_PATIENT = re.compile(r"(?:.*/)?Patient/([^/?]+)(?:/_history/[^/]+)?")
_DATE = re.compile(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?")
_CLOCK = re.compile(r"[T ]((?:[01]\d|2[0-3]):[0-5]\d)(:[0-5]\d)?")

Row = dict[str, Any]
Span = tuple[date, date] | tuple[None, None]


def rows_of(resource: Resource, address: str, copy: int) -> tuple[str, list[Row]]:
    """The table, and the rows for it. A resource of the wrong shape raises what Python raises."""
    kind, meta = resource["resourceType"], resource.get("meta") or {}
    updated, version = meta.get("lastUpdated"), str(meta.get("versionId"))
    key = str(resource.get("id") or address.removeprefix("urn:uuid:"))
    shared = {
        "type": kind,
        "key": key or f"#{copy}",
        "updated": _instant(updated) if updated else None,
        "version": int(version) if version.isdecimal() and len(version) < 19 else None,
        "copy": copy,
    }
    if kind == "Patient":
        if not key:
            raise UserError("a Patient has no id")
        return "patients", [shared | _patient(resource, key, address)]
    shared["subject"] = _reference(resource.get("subject") or resource.get("patient") or {})
    read = _condition if kind == "Condition" else _observation if kind == "Observation" else _visit
    whole, parts = read(resource)
    return "events", [{**shared, **whole, **part, "part": k} for k, part in enumerate(parts or [{}])]


def _patient(patient: Resource, key: str, address: str) -> Row:
    first, last = _span(patient.get("birthDate"))
    identifiers, died = patient.get("identifier") or (), _span(patient.get("deceasedDateTime"))[0]
    names = sorted(patient.get("name") or [{}], key=lambda n: (_is_old(n), n.get("use") != "official"))
    reach = sorted(
        (t for t in patient.get("telecom") or () if not _is_old(t)), key=lambda t: t.get("rank") or 99
    )
    links = (link["other"] for link in patient.get("link") or () if link.get("type") == "replaced-by")
    spelled = " ".join(filter(None, [*(names[0].get("given") or ()), names[0].get("family")]))
    return {
        "aliases": [key, _reference({"reference": address}), *map(_identifier, identifiers)],
        "successor": next(map(_reference, links), None),
        "born": first and last and first + (last - first) / 2,
        "died": died,
        "dead": bool(died) or patient.get("deceasedBoolean") in (True, "true"),
        "active": patient.get("active") not in (False, "false"),
        "sex": None if patient.get("gender") in (None, "unknown") else patient["gender"].capitalize(),
        "race": _us_core(patient, "us-core-race"),
        "ethnicity": _us_core(patient, "us-core-ethnicity"),
        "practice": (patient.get("managingOrganization") or {}).get("display"),
        "name": spelled or names[0].get("text"),
        "phone": next((t.get("value") for t in reach if t.get("system") in ("phone", "sms")), None),
        "email": next((t.get("value") for t in reach if t.get("system") == "email"), None),
        "mrn": next((i.get("value") for i in identifiers if "MR" in _words(i.get("type"))), None),
    }


def _condition(condition: Resource) -> tuple[Row, list[Row]]:
    onset, recorded = _span(_when(condition, "onset")), _span(condition.get("recordedDate"))
    age = condition.get("onsetAge") or {}
    # With no onset, it began no later than it was written down or came to an end.
    others = [span for span in (recorded, _span(_when(condition, "abatement"))) if span[0]]
    earliest, latest = onset if onset[0] or not others else min(others)
    whole = {
        "void": not NOT_DIAGNOSED.isdisjoint(_words(condition.get("verificationStatus"))),
        "seen": recorded[0] or onset[0],
        "known": max(filter(None, (latest, recorded[1])), default=None),
        "earliest": earliest,
        "latest": latest,
        "onset_age": float(age["value"]) * YEARS[age.get("code", "a")] if "value" in age else None,
    }
    return whole, [{"code": code, "name": name} for code, name in _codings(condition.get("code"), "SNOMED")]


def _observation(observation: Resource) -> tuple[Row, list[Row]]:
    when = _when(observation, "effective") or observation.get("issued")
    first, last = _span(when)
    ended = (observation.get("effectivePeriod") or {}).get("end")
    clock = _CLOCK.match(when or "", 10)
    whole = {
        "void": observation.get("status") in NEVER_HAPPENED,
        "seen": first,
        "known": last and max(filter(None, (last, _span(ended)[1], _span(observation.get("issued"))[1]))),
        "time": first and f"{first} {clock[1] + (clock[2] or ':00') if clock else '00:00:00'}",
    }
    parts = []
    for part in (observation, *(observation.get("component") or ())):
        value, unit = _value(part)
        if value is not None and (codings := _codings(part.get("code"), "LOINC")):
            parts.append({"code": codings[0][0], "name": codings[0][1], "value": value, "unit": unit})
    return whole, parts


def _visit(resource: Resource) -> tuple[Row, list[Row]]:
    when = _when(resource, VISITS[resource["resourceType"]])
    return {"void": resource.get("status") in NEVER_HAPPENED, "seen": _span(when)[0]}, []


def _value(part: Resource) -> tuple[str | None, str | None]:
    if (quantity := part.get("valueQuantity")) and quantity.get("value") is not None:
        coded = quantity.get("system") == "http://unitsofmeasure.org" and quantity.get("code")
        unit = coded or quantity.get("unit") or quantity.get("code")
        return f"{quantity.get('comparator') or ''}{quantity['value']}", unit
    if codings := _codings(part.get("valueCodeableConcept"), "SNOMED"):
        return codings[0][1], None
    if (answer := part.get("valueBoolean")) is not None:
        return "Yes" if answer in (True, "true") else "No", None
    plain = part.get("valueInteger", part.get("valueString"))
    return None if plain is None else str(plain), None


def _codings(concept: Resource | None, preferred: str) -> list[tuple[str, str]]:
    """Each code and its name, those of the preferred system first. Words with no code stand as one."""
    text = (concept or {}).get("text")
    found = {
        f"{system_name(coding.get('system') or '')}|{code}": coding.get("display") or text or code
        for coding in (concept or {}).get("coding") or ()
        if (code := str(coding.get("code") or "").strip())
    }
    if not found and text:
        return [(f"Text|{text}", text)]
    return sorted(found.items(), key=lambda pair: not pair[0].startswith(preferred))


def _words(concept: Resource | str | None) -> list[str]:
    if isinstance(concept, str):  # as before R4
        return [concept]
    return [code.partition("|")[2] for code, _ in _codings(concept, "")]


def _us_core(patient: Resource, name: str) -> str | None:
    own = (e for e in patient.get("extension") or () if e.get("url", "").endswith(name))
    parts = [part for extension in own for part in extension.get("extension") or ()]
    coded = [(p.get("valueCoding") or {}).get("display") for p in parts if p.get("url") == "ombCategory"]
    texts = (part.get("valueString") for part in parts if part.get("url") == "text")
    return " and ".join(sorted(filter(None, coded))) or next(texts, None)


def _is_old(detail: Resource) -> bool:
    return detail.get("use") in ("old", "maiden")


def _reference(given: Resource) -> str | None:
    """In the form that a patient's aliases have."""
    if not (text := given.get("reference")):
        return _identifier(given["identifier"]) if given.get("identifier") else None
    if found := _PATIENT.fullmatch(text):
        return found[1]
    return str(text.removeprefix("urn:uuid:").removeprefix("Patient?identifier="))


def _identifier(given: Resource) -> str:
    return f"{given.get('system') or ''}|{given.get('value')}"


def _when(resource: Resource, name: str) -> str | None:
    """A time that may be given as a moment or as a period."""
    when = (
        resource.get(f"{name}DateTime")
        or resource.get(f"{name}Period")
        or resource.get(f"{name}Instant")
        or resource.get(name)
    )
    return when.get("start") or when.get("end") if isinstance(when, dict) else when


def _span(text: str | None) -> Span:
    """The first and last day that a date may mean. The day is the one written, whatever its zone."""
    return _days(text[:10]) if text else (None, None)


@lru_cache(maxsize=50_000)
def _days(text: str) -> Span:
    try:
        if found := _DATE.fullmatch(text):
            year, month, day = (int(part or 0) for part in found.groups())
            last = day or calendar.monthrange(year, month or 12)[1]
            return date(year, month or 1, day or 1), date(year, month or 12, last)
    except ValueError:
        pass
    raise UserError(f"'{text}' is not a date as FHIR writes one, such as 2026-03-31")


def _instant(text: str) -> float:
    moment = datetime.fromisoformat(text)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

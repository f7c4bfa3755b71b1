"""Short names for code systems, common measurements and units, which FHIR and OMOP share."""

import re
from functools import lru_cache

SYSTEMS = {
    "snomed|2.16.840.1.113883.6.96$": "SNOMED",
    "loinc|2.16.840.1.113883.6.1$": "LOINC",
    "icd-?10|2.16.840.1.113883.6.(3|90)$": "ICD10",
    "icd-?9|2.16.840.1.113883.6.103$": "ICD9",
}
MEASURES = {
    "LOINC|39156-5": ("bmi", "BMI"),
    "LOINC|29463-7": ("weight", "Weight"),
    "LOINC|8302-2": ("height", "Height"),
    "LOINC|8280-0": ("waist", "Waist"),
    "LOINC|8480-6": ("sbp", "Systolic BP"),
    "LOINC|8462-4": ("dbp", "Diastolic BP"),
    "LOINC|8867-4": ("pulse", "Pulse"),
    "LOINC|4548-4": ("hba1c", "HbA1c"),
    "LOINC|2093-3": ("cholesterol", "Total cholesterol"),
    "LOINC|2085-9": ("hdl", "HDL cholesterol"),
    "LOINC|18262-6": ("ldl", "LDL cholesterol"),
    "LOINC|2571-8": ("triglycerides", "Triglycerides"),
    "LOINC|72166-2": ("smoking", "Smoking status"),
}
"""A column's name and its label."""
UNITS = {"mm[Hg]": "mmHg", "[lb_av]": "lb", "[in_i]": "in", "Cel": "°C", "[degF]": "°F", "kg/m2": "kg/m²"}
_DETAIL = re.compile(r" \[[^]]*\]| in (Serum|Plasma|Blood)\b.*| \((disorder|finding|situation)\)$")


@lru_cache(maxsize=1_000)
def system_name(given: str) -> str:
    """Of a FHIR system's address, or an OMOP vocabulary's id."""
    known = (name for pattern, name in SYSTEMS.items() if re.search(pattern, given, re.I))
    return next(known, None) or re.sub(r"^(https?://|urn:oid:)|\|.*", "", given) or "Local"


def column_name(code: str) -> str:
    """It rests on the code alone, so a later export gives the same one, however that words its names."""
    return MEASURES[code][0] if code in MEASURES else re.sub(r"[^\w.-]+", "_", code).lower()


def short_label(code: str, name: str) -> str:
    """`Creatinine [Mass/volume] in Serum or Plasma` becomes `Creatinine`."""
    return MEASURES[code][1] if code in MEASURES else _DETAIL.sub("", name).strip() or code


def unit_name(given: str) -> str:
    """UCUM's spelling as people write it. What stands in braces, as in `{score}`, is only a remark."""
    return UNITS.get(given) or re.sub(r"^\{[^}]*\}", "", given)

"""Simulated FHIR and OMOP exports of the same people, and what a study of them should hold."""

import json
import random
import zipfile
from dataclasses import dataclass, field
from datetime import date, timedelta
from statistics import fmean

import pandas as pd

DIABETES, HYPERTENSION = "44054006", "38341003"
NAMES = {DIABETES: "Type 2 diabetes", HYPERTENSION: "Hypertension"}
TESTS = {
    "4548-4": ("hba1c", "Hemoglobin A1c/Hemoglobin.total in Blood", "%"),
    "2160-0": ("loinc_2160-0", "Creatinine [Mass/volume] in Serum or Plasma", "mg/dL"),
    "8480-6": ("sbp", "Systolic blood pressure", "mm[Hg]"),
}
CONCEPTS = {DIABETES: 201826, HYPERTENSION: 320128, "4548-4": 3004410, "2160-0": 3016723, "8480-6": 3004249}
START, END = date(2014, 1, 1), date(2023, 12, 31)


@dataclass
class Person:
    id: str
    born: date
    sex: str
    died: date | None = None
    visits: list = field(default_factory=list)
    conditions: dict = field(default_factory=dict)
    results: list = field(default_factory=list)


def population(n, seed=0):
    """Nobody here is real. Some arrive late, leave or die, and a high HbA1c foretells diabetes."""
    rng = random.Random(seed)
    for k in range(n):
        person = Person(str(1_000 + k), START - timedelta(rng.randrange(7_000, 30_000)), rng.choice("FM"))
        day = START + timedelta(rng.randrange(3_000 if k % 9 == 0 else 300))
        end = day + timedelta(rng.randrange(1, 3_000)) if k % 5 == 0 else END
        level = rng.gauss(5.6, 0.4)
        while day <= min(end, END):
            person.visits.append(day)
            values = (rng.gauss(level, 0.1), rng.gauss(1, 0.2), rng.gauss(130, 12))
            person.results += [
                (c, day, round(v, 2)) for c, v in zip(TESTS, values, strict=True) if rng.random() < 0.9
            ]
            for code, chance in ((DIABETES, 0.06 if level > 5.8 else 0.003), (HYPERTENSION, 0.03)):
                if rng.random() < chance:
                    person.conditions.setdefault(code, day)
            day += timedelta(rng.randrange(60, 360))
        if k % 10 == 0 and end < END:
            person.died = end
        yield person


def expected(people, index, last_day, *, stated_periods=False):
    """The study's rows, and everyone's fate, by plain Python."""
    rows, fates = {}, []
    for p in people:
        onset = p.conditions.get(DIABETES, date.max)
        reasons = {
            "dead": p.died and p.died < index,
            "already_had_it": onset < index,
            "not_yet_observed": p.visits[0] >= index,
            "no_longer_observed": stated_periods and p.visits[-1] < index,
            "Yes": onset <= last_day,
            "died_before_horizon": p.died and p.died < last_day,
            "No": p.visits[-1] >= last_day,
            "not_followed": True,
        }
        fates.append(fate := next(name for name, holds in reasons.items() if holds))
        if fate in list(reasons)[:4]:
            continue
        rows[p.id] = {
            "outcome": fate if fate in ("Yes", "No") else None,
            "age": index.year - p.born.year - ((index.month, index.day) < (p.born.month, p.born.day)),
            "sex": {"F": "Female", "M": "Male"}[p.sex],
            "hypertension": "Yes" if p.conditions.get(HYPERTENSION, date.max) < index else "No",
            "callable": not p.died and onset == date.max,
        }
        for code, (column, _, _) in TESTS.items():
            values = [v for c, day, v in p.results if c == code and 0 < (index - day).days <= 365]
            rows[p.id][column] = fmean(values) if values else None
    return pd.DataFrame.from_dict(rows, orient="index").sort_index(), fates


def coded(code, name=None, system="http://snomed.info/sct"):
    return {"coding": [{"system": system, "code": code, "display": name or NAMES.get(code, code)}]}


def patient(key, born="1960-06-15", **more):
    return {"resourceType": "Patient", "id": key, "birthDate": born, "gender": "female", **more}


def about(key, kind, **more):
    return {
        "resourceType": kind,
        "subject": {"reference": key if set(key) & set(":/?") else f"Patient/{key}"},
        **more,
    }


def visit(key, day, **more):
    return about(key, "Encounter", period={"start": str(day)}, **more)


def condition(key, onset, code=DIABETES, **more):
    return about(
        key, "Condition", code=coded(code), **({"onsetDateTime": str(onset)} if onset else {}), **more
    )


def measured(code, value, unit=None, /, **more):
    _, name, usual = TESTS[code]
    return {
        "code": coded(code, name, "http://loinc.org"),
        "valueQuantity": {"value": value, "unit": unit or usual, **more},
    }


def result(key, when, part, **more):
    return about(key, "Observation", effectiveDateTime=str(when), **part, **more)


def fhir_resources(p, reference):
    details = {
        "name": [{"given": ["Simulated"], "family": f"Person{p.id}"}],
        "telecom": [{"system": "phone", "value": f"07700 90{p.id}"}],
        "gender": {"F": "female", "M": "male"}[p.sex],
    }
    yield patient(p.id, str(p.born), **details, **({"deceasedDateTime": str(p.died)} if p.died else {}))
    yield from (visit(reference, day, id=f"{p.id}-{day}") for day in p.visits)
    yield from (condition(reference, day, code, id=f"{p.id}-{code}") for code, day in p.conditions.items())
    for code, day, value in p.results:
        part = measured(code, value)
        if code == "8480-6":
            part = {"code": coded("85354-9", "Blood pressure", "http://loinc.org"), "component": [part]}
        yield result(reference, f"{day}T09:30:00-05:00", part, id=f"{p.id}-{day}-{code}")


def write_ndjson(path, resources):
    path.write_text("".join(f"{json.dumps(resource)}\n" for resource in resources))
    return path


def write_bulk(folder, people):
    folder.mkdir()
    resources = [resource for p in people for resource in fhir_resources(p, p.id)]
    for kind in {resource["resourceType"] for resource in resources}:
        write_ndjson(folder / f"{kind}.ndjson", (r for r in resources if r["resourceType"] == kind))
    return folder


def write_bundles(path, people):
    """A zip with a bundle for each person."""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for p in people:
            own, *rest = fhir_resources(p, address := f"urn:uuid:0000-{p.id}")
            entries = [{"fullUrl": address, "resource": own}, *({"resource": r} for r in rest)]
            archive.writestr(
                f"fhir/{p.id}.json", json.dumps({"resourceType": "Bundle", "entry": entries}, indent=1)
            )
    return path


def omop_tables(people):
    def table(columns, rows):
        return pd.DataFrame(list(rows), columns=columns.split())

    return {
        "person": table(
            "person_id gender_concept_id year_of_birth month_of_birth day_of_birth",
            ((int(p.id), {"F": 8532, "M": 8507}[p.sex], *p.born.timetuple()[:3]) for p in people),
        ),
        "observation_period": table(
            "person_id observation_period_start_date observation_period_end_date",
            ((int(p.id), p.visits[0], p.visits[-1]) for p in people),
        ),
        "death": table("person_id death_date", ((int(p.id), p.died) for p in people if p.died)),
        "condition_occurrence": table(
            "person_id condition_concept_id condition_start_date condition_source_value",
            ((int(p.id), CONCEPTS[code], day, code) for p in people for code, day in p.conditions.items()),
        ),
        "measurement": table(
            "person_id measurement_concept_id measurement_date value_as_number unit_source_value "
            "measurement_source_value",
            ((int(p.id), CONCEPTS[c], day, v, TESTS[c][2], c) for p in people for c, day, v in p.results),
        ),
        "concept": table(
            "concept_id concept_name vocabulary_id concept_code",
            (
                (i, NAMES.get(c) or TESTS[c][1], "SNOMED" if c in NAMES else "LOINC", c)
                for c, i in CONCEPTS.items()
            ),
        ),
    }


def write_omop(folder, tables, suffix=".csv", case=str.lower, **options):
    folder.mkdir()
    for name, table in tables.items():
        spelled, path = table.rename(columns=case), folder / f"{case(name)}{suffix}"
        spelled.to_parquet(path) if suffix == ".parquet" else spelled.to_csv(path, index=False, **options)
    return folder

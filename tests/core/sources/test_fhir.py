"""FHIR, one trap at a time; and Synthea's samples against plain Python."""

import gzip
import json
from collections import Counter, defaultdict
from datetime import date
from statistics import fmean

import pytest

from core.errors import UserError
from core.sources import resources
from core.sources.codes import codes_in, meant
from tests.exports import (
    DIABETES,
    HYPERTENSION,
    about,
    coded,
    condition,
    measured,
    patient,
    result,
    visit,
    write_ndjson,
)


def followed(key, **more):
    return [patient(key, **more), visit(key, "2015-01-01"), visit(key, "2023-01-01")]


def a1c(key, when, value, **more):
    return result(key, when, measured("4548-4", value), **more)


def test_everyones_fate_turns_on_the_very_day(framed, tmp_path):
    def seen(key, *days, **more):
        return [patient(key, **more), *(visit(key, day) for day in days)]

    export = [
        *followed("eve"),
        condition("eve", "2019-12-31T23:59:59-11:00"),
        *followed("undated"),
        condition("undated", None),
        *followed("by-age"),
        condition("by-age", None, onsetAge={"value": 40, "code": "a"}, recordedDate="2020-06-01"),
        *followed("found-later"),
        condition("found-later", "2018", recordedDate="2020-06-01"),
        *followed("on-the-day"),
        condition("on-the-day", "2020-01-01T00:10:00+13:00"),
        *followed("last-day"),
        condition("last-day", None, onsetPeriod={"start": "2021-12-31"}),
        *followed("after"),
        condition("after", "2022-01-01"),
        *followed("refuted"),
        condition("refuted", "2020-06", verificationStatus=coded("refuted")),
        *followed("mistake"),
        condition("mistake", "2010", verificationStatus=coded("entered-in-error")),
        *seen("just-followed", "2019-12-31", "2021-12-31"),
        *seen("lost", "2015", "2021-12-30"),
        visit("lost", "2022-05-01", status="cancelled"),
        visit("lost", "2090"),
        *seen("died", "2015", "2022-02-01", deceasedDateTime="2021-03-01"),
        *seen("died-a-case", "2015", deceasedDateTime="2021-03-01"),
        condition("died-a-case", "2020-03-01"),
        *seen("dead", "2015", deceasedDateTime="2019-12-31"),
        *seen("dead-undated", "2015", deceasedBoolean=True),
        *seen("newcomer", "2020-01-01", "2023"),
        *seen("baby", "2020-01-01", "2023", born="2020-01-01"),
        *followed("moved", active=False),
    ]
    rows, found = framed(write_ndjson(tmp_path / "all.ndjson", export))
    assert rows["outcome"].fillna("?").to_dict() == {
        **dict.fromkeys(["on-the-day", "last-day", "died-a-case"], "Yes"),
        **dict.fromkeys(["after", "refuted", "mistake", "just-followed", "moved"], "No"),
        **dict.fromkeys(["lost", "died"], "?"),
    }
    assert list(found.flow.lines)[1:] == [
        "Left out: 1 not yet born; 2 had died; 4 already had it; 1 not yet observed.",
        "Unlabelled: 1 died before the horizon; 1 not followed to the horizon.",
    ]
    reasons = rows["not_to_call"][["after", "died", "moved", "lost"]]
    assert reasons.tolist() == ["Diagnosed", "Died", "Record closed", "No"]


def test_nobody_is_labelled_until_the_export_reaches_the_horizon(framed, tmp_path):
    export = [*followed("a"), *followed("b"), condition("b", "2021-01-01")]
    rows, _ = framed(write_ndjson(tmp_path / "all.ndjson", export), horizon="5y")
    assert rows["outcome"].isna().all()
    assert rows["not_to_call"].to_dict() == {"a": "No", "b": "Diagnosed"}


def test_a_partial_date_counts_only_where_all_of_it_would(framed, tmp_path):
    export = [
        *followed("either-side", born="1960"),
        condition("either-side", "2020"),
        *followed("within", born="1960-06-16"),
        condition("within", "2020-07"),
        a1c("within", "2020-06", 9),
        a1c("within", "2020-05", 6),
        *followed("horizon", born="1960-06-15"),
        condition("horizon", "2021"),
    ]
    rows, _ = framed(write_ndjson(tmp_path / "all.ndjson", export), index=date(2020, 6, 15), horizon="1y")
    assert rows["outcome"].fillna("?").to_dict() == {"horizon": "?", "within": "Yes"}
    assert rows["age"].to_dict() == {"horizon": 60, "within": 59}
    assert rows.loc["within", "hba1c"] == 6


def test_predictors_hold_only_what_was_known_before_the_index_date(framed, tmp_path):
    def smokes(when, answer):
        return result(
            "a",
            when,
            {"code": coded("72166-2", system="http://loinc.org"), "valueCodeableConcept": {"text": answer}},
        )

    export = [
        *followed("a"),
        *followed("b"),
        a1c("a", "2019-01-01", 5),
        a1c("a", "2019-12-31T23:59:00Z", 6),
        a1c("a", "2018-12-31T23:59:00Z", 50),
        a1c("a", "2020-01-01T00:00:00+12:00", 50),
        a1c("a", "2020-01-01", 50),
        a1c("a", "2019-12-30", 50, issued="2020-01-02T08:00:00Z"),
        a1c("a", "2019-06-01", 50, status="entered-in-error"),
        smokes("2019-02-01", "Smoker"),
        smokes("2019-09-01", "Former smoker"),
        smokes("2020-01-01", "Smoker"),
        condition("a", "2001", HYPERTENSION),
        condition("b", "2001", HYPERTENSION, recordedDate="2020-01-01"),
        condition("b", "2020-01-01", "195967001"),
        condition("b", "2021"),
    ]
    rows, found = framed(write_ndjson(tmp_path / "all.ndjson", export))
    assert rows.loc["a", ["hba1c", "smoking"]].tolist() == [5.5, "Former smoker"]
    assert rows.filter(like="had_").to_dict("list") == {f"had_snomed_{HYPERTENSION}": ["Yes", "No"]}
    assert "Left out 1 result dated before the index date but not known by then." in found.sheet.notes


def test_bounds_units_and_words_are_read_as_in_any_table_of_results(framed, tmp_path):
    def creatinine(key, *value, **more):
        return result(key, "2019-06-01", measured("2160-0", *value, **more))

    def worded(key, code, text):
        return result(
            key, "2019-06-01", {"code": coded(code, system="http://loinc.org"), "valueString": text}
        )

    export = [
        *(resource for key in "abcdef" for resource in followed(key)),
        creatinine("a", 1.204),
        creatinine("b", 0.2, comparator="<"),
        creatinine("c", 12, "mg/L"),
        creatinine("d", 80, "umol/L"),
        worded("e", "2160-0", "haemolysed"),
        creatinine("f", 0.9, "milligram per decilitre", system="http://unitsofmeasure.org", code="mg/dL"),
        *(worded(key, "56799-0", f"{key} Simulated Street") for key in "abcdef"),
        condition("b", "2021"),
    ]
    rows, found = framed(write_ndjson(tmp_path / "all.ndjson", export))
    assert rows["loinc_2160-0"].fillna(-1).tolist() == [1.204, 0.2, 1.2, -1, -1, 0.9]
    column = found.sheet.fields["loinc_2160-0"]
    assert (column.label, column.unit) == ("Creatinine", "mg/dL")
    assert "loinc_56799-0" not in rows
    assert all(word in " ".join(found.sheet.notes) for word in ("haemolysed", "umol/L", "1 bounded value"))


def test_words_that_start_with_a_digit_are_answers_and_a_later_export_keeps_each_kind(framed, tmp_path):
    def stage(key, text):
        return result(key, "2019-06-01", {"code": coded("stage", system=""), "valueString": text})

    export = [*followed("a"), *followed("b"), condition("b", "2021"), stage("a", "1st"), stage("b", "3b")]
    path = write_ndjson(tmp_path / "all.ndjson", export)
    assert framed(path)[0]["local_stage"].tolist() == ["1st", "3b"]
    rows, found = framed(path, columns={"id": "person", "local_stage": "test"})
    assert rows["local_stage"].isna().all()
    assert any("whose value is not a number" in note for note in found.sheet.notes)


def test_every_form_of_reference_finds_its_patient(framed, tmp_path):
    forms = [
        "Patient/a",
        "Patient/a/_history/3",
        "https://fhir.example/r4/Patient/a",
        "https://fhir.example/r4/Patient/a/_history/3",
        "urn:uuid:1111",
        "Patient?identifier=urn:mrn|007",
        "Patient/old",
    ]
    number = {"system": "urn:mrn", "value": "007", "type": coded("MR")}
    own = patient("a", identifier=[number], name=[{"use": "old", "family": "Was"}, {"text": "Simulated A"}])
    rest = [
        *followed("a")[1:],
        patient("old", link=[{"type": "replaced-by", "other": {"reference": "Patient/a"}}]),
        *(a1c(form, "2019-06-01", 2**k) for k, form in enumerate(forms)),
        a1c("a", "2019-06-01", 128) | {"subject": {"identifier": number}},
        a1c("Group/a", "2019-06-01", 1_000),
        condition("Patient/old", "2021-01-01"),
    ]
    entries = [{"fullUrl": "urn:uuid:1111", "resource": own}, *({"resource": r} for r in rest)]
    inner = {"resourceType": "Bundle", "entry": entries}
    (tmp_path / "b.json").write_text(json.dumps({"resourceType": "Bundle", "entry": [{"resource": inner}]}))
    rows, found = framed(tmp_path / "b.json")
    assert rows[["hba1c", "outcome", "mrn", "name"]].T.to_dict("list") == {
        "a": [255 / 8, "Yes", "007", "Simulated A"]
    }
    assert "Passed over 1 record whose patient is not in the export." in found.sheet.notes


def test_the_newest_copy_of_a_resource_counts_once_however_files_are_saved(framed, tmp_path):
    (folder := tmp_path / "export").mkdir()
    newer, older = ({"lastUpdated": at} for at in ("2023-01-01T01:00:00Z", "2023-01-01T09:00:00+10:00"))
    first = [
        *followed("a"),
        *followed("b"),
        a1c("a", "2019-06-01", 6, id="1", meta=newer),
        a1c("a", "2019-07-01", 7, id="2"),
        condition("a", "2020-06-01", id="c", meta=newer, verificationStatus=coded("entered-in-error")),
        condition("b", "2020-06-01", id="c"),
    ]
    second = [
        patient("a"),
        a1c("a", "2019-06-01", 60, id="1", meta=older),
        first[7],
        condition("a", "2020", id="c", meta=older),
    ]
    lines = "\r\n\r\n".join(map(json.dumps, first))
    (folder / "1.NDJSON.gz").write_bytes(gzip.compress(lines.encode("utf-8-sig")))
    (folder / "2.json").write_text("\n".join(map(json.dumps, second)), "utf-16")
    (folder / "manifest.json").write_text('{"output": [{"type": "Patient"}]}')
    (folder / "._1.ndjson").write_bytes(b"\0\5\26\7")
    rows, found = framed(folder)
    assert rows["outcome"].to_dict() == {"a": "No", "b": "Yes"}
    assert rows.loc["a", "hba1c"] == 6.5
    assert "Passed over 4 repeats of a resource, keeping the newest." in found.sheet.notes


def test_codes_are_chosen_by_any_of_their_codings(staged, tmp_path):
    def icd(code, name):
        return coded(code, name, "http://hl7.org/fhir/sid/icd-10-cm")["coding"]

    export = [
        *(resource for key in "abc" for resource in followed(key)),
        about("a", "Condition", code={"coding": icd("E11.9", "Diabetes") + coded(DIABETES)["coding"]}),
        about("b", "Condition", code={"coding": icd("E11.65", "Diabetes with hyperglycaemia")}),
        about("c", "Condition", code=coded("E11.65", "Sore knee", "urn:local")),
    ]
    codes = codes_in(staged(write_ndjson(tmp_path / "codes.ndjson", export)))
    assert {code.key: code.also for code in codes if code.main} == {
        f"SNOMED|{DIABETES}": ("ICD10|E11.9",),
        "ICD10|E11.65": (),
        "urn:local|E11.65": (),
    }
    assert {code.code for code in meant(["icd10|e11*"], codes)} == {"E11.9", "E11.65"}
    assert [code.key for code in meant(["E119"], codes)] == ["ICD10|E11.9"]
    with pytest.raises(UserError, match="No condition"):
        meant(["440*"], codes)
    with pytest.raises(UserError, match="more than one system"):
        meant(["E11.65"], codes)
    with pytest.raises(UserError, match=f"Did you mean '{DIABETES} Type 2 diabetes'"):
        meant(["type 2"], codes)


@pytest.mark.parametrize(
    ("system", "recorded", "chosen", "cases"),
    [
        ("icd-10-cm", "E11 E11.6 E1165 E10.9", "E11", "abc"),
        ("icd-10-cm", "E11 E11.6 E1165 E11.9", "ICD10|E11.6", "bc"),
        ("icd-10-cm", "E11.9 E11.6 I10 E10", "e11", "ab"),
        ("icd-9-cm", "250 250.00 2501 251", "250", "abc"),
        ("icd-9-cm", "E88 E880 E880.1 E881", "E880", "bc"),
        ("icd-9-cm", "E88 E880 E880.1 E881", "E88", "a"),
        ("snomed", "440 4405 44054 4", "440", "a"),
    ],
)
def test_an_icd_code_takes_in_those_under_it(framed, tmp_path, system, recorded, chosen, cases):
    export = [resource for key in "abcd" for resource in followed(key)] + [
        about(key, "Condition", code=coded(code, None, system), onsetDateTime="2020-06-01")
        for key, code in zip("abcd", recorded.split(), strict=True)
    ]
    rows, _ = framed(write_ndjson(tmp_path / "codes.ndjson", export), (chosen,))
    assert "".join(rows.index[rows["outcome"] == "Yes"]) == cases


def test_conditions_that_are_named_like_the_outcome_are_pointed_out(framed, tmp_path):
    names = {DIABETES: "Type 2 diabetes (disorder)", "1": "Neuropathy in diabetes type 2", "2": "Prediabetes"}
    export = [resource for key in "abc" for resource in followed(key)] + [
        about(key, "Condition", code=coded(code, name), onsetDateTime="2020-06-01")
        for key, (code, name) in zip("abc", names.items(), strict=True)
    ]
    path = write_ndjson(tmp_path / "codes.ndjson", export)
    assert framed(path)[1].flow.remarks == (
        "These are named alike, but do not count unless you choose them: 'Neuropathy in diabetes type 2'.",
    )
    assert framed(path, (DIABETES, "1"))[1].flow.remarks == ()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(patient("a")) + '\n{"resourceType": "Obs', "Line 2 of 'bad.ndjson' is not JSON"),
        (
            json.dumps(patient("a", "15/06/1960")),
            "Patient/a in 'bad.ndjson', line 1: '15/06/1960' is not a date",
        ),
        (json.dumps(patient("a", name="A")), "not shaped as in FHIR R4"),
        (json.dumps(visit("a", "2020")), "has no Patient resource"),
        (json.dumps(patient("a")), "has no dated record"),
        (json.dumps(patient("a", text="x" * 2_000), indent=1), "Export it as NDJSON"),
        ('{"resourceType": "observation"}', "not how FHIR spells any"),
        ('[{"age": 40}]', "is neither a FHIR export"),
    ],
)
def test_a_faulty_export_is_refused_with_its_cause(staged, tmp_path, monkeypatch, text, message):
    monkeypatch.setattr(resources, "MAX_DOCUMENT", 1_000)
    (tmp_path / "bad.ndjson").write_text(text)
    with pytest.raises(UserError, match=message):
        staged(tmp_path / "bad.ndjson")


def test_syntheas_bundles_give_what_plain_python_finds(framed, staged, reference):
    folder, index, end = reference / "raw/synthea_fhir_r4", "2012-01-01", "2016-12-31"
    wanted, ever = {}, Counter()
    for path in folder.glob("*.json.gz"):
        held = defaultdict(list)
        for entry in json.loads(gzip.decompress(path.read_bytes()))["entry"]:
            held[entry["resource"]["resourceType"]].append(entry["resource"])
        (own,) = held["Patient"]
        ever.update({c["code"]["coding"][0]["code"] for c in held["Condition"]})
        days = [e["period"]["start"][:10] for e in held["Encounter"]]
        days += [o["effectiveDateTime"][:10] for o in held["Observation"]]
        onsets = [c["onsetDateTime"][:10] for c in held["Condition"] if "444814009" in str(c["code"])]
        onset, died = min(onsets, default="9"), own.get("deceasedDateTime", "9")[:10]
        if min(onset, died) < index or min(days) >= index:
            continue
        pressures = [
            part["valueQuantity"]["value"]
            for o in held["Observation"]
            for part in o.get("component", ())
            if "8480-6" in str(part["code"]) and "2011-01-01" <= o["effectiveDateTime"][:10] < index
        ]
        outcome = "Yes" if onset <= end else "No" if min(died, max(days)) >= end else "?"
        wanted[own["id"]] = (outcome, pytest.approx(fmean(pressures or [-1])), own["telecom"][0]["value"])
    rows, _ = framed(folder, ("444814009",), date.fromisoformat(index), "5y")
    found = rows[["outcome", "sbp", "phone"]].fillna({"outcome": "?", "sbp": -1})
    assert {key: tuple(row) for key, row in found.iterrows()} == wanted
    assert {"Yes", "No"} <= set(found["outcome"])
    assert {code.code: code.people for code in codes_in(staged(folder))} == ever
    assert ever["15777000"] == 20


def test_syntheas_bulk_export_gives_its_one_patient(framed, reference):
    folder = reference / "raw/synthea_bulk_ndjson"
    results = map(json.loads, (folder / "Observation.ndjson").read_text().splitlines())
    weights = [o for o in results if "29463-7" in str(o["code"]) and o["effectiveDateTime"] < "2014"]
    rows, _ = framed(folder, ("444814009",), date(2014, 1, 1), "1y", look_back=3_650)
    assert rows["age"].tolist() == [59]
    assert rows["weight"].tolist() == [pytest.approx(fmean(o["valueQuantity"]["value"] for o in weights))]

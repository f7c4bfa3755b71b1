"""OMOP's tables as they are really saved, one trap at a time; and OHDSI's sample against plain Python."""

import csv
import io
import shutil
import zipfile
from datetime import date
from pathlib import Path
from statistics import fmean

import pandas as pd
import pytest

from core.errors import UserError
from core.labs import summarising
from core.sources.codes import codes_in
from tests.exports import DIABETES, expected, omop_tables, population, write_omop

PEOPLE = list(population(60, seed=2))


def in_parts(folder, tables):
    results = tables.pop("measurement")
    write_omop(folder, tables, ".csv.gz")
    (folder / "measurement").mkdir()
    for k in range(2):
        results[k::2].to_parquet(folder / f"measurement/part-0000{k}.snappy.parquet")
    return Path(shutil.make_archive(folder, "zip", folder))


def unmapped(folder, tables):
    del tables["concept"]
    tables["condition_occurrence"]["condition_concept_id"] = tables["measurement"][
        "measurement_concept_id"
    ] = 0
    return write_omop(folder, tables)


def european(folder, tables):
    for table in tables.values():
        for name in table.filter(like="_date"):
            table[name] = pd.to_datetime(table[name])
    return write_omop(folder, tables, sep=";", decimal=",", date_format="%d.%m.%Y", encoding="utf-16")


def with_athenas_vocabulary(folder, tables):
    concepts = tables.pop("concept")
    concepts.loc[len(concepts)] = [1, '"Stray mark', "SNOMED", "1"]
    concepts.loc[len(concepts)] = [2, 'Needle of 2"', "SNOMED", "2"]
    write_omop(folder, tables)
    concepts[::-1].to_csv(folder / "CONCEPT.csv", sep="\t", index=False, quoting=csv.QUOTE_NONE)
    return folder


def in_narrower_concepts(folder, tables, every=2):
    """With a made-up hierarchy, in which both diabetes and hypertension lie under 3."""
    conditions, concepts = tables["condition_occurrence"], tables["concept"]
    recoded = conditions.index[conditions["condition_concept_id"] == 201826][::every]
    conditions.loc[recoded, ["condition_concept_id", "condition_source_value"]] = [7, "70"]
    concepts.loc[len(concepts)] = [7, "Diabetic foot", "SNOMED", "70"]
    pairs = [(3, 7), (3, 201826), (3, 320128), (201826, 7), (201826, 201826), (7, 7), (201826, 8)]
    tables["concept_ancestor"] = pd.DataFrame(pairs, columns=["ancestor_concept_id", "descendant_concept_id"])
    return write_omop(folder, tables)


@pytest.mark.parametrize(
    "write",
    [
        lambda folder, tables: write_omop(folder, tables, ".tsv", str.upper, sep="\t"),
        lambda folder, tables: write_omop(folder, tables, ".parquet", str.upper),
        in_parts,
        unmapped,
        european,
        with_athenas_vocabulary,
        in_narrower_concepts,
        lambda folder, tables: in_narrower_concepts(folder, tables, every=1),
    ],
)
def test_however_the_tables_are_saved_they_give_the_same_people(framed, tmp_path, write):
    rows, _ = framed(write(tmp_path / "cdm", omop_tables(PEOPLE)))
    wanted, _ = expected(PEOPLE, date(2020, 1, 1), date(2021, 12, 31), stated_periods=True)
    rows = rows.rename(columns=lambda name: "hypertension" if name.startswith("had_") else name)
    wanted = wanted.drop(columns="callable")
    pd.testing.assert_frame_equal(
        rows[wanted.columns], wanted, check_dtype=False, check_names=False, rtol=1e-6
    )


def test_a_concept_takes_in_its_descendants_and_not_its_ancestors(framed, tmp_path):
    folder = in_narrower_concepts(tmp_path / "cdm", omop_tables(PEOPLE))
    (whole, found), (part, _) = (framed(folder, (code,)) for code in ("OMOP|201826", "7"))
    assert whole["outcome"].equals(framed(write_omop(tmp_path / "plain", omop_tables(PEOPLE)))[0]["outcome"])
    assert "These narrower conditions count too: 'Diabetic foot'." in found.sheet.notes
    assert len(part) > len(whole)


def write_text(folder, **tables):
    folder.mkdir()
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text("\n".join(text.split()))
    return folder


@pytest.fixture
def periods(tmp_path):
    return write_text(
        tmp_path / "cdm",
        person="person_id,year_of_birth,month_of_birth " + " ".join(f"{k},1960,NULL" for k in range(1, 9)),
        observation_period="""person_id,observation_period_start_date,observation_period_end_date
            1,2010-01-01,2020-06-30 1,2020-07-01,2022-12-31 2,2010-01-01,2020-06-30 2,2020-08-01,2022-12-31
            3,2010-01-01,2019-11-30 3,2020-02-01,2022-12-31 4,2010-01-01,2019-11-30 5,2020-01-01,2022-12-31
            6,2010-01-01,9999-12-31 7,2010-01-01,2022-03-01""",
        condition_occurrence=f"""person_id,condition_concept_id,condition_start_date,condition_source_value
            3,201826,2020-05-01,{DIABETES} 99,201826,2020-05-01,{DIABETES}""",
        measurement="""measurement_id,person_id,measurement_concept_id,measurement_date,operator_concept_id,value_as_number
            1,1,3004410,2019-05-01,4171756,4 1,1,3004410,2019-05-01,4171756,4 2,1,3004410,2019-06-01,0,7
            3,1,3004410,2020-01-01,0,70 4,1,3004410,2019-07-01,0,NULL""",
        observation="""person_id,observation_concept_id,observation_date,value_as_concept_id,value_as_string
            1,4,2019-05-01,5, 2,4,2019-05-01,0,None""",
        concept="concept_id,concept_name 0,Unmatched 4,Alcohol 5,Daily",
        death="person_id,death_date",
    )


def test_only_the_period_that_covers_the_index_date_counts(framed, periods):
    rows, found = framed(periods)
    assert rows["outcome"].fillna("?").to_dict() == {"1": "No", "2": "?", "6": "No", "7": "No"}
    assert "Left out: 2 not yet observed; 2 no longer observed." in found.sheet.notes
    assert "Passed over 1 row of CONDITION_OCCURRENCE whose person is not in PERSON." in found.sheet.notes
    assert rows.loc["1", ["age", "omop_3004410"]].tolist() == [59, 5.5]
    assert rows["omop_4"].dropna().tolist() == ["Daily", "None"]
    assert any("1 bounded value" in note for note in found.sheet.notes)


def test_todays_list_keeps_those_whose_period_ended_at_a_recent_visit(framed, periods):
    rows, _ = framed(periods, index=date(2023, 1, 1))
    assert rows.index.tolist() == ["1", "2", "5", "6", "7"]
    assert rows["outcome"].isna().all()


def test_a_missing_table_or_column_is_named(staged, periods):
    (periods / "death.csv").write_text("person_id,day\n1,2020-01-01")
    with pytest.raises(UserError, match=r"'death.csv' lacks 'death_date'"):
        staged(periods)
    (periods / "death.csv").write_text("")
    with pytest.raises(UserError, match=r"'death.csv' is empty"):
        staged(periods)
    (periods / "person.csv").write_text("person_id,year_of_birth\n1,1960\n2,1.961")
    with pytest.raises(UserError, match=r"'year_of_birth' holds '1.961'"):
        staged(periods)
    (periods / "person.csv").unlink()
    with pytest.raises(UserError, match="needs the tables PERSON and CONDITION_OCCURRENCE"):
        staged(periods)


def test_a_long_export_is_worked_through_in_little_memory(framed, tmp_path, monkeypatch):
    monkeypatch.setattr(summarising, "MEMORY", "150MB")
    tables, copies = omop_tables(PEOPLE), pd.DataFrame({"copy": range(0, 2_000_000, 10_000)})
    for name in tables.keys() - {"concept"}:
        many = tables[name].merge(copies, "cross")
        tables[name] = many.assign(person_id=many["person_id"] + many["copy"])
    rows, _ = framed(write_omop(tmp_path / "cdm", tables, ".parquet"))
    wanted, _ = expected(PEOPLE, date(2020, 1, 1), date(2021, 12, 31), stated_periods=True)
    assert len(rows) == len(copies) * len(wanted)
    assert rows["hba1c"].mean() == pytest.approx(wanted["hba1c"].mean())


def test_ohdsis_sample_gives_what_plain_python_finds(framed, staged, reference):
    path, index, end = reference / "raw/omop_synthea27nj/Synthea27Nj_5.4.zip", "2016-01-01", "2020-12-31"
    with zipfile.ZipFile(path) as archive:
        person, spells, deaths, conditions, results = (
            list(csv.DictReader(io.TextIOWrapper(archive.open(f"{name}.csv"))))
            for name in ("PERSON", "OBSERVATION_PERIOD", "DEATH", "CONDITION_OCCURRENCE", "MEASUREMENT")
        )
    wanted = {}
    for spell in spells:
        key, (start, finish) = spell["person_id"], list(spell.values())[2:4]
        own = [c for c in conditions if (c["person_id"], c["condition_concept_id"]) == (key, "4112343")]
        onset = min((c["condition_start_date"] for c in own), default="9")
        died = next((d["death_date"] for d in deaths if d["person_id"] == key), "9")
        if start < index <= min(finish, onset, died):
            weights = [
                float(m["value_as_number"])
                for m in results
                if (m["person_id"], m["measurement_source_value"], m["measurement_date"][:4])
                == (key, "29463-7", "2015")
            ]
            outcome = "Yes" if onset <= end else "No" if min(died, finish) >= end else "?"
            wanted[key] = (outcome, pytest.approx(fmean(weights or [-1])))
    rows, _ = framed(path, ("195662009",), date.fromisoformat(index), "5y")
    found = rows[["outcome", "weight"]].fillna({"outcome": "?", "weight": -1})
    assert {key: tuple(row) for key, row in found.iterrows()} == wanted
    assert {"Yes", "No"} <= set(found["outcome"])
    export = staged(path)
    assert export.facts.people == len(person) == 28
    pairs = (
        pd.DataFrame(conditions)
        .groupby("condition_concept_id")["person_id"]
        .nunique()
        .drop("0", errors="ignore")
    )
    assert {code.code: code.people for code in codes_in(export) if code.system == "OMOP"} == pairs.to_dict()

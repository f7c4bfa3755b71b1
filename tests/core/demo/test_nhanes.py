import numpy as np
import pandas as pd
import pytest

from core.analysis.overview import overview
from core.analysis.validation import model_performance
from core.data.cohort import EVERYONE
from core.demo.derive_nhanes import TABLE, derive
from core.demo.studies import add_examples
from core.errors import UserError
from tests.support import quiet, table_of


@pytest.mark.parametrize(
    ("name", "counts"), [("diabetes", (994, 5_014, 251, 0)), ("undiagnosed", (190, 4_210, 219, 836))]
)
def test_the_studies_have_the_surveys_counts_and_calibrated_risks(demo, name, counts):
    study = demo.study(name)
    held, found = overview(study), model_performance(study, EVERYONE)
    assert (held.cases, held.labelled, held.people - held.labelled, held.ineligible) == counts
    assert len(study.schema.predictors) == 11
    assert 0.75 < found.auroc.value < 0.88  # higher would mean a leak
    assert found.calibration_slope.value == pytest.approx(1, abs=0.1)
    assert found.mean_risk == pytest.approx(held.cases / held.labelled, rel=0.03)


def test_the_table_agrees_with_one_derived_from_the_surveys_own_files(reference):
    ours, theirs = pd.read_csv(TABLE), pd.read_csv(reference / "studies" / "nhanes_2017_2018.csv")
    assert ours["id"].tolist() == theirs["patient_id"].tolist()
    np.testing.assert_array_equal(ours["diabetes"].map({"Yes": 1, "No": 0}), theirs["diabetes"])
    for name in ("age", "bmi", "waist", "systolic_bp", "diastolic_bp"):
        np.testing.assert_allclose(ours[name], theirs[name], atol=1)


def test_the_surveys_zeros_and_codes_are_not_measurements():
    survey = pd.DataFrame(
        {
            "SEQN": [1, 2, 3],
            "AgeInYearsAtScreening": [50, 60, 19],
            "Gender": "Male",
            "RacehispanicOriginWNhAsian": "Other Hispanic",
            "Glycohemoglobin": [6.5, 6.4, 9],
            "DoctorToldYouHaveDiabetes": "Borderline",
            "DiastolicBloodPres1StRdgMmHg": [5.397605e-79, 70, 70],
            "DiastolicBloodPres2NdRdgMmHg": 80,
            "SystolicBloodPres1StRdgMmHg": 120,
            "MinutesSedentaryActivity": [9999, 5.397605e-79, 0],
            "DoYouNowSmokeCigarettes": None,
            **dict.fromkeys(["BodyMassIndexKgm2", "WaistCircumferenceCm"], 50),
            **dict.fromkeys(["DirectHdlcholesterolMgdl", "TotalCholesterolMgdl"], 50),
            **dict.fromkeys(["VigorousRecreationalActivities", "ModerateRecreationalActivities"], 0),
            **dict.fromkeys(["WalkOrBicycle", "SmokedAtLeast100CigarettesInLife"], 0),
        }
    )
    assert derive(survey)[["diastolic_bp", "activity", "diabetes"]].to_numpy().tolist() == [
        [80, "", "Yes"],
        [75, "Light", "No"],
    ]


def test_the_examples_never_replace_a_study_of_the_users(scope, patients):
    scope.add_version("undiagnosed", table_of(patients, outcome="ill"), source="mine.csv")
    with pytest.raises(UserError, match="of its own"):
        add_examples(scope, quiet)
    assert [record.name for record in scope.studies()] == ["undiagnosed"]

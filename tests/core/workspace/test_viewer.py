import pytest

from core.analysis.designs import designed, fitted_rows
from core.analysis.overview import overview
from core.analysis.patient.company import similar
from core.analysis.patient.dependence import partial_dependence
from core.analysis.patient.dials import dial, people_along
from core.analysis.patient.person import person
from core.analysis.patient.subject import Subject
from core.analysis.patient.what_if import scenario
from core.analysis.plane import places
from core.analysis.risk_map import risk_map
from core.analysis.risks import risks, train
from core.analysis.rules.listing import confirmed_rules
from core.analysis.selection import census, members
from core.analysis.thresholds import threshold_choice
from core.data.cohort import Cohort, Design
from core.data.columns import Role
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.actor import Actor
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer
from tests.support import quiet, table_of


def seen_by(clinic, **limits):
    return Scope(clinic.workspace, Viewer(**limits)).study("clinic")


def test_a_practice_sees_only_its_own_people_in_every_view(clinic, patients):
    north, own = seen_by(clinic, practices=("North",)), patients[patients["practice"] == "North"]
    outsider = patients[patients["practice"] != "North"].iloc[0]
    reaching = Cohort(included=(outsider["id"],))
    view = risk_map(north, reaching, Design())
    assert (set(north.people.ids.iloc[view.people.rows]), len(view.outside)) == (set(own["id"]), 0)
    assert census(north, reaching).people == overview(north).rows == len(own)
    assert threshold_choice(north, reaching).labelled == own["ill"].count()
    assert confirmed_rules(north, reaching).rules[0].cover.people == own["ill"].count()
    with pytest.raises(UserError, match="not in this study"):
        Subject.at(north, outsider.name)
    with pytest.raises(UserError, match=r"Nobody in this study has the id '\d+'\.$"):
        Subject.named(north, outsider["id"])
    alike = similar(scenario(Subject(north, 0), {})).nearest
    assert {entry.practice for entry in alike} == {"North"}
    assert census(north, Cohort(only=(own["id"].iloc[0],)).widened_by(1_000)).people == len(own)


def test_a_practice_refits_a_map_on_its_own_people_only(clinic, patients):
    north = seen_by(clinic, practices=("North",))
    older = Cohort(
        conditions=(Condition(column="age", op=">", value=40),), included=tuple(patients["id"][:50])
    )
    fitted = patients.iloc[fitted_rows(north, designed(north, "pca", fitted_on=older))]
    assert fitted.equals(
        patients[((patients["age"] > 40) | (patients.index < 50)) & (patients["practice"] == "North")]
    )
    wider = older.widened_by(50)
    rows = fitted_rows(north, designed(north, "pca", fitted_on=wider))
    assert rows.tolist() == north.people.positions[members(north, wider)].tolist()


def test_a_persons_risk_and_place_do_not_depend_on_who_looks(clinic, patients):
    north, whole = seen_by(clinic, practices=("North",)), clinic.study("clinic")
    own = (patients["practice"] == "North").to_numpy()
    assert (risks(north) == risks(whole)[own]).all()
    assert places(north, Design(projection="lda")).equals(places(whole, Design(projection="lda"))[own])
    assert north.key("same question") != whole.key("same question")


def test_contact_details_can_be_neither_read_nor_probed(clinic, patients):
    officer = seen_by(clinic, contact_details=False)
    assert patients["phone"][0] in person(Subject(clinic.study("clinic"), 0)).model_dump_json()
    assert patients["phone"][0] not in person(Subject(officer, 0)).model_dump_json()
    with pytest.raises(UserError, match="no column 'phone'"):
        census(officer, Cohort(conditions=(Condition(column="phone", op="known"),)))


def test_a_hidden_study_looks_absent_and_cannot_be_replaced(clinic):
    visitor = Scope(clinic.workspace, Viewer(studies=("other",)), Actor(name="A visitor", rights=frozenset()))
    assert visitor.studies() == []
    with pytest.raises(UserError, match="no study 'clinic'"):
        visitor.study("clinic")
    with pytest.raises(UserError, match="A visitor cannot"):
        visitor.add_version("clinic", clinic.study("clinic").rows, source="")


def test_what_if_tells_a_practice_no_value_that_only_a_few_of_another_have(scope, patients):
    frame = patients[:400].copy()
    theirs = frame.query("practice == 'South' and ill.notna()").index[:3]
    frame.loc[theirs, ["age", "region"]] = 103, "Tuvalu"
    whole = scope.add_version(
        "clinic", table_of(frame, outcome="ill", roles=(("practice", Role.PRACTICE),)), source=""
    )
    train(whole, quiet)
    north, own = seen_by(scope, practices=("North",)), frame.query("practice == 'North'")
    age, region = north.schema.column("age"), north.schema.column("region")
    assert dial(whole, age).seen[1] == 103
    told = scenario(Subject(north, 0), {"age": "250"}).problems["age"]
    assert f"to {max(own['age'].max(), frame.dropna(subset='ill')['age'].nlargest(11).min())}," in told
    assert "Tuvalu" not in map(dial(north, region).text, dial(north, region).seen)
    for study in (whole, north):
        assert len(partial_dependence(study, region)) == len(dial(study, region).grid)
    counted = dict(
        zip(map(dial(north, region).text, dial(north, region).grid), people_along(north, region), strict=True)
    )
    assert counted == own["region"].value_counts().to_dict()
    nearest = abs(own["age"].to_numpy()[:, None] - dial(north, age).grid).argmin(axis=1)
    assert people_along(north, age).tolist() == [sum(nearest == k) for k in range(len(dial(north, age).grid))]
    at = {"age": "70"}
    assert scenario(Subject(north, 0), at).risk == scenario(Subject(whole, int(own.index[0])), at).risk

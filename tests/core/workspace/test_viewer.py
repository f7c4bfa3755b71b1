import pytest
from core.analysis.person import person

from core.analysis.overview import overview
from core.analysis.plane import places
from core.analysis.risk_map import risk_map
from core.analysis.risks import risks
from core.analysis.rules.listing import confirmed_rules
from core.analysis.selection import census
from core.analysis.thresholds import threshold_choice
from core.data.cohort import Cohort
from core.data.conditions import Condition
from core.errors import UserError
from core.workspace.scope import Scope
from core.workspace.viewer import Viewer


def seen_by(clinic, **limits):
    return Scope(clinic.workspace, Viewer(**limits)).study("clinic")


def test_a_practice_sees_only_its_own_people_in_every_view(clinic, patients):
    north, own = seen_by(clinic, practices=("North",)), patients[patients["practice"] == "North"]
    outsider = patients[patients["practice"] != "North"].iloc[0]
    reaching = Cohort(included=(outsider["id"],))
    view = risk_map(north, reaching, "pca", ())
    assert (set(view.people.ids), view.outside.x) == (set(own["id"]), [])
    assert census(north, reaching).people == overview(north).rows == len(own)
    assert threshold_choice(north, reaching).labelled == own["ill"].count()
    assert confirmed_rules(north, reaching).rules[0].cover.people == own["ill"].count()
    with pytest.raises(UserError, match="not in this study"):
        person(north, outsider.name)


def test_a_persons_risk_and_place_do_not_depend_on_who_looks(clinic, patients):
    north, whole = seen_by(clinic, practices=("North",)), clinic.study("clinic")
    own = (patients["practice"] == "North").to_numpy()
    assert (risks(north) == risks(whole)[own]).all()
    assert places(north, "lda").equals(places(whole, "lda")[own])
    assert north.key("same question") != whole.key("same question")


def test_contact_details_can_be_neither_read_nor_probed(clinic, patients):
    officer = seen_by(clinic, contact_details=False)
    assert patients["phone"][0] in person(clinic.study("clinic"), 0).model_dump_json()
    assert patients["phone"][0] not in person(officer, 0).model_dump_json()
    with pytest.raises(UserError, match="no column 'phone'"):
        census(officer, Cohort(conditions=(Condition(column="phone", op="known"),)))


def test_a_hidden_study_looks_absent_and_cannot_be_replaced(clinic):
    visitor = Scope(clinic.workspace, Viewer(studies=("other",)))
    assert visitor.studies() == []
    with pytest.raises(UserError, match="no study 'clinic'"):
        visitor.study("clinic")
    with pytest.raises(UserError, match="owner"):
        visitor.add_version("clinic", clinic.study("clinic").rows, source="")

import pytest

from core.data.columns import Role


@pytest.mark.parametrize("name", ["liver", "network"])
def test_a_simulated_study_says_so_wherever_it_is_named(demo, name):
    study = demo.study(name)
    assert all(
        "simulated" in text.lower() for text in (study.record.title, study.record.about, study.version.source)
    )


def test_liver_fat_has_three_classes_and_most_people_are_unlabelled(demo):
    people = demo.study("liver").people
    fat = people.frame["liver_fat"]
    assert people.classes.tolist() == ((fat > 10) * 1 + (fat > 25) - fat.isna()).tolist()
    assert 0.2 < people.labelled.mean() < 0.3


def test_the_network_has_practices_and_contact_details_that_reach_nobody(demo):
    study = demo.study("network")
    frame, schema = study.people.frame, study.schema
    assert frame[schema.name_of(Role.PRACTICE)].nunique() == 24
    assert [column.name for column in schema.having(Role.CONTACT)] == ["name", "phone", "email"]
    assert frame["phone"].str.fullmatch(r"07700 900\d{3}").all()
    assert frame["email"].str.endswith("@example.org").all()

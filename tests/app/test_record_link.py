import pytest

from app.record_link import checked_template, record_link
from core.errors import UserError
from tests.support import table_of

TEMPLATE = "https://records.example/open?patient={id}"


def test_an_id_stays_one_value_and_only_real_ids_get_a_link(clinic, demo, scope, patients):
    link = record_link(checked_template(TEMPLATE), clinic.study("clinic"), "a/b &c=#")
    assert link == "https://records.example/open?patient=a%2Fb%20%26c%3D%23"
    numbered = scope.add_version("s", table_of(patients[["age", "ill"]], outcome="ill"), source="")
    assert [record_link(TEMPLATE, study, "1") for study in (numbered, demo.study("diabetes"))] == [None, None]


@pytest.mark.parametrize(
    "template",
    [
        "records/{id}",
        "https:///{id}",
        "https://records.example/",
        "https://{id}.example/",
        "https://records.example{id}",
        "javascript://x/{id}",
    ],
)
def test_a_template_that_cannot_work_is_refused(template):
    with pytest.raises(UserError, match="RISKMAP_RECORD_URL"):
        checked_template(template)

"""What the pages say to a clinician who is limited to one practice."""

import json

from app.factory import create_server
from core.data.columns import Role
from core.workspace import accounts
from tests.client import CALLBACKS, Client
from tests.support import PASSWORD, signed_in, table_of


def test_they_start_among_their_own_patients_and_are_told_whom_they_see(scope, patients):
    people = patients.assign(practice=["North"] * 40 + ["South"] * (len(patients) - 40))
    scope.add_version("survey", table_of(people[["age", "ill"]], outcome="ill"), source="simulated")
    table = table_of(people, outcome="ill", roles=(("practice", Role.PRACTICE),))
    scope.add_version("clinic", table, source="simulated")
    accounts.add(scope, "admin", accounts.Role.ADMIN, (), PASSWORD)
    accounts.add(scope, "desk", accounts.Role.CLINICIAN, ["North"], PASSWORD)
    browser = signed_in(create_server(scope.workspace), "desk")

    def post(bodies):
        return [browser.post(CALLBACKS, json=body).get_json(silent=True) for body in bodies]

    def page(path, search=""):
        client = Client(lambda path: browser.get(path).json, post)
        client.open(path, search)
        return json.dumps(list(client.props.values()))

    data = page("/data")
    assert "Everyone at North" in data
    assert "40 people" in data
    assert "too few" not in data.lower()  # the model learns from every practice
    assert "an administrator adds it here" in page("/refresh")
    assert "None of your patients are in this study" in page("/", "?study=survey")

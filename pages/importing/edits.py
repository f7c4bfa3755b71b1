"""What each control of the review changes in the upload's plan."""

import re
from collections.abc import Callable
from datetime import date
from typing import Any
from uuid import uuid4

from dash import MATCH, Dash, Input, Output, State

from app.context import clicked, services
from app.shell import notices
from app.study_facts import BOTH
from core.analysis.review import Review, edit_choices, save_into
from core.data.columns import Cleaning, Role
from core.errors import Question, UserError
from core.importing.choices import Choices
from core.importing.drafting import Draft
from core.importing.outcome import parse_cuts, with_meaning
from core.importing.typed import Typed
from core.importing.values import MAX_LABEL
from core.reading.options import Reading
from core.workspace.study import check_name
from core.workspace.uploads import Upload
from pages.importing.links import DO, EDITED, REFUSED, SET, TOKEN, draft_of, edited, review_of, upload_of
from pages.importing.panels import outcome_values

Change = Callable[[Choices], Choices]

FILE_OPTIONS = ("header_row", "decimal", "day_first", "separator", "encoding")
ROLE_TOPICS = {"id": Role.ID, "index_date": Role.INDEX_DATE}


def register(dash: Dash) -> None:
    @dash.callback(
        Output(EDITED, "data"),
        Input({"type": SET, "what": MATCH, "slot": MATCH}, "value"),
        State(TOKEN, "data"),
        prevent_initial_call=True,
    )
    def set_value(value: Any, token: str) -> str:
        control = clicked()
        try:
            _store(token, control["what"], control["slot"], value)
        except UserError as error:
            notices.show(str(error))
            return f"{REFUSED} {uuid4().hex}"
        notices.hide()
        return uuid4().hex

    @DO.on(dash, State(TOKEN, "data"))
    def press(control: dict[str, Any], token: str) -> None:
        upload = upload_of(token)
        what, slot, option = control["what"], control["slot"], control["option"]
        if what == "unjoin":
            upload.drop_file(upload.plan.files[slot].id)
        elif what == "reread":
            upload.edit(lambda plan: plan.with_reading(plan.files[slot].id, Reading()))
        elif what in ("answer", "answer-file", "doubt"):
            _answer(upload, review_of(token), what, slot, option)
        else:
            edit_choices(upload, _do(draft_of(token), what, slot, option))
        notices.hide()
        edited()


def _store(token: str, what: str, slot: Any, value: Any) -> None:
    upload = upload_of(token)
    if what == "name":
        check_name(value.strip())
        upload.edit(lambda plan: plan.but(name=value.strip()))
    elif what == "extracted":
        day = date.fromisoformat(value) if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", value) else None
        upload.edit(lambda plan: plan.but(extracted=day))
    elif what == "into":
        save_into(upload, None if value == "new" else services().scope.by_id(value))
    elif what in FILE_OPTIONS:
        _answer_file(upload, slot, what, _file_option(what, value))
    else:
        edit_choices(upload, _set(draft_of(token), what, slot, value))


def _file_option(what: str, value: str) -> object:
    if value.strip(" ") in ("auto", ""):
        return None
    if what == "header_row" and not value.strip().isdecimal():
        raise UserError(f"The row of column names is a whole number, not '{value}'.")
    return value.strip(" ")


def _answer_file(upload: Upload, slot: int, topic: str, answer: object) -> None:
    upload.edit(
        lambda plan: plan.with_reading(plan.files[slot].id, plan.files[slot].reading.answered(topic, answer))
    )


def _answer(upload: Upload, found: Review, what: str, slot: int, option: int) -> None:
    question: UserError | None = None
    if what == "answer-file":
        question = found.stuck and found.stuck[1]
    elif found.draft:
        question = (
            _typed(found.draft, slot).doubt
            if what == "doubt"
            else next(iter(found.draft.problems[slot:]), None)
        )
    if not isinstance(question, Question) or option >= len(question.answers):
        return  # a second click, after the first had answered it
    topic, answer = question.topic, list(question.answers.values())[option]
    if topic in ROLE_TOPICS:
        edit_choices(upload, lambda choices: choices.with_column(str(answer), role=ROLE_TOPICS[topic]))
        return
    for file in [slot] if what == "answer-file" else range(len(found.plan.files)):
        _answer_file(upload, file, topic, answer)


def _typed(draft: Draft, slot: int) -> Typed:
    return list(draft.columns.values())[slot]


def _set(draft: Draft, what: str, slot: Any, value: Any) -> Change:
    match what:
        case "outcome":
            return lambda choices: choices.with_outcome(value)
        case "cuts":
            cuts = parse_cuts(value, bare_commas=False)
            return lambda choices: choices.but(cuts=cuts, positive=())
        case "cut_upward":
            return lambda choices: choices.but(cut_upward=value)
        case "negatives":
            return lambda choices: choices.but(negatives_callable=value == "callable")
        case "rows":
            return lambda choices: choices.but(first_rows=value == "first")
        case "class":
            if (level := outcome_values(draft).get(slot)) is None:
                raise UserError("The outcome was changed in another tab. This is how it stands now.")
            column = draft.columns[str(draft.outcome)].column
            return lambda choices: with_meaning(choices, column, draft.positive, level, value)
    column = _typed(draft, slot).column
    changes: dict[str, dict[str, Any]] = {
        "label": {"label": str(value).strip()[:MAX_LABEL]},
        "unit": {"unit": str(value).strip()[:MAX_LABEL]},
        "kind": {"kind": value, "order": None},
        "changeable": {"changeable": value is True},
        "ordered": {"order": column.levels if value else ()},
        "role": {"role": Role.PREDICTOR if value == BOTH else value, "group": value in (BOTH, Role.GROUP)},
    }
    return lambda choices: choices.with_column(column.name, **changes[what])


def _do(draft: Draft, what: str, slot: int, option: int) -> Change:
    match what:
        case "clean":
            return draft.without_suspects
        case "median":
            return lambda choices: choices.but(cuts=["median"], positive=())
        case "eligibility":
            gone = draft.choices.eligibility[slot : slot + 1]
            return lambda choices: choices.but(eligibility=[c for c in choices.eligibility if c not in gone])
    typed = _typed(draft, slot)
    name, levels = typed.column.name, list(typed.column.levels)
    match what:
        case "outcome":
            return lambda choices: choices.with_outcome(name)
        case "unmake":
            return lambda choices: choices.without_constructed(name)
        case "keep":
            return lambda choices: choices.with_column(name, role=Role.PREDICTOR)
        case "earlier":
            levels.insert(option - 1, levels.pop(option))
            return lambda choices: choices.with_column(name, order=levels)
        case "restore":
            return lambda choices: choices.restored(name)
    remedies = {
        "suspect": [suspect.remedy for suspect in typed.suspects],
        "blank": [Cleaning(blanks=(level,)) for level in levels],
        "only_unit": [Cleaning(unit=unit) for unit in typed.other_units],
    }[what][option : option + 1]
    return lambda choices: choices.cleaned(name, remedies)

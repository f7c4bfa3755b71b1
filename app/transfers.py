"""Files on their way in, which are too large to pass through a callback."""

from typing import Literal

from flask import Blueprint, request
from pydantic import NonNegativeInt, ValidationError

from app.context import services
from core.analysis import review
from core.analysis.labs import uploads as lab_uploads
from core.base import Frozen
from core.errors import UserError

routes = Blueprint("transfers", __name__)


class _Offer(Frozen):
    name: str
    size: NonNegativeInt
    upload: str = ""
    """The upload that the file is to be joined to, if any."""
    into: str = ""
    holds: Literal["", "results", "refresh"] = ""
    """Lab results for that study, or its next extract."""


class _Part(Frozen):
    upload: str
    file: str
    offset: NonNegativeInt = 0


@routes.errorhandler(UserError)
@routes.errorhandler(ValidationError)
def refuse(error: Exception) -> tuple[dict[str, str], int]:
    return {"message": str(error) if isinstance(error, UserError) else "The request is incomplete."}, 400


@routes.post("/upload")
def begin() -> dict[str, str]:
    offer, scope = _Offer.model_validate_json(request.get_data()), services().scope
    if offer.upload:
        upload = scope.upload(offer.upload)
        file = upload.add_file(offer.name, offer.size)
    elif offer.holds == "results":
        upload, file = lab_uploads.start(scope, offer.name, offer.size, offer.into)
    else:
        upload, file = review.start(
            scope, offer.name, offer.size, offer.into, refresh=offer.holds == "refresh"
        )
    services().supervisor.expect_work()
    return {"upload": upload.token, "file": file.id}


@routes.put("/upload")
def receive() -> dict[str, str]:
    part = _Part.model_validate(request.args.to_dict())
    services().scope.upload(part.upload).receive(
        part.file, part.offset, request.stream, request.content_length or 0
    )
    return {}


@routes.delete("/upload")
def give_up() -> dict[str, str]:
    part = _Part.model_validate(request.args.to_dict())
    services().scope.upload(part.upload).drop_file(part.file)
    return {}

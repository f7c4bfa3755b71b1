"""Files on their way to being a study, with what the user has said about them so far."""

import re
import secrets
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path, PurePath
from typing import IO, Any

from core.base import Frozen
from core.errors import UserError
from core.importing.choices import Choices
from core.importing.framing import Framing
from core.labs.options import LabOptions
from core.reading.files import check_file
from core.reading.limits import check_size
from core.reading.options import AS_FOUND, Reading
from core.sources.resources import SUFFIXES as FHIR_SUFFIXES
from core.workspace.folder import PRIVATE_FILE, PRIVATE_FOLDER, Workspace

PLAN, PROGRESS = "plan.json", "progress.txt"
MAX_FILES = 30
MAX_NAME_LENGTH = 200
KEPT_SECONDS = 24 * 60 * 60
"""How long an upload waits for its next edit."""


class File(Frozen):
    id: str
    name: str
    size: int
    reading: Reading = Reading()


class Plan(Frozen):
    files: tuple[File, ...] = ()
    """The first holds the people; the others are joined to it."""
    choices: Choices | None = None
    """None until the table has been read."""
    name: str = ""
    into: str | None = None
    """The id of the study that this is to be a new version of."""
    results: LabOptions | None = None
    """Where the file holds lab results for that study."""
    refresh: bool = False
    """Whether it is that study's next extract, to be read under its schema."""
    extracted: date | None = None
    framing: Framing | None = None
    """Where the first file is a FHIR or OMOP export, once its outcome is chosen."""

    def but(self, **changes: Any) -> "Plan":
        return self.model_copy(update=changes)

    def with_reading(self, file_id: str, reading: Reading) -> "Plan":
        files = (f.model_copy(update={"reading": reading}) if f.id == file_id else f for f in self.files)
        return self.but(files=tuple(files))


class UploadGoneError(UserError):
    def __init__(self) -> None:
        super().__init__("This review is over: its study was opened, or it was discarded or left for a day.")


@dataclass(frozen=True)
class Upload:
    """Made by `Scope`. All of it is in one folder, so any web process can take the next step."""

    workspace: Workspace
    token: str

    @classmethod
    def start(cls, workspace: Workspace, plan: Plan) -> "Upload":
        upload = cls(workspace, secrets.token_hex(16))
        upload.folder.mkdir(PRIVATE_FOLDER)
        upload._write(PLAN, plan.model_dump_json())
        return upload

    @property
    def folder(self) -> Path:
        if not re.fullmatch("[0-9a-f]{32}", self.token):
            raise UploadGoneError
        return self.workspace.uploads_folder / self.token

    @property
    def plan(self) -> Plan:
        try:
            return Plan.model_validate_json((self.folder / PLAN).read_bytes())
        except FileNotFoundError:
            raise UploadGoneError from None

    def edit(self, change: Callable[[Plan], Plan]) -> None:
        with self.workspace.lock("uploads"):
            self._write(PLAN, change(self.plan).model_dump_json())

    def add_file(self, name: str, size: int, reading: Reading = AS_FOUND) -> File:
        """Makes room for a file, unless its name or size already rules it out."""
        is_fhir = PurePath(name).suffix.lower() in FHIR_SUFFIXES
        (check_size if is_fhir else check_file)(name, size)
        if len(self.plan.files) >= MAX_FILES:
            raise UserError(f"A study can be made from {MAX_FILES} files.")
        if size > shutil.disk_usage(self.folder).free / 2:
            raise UserError(f"The server's disk has no room for '{name}'. Delete a study or free some space.")
        file = File(id=secrets.token_hex(8), name=name[-MAX_NAME_LENGTH:], size=size, reading=reading)
        self.path(file).touch(PRIVATE_FILE)
        self.edit(lambda plan: plan.but(files=(*plan.files, file)))
        return file

    def receive(self, file_id: str, offset: int, part: IO[bytes], length: int) -> None:
        """Adds the next part of a file, straight to the disk."""
        file = next((file for file in self.plan.files if file.id == file_id), None)
        if file is None:
            raise UploadGoneError
        with self.path(file).open("ab") as stored:
            if offset != stored.tell() or offset + length > file.size:
                raise UserError(
                    f"'{file.name}' changed or broke off while it was being sent. Choose it again."
                )
            shutil.copyfileobj(part, stored)

    def drop_file(self, file_id: str) -> None:
        """Without its first file there is no upload."""
        files = self.plan.files
        if files[0].id == file_id:
            self.discard()
            return
        self.edit(lambda plan: plan.but(files=tuple(file for file in plan.files if file.id != file_id)))
        for file in files:
            if file.id == file_id:
                self.path(file).unlink()

    def path(self, file: File) -> Path:
        return self.folder / f"{file.id}{PurePath(file.name).suffix.lower()}"

    def is_whole(self, file: File) -> bool:
        return self.path(file).is_file() and self.path(file).stat().st_size == file.size

    def report(self, share: float, message: str) -> None:
        """A `Progress` that another request can watch, and stop by discarding the upload."""
        self._write(PROGRESS, f"{share} {message}")

    @property
    def progress(self) -> tuple[float, str]:
        try:
            share, _, message = (self.folder / PROGRESS).read_text("utf-8").partition(" ")
        except FileNotFoundError:
            return 0, "Reading"
        return float(share), message

    def discard(self) -> None:
        with suppress(FileNotFoundError):
            # Moved first, so that work still under way cannot add a file to what is being removed.
            shutil.rmtree(self.folder.rename(self.folder.with_suffix(".gone")))

    def _write(self, name: str, text: str) -> None:
        draft = self.folder / f"{name}.{secrets.token_hex(4)}"
        try:
            draft.touch(PRIVATE_FILE)
            draft.write_text(text, "utf-8")
            draft.replace(self.folder / name)
        except FileNotFoundError:
            raise UploadGoneError from None


def waiting(workspace: Workspace) -> list[Upload]:
    """The uploads that were left at review. Older ones, and what a killed process left, are removed."""
    for path in (*workspace.uploads_folder.iterdir(), *workspace.drafts_folder.iterdir()):
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(path)
    plans = sorted(workspace.uploads_folder.glob(f"{'?' * 32}/{PLAN}"))
    return [Upload(workspace, plan.parent.name) for plan in plans]

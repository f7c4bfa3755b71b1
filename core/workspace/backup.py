"""A workspace as one file, and back. Neither needs Riskmap to be stopped."""

import os
import sqlite3
import tempfile
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from sqlalchemy import delete

from core.data.exporting import write_whole
from core.errors import UserError
from core.workspace.folder import DATABASE, PRIVATE_FILE, PRIVATE_FOLDER, Workspace
from core.workspace.records import SessionRecord

_NEEDED = """
    SELECT study_id || '/version-' || number || '.parquet' FROM versions
    UNION ALL
    SELECT study_id || '/model-' || models.id FROM models JOIN versions ON versions.id = version_id
"""


def back_up(workspace: Workspace, path: Path) -> int:
    """The database as of one moment, and the files that it names, which never change. Gives their number."""
    if workspace.root in path.resolve().parents:
        raise UserError("Write the backup outside the workspace, or it would be lost with it.")
    with workspace.draft() as folder:
        with closing(sqlite3.connect(workspace.root / DATABASE)) as live:
            live.execute("VACUUM INTO ?", [str(folder / DATABASE)])
        needed = _needed(folder / DATABASE, workspace.root)
        if lost := [file for file in needed if not file.exists()]:
            raise UserError(f"'{lost[0]}' is missing. If a study has just been deleted, run this again.")
        files = [file for part in needed for file in (sorted(part.iterdir()) if part.is_dir() else [part])]
        files += workspace.root.glob("studies/*/maps/*")

        def write(draft: Path) -> None:
            with draft.open("wb") as opened:
                with zipfile.ZipFile(opened, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                    archive.write(folder / DATABASE, DATABASE)
                    for file in files:
                        packed = zipfile.ZIP_STORED if file.suffix in (".parquet", ".npy") else None
                        archive.write(file, file.relative_to(workspace.root), packed)
                opened.flush()
                os.fsync(opened.fileno())

        write_whole(path, write)
    return 1 + len(files)


def restore(path: Path, root: Path) -> Workspace:
    """Into a folder that is new or empty. It appears whole or not at all."""
    root = root.expanduser().resolve()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(
            f"'{root}' is not empty. Restore into a new folder with --workspace, or move it away."
        )
    try:
        root.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=root.parent) as name, zipfile.ZipFile(path) as archive:
            draft = Path(name) / "workspace"
            archive.getinfo(DATABASE)
            archive.extractall(draft)
            for part in (draft, *draft.rglob("*")):
                part.chmod(PRIVATE_FOLDER if part.is_dir() else PRIVATE_FILE)
            if not all(file.exists() for file in _needed(draft / DATABASE, draft)):
                raise zipfile.BadZipFile
            unpacked = Workspace(draft)
            with unpacked.write() as session:
                session.execute(delete(SessionRecord))
            unpacked.database.engine.dispose()
            draft.replace(root)
    except (zipfile.BadZipFile, KeyError, EOFError, zlib.error, sqlite3.DatabaseError) as error:
        raise UserError(f"'{path}' is not a backup of Riskmap, or it is damaged.") from error
    except OSError as error:
        raise UserError(f"Cannot restore '{path}' to '{root}': {error.strerror}.") from error
    return Workspace(root)


def _needed(database: Path, root: Path) -> list[Path]:
    with closing(sqlite3.connect(database)) as connection:
        return [root / "studies" / name for (name,) in connection.execute(_NEEDED)]

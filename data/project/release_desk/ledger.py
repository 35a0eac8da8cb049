"""What must outlive the process: each run's bill and decision, and the feed of published notes."""

import hashlib
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FORMAT_VERSION = 1
TABLES = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS runs (
    id TEXT PRIMARY KEY,
    task TEXT NOT NULL,
    tokens INTEGER DEFAULT 0,
    usd REAL DEFAULT 0,
    against_cap REAL DEFAULT 0,
    notes_shown TEXT,
    approved INTEGER,
    approver TEXT
);
CREATE TABLE IF NOT EXISTS feed (version TEXT PRIMARY KEY, run TEXT NOT NULL, notes TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Conflict(Exception):
    """The request goes against something that has already happened."""


@dataclass(frozen=True)
class Run:
    id: str
    task: str  # The release, as JSON.
    tokens: int
    usd: float
    against_cap: float  # More than `usd` if the provider did not report some call's tokens.
    notes_shown: str | None  # What the approver was asked about.
    approved: bool | None
    approver: str | None


class Ledger:
    def __init__(self, file: Path) -> None:
        self.file = file
        with closing(sqlite3.connect(file)) as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version not in (0, FORMAT_VERSION):
                raise ValueError(f"{file} has format {version}. This code reads {FORMAT_VERSION}.")
            database.executescript(TABLES)

    def open_run(self, version: str, task: str) -> Run:
        """The same task always gives the same run, so sending it again carries on."""
        run_id = hashlib.sha256(task.encode()).hexdigest()[:32]
        self._refuse_if_taken(version, run_id)
        self._execute("INSERT OR IGNORE INTO runs (id, task) VALUES (?, ?)", run_id, task)
        return self.run(run_id)

    def run(self, run_id: str) -> Run:
        for row in self._execute("SELECT * FROM runs WHERE id = ?", run_id):
            return Run(*row)
        raise LookupError("There is no such run.")

    def save_bill(self, run_id: str, tokens: int, usd: float, against_cap: float) -> None:
        update = "UPDATE runs SET tokens = ?, usd = ?, against_cap = ? WHERE id = ?"
        self._execute(update, tokens, usd, against_cap, run_id)

    def note_question(self, run_id: str, notes: str) -> None:
        """A decision is about one text, so other notes need a new one."""
        update = "UPDATE runs SET notes_shown = ?, approved = NULL, approver = NULL"
        self._execute(f"{update} WHERE id = ? AND notes_shown IS NOT ?", notes, run_id, notes)

    def decide(self, run_id: str, approved: bool, approver: str) -> Run:
        """The first decision stands."""
        if not self.run(run_id).notes_shown:
            raise Conflict("This run has not asked for approval.")
        update = "UPDATE runs SET approved = ?, approver = ? WHERE id = ? AND approved IS NULL"
        self._execute(update, approved, approver, run_id)
        run = self.run(run_id)
        if run.approved != approved:
            raise Conflict(f"{run.approver} has already decided otherwise.")
        return run

    def publish(self, run_id: str, version: str, notes: str) -> None:
        """The side effect. The version is its idempotency key, so a second call changes nothing."""
        self._execute("INSERT OR IGNORE INTO feed VALUES (?, ?, ?)", version, run_id, notes)
        self._refuse_if_taken(version, run_id)

    def feed(self) -> dict[str, str]:
        """The notes by version, oldest first."""
        return dict(self._execute("SELECT version, notes FROM feed ORDER BY rowid"))

    def _refuse_if_taken(self, version: str, run_id: str) -> None:
        if self._execute("SELECT 1 FROM feed WHERE version = ? AND run != ?", version, run_id):
            raise Conflict(f"{version} has already been published, with other commits.")

    def _execute(self, statement: str, *values: object) -> list[Any]:
        with closing(sqlite3.connect(self.file)) as database, database:
            return database.execute(statement, values).fetchall()

"""`serve --data`: saves what the emulators hold in SQLite, before any client is told about it.

We save the table's items, and the calls that filled the bucket, the inbox and the notices. We leave out
executions, one-off schedules and the engine's task count, because the next start makes them again.
"""

import json
import os
import sqlite3
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from botocore.awsrequest import AWSRequest
from ministack.services import dynamodb

from chalicelib.core.errors import BadInput, NotNow
from chalicelib.local.account import NAME
from chalicelib.local.emulators import AwsCall, Emulators
from chalicelib.local.loopback import HttpReply

FILE = "masters.sqlite"
FORMAT = 1
SAVED_CALLS = ("PutObject", "DeleteObject", "SendEmail", "PutEvents")
SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS items (pk, sk, item, PRIMARY KEY (pk, sk));
    CREATE TABLE IF NOT EXISTS calls (object UNIQUE, service, operation, method, url, headers, body);
    CREATE TABLE IF NOT EXISTS bookmark (text);
    PRAGMA user_version = {FORMAT};
"""


class Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.RLock()
        self._items_changed = self._closed = False
        self._bookmark_now: Callable[[], str] | None = None
        self._database = _open(path)
        self.bookmark: str | None = next(self._database.execute("SELECT text FROM bookmark"), [None])[0]
        """The server's own state at the latest commit, as JSON. It is None in a new folder."""

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self.commit()
                self._database.close()
            self._closed = True

    @contextmanager
    def attached_to(self, emulators: Emulators) -> Iterator[None]:
        """Fill new emulators from the folder, and then save every change that is made to them."""
        put, remove, table = dynamodb._set_item, dynamodb._remove_item, dynamodb._tables[NAME]
        for pk, sk, item in self._database.execute("SELECT * FROM items ORDER BY rowid"):
            put(table, pk, sk, json.loads(item))
        calls = self._database.execute("SELECT * FROM calls ORDER BY rowid")
        for _, service, operation, method, url, headers, body in calls:
            request = AWSRequest(method, url, json.loads(headers), body).prepare()
            emulators.repeat(AwsCall(service, operation, request, None))

        def put_and_save(table: Any, pk: str, sk: str, item: Any) -> None:
            put(table, pk, sk, item)
            self._execute("REPLACE INTO items VALUES (?, ?, ?)", pk, sk, json.dumps(item))
            self._items_changed = True

        def remove_and_save(table: Any, pk: str, sk: str) -> None:
            remove(table, pk, sk)
            self._execute("DELETE FROM items WHERE pk = ? AND sk = ?", pk, sk)
            self._items_changed = True

        emulators.interceptors.append(self._save_call)
        with patch.multiple(dynamodb, _set_item=put_and_save, _remove_item=remove_and_save), closing(self):
            yield

    def begin_commits(self, bookmark_now: Callable[[], str]) -> None:
        """Everything before this call is one transaction, so an interrupted start changes nothing."""
        self._bookmark_now = bookmark_now
        self.commit()

    def commit(self) -> None:
        with self._lock:
            if self._closed:
                raise ConnectionError("The server is stopping, and cannot save any more changes.")
            if self._bookmark_now is None:
                return
            if (bookmark := self._bookmark_now()) != self.bookmark:
                self._execute("REPLACE INTO bookmark (rowid, text) VALUES (1, ?)", bookmark)
            if self._database.in_transaction:
                self._execute("COMMIT")
            self.bookmark, self._items_changed = bookmark, False

    def _save_call(self, call: AwsCall, perform: Callable[[], HttpReply]) -> HttpReply:
        request = call.request
        if hasattr(request.body, "read"):
            request.body = request.body.read()
        with self._lock:
            reply = perform()
            if call.operation in SAVED_CALLS and reply.status < 300:
                # We do not commit yet, so an email is saved together with the write that marks it as sent.
                self._execute(
                    "REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?)",
                    request.url if call.service == "s3" else None,
                    call.service,
                    call.operation,
                    request.method,
                    request.url,
                    json.dumps(dict(request.headers), default=bytes.decode),
                    request.body,
                )
            if self._items_changed:
                self.commit()
        return reply

    def _execute(self, statement: str, *values: object) -> None:
        try:
            self._database.execute(statement, values)
        except sqlite3.OperationalError as error:
            # The emulators are now ahead of the disk, so any further answer might be lost.
            print(f"masters: Cannot write to {self._path}: {error}. Earlier data is safe.", file=sys.stderr)
            os._exit(1)


def _open(path: Path) -> sqlite3.Connection:
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        database = sqlite3.connect(path / FILE, timeout=1, check_same_thread=False)
    except (OSError, sqlite3.Error) as error:
        raise BadInput("bad_folder", f"Cannot keep data in {path}: {error}.") from None
    try:
        # The lock is released when the process ends, even if it is killed.
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = NORMAL;")
        if next(database.execute("PRAGMA user_version"))[0] > FORMAT:
            raise sqlite3.DatabaseError("a later release wrote it")
        if next(database.execute("PRAGMA quick_check"))[0] != "ok":
            raise sqlite3.DatabaseError("it is malformed")
        database.executescript(f"PRAGMA journal_mode = WAL; {SCHEMA}")
    except sqlite3.Error as error:
        database.close()
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
            raise NotNow("folder_in_use", f"Another server is using {path}. Stop it first.") from None
        raise BadInput("bad_folder", f"Cannot open {path / FILE}: {error}.") from None
    return database

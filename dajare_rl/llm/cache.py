"""Answers that have been paid for. SQLite keeps them through a kill, and lets several commands share the file."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dajare_rl.errors import DajareError, first_line


def key_of(*question: object) -> str:
    return hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Cache:
    connection: sqlite3.Connection

    def get(self, key: str) -> Any:
        row = self.connection.execute("SELECT answer FROM answers WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else None

    def update(self, answers: Mapping[str, Any]) -> None:
        with self.connection:
            rows = [(key, json.dumps(answer)) for key, answer in answers.items()]
            self.connection.executemany("INSERT OR REPLACE INTO answers VALUES (?, ?)", rows)


@contextmanager
def open_cache(path: Path) -> Iterator[Cache]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer TEXT NOT NULL)")
            yield Cache(connection)
    except sqlite3.Error as error:
        raise DajareError(f"cannot keep answers in {path} ({first_line(error)}); give another --llm.cache") from error

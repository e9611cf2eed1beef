"""The local index of edges: one SQLite file, rewritten by each import."""

import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from common.errors import InputError
from common.files import replace_atomically
from nlu_engine.knowledge.edges import Edge
from nlu_engine.knowledge.languages import Language, detect_language
from nlu_engine.knowledge.stems import build_term_key

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"LeKn")  # SQLite stores it at byte offset 68.
RECOVERY_HINT = "`leleka knowledge import FILE` makes one"
REBUILD_HINT = "`leleka knowledge import FILE --replace` rebuilds it"
CONCEPT_CACHE_SIZE = 50_000

Neighbours = dict[str, list[Edge]]  # By the key of the other end, in descending order of weight.


class ImportCounts(NamedTuple):
    imported: int
    kept: int  # Edges of earlier imports.


def write_index(edges: Iterable[Edge], path: Path, replaced_languages: Collection[Language] = ()) -> ImportCounts:
    """Add `edges` to the index at `path`, which is untouched until the new file is complete.

    An earlier edge is dropped if it is in `replaced_languages`, or if one of `edges` has its relation and ends.
    """
    if path.is_file() and not _is_index(path):
        raise InputError(f"{path} is not a knowledge index, so it was not replaced")
    keeps_edges = path.is_file() and set(replaced_languages) != set(Language)
    if keeps_edges:
        Index(path).close()  # Rejects another format before a long import.
    rows = ((build_term_key(edge.start), build_term_key(edge.end), *edge) for edge in edges)
    with replace_atomically(path) as staged_path:
        try:
            with closing(sqlite3.connect(staged_path)) as database:
                database.executescript(
                    f"PRAGMA journal_mode = OFF; PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {FORMAT_VERSION};"
                    'CREATE TABLE edges (start_key, end_key, relation, start, "end", weight, surface);'
                )
                count = database.executemany("INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?, ?)", rows).rowcount
                if count <= 0:
                    raise InputError("the file has no edges in the chosen languages")
                database.executescript(
                    "CREATE INDEX starts ON edges (start_key, end_key); CREATE INDEX ends ON edges (end_key);"
                )
                kept_count = _copy_edges(path, database, replaced_languages) if keeps_edges else 0
        except sqlite3.Error as error:
            raise InputError(f"cannot write {path}: {error}") from None
    return ImportCounts(count, kept_count)


def _copy_edges(source: Path, database: sqlite3.Connection, replaced_languages: Collection[Language]) -> int:
    database.create_function("is_replaced", 1, lambda text: detect_language(text) in replaced_languages)
    database.execute("ATTACH ? AS source", (str(source),))
    with database:
        return database.execute(
            """INSERT INTO main.edges SELECT * FROM source.edges AS earlier
            WHERE NOT is_replaced(start || "end") AND NOT EXISTS (
                SELECT 1 FROM main.edges INDEXED BY starts WHERE (start_key, end_key, relation, start, "end")
                    = (earlier.start_key, earlier.end_key, earlier.relation, earlier.start, earlier."end"))"""
        ).rowcount


def _is_index(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(72)[68:] == APPLICATION_ID.to_bytes(4)


class Index:
    def __init__(self, path: Path) -> None:
        if not path.is_file() or not _is_index(path):
            raise InputError(f"there is no knowledge index at {path}: {RECOVERY_HINT}")
        self._path = path
        # The bot queries the index from a worker thread.
        self._database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False)
        [(version,)] = self._run_query("PRAGMA user_version")
        if version != FORMAT_VERSION:
            raise InputError(f"{path} has format {version} and this version reads {FORMAT_VERSION}: {REBUILD_HINT}")
        self.get_neighbours = lru_cache(CONCEPT_CACHE_SIZE)(self._read_neighbours)

    def close(self) -> None:
        self._database.close()

    def _read_neighbours(self, concept: str) -> Neighbours:
        """The edges that start or end at a key. A term such as "the" has an empty key, and no edges."""
        rows = self._run_query(
            'SELECT iif(start_key = ?1, end_key, start_key), relation, start, "end", weight, surface FROM edges '
            "WHERE (start_key = ?1 OR end_key = ?1) AND start_key != end_key AND '' NOT IN (start_key, end_key) "
            "ORDER BY weight DESC, rowid",
            concept,
        )
        neighbours: Neighbours = {}
        for row in rows:
            neighbours.setdefault(row[0], []).append(Edge._make(row[1:]))
        return neighbours

    def _run_query(self, query: str, *values: str) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except sqlite3.DatabaseError as error:
            raise InputError(f"the knowledge index {self._path} is corrupt ({error}): {REBUILD_HINT}") from None

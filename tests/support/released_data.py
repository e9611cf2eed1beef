"""Access to the stored-format fixtures, with no use of Leleka's own decoders."""

import base64
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

from processes import RedisServer

FIXTURES = Path(__file__).parents[1] / "formats" / "fixtures" / "v1"
MODELS = FIXTURES / "models"
STORE_NAMES = ("demo", "agency")
FIXTURE_TIME = "2027-03-10T12:00:00+02:00"


def read_json(path):
    return json.loads(path.read_bytes())


def read_backup_rows(path):
    """Return the rows between the header and the end marker, with their base64 fields decoded."""
    _, *rows, _ = map(json.loads, path.read_bytes().splitlines())
    for row in rows:
        row |= {key: base64.b64decode(row[key]) for key in ("state", "value", "line") if row.get(key) is not None}
        if "items" in row:
            row["items"] = [base64.b64decode(item) for item in row["items"]]
    return rows


def copy_sqlite_store(store_name, home):
    home.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(FIXTURES / store_name / "chats.sqlite3", home / "chats.sqlite3")


@contextmanager
def serve_redis_dump(store_name, directory):
    shutil.copyfile(FIXTURES / store_name / "dump.rdb", directory / "dump.rdb")
    with RedisServer(directory, "--appendonly", "no") as server:
        yield server

"""The released SQLite store, Redis dump and backup open with every row."""

import csv
import json
from contextlib import ExitStack

import pytest
from released_data import FIXTURES, STORE_NAMES, copy_sqlite_store, read_backup_rows, serve_redis_dump

TIME_KEYS = ("due", "expires", "at")
TIME_TOLERANCE_SECONDS = 1


@pytest.fixture(params=["sqlite", "redis", "backup into sqlite", "backup into redis"])
def open_released_store(request, home, tmp_path, run_leleka):
    """Give a function that sets a released store up, and returns the variables that select it."""
    with ExitStack() as servers:

        def open_store(store_name):
            variables = {}
            if request.param == "sqlite":
                copy_sqlite_store(store_name, home)
            elif request.param == "redis":
                request.getfixturevalue("redis_installed")
                variables["REDIS_URL"] = servers.enter_context(serve_redis_dump(store_name, tmp_path)).url
            else:
                if request.param.endswith("redis"):
                    variables["REDIS_URL"] = request.getfixturevalue("redis_url")
                run_leleka("restore", FIXTURES / store_name / "backup.jsonl", **variables)
            return variables

        yield open_store


def index_rows(rows):
    """Key each row by its identity. Log rows have none, and keep their order."""
    log_rows = [row for row in rows if row["type"] == "log"]
    named_rows = {(row["type"], row.get("name") or row["id"]): row for row in rows if row["type"] != "log"}
    return named_rows | {("log", index): row for index, row in enumerate(log_rows)}


@pytest.mark.parametrize("store_name", STORE_NAMES)
def test_every_row_is_read(open_released_store, run_leleka, tmp_path, store_name):
    run_leleka("backup", tmp_path / "backup.jsonl", **open_released_store(store_name))
    actual_rows = index_rows(read_backup_rows(tmp_path / "backup.jsonl"))
    for identity, expected in index_rows(read_backup_rows(FIXTURES / store_name / "backup.jsonl")).items():
        if identity == ("queue", "telegram-4242:chat:109:109:0"):
            del expected["due"]  # Its lease was taken after the backup.
        if expected["type"] == "queue" and expected["state"] is None:
            del expected["expires"]  # Only a state expires.
        times = {key: pytest.approx(expected[key], abs=TIME_TOLERANCE_SECONDS) for key in TIME_KEYS if key in expected}
        assert {key: actual_rows[identity][key] for key in expected} == expected | times


def test_holds_export_lists_every_booking(open_released_store, run_leleka, tmp_path):
    run_leleka("holds", "export", tmp_path / "holds.csv", **open_released_store("agency"))
    with (tmp_path / "holds.csv").open(encoding="utf-8-sig", newline="") as file:
        exported = {row["Код"]: row for row in csv.DictReader(file, delimiter=";")}
    rows = read_backup_rows(FIXTURES / "agency" / "backup.jsonl")
    bookings = [json.loads(row["value"]) for row in rows if row.get("name", "").startswith("booking:")]
    assert exported.keys() == {booking["code"] for booking in bookings}
    statuses = {"held": ("заброньовано", "спливла"), "confirmed": ("підтверджено",), "cancelled": ("скасовано",)}
    for booking in bookings:
        row, travellers = exported[booking["code"]], booking["travellers"] or {"names": [], "phone": ""}
        assert row["Стан"] in statuses[booking["status"]]
        assert row["Пасажири"] == ", ".join(travellers["names"])
        assert travellers["phone"].removeprefix("+") in row["Телефон"]
        assert float(row["Сума"].replace(",", ".")) == float(booking["offer"]["total"])
        assert (row["Джерело"], row["Чат"]) == (booking["offer"]["source"], booking["chat"] or "")


def test_the_decision_log_is_exported_whole(open_released_store, run_leleka, tmp_path):
    run_leleka("retrain", "--export", tmp_path / "log.jsonl", **open_released_store("demo"))
    expected = [row["line"] for row in read_backup_rows(FIXTURES / "demo" / "backup.jsonl") if row["type"] == "log"]
    assert (tmp_path / "log.jsonl").read_bytes().splitlines() == expected

"""Every key and value of every released record survives decoding, so renaming one without a migration fails here."""

import json
import re
from datetime import date, time
from decimal import Decimal

import msgspec
import pytest
from released_data import FIXTURES, MODELS, STORE_NAMES, read_backup_rows, read_json

from bot.actions.holds import CancelRequest, ForgetRequest, HoldRequest, HoldResult
from bot.admin.counts import COUNTS_FORMAT
from bot.admin.review import CORRECTIONS_FORMAT, QUEUE_FORMAT
from bot.bookings.records import BOOKING_FORMAT, CHAT_BOOKINGS_FORMAT
from bot.bookings.timetable import SEATS_FORMAT
from bot.channels.telegram.outgoing import OUTBOX_FORMAT
from bot.dialogue.session import SESSION_FORMAT
from bot.registry.models import MODEL_HISTORY_FORMAT
from bot.registry.overrides import OVERRIDES_FORMAT
from bot.runtime.inbox import EFFECT_FORMAT, INBOX_FORMAT
from bot.runtime.turn import CHAT_FORMAT
from common.versioning import UnsupportedVersionError
from flights.timetable.schedule import TIMETABLE_FORMAT, Schedule
from nlu_engine.bundle import NLU_MANIFEST_FORMAT
from nlu_engine.knowledge.answerer import QA_MANIFEST_FORMAT
from nlu_engine.knowledge.evidence import Method
from nlu_engine.values import Cabin
from policies.selection.network import POLICY_MANIFEST_FORMAT
from policies.selection.promotions import PROMOTIONS_FORMAT
from policies.selection.records import LOG_FORMAT
from policies.state.bookings import BookingStatus
from training.nlu.config import SlotInput
from training.nlu.run import NLU_RUN_FORMAT
from training.policy.run import POLICY_HISTORY_FORMAT
from training.qa.run import QA_RUN_FORMAT

VALUE_FORMATS = {
    "booking:": BOOKING_FORMAT,
    "bookings-of:": CHAT_BOOKINGS_FORMAT,
    "seats:": SEATS_FORMAT,
    "timetable:flights": TIMETABLE_FORMAT,
    "desk:lessons": OVERRIDES_FORMAT,
    "desk:queue": QUEUE_FORMAT,
    "desk:corrections": CORRECTIONS_FORMAT,
    "desk:counts:": COUNTS_FORMAT,
    "policy:": PROMOTIONS_FORMAT,
}
SCALAR_VALUES = ("timetable:edition", "telegram-4242:was:")
ITEM_FORMATS = {"chat": INBOX_FORMAT, "effects": EFFECT_FORMAT, "outbox": OUTBOX_FORMAT}
FILE_FORMATS = {
    "nlu/bundle/manifest.json": NLU_MANIFEST_FORMAT,
    "nlu/run.json": NLU_RUN_FORMAT,
    "nlu-interrupted/run.json": NLU_RUN_FORMAT,
    "qa/bundle/qa_manifest.json": QA_MANIFEST_FORMAT,
    "qa/qa_run.json": QA_RUN_FORMAT,
    "policy/policy.json": POLICY_MANIFEST_FORMAT,
    "policy/history.json": POLICY_HISTORY_FORMAT,
    "model-history.json": MODEL_HISTORY_FORMAT,
}
REQUEST_TYPES = {
    "action_hold_offer": HoldRequest,
    "action_cancel_hold": CancelRequest,
    "action_forget_holds": ForgetRequest,
}
VERSION_KEYS = ("version", "format")
IDENTIFIER = re.compile(r"[a-z_]+")


def to_document(value):
    """Convert `value` to builtins under its stored keys. Unlike `msgspec.to_builtins`, keep fields at their default."""
    match value:
        case msgspec.Struct(__struct_config__=config):
            values = [to_document(field_value) for field_value in msgspec.structs.astuple(value)]
            tag = {config.tag_field: config.tag} if config.tag_field else {}
            return values if config.array_like else tag | dict(zip(value.__struct_encode_fields__, values, strict=True))
        case msgspec.Raw():
            return json.loads(bytes(value))
        case dict():
            return {to_document(key): to_document(item) for key, item in value.items()}
        case list() | tuple():
            return [to_document(item) for item in value]
    return msgspec.to_builtins(value, builtin_types=(bytes,))


def assert_contains(actual, expected, path):
    """`actual` may have more keys than `expected`: those are fields added since the release."""
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key, value in expected.items():
            assert key in actual, f"{path}: the stored key {key!r} is not read"
            assert_contains(actual[key], value, f"{path}.{key}")
    elif isinstance(expected, list) and isinstance(actual, list) and len(actual) == len(expected):
        for index, pair in enumerate(zip(actual, expected, strict=True)):
            assert_contains(*pair, f"{path}[{index}]")
    else:
        assert actual == expected, path


def collect_data_words(document):
    """Return the words of names, codes, prices, times and texts. Keys and enum values are left out."""
    if isinstance(document, dict | list):
        return set().union(*map(collect_data_words, document.values() if isinstance(document, dict) else document))
    return (
        set(re.findall(r"\w+", document)) if isinstance(document, str) and not IDENTIFIER.fullmatch(document) else set()
    )


def check_record(stored_format, content, path, codec=msgspec.json):
    """Compare the decoded `content` with its migrated document, and return that document."""
    decoded = to_document(stored_format.decode(content))
    migrated = to_document(stored_format.migrate_document(codec.decode(content)))
    assert_contains(decoded, {key: value for key, value in migrated.items() if key not in VERSION_KEYS}, path)
    decoded_words = set(re.findall(r"\w+", json.dumps(decoded, ensure_ascii=False, default=repr).replace("\\n", " ")))
    assert collect_data_words(codec.decode(content)) <= decoded_words, f"{path}: a migration drops data"
    return migrated


def check_payload(payload_type, payload, path):
    assert_contains(to_document(msgspec.convert(payload, payload_type)), payload, path)


def check_queue(row):
    name = row["name"]
    queue_kind = "chat" if name.startswith("terminal:") else name.split(":")[1]
    effects = []
    if row["state"] and queue_kind == "chat":
        chat = check_record(CHAT_FORMAT, row["state"], name, msgspec.msgpack)
        effects += chat.get("pending", ())
        if "state" in chat:
            check_record(SESSION_FORMAT, chat["state"], f"{name}.state")
    for content in row["items"]:
        item = check_record(ITEM_FORMATS[queue_kind], content, name, msgspec.msgpack)
        if queue_kind == "effects":
            effects.append(item)
        elif result := item.get("event", {}).get("result"):
            check_payload(HoldResult, result, f"{name}.result")
    for effect in effects:
        check_payload(REQUEST_TYPES[effect["action"]], effect["slots"], f"{name}.slots")


@pytest.mark.parametrize("store_name", STORE_NAMES)
def test_every_store_record_is_decoded_whole(store_name):
    for row in read_backup_rows(FIXTURES / store_name / "backup.jsonl"):
        if row["type"] == "queue":
            check_queue(row)
        elif row["type"] == "log":
            check_record(LOG_FORMAT, row["line"], "log")
        elif row["type"] == "value" and not row["name"].startswith(SCALAR_VALUES):
            [stored_format] = (value for prefix, value in VALUE_FORMATS.items() if row["name"].startswith(prefix))
            check_record(stored_format, row["value"], row["name"])


@pytest.mark.parametrize("path", FILE_FORMATS)
def test_every_model_record_is_decoded_whole(path):
    check_record(FILE_FORMATS[path], (MODELS / path).read_bytes(), path)


@pytest.mark.parametrize("path", FILE_FORMATS)
def test_a_model_record_from_a_later_release_is_refused(path):
    document = read_json(MODELS / path) | dict.fromkeys(VERSION_KEYS, 99)
    with pytest.raises(UnsupportedVersionError, match="format version 99"):
        FILE_FORMATS[path].decode(json.dumps(document).encode())


@pytest.mark.parametrize(
    ("enum_type", "released_values"),
    [
        (Method, {"plain", "paper", "flags", "ranked"}),
        (SlotInput, {"token", "sentence-product", "intent-product", "intent-concat"}),
        (BookingStatus, {"held", "confirmed", "cancelled", "expired"}),
    ],
)
def test_enum_values_that_no_fixture_holds_are_still_read(enum_type, released_values):
    assert released_values <= {member.value for member in enum_type}


def test_timetable_rows_keep_their_field_order():
    """A flight is stored as an array, so a round trip would not show that two fields changed positions."""
    rows = read_backup_rows(FIXTURES / "agency" / "backup.jsonl")
    schedule = Schedule(next(row["value"] for row in rows if row.get("name") == "timetable:flights"))
    [departure] = schedule.list_departures("RMO", "AYT", date(2027, 6, 3), Cabin.ECONOMY)
    flight = departure.flight
    assert (flight.airline, flight.number, flight.origin, flight.destination) == ("PQ", 7101, "RMO", "AYT")
    assert (flight.departs, flight.arrives, flight.days_later) == (time(6, 40), time(9, 50), 0)
    assert (flight.weekdays, flight.first, flight.last) == (0b1001, date(2027, 3, 1), date(2027, 9, 30))
    assert (flight.price, flight.child_price, flight.infant_price) == (Decimal("189.50"), 159, 25)
    assert (flight.currency, flight.seats, flight.checked_bags, flight.aircraft) == ("EUR", 30, 1, "738")

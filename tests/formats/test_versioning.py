from datetime import UTC, datetime

import pytest
from msgspec import Struct

from common.versioning import UnsupportedVersionError, VersionedFormat

CREATED_AT = datetime(2027, 3, 10, tzinfo=UTC)


class FirstRecord(Struct):
    title: str
    payload: bytes
    created_at: datetime


class SecondRecord(Struct):
    name: str
    payload: bytes
    created_at: datetime


def rename_title(document):
    return document | {"name": document["title"]}


@pytest.fixture(params=["json", "msgpack"])
def formats(request):
    return (
        VersionedFormat("the record", FirstRecord, serialization=request.param),
        VersionedFormat("the record", SecondRecord, [rename_title], serialization=request.param),
    )


def test_an_earlier_version_is_migrated(formats):
    first_format, second_format = formats
    content = first_format.encode(FirstRecord("Лелека", b"\xff", CREATED_AT))
    assert second_format.decode(content) == SecondRecord("Лелека", b"\xff", CREATED_AT)


def test_the_current_version_is_not_migrated_and_an_earlier_release_refuses_it(formats):
    first_format, second_format = formats
    record = SecondRecord("Лелека", b"\xff", CREATED_AT)
    assert second_format.decode(second_format.encode(record)) == record
    with pytest.raises(UnsupportedVersionError, match=r"the record has format version 2.*up to 1"):
        first_format.decode(second_format.encode(record))


def test_a_document_that_a_migration_cannot_read_is_corrupt():
    with pytest.raises(ValueError, match=r"cannot be migrated to version 2.*title"):
        VersionedFormat("the record", SecondRecord, [rename_title]).decode(b"{}")

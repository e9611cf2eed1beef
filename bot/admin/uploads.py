"""Multipart requests: a JSON part named `fields`, then an optional part named `file`."""

from dataclasses import dataclass
from typing import BinaryIO

import msgspec
from aiohttp import BodyPartReader, web
from aiohttp.http import HttpProcessingError

from common.texts import format_text

CHUNK_BYTES = 256 * 1024
MAX_FILE_NAME_LENGTH = 100


@dataclass(frozen=True)
class Upload[T]:
    fields: T
    file_name: str | None  # With no directory and no control characters. None if there was no file.


async def read_upload[T](request: web.Request, fields_type: type[T], output: BinaryIO, max_megabytes: int) -> Upload[T]:
    """Stream the file to `output`, refusing an empty one and one of over `max_megabytes`."""
    max_bytes = max_megabytes << 20
    too_large = web.HTTPRequestEntityTooLarge(
        max_bytes, 0, text=format_text("admin", "upload.too_large", limit=max_megabytes)
    )
    if (request.content_length or 0) > max_bytes + request.client_max_size:
        raise too_large
    try:
        if request.content_type != "multipart/form-data":
            raise ValueError(f"got {request.content_type}")
        reader = await request.multipart()
        if not isinstance(part := await reader.next(), BodyPartReader):
            raise ValueError("it has no `fields` part")
        fields = msgspec.json.decode(await part.read(), type=fields_type)
        if not isinstance(part := await reader.next(), BodyPartReader):
            return Upload(fields, None)
        while chunk := await part.read_chunk(CHUNK_BYTES):
            if output.tell() + len(chunk) > max_bytes:
                raise too_large
            output.write(chunk)
    except (ValueError, RecursionError, HttpProcessingError) as error:
        raise web.HTTPBadRequest(text=f"The body is not the multipart form expected: {error}") from None
    if not output.tell():
        raise web.HTTPBadRequest(text=format_text("admin", "upload.empty"))
    name = "".join(each for each in part.filename or "" if each.isprintable() and each not in '<>:"|?*')
    return Upload(fields, name.replace("\\", "/").rpartition("/")[2][-MAX_FILE_NAME_LENGTH:].strip(". ") or "file")

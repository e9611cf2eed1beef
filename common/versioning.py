"""Decoding stored documents of any released version. Every stored format migrates through this module."""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

import msgspec

from common.errors import InputError

if TYPE_CHECKING:
    from typing_extensions import TypeForm

type Document = dict[str, Any]
type Migration = Callable[[Document], Document]


class UnsupportedVersionError(InputError):
    """The document was written by a later release."""


class VersionedFormat[T]:
    """A stored format. `migrations[0]` upgrades version 1 to 2, and so on. A document with no version is version 1."""

    def __init__(
        self,
        name: str,
        document_type: TypeForm[T],
        migrations: Sequence[Migration] = (),
        version_key: str = "version",
        serialization: Literal["json", "msgpack"] = "json",
    ) -> None:
        self.name = name
        self.version = len(migrations) + 1
        self._migrations = migrations
        self._version_key = version_key
        self._codec: Any = getattr(msgspec, serialization)
        self._decoder: msgspec.json.Decoder[T] = self._codec.Decoder(document_type)
        self._header_decoder = self._codec.Decoder(msgspec.defstruct("Header", [(version_key, int, 1)]))

    def decode(self, content: bytes) -> T:
        """Raise `UnsupportedVersionError` for a later version, and `ValueError` for corrupt `content`."""
        if getattr(self._header_decoder.decode(content), self._version_key) != self.version:
            content = self._codec.encode(self.migrate_document(self._codec.decode(content)))
        return self._decoder.decode(content)

    def encode(self, document: T) -> bytes:
        """Add the current version to `document`, for a struct that has no version field of its own."""
        fields = msgspec.to_builtins(document, builtin_types=(bytes, datetime))
        content: bytes = self._codec.encode(fields | {self._version_key: self.version})
        return content

    def migrate_document(self, document: Document) -> Document:
        """Upgrade `document` to the current version. Migrations may modify it in place."""
        stored_version = document.get(self._version_key, 1)
        if not 1 <= stored_version <= self.version:
            raise UnsupportedVersionError(
                f"{self.name} has format version {stored_version}, and this release reads versions up to "
                f"{self.version}: upgrade Leleka"
            )
        for version, migration in enumerate(self._migrations[stored_version - 1 :], stored_version + 1):
            try:
                document = migration(document) | {self._version_key: version}
            except (LookupError, TypeError, AttributeError) as error:
                raise ValueError(f"{self.name} cannot be migrated to version {version}: {error!r}") from error
        return document

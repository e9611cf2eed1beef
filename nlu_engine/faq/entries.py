"""The entries of an FAQ, and the result of matching a message to them."""

from hashlib import blake2b
from typing import Annotated

from msgspec import Meta, Struct

MAX_SUGGESTION_COUNT = 3


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    keywords: list[str] | str = ""  # Word stems: a list, or one line with commas.
    examples: list[str] | str = ""  # Questions: a list, or one on each line.
    answer: Annotated[str, Meta(min_length=1)]
    topic: str = ""  # Names the subject of a shipped entry, for a flow that handles it.

    def list_keywords(self) -> list[str]:
        return _split_items(self.keywords, ",")

    def list_examples(self) -> list[str]:
        return _split_items(self.examples, "\n")

    @property
    def title(self) -> str:
        """The text of the entry's button."""
        return next(iter(self.list_examples()), self.answer)

    @property
    def key(self) -> str:
        """Identifies the entry in a button. It survives new examples, and an edit of an answer that is no title."""
        return blake2b(self.title.encode(errors="replace"), digest_size=6).hexdigest()


class FaqMatch(Struct, frozen=True):
    entry: Entry | None = None  # The entry to answer with.
    suggestions: tuple[Entry, ...] = ()  # Most probable first. Empty when `entry` is set.
    topic: str = ""  # Of the shipped entry that matches, even when an agency's entry replaces it.
    probability: float = 0.0  # Of the most probable entry.


def _split_items(items: list[str] | str, separator: str) -> list[str]:
    return [item.strip() for item in (items.split(separator) if isinstance(items, str) else items) if item.strip()]

"""Button payloads: `revision:type:argument`. Telegram passes on whatever a client sends, so none is trusted."""

import zlib
from collections import namedtuple

from msgspec import Struct
from msgspec.structs import astuple

from policies.state.dialogue import DialogueState

MAX_PAYLOAD_LENGTH = 64  # Telegram sends no longer one.
# Its `repr`, type name included, is an input of the prompt key.
_HashedDetails = namedtuple("Details", ("births", "genders", "email"))  # type: ignore[name-match]


class CallbackData(Struct, frozen=True):
    """Each flow declares its types. A button with no `revision` names its object, and so never becomes stale."""

    type: str
    argument: str = ""
    revision: str = ""

    @property
    def payload(self) -> str:
        return f"{self.revision}:{self.type}:{self.argument}"


def parse_payload(payload: str) -> CallbackData:
    """A malformed `payload` gets a type that no flow declares."""
    parts = payload.split(":", 2)
    is_valid = len(parts) == 3 and len(payload) <= MAX_PAYLOAD_LENGTH
    return CallbackData(parts[1], parts[2], parts[0]) if is_valid else CallbackData("")


def compute_prompt_key(state: DialogueState) -> str:
    """Tie a yes or no to one prompt: for a hold, to that offer, price and passengers. Sent buttons carry this hash."""
    offer = state.selected_offer and (state.selected_offer.id, state.selected_offer.total)
    details = _HashedDetails(state.details.births, state.details.genders, state.details.email)
    travellers = (state.names, state.phone, details, *map(astuple, state.details.passports))
    return f"{zlib.crc32(repr((state.revision, state.pending_action, offer, travellers)).encode()):x}"
